//! The data of a domain recursion (Van den Broeck 2011), for elements that interact through a
//! linear order or through coupled counting quantifiers. `sum::incremental` evaluates it.
//!
//! An element's state is its cell, which fixes its 2-tables with other elements, and the witnesses
//! that each of its counting quantifiers still needs (Sun, Klipfel, Kuželka, Wang and Chang 2026).

use dashu::integer::IBig;

use super::order::Order;
use super::poly::Poly;
use super::symbol::Symbol;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Recursion {
    /// For each block of elements, its size and how a member can start.
    pub blocks: Vec<(Poly, Vec<Start>)>,
    /// Those that need the fewest witnesses come first.
    pub states: Vec<State>,
    /// `two_tables[position][a][b]` lists the ways to fill in the atoms between an element of cell
    /// `a` and a later one of cell `b`. Those that give the later one no witness come last.
    pub two_tables: Vec<Vec<Vec<Vec<TwoTable>>>>,
    pub order: Option<Order>,
    /// The counts that it adds to.
    pub counts: Vec<Symbol>,
}

impl Recursion {
    pub fn all_starts(&self) -> impl Iterator<Item = &Start> {
        self.blocks.iter().flat_map(|block| &block.1)
    }

    pub fn all_two_tables(&self) -> impl Iterator<Item = &TwoTable> {
        self.two_tables.iter().flatten().flatten().flatten()
    }

    pub fn pairs_add_to(&self, count: usize) -> bool {
        self.all_two_tables().any(|table| table.counts[count] != 0)
    }

    /// Whether an element in this state has just one 2-table with any other, which changes nothing.
    /// The recursion must have no order and no counts.
    pub fn is_inert(&self, state: usize) -> bool {
        let State { cell, is_satisfied, ref after, .. } = self.states[state];
        let is_trivial = |two_tables: &Vec<TwoTable>| {
            let mut possible = two_tables.iter().filter(|table| after[table.gains[0]].is_some());
            possible.next().is_some_and(|table| table.gains == [0, 0] && table.weight.is_one())
                && possible.next().is_none()
        };
        is_satisfied && self.two_tables[0][cell].iter().all(is_trivial)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Start {
    pub state: usize,
    pub counts: Vec<i32>,
    pub weight: IBig,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub cell: usize,
    pub is_satisfied: bool,
    /// The state after each kind of gain in witnesses, unless that is too many. Gain 0 is none.
    pub after: Vec<Option<usize>>,
    /// A state that behaves alike towards elements that come much later.
    pub from_afar: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TwoTable {
    /// The kinds of gain of the earlier and of the later element.
    pub gains: [usize; 2],
    pub counts: Vec<i32>,
    pub weight: IBig,
}

//! Elements that interact through a linear order or through counted rows, as a finite machine.
//!
//! An element's state is its class, which fixes how it can be linked to others, and the witnesses
//! that each of its rows still needs (Sun, Klipfel, Kuželka, Wang and Chang's `incremental3`).

use dashu::integer::IBig;

use super::poly::{Poly, Symbol};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Machine {
    /// For each block of elements, its size and how a member can start.
    pub blocks: Vec<(Poly, Vec<Start>)>,
    /// In order of how little they still need.
    pub states: Vec<State>,
    /// `links[position][a][b]`: the ways to link an element of class `a` to a later one of class `b`.
    /// Those that add nothing to the later one come last.
    pub links: Vec<Vec<Vec<Vec<Link>>>>,
    pub order: Option<Order>,
    /// The counts that it adds to.
    pub counts: Vec<Symbol>,
}

impl Machine {
    pub fn all_links(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().flatten().flatten().flatten()
    }

    /// Whether an element in this state has just one way to be linked to any other, which changes
    /// nothing. The machine must have no order and no counts.
    pub fn is_inert(&self, state: usize) -> bool {
        let State { class, is_satisfied, ref after, .. } = self.states[state];
        let is_idle = |links: &Vec<Link>| {
            let mut possible = links.iter().filter(|link| after[link.gains[0]].is_some());
            possible.next().is_some_and(|link| link.gains == [0, 0] && link.weight.is_one())
                && possible.next().is_none()
        };
        is_satisfied && self.links[0][class].iter().all(is_idle)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    /// The greatest distance that a predicate tells from greater ones.
    pub reach: usize,
    pub is_circular: bool,
}

impl Order {
    /// The position of a pair. `wraps` says that they are the first and the last element.
    pub fn position(self, distance: usize, wraps: bool) -> usize {
        usize::from(wraps) * (self.reach + 1) + if distance > self.reach { 0 } else { distance }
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
    pub class: usize,
    pub is_satisfied: bool,
    /// The state after each kind of gain, unless that is too much. Gain 0 is none.
    pub after: Vec<Option<usize>>,
    /// A state that behaves alike towards elements that come much later.
    pub from_afar: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    /// What the rows of the earlier and the later element gain.
    pub gains: [usize; 2],
    pub counts: Vec<i32>,
    pub weight: IBig,
}

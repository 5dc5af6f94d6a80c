//! The cells, or 1-types, of the unnamed elements (Beame, Van den Broeck, Gribkoff and Suciu 2015).
//!
//! A cell gives a value to each *core* atom of an element: those that formulas about other elements
//! can see. The classical sum has a variable for the size of every cell. Here a union of cells gets
//! a count only when the size of some class of tuples needs it.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::divide::{Divider, Ranks};
use super::items::{Item, Role};
use super::poly::Poly;
use super::symbol::{Kind, Symbol};
use super::system::System;
use crate::Reason;
use crate::collections::connected;
use crate::normal_form::bdd::{AtomId, Bdd};
use crate::normal_form::logic::Logic;

pub struct Cells<'a> {
    pub logic: &'a mut Logic,
    /// The number of elements that no pinned constant names.
    pub unnamed: Poly,
    pub core: BTreeSet<AtomId>,
    /// The formulas about the core atoms.
    pub items: Vec<Item>,
    /// What every cell that can occur satisfies.
    pub possible: Bdd,
    /// The value, 0 or 1, of each nullary definition that is left to the sums.
    pub deferred: BTreeMap<AtomId, Poly>,
    /// Whether a domain recursion or a name table keeps the counts of elements.
    pub is_tabulated: bool,
    /// The hard formulas about one element, in components that share no atom.
    hard: Vec<Bdd>,
    /// The count of the elements that satisfy each formula, which implies `possible`.
    counted: BTreeMap<Bdd, Symbol>,
    counts: usize,
    ranks: Ranks,
}

impl<'a> Cells<'a> {
    /// With `divide`, elements are [divided](super::divide) even where their cells are few.
    pub fn new(logic: &'a mut Logic, unnamed: Poly, divide: bool) -> Self {
        let ranks = Ranks { is_eager: divide, ..Ranks::default() };
        let (core, items, deferred, hard, counted, counts) = Default::default();
        let (possible, is_tabulated) = (Bdd::TRUE, false);
        Cells {
            logic,
            unnamed,
            core,
            items,
            possible,
            deferred,
            is_tabulated,
            hard,
            counted,
            counts,
            ranks,
        }
    }

    pub fn new_count(&mut self) -> Symbol {
        self.counts += 1;
        Symbol::new(Kind::Count, self.counts - 1)
    }

    pub fn mentions_deferred(&mut self, formula: Bdd) -> bool {
        !self.deferred.is_empty()
            && self.logic.bdd.support(formula).iter().any(|atom| self.deferred.contains_key(atom))
    }

    /// Records the hard formulas about one element. Pair tables skip the cells that break them, so
    /// the core is made to rule those cells out.
    pub fn assume(&mut self, hard: Vec<Bdd>) {
        let bdd = &mut self.logic.bdd;
        let components = connected(hard, |&formula| bdd.support(formula).to_vec());
        self.hard = components.into_iter().map(|component| bdd.all(component)).collect();
        let implied = self.hard.iter().map(|&f| bdd.project(f, |atom| self.core.contains(&atom)));
        let implied = implied.collect_vec();
        self.items.extend(implied.iter().map(|&formula| Item::hard(1, formula)));
        self.possible = bdd.all(implied);
    }

    /// What the hard formulas imply about these atoms of the element in slot 0.
    pub fn implied_about(&mut self, atoms: &BTreeSet<AtomId>) -> Bdd {
        let (bdd, mut implied) = (&mut self.logic.bdd, Vec::new());
        for &formula in &self.hard {
            if bdd.support(formula).iter().any(|atom| atoms.contains(atom)) {
                implied.push(bdd.project(formula, |atom| atoms.contains(&atom)));
            }
        }
        bdd.all(implied)
    }

    /// The number of unnamed elements that satisfy a formula about the core atoms of slot 0.
    pub fn satisfying(&mut self, formula: Bdd) -> Poly {
        let bdd = &mut self.logic.bdd;
        let negation = bdd.not(formula);
        let [inside, outside] = [formula, negation].map(|side| bdd.and(side, self.possible));
        if inside == Bdd::FALSE {
            return Poly::default();
        }
        if outside == Bdd::FALSE {
            return self.unnamed.clone();
        }
        if let Some(&symbol) = self.counted.get(&outside) {
            return &self.unnamed - &Poly::symbol(symbol);
        }
        if !self.counted.contains_key(&inside) {
            // A recursion can only cut a count off from above, and constraints mostly keep true
            // atoms few. So it counts the side that excludes the cell in which all atoms are false.
            if self.is_tabulated && bdd.fix(formula, |_| Some(false)) == Bdd::TRUE {
                let others = self.satisfying(negation);
                return &self.unnamed - &others;
            }
            let (simple, symbol) = (bdd.simplify(inside, self.possible), self.new_count());
            self.counted.insert(inside, symbol);
            self.items.push(Item::tally(simple, symbol));
        }
        Poly::symbol(self.counted[&inside])
    }

    /// Stops counting the unions of cells that have cancelled out of `system`.
    pub fn drop_unread(&mut self, system: &System) {
        let mut read = system.read();
        read.extend(system.gains.values().flat_map(Poly::symbols));
        let unread: BTreeSet<_> = self.counted.values().filter(|s| !read.contains(s)).collect();
        self.items.retain(
            |item| !matches!(item.role, Role::Tally { symbol, .. } if unread.contains(&symbol)),
        );
    }

    /// Adds `size` elements that each choose a cell which satisfies `facts`.
    pub fn add_block(
        &mut self,
        system: &mut System,
        size: &Poly,
        facts: Bdd,
    ) -> Result<(), Reason> {
        let items = self.items.iter().copied().chain([Item::hard(1, facts)]).collect();
        self.add_class(system, size, items, self.core.clone())
    }

    /// Adds `size` elements that each choose `atoms`, subject to `items`.
    pub fn add_class(
        &mut self,
        system: &mut System,
        size: &Poly,
        items: Vec<Item>,
        atoms: BTreeSet<AtomId>,
    ) -> Result<(), Reason> {
        let mut divider =
            Divider { logic: self.logic, ranks: &mut self.ranks, background: &self.items };
        divider.add(system, size, items, atoms)
    }
}

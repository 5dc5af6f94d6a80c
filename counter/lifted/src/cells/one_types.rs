//! The cells, or 1-types, of the unnamed elements (Beame, Van den Broeck, Gribkoff and Suciu 2015).
//!
//! A cell gives a value to each *core* atom of an element: those that formulas about other elements
//! can see. The classical sum has a variable for the size of every cell. Here a union of cells gets
//! a count only when the size of some class of tuples needs it. Each sort has cells of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use itertools::Itertools;
use worlds_language::Sort;

use super::divide::{Divider, Ranks};
use super::generating::GeneratingFunction;
use super::items::{Item, ItemRole, formulas, weigh};
use super::layout::{Class, Layout};
use super::picks::Picks;
use super::poly::Poly;
use super::symbol::{Symbol, SymbolKind};
use super::system::{Constraint, System};
use crate::Reason;
use crate::collections::connected;
use crate::normal_form::bdd::{AtomId, Bdd};
use crate::normal_form::logic::Logic;
use crate::tuning::most_whole_members;

/// A number of interchangeable elements of one sort, and the evidence about each.
pub struct Block {
    /// Its place among the blocks of its case.
    pub index: usize,
    pub size: Poly,
    pub facts: Item,
}

pub struct Cells<'a> {
    pub logic: &'a mut Logic,
    /// For each sort, the number of elements that no pinned constant names.
    pub unnamed: &'a [Poly],
    pub core: BTreeSet<AtomId>,
    /// The formulas about the core atoms.
    pub items: Vec<Item>,
    /// For each sort, what every cell that can occur satisfies.
    pub possible: Vec<Bdd>,
    /// The value, 0 or 1, of each nullary definition that is left to the sums.
    pub deferred: BTreeMap<AtomId, Poly>,
    /// The sorts whose counts a domain recursion or a name table keeps.
    pub tabulated: BTreeSet<Sort>,
    pub picks: Picks,
    /// The weights that stand for the outcomes of [rows](super::rows), until all classes are known.
    pub rows: BTreeMap<GeneratingFunction, Symbol>,
    /// Where each atom is summed over, if that is wanted.
    pub layout: Option<Layout>,
    /// The hard formulas about one element, in components that share no atom.
    hard: Vec<Bdd>,
    /// The count of the elements that satisfy each formula, which implies `possible`.
    counted: BTreeMap<Bdd, Symbol>,
    counts: usize,
    ranks: Ranks,
}

impl<'a> Cells<'a> {
    /// With `divide`, elements are [divided](super::divide) even where their cells are few.
    pub fn new(logic: &'a mut Logic, unnamed: &'a [Poly], divide: bool) -> Self {
        let ranks = Ranks { is_eager: divide, ..Ranks::default() };
        let (core, items, deferred, hard, counted, counts) = Default::default();
        let (possible, tabulated) = (vec![Bdd::TRUE; unnamed.len()], BTreeSet::new());
        Cells {
            logic,
            unnamed,
            core,
            items,
            possible,
            deferred,
            tabulated,
            picks: Picks::default(),
            rows: BTreeMap::new(),
            layout: None,
            hard,
            counted,
            counts,
            ranks,
        }
    }

    pub fn new_count(&mut self) -> Symbol {
        self.counts += 1;
        Symbol::new(SymbolKind::Count, self.counts - 1)
    }

    /// Adds to the layout, if there is one.
    pub fn note(&mut self, add: impl FnOnce(&mut Layout)) {
        self.layout.as_mut().map(add);
    }

    pub fn mentions_deferred(&mut self, formula: Bdd) -> bool {
        !self.deferred.is_empty()
            && self.logic.bdd.support(formula).iter().any(|atom| self.deferred.contains_key(atom))
    }

    /// Records the hard formulas about one element. Pair tables skip the cells that break them, so
    /// the core is made to rule those cells out.
    pub fn assume(&mut self, hard: Vec<Item>) {
        let (bdd, start) = (&mut self.logic.bdd, self.items.len());
        for component in connected(hard, |item| bdd.support(item.formula).to_vec()) {
            let formula = bdd.all(formulas(&component));
            let implied = bdd.project(formula, |atom| self.core.contains(&atom));
            self.hard.push(formula);
            self.items.push(Item::hard(component[0].sort(), implied));
        }
        for (sort, implied) in &self.items[start..]
            .iter()
            .sorted_by_key(|item| item.sort())
            .chunk_by(|item| item.sort())
        {
            self.possible[sort.0] = bdd.all(implied.map(|item| item.formula));
        }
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

    /// The number of unnamed elements of a sort that satisfy a formula about the core atoms of slot
    /// 0.
    pub fn satisfying(&mut self, sort: Sort, formula: Bdd) -> Poly {
        let (bdd, possible, all) =
            (&mut self.logic.bdd, self.possible[sort.0], &self.unnamed[sort.0]);
        let negation = bdd.not(formula);
        let [inside, outside] = [formula, negation].map(|side| bdd.and(side, possible));
        if inside == Bdd::FALSE {
            return Poly::default();
        }
        if outside == Bdd::FALSE {
            return all.clone();
        }
        if let Some(&symbol) = self.counted.get(&outside) {
            return all - &Poly::symbol(symbol);
        }
        if !self.counted.contains_key(&inside) {
            // A recursion can only cut a count off from above, and constraints mostly keep true
            // atoms few. So it counts the side that excludes the cell in which all atoms are false.
            if self.tabulated.contains(&sort) && bdd.fix(formula, |_| Some(false)) == Bdd::TRUE {
                return all - &self.satisfying(sort, negation);
            }
            let (simple, symbol) = (bdd.simplify(inside, possible), self.new_count());
            self.counted.insert(inside, symbol);
            self.items.push(Item::tally(sort, simple, symbol));
        }
        Poly::symbol(self.counted[&inside])
    }

    /// Stops counting the unions of cells that have cancelled out of `system`.
    pub fn drop_unread(&mut self, system: &System) {
        let mut read = system.read();
        read.extend(system.gains.values().flat_map(Poly::symbols));
        let unread: BTreeSet<_> = self.counted.values().filter(|s| !read.contains(s)).collect();
        self.items.retain(
            |item| !matches!(item.role, ItemRole::Tally { symbol, .. } if unread.contains(&symbol)),
        );
    }

    /// The items about an element of which `facts` is known, and its core atoms.
    pub fn about(&self, facts: Item) -> (Vec<Item>, BTreeSet<AtomId>) {
        let items = self.items.iter().chain(&self.picks.items).copied();
        let items = items.filter(|item| item.sort() == facts.sort());
        (items.chain([facts]).collect(), self.logic.of_sort(&self.core, facts.sort()))
    }

    /// Adds the members of a block, each of which chooses a cell.
    pub fn add_block(&mut self, system: &mut System, block: &Block) -> Result<(), Reason> {
        let (items, core) = self.about(block.facts);
        self.note(|layout| layout.members = Some((vec![block.index], Bdd::TRUE)));
        self.add_class(system, &block.size, items, core)
    }

    /// Adds `size` elements that each choose `atoms`, subject to `items`.
    pub fn add_class(
        &mut self,
        system: &mut System,
        size: &Poly,
        mut items: Vec<Item>,
        mut atoms: BTreeSet<AtomId>,
    ) -> Result<(), Reason> {
        self.offer_elements(system, size, &mut items, &mut atoms)?;
        let divisions = self.layout.as_mut().map(|layout| {
            let (members, items, atoms) = (layout.members.take(), items.clone(), atoms.clone());
            let class = Class { members, items, atoms, divisions: Default::default() };
            &mut layout.classes.push_mut(class).divisions
        });
        let (logic, ranks) = (&mut *self.logic, &mut self.ranks);
        let mut divider = Divider { logic, ranks, background: &self.items, divisions };
        divider.add(system, size, items, atoms)
    }

    /// Lets the names pick from a class, and returns the number of members that they leave.
    fn offer(&mut self, system: &mut System, outcomes: GeneratingFunction, size: &Poly) -> Poly {
        let members = size.as_constant().and_then(|size| usize::try_from(size).ok());
        if let Some(members) = members.filter(|&it| it <= most_whole_members(self.picks.names())) {
            self.picks.whole.push((outcomes, members));
            return Poly::default();
        }
        let count = self.new_count();
        self.picks.open.push((outcomes, size.clone(), count));
        system.constraints.push(Constraint::non_positive(&Poly::symbol(count) - size));
        size - &Poly::symbol(count)
    }

    /// Adds to `system` what the names leave of the classes of tuples that were held back.
    pub fn offer_tuples(&mut self, system: &mut System) {
        for (outcomes, size) in take(&mut self.picks.tuples) {
            let is_kept = |symbol| !self.picks.groups.contains_key(&symbol);
            let kept = outcomes.map(|effect| effect.only(is_kept));
            let left = self.offer(system, outcomes, &size);
            system.add(kept, &left);
        }
    }

    /// Adds the components of `items` that names pick from, each as a class of `size` elements, and
    /// removes them and their `atoms`.
    fn offer_elements(
        &mut self,
        system: &mut System,
        size: &Poly,
        items: &mut Vec<Item>,
        atoms: &mut BTreeSet<AtomId>,
    ) -> Result<(), Reason> {
        if !items.iter().any(|item| self.picks.is_group_count(item)) {
            return Ok(());
        }
        let bdd = &mut self.logic.bdd;
        for mut component in connected(take(items), |item| bdd.support(item.formula).to_vec()) {
            if !component.iter().any(|item| self.picks.is_group_count(item)) {
                items.extend(component);
                continue;
            }
            let own = self.logic.atoms_of(formulas(&component));
            atoms.retain(|atom| !own.contains(atom));
            let outcomes = weigh(self.logic, &component, &own)?;
            let left = self.offer(system, outcomes, size);
            component.retain(|item| !self.picks.is_group_count(item));
            if !left.is_zero() {
                self.add_class(system, &left, component, own)?;
            }
        }
        Ok(())
    }
}

//! Moves of the names. They average each query over all the elements that fit the evidence.

use itertools::{Itertools, iproduct};
use smallvec::SmallVec;

use super::transposition::Transposition;
use super::walker::{Landscape, Walker};
use crate::network::table::{Elements, Kind, all_elements, inversion, population, select};
use crate::network::{Arg, Constraint, EVIDENCE};
use crate::tuning::{
    MENDING_PRICE, MOST_ATOMS_IN_A_MOVE, MOST_MENDING_FLIPS, MOST_RENAMED, READ_STEPS, RIGID,
};

impl Walker<'_, '_> {
    /// Places some names in turn, each at random among the elements that fit the names before it. The
    /// ratio is that of the numbers of choices, as in Rosenbluth and Rosenbluth (1955).
    pub(super) fn rename(&mut self, seeds: &[usize]) -> Option<f64> {
        let (names, mut ratio) = (self.linked_names(seeds), 1.0);
        for (index, &name) in names.iter().enumerate() {
            let (fitting, element) =
                (self.fitting(name, &names[index..]), self.state.names()[name]);
            if fitting[element / 64] >> (element % 64) & 1 == 0 {
                return None;
            }
            ratio /= population(&fitting) as f64;
        }
        for (index, &name) in names.iter().enumerate() {
            let fitting = self.fitting(name, &names[index..]);
            let choices = population(&fitting);
            self.state.rename(name, select(&fitting, self.random.below(choices))?);
            ratio *= choices as f64;
        }
        Some(ratio.ln())
    }

    /// A few different names, of which each tends to share a fact with an earlier one. The others
    /// are among the `seeds`, if there are any.
    fn linked_names(&mut self, seeds: &[usize]) -> SmallVec<[usize; MOST_RENAMED]> {
        let evidence = &self.state.network.evidence;
        let mut names = SmallVec::<[usize; MOST_RENAMED]>::new();
        let is_any = evidence.agile.is_empty() || self.random.below(50) == 0;
        let pool = if is_any { &evidence.movable } else { &evidence.agile };
        let seeds = if is_any || seeds.is_empty() { pool } else { seeds };
        names.push(self.random.pick(seeds));
        let wanted = 1 + self.random.below(pool.len().min(MOST_RENAMED));
        for attempt in 0..4 * wanted {
            if names.len() == wanted {
                break;
            }
            let facts = &evidence.names[self.random.pick(&names)].facts;
            let next = if facts.is_empty() || attempt >= 3 * wanted {
                Arg::Name(self.random.pick(seeds))
            } else {
                let fact = self.random.pick(facts);
                self.random.pick(&evidence.facts[fact].args)
            };
            if let Arg::Name(next) = next
                && pool.binary_search(&next).is_ok()
                && !names.contains(&next)
            {
                names.push(next);
            }
        }
        names
    }

    /// The elements that one of the unplaced names may denote, whatever the others do.
    pub(super) fn fitting(&mut self, name: usize, unplaced: &[usize]) -> Elements {
        let network = self.state.network;
        let (evidence, own) = (&network.evidence, &network.evidence.names[name]);
        let size = network.sizes[own.sort.0];
        let mut fitting = all_elements(size);
        self.state.steps += (2 + own.facts.len() as u64) * (2 * READ_STEPS + fitting.len() as u64);
        for fact in own.facts.iter().map(|&fact| &evidence.facts[fact]) {
            let is_open = |arg: &Arg| matches!(arg, Arg::Name(it) if unplaced.contains(it));
            let mut open = (0..fact.args.len()).filter(|&axis| is_open(&fact.args[axis]));
            let (Some(axis), None) = (open.next(), open.next()) else { continue };
            let row =
                network.tables[fact.table].row(&self.state.bits, &self.state.tuple(fact), axis);
            let inversion = inversion(fact.is_positive);
            fitting.iter_mut().zip(row).for_each(|(word, other)| *word &= other ^ inversion);
        }
        for rival in evidence.rivals(name).filter(|rival| !unplaced.contains(rival)) {
            let element = self.state.names()[rival];
            fitting[element / 64] &= !(1 << (element % 64));
            self.state.steps += 2;
        }
        fitting
    }

    /// Moves one name, and makes the two elements trade their atoms at some places of some predicates.
    /// Names with rules of their own, as in `forall x R(A, x)`, can meet and part in no other way. The
    /// same move leads back.
    pub(super) fn carry(&mut self) -> Option<f64> {
        let network = self.state.network;
        let name = self.random.pick(&network.evidence.movable);
        let (sort, from) = (network.evidence.names[name].sort, self.state.names()[name]);
        let to = self.random.below(network.sizes[sort.0]);
        let tables = network.tables.iter().enumerate().filter(|it| it.1.kind == Kind::Predicate);
        for (index, table) in tables {
            let is_small = table.sizes.iter().product::<usize>() / network.sizes[sort.0]
                <= MOST_ATOMS_IN_A_MOVE;
            let axes = if table.is_symmetric { 1 } else { table.sorts.len() };
            for axis in (0..axes).filter(|&axis| is_small && table.sorts[axis] == sort) {
                if self.random.coin() {
                    self.trade_rows(index, axis, [from, to]);
                }
            }
        }
        self.state.rename(name, to);
        Some(0.0)
    }

    /// Atoms that may not change stay as they are, and so do those of a symmetric relation between the two.
    fn trade_rows(&mut self, index: usize, axis: usize, pair: [usize; 2]) {
        let network = self.state.network;
        let table = &network.tables[index];
        for first in table.through(axis, pair[0]) {
            let mut second = first.clone();
            second[axis] = pair[1];
            self.state.steps += 2 * READ_STEPS;
            let is_free = network.is_site(index, &first)
                && network.is_site(index, &second)
                && !(table.is_symmetric && pair.contains(&first[1]));
            if is_free && self.state.holds(index, &first) != self.state.holds(index, &second) {
                self.state.flip(index, &first);
                self.state.flip(index, &second);
            }
        }
    }

    /// Makes each fact true where the names now are, as far as its atom may change.
    pub fn impose_facts(&mut self) {
        let network = self.state.network;
        for fact in &network.evidence.facts {
            let tuple = self.state.tuple(fact);
            _ = match network.tables[fact.table].kind {
                Kind::Function if fact.is_positive => self.point(fact.table, &tuple),
                Kind::Predicate => self.set(fact.table, &tuple, fact.is_positive),
                _ => None,
            };
        }
        self.state.settle();
        self.state.anchor();
    }

    /// Flips the classes of named elements until no rule is broken, for a limited time, as WalkSAT
    /// would (Selman, Kautz and Cohen, 1994). A rule may pass a class along a long chain of facts, and
    /// the other moves seldom touch just those atoms. Statistics are left for the unnamed elements.
    pub fn mend_named(&mut self) {
        let network = self.state.network;
        let atoms = iproduct!(0..network.tables.len(), &network.evidence.movable);
        let is_class = |&(table, &name): &(usize, &usize)| {
            let table = &network.tables[table];
            table.kind == Kind::Predicate && table.sorts == [network.evidence.names[name].sort]
        };
        let atoms = atoms.filter(is_class).map(|(table, &name)| (table, name)).collect_vec();
        let price = |it: &Constraint| if it.is_statistic { 0.0 } else { MENDING_PRICE };
        let mut prices = network.constraints.iter().map(price).collect_vec();
        prices[EVIDENCE] = RIGID;
        for _ in 0..(2 * atoms.len()).saturating_pow(3).min(MOST_MENDING_FLIPS) {
            if prices.iter().zip(self.state.violations()).all(|(&p, &by)| p == 0.0 || by == 0) {
                break;
            }
            let (table, name) = self.random.pick(&atoms);
            let element = [self.state.names()[name]];
            self.set(table, &element, !self.state.holds(table, &element));
            self.decide(0.0, Landscape::new(&prices));
            self.state.anchor();
        }
    }

    /// Transposes two elements in the names, and in none, some or all of the facts about those.
    pub(super) fn transplant(&mut self) -> Option<f64> {
        let (network, evidence) = (self.state.network, &self.state.network.evidence);
        let first = self.random.pick(&evidence.movable);
        let (sort, from) = (evidence.names[first].sort, self.state.names()[first]);
        let swap = Transposition(sort, from, self.random.below(network.sizes[sort.0]));
        // Moving one name alone lets names meet and part.
        let (is_alone, least_arity) = (self.random.below(4) == 0, self.random.pick(&[1, 2, 2, 99]));
        // A listed member cannot follow the transposition. The atom of a fact about it would then not
        // go to its image, and the same move would not lead back.
        let follows = |arg: &Arg| {
            let Arg::Name(name) = arg else { return true };
            let name = &evidence.names[*name];
            name.member.is_none_or(|element| swap.of(name.sort, element) == element)
        };
        let (mut moved, mut atoms) = (Vec::new(), Vec::new());
        for &name in if is_alone { std::slice::from_ref(&first) } else { &evidence.movable } {
            let (own, element) = (&evidence.names[name], self.state.names()[name]);
            if swap.of(own.sort, element) != element {
                moved.push((name, swap.of(own.sort, element)));
                let facts = own.facts.iter().map(|&fact| &evidence.facts[fact]);
                let facts = facts.filter(|fact| !is_alone && fact.args.len() >= least_arity);
                let facts = facts.filter(|fact| fact.args.iter().all(follows));
                atoms.extend(facts.map(|fact| (fact.table, self.state.tuple(fact))));
            }
        }
        self.state.steps += 2 * evidence.movable.len() as u64;
        moved.into_iter().for_each(|(name, element)| self.state.rename(name, element));
        self.permute(swap, atoms)
    }
}

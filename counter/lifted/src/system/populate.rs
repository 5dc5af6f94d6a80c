//! Elements as populations with few outcomes each.
//!
//! Where listing the outcomes of an element would not do, the elements are first divided by one atom
//! after another. Statistics that those atoms alone had joined are then independent sums.

use std::collections::{BTreeMap, BTreeSet};

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::System;
use super::build::Builder;
use super::outcomes::Outcomes;
use super::poly::{Poly, RANKED, ROW_COUNT, Symbol, accumulate};
use super::ranks::ranks;
use super::weigh::{Item, Role};
use crate::Reason;
use crate::sentence::bdd::AtomId;
use crate::table::connected;

/// A part with more atoms and tallies than this is divided before its outcomes are listed.
const MOST_LISTED: usize = 8;
/// The most counts that divide by the atoms of one relation.
const PER_RANK: usize = 1 << 12;

/// Items that are joined by their atoms, with those atoms and how many they are.
type Part = (usize, BTreeSet<AtomId>, Vec<Item>);

impl Builder<'_> {
    /// Adds `size` elements that each choose `atoms`.
    pub(super) fn populate(
        &mut self,
        system: &mut System,
        size: &Poly,
        items: Vec<Item>,
        atoms: BTreeSet<AtomId>,
    ) -> Result<(), Reason> {
        // The largest part goes first, so equal parts have all merged before one is divided.
        let mut pending = BTreeMap::new();
        self.take_apart(system, &mut pending, size, &items, &atoms)?;
        while let Some(((_, mut atoms, items), size)) = pending.pop_last() {
            let Some((atom, count)) = self.divider(&items, &atoms)? else {
                system.add(self.list(items, &mut FxHashMap::default(), 0)?, &size);
                continue;
            };
            self.logic.spend(200)?;
            // Sums only follow the ranks if all of them do.
            self.is_sweeping = true;
            atoms.remove(&atom);
            let weights = [false, true].map(|value| self.weight(atom, value));
            system.add(Outcomes::trial(count, weights), &size);
            let count = Poly::symbol(count);
            for (value, size) in [(false, &size - &count), (true, count)] {
                let items = self.fix(&items, |other| (other == atom).then_some(value));
                self.take_apart(system, &mut pending, &size, &items, &atoms)?;
            }
        }
        Ok(())
    }

    /// Weighs the atoms that are forced or free, and leaves the parts of the rest `pending`.
    fn take_apart(
        &mut self,
        system: &mut System,
        pending: &mut BTreeMap<Part, Poly>,
        size: &Poly,
        items: &[Item],
        atoms: &BTreeSet<AtomId>,
    ) -> Result<(), Reason> {
        let (weight, parts) = self.propagate(items, atoms)?;
        system.add(Outcomes::constant(weight), size);
        for part in parts {
            let own = self.atoms(&part);
            accumulate(pending, (own.len(), own, part), size);
        }
        Ok(())
    }

    /// The weight of those `atoms` that `items` force or leave free, and the independent parts of the rest.
    pub(super) fn propagate(
        &mut self,
        items: &[Item],
        atoms: &BTreeSet<AtomId>,
    ) -> Result<(IBig, Vec<Vec<Item>>), Reason> {
        self.logic.spend(items.len())?;
        let hard = items.iter().filter(|item| item.role == Role::Hard);
        let forced = self.logic.bdd.forced(hard.map(|item| item.formula).collect());
        let left = self.fix(items, |atom| forced.get(&atom).copied());
        let mentioned = self.atoms(&left);
        let weight = |&atom: &AtomId| match forced.get(&atom) {
            Some(&value) => self.weight(atom, value),
            None => self.weight(atom, false) + self.weight(atom, true),
        };
        let weight = atoms.difference(&mentioned).map(weight).product();
        Ok((weight, connected(left, |item| self.logic.bdd.support(item.formula).to_vec())))
    }

    /// The one of `atoms` that comes first in the ranks.
    pub(super) fn first_ranked(
        &mut self,
        items: &[Item],
        atoms: &BTreeSet<AtomId>,
    ) -> Result<AtomId, Reason> {
        if self.ranks.is_empty() {
            let mut edges = Vec::new();
            for item in self.core_items.iter().chain(items) {
                let atoms = self.logic.bdd.support(item.formula);
                let relations = atoms.iter().map(|&atom| self.logic.relation(atom)).collect();
                edges.push((relations, if item.role == Role::Hard { 2 } else { 1 }));
            }
            let ranks = ranks(edges, self.logic)?.into_iter();
            self.ranks = ranks.map(|(relation, rank)| (relation, rank * PER_RANK)).collect();
        }
        let relation = |atom: &AtomId| self.logic.relation(*atom);
        let rank = |atom: &&AtomId| self.ranks.get(&relation(atom)).copied().unwrap_or(usize::MAX);
        Ok(*atoms.iter().min_by_key(rank).expect("there are several"))
    }

    /// The atom to divide a part by, and a new count for that, unless its outcomes are to be listed.
    fn divider(
        &mut self,
        items: &[Item],
        atoms: &BTreeSet<AtomId>,
    ) -> Result<Option<(AtomId, Symbol)>, Reason> {
        let tallies = items.iter().filter(|item| item.role != Role::Hard).map(|item| item.formula);
        let most = if self.is_sweeping { 1 } else { MOST_LISTED };
        if tallies.unique().count().min(atoms.len()) <= most {
            return Ok(None);
        }
        let atom = self.first_ranked(items, atoms)?;
        let last = self.ranks.len() * PER_RANK;
        let next = self.ranks.entry(self.logic.relation(atom)).or_insert(last);
        *next += 1;
        if next.is_multiple_of(PER_RANK) || *next >= (ROW_COUNT - RANKED) as usize {
            return Err(Reason::TooLarge);
        }
        Ok(Some((atom, RANKED + *next as Symbol)))
    }
}

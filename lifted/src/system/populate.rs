//! Elements as populations with few outcomes each.
//!
//! Where one atom is all that joins several statistics, as `Hep` joins its reference classes, the
//! elements are first divided by that atom. The statistics are then independent sums, and not nested.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::System;
use super::build::Builder;
use super::outcomes::Outcomes;
use super::poly::Poly;
use super::weigh::{Item, Role};
use crate::Reason;
use crate::sentence::bdd::AtomId;
use crate::table::connected;

/// A part with more atoms and tallies than this is divided before its outcomes are listed.
const MOST_LISTED: usize = 8;
/// The most atoms that are tried as the one to divide by.
const MOST_TRIED: usize = 12;

/// Items that are joined by their atoms, with those atoms and how many they are.
type Part = (usize, BTreeSet<AtomId>, Vec<Item>);

fn tallies(items: &[Item]) -> usize {
    items.iter().filter(|item| item.role != Role::Hard).map(|item| item.formula).unique().count()
}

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
        self.take_apart(system, &mut pending, size, items, atoms)?;
        while let Some(((_, mut atoms, items), size)) = pending.pop_last() {
            let Some(atom) = self.divider(&items)? else {
                system.add(self.outcomes(&items, &atoms)?, &size);
                continue;
            };
            self.logic.spend(1000)?;
            atoms.remove(&atom);
            let (count, weights) =
                (self.new_count(), [false, true].map(|value| self.weight(atom, value)));
            system.add(Outcomes::trial(count, weights), &size);
            let count = Poly::symbol(count);
            for (value, size) in [(false, &size - &count), (true, count)] {
                let items = self.fix(&items, |other| (other == atom).then_some(value));
                self.take_apart(system, &mut pending, &size, items, atoms.clone())?;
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
        mut items: Vec<Item>,
        mut atoms: BTreeSet<AtomId>,
    ) -> Result<(), Reason> {
        loop {
            self.logic.spend(items.len())?;
            let hard = items.iter().filter(|item| item.role == Role::Hard);
            let forced: BTreeMap<_, _> =
                hard.flat_map(|item| self.logic.bdd.forced(item.formula)).collect();
            items = self.fix(&items, |atom| forced.get(&atom).copied());
            if forced.is_empty() {
                break;
            }
            atoms.retain(|atom| !forced.contains_key(atom));
            let weight = forced.iter().map(|(&atom, &value)| self.weight(atom, value)).product();
            system.add(Outcomes::constant(weight), size);
        }
        for part in self.joined(items) {
            let own = self.atoms(&part);
            own.iter().for_each(|atom| _ = atoms.remove(atom));
            let members = pending.entry((own.len(), own, part)).or_default();
            *members = &*members + size;
        }
        let free = atoms.iter().map(|&atom| self.weight(atom, false) + self.weight(atom, true));
        system.add(Outcomes::constant(free.product()), size);
        Ok(())
    }

    fn joined(&mut self, items: Vec<Item>) -> Vec<Vec<Item>> {
        connected(items, |item| self.logic.bdd.support(item.formula).to_vec())
    }

    /// The atoms of `items`, from the most mentioned down.
    fn busiest(&mut self, items: &[Item]) -> Vec<AtomId> {
        let mentions = items.iter().flat_map(|item| self.logic.bdd.support(item.formula).to_vec());
        let atoms = mentions.sorted().dedup_with_count().sorted().rev();
        atoms.map(|(_, atom)| atom).collect()
    }

    /// The atom to divide a part by, unless its outcomes are to be listed.
    fn divider(&mut self, items: &[Item]) -> Result<Option<AtomId>, Reason> {
        let (atoms, tallies) = (self.busiest(items), tallies(items));
        if tallies.min(atoms.len()) > MOST_LISTED {
            return Ok(atoms.first().copied());
        }
        if !self.separates || tallies < 3 || atoms.len() < 3 {
            return Ok(None);
        }
        // The planner can divide by a count itself, and picks a better moment.
        let counted = items.iter().filter(|item| item.role != Role::Hard);
        let counted = counted.map(|item| self.logic.bdd.support(item.formula));
        let counted = counted.filter_map(|atoms| atoms.iter().copied().exactly_one().ok());
        let counted = counted.collect_vec();
        let mut best = None;
        for atom in atoms.into_iter().filter(|atom| !counted.contains(atom)).take(MOST_TRIED) {
            let rest = self.largest_piece(items, atom, 1)?;
            best = best.max(rest.map(|rest| (Reverse(rest), atom)));
        }
        Ok(best.map(|(_, atom)| atom))
    }

    /// The most atoms in a piece with tallies, if fixing `atom` leaves several such pieces. Where it
    /// only switches the tallies off, up to `guards` more atoms are tried on the other side.
    fn largest_piece(
        &mut self,
        items: &[Item],
        atom: AtomId,
        guards: usize,
    ) -> Result<Option<usize>, Reason> {
        self.logic.spend(4 * items.len())?;
        let sides = [false, true].map(|value| {
            let left = self.fix(items, |other| (other == atom).then_some(value));
            let is_counted = |item: &Item| item.role != Role::Hard && !item.formula.is_constant();
            let mut pieces = self.joined(left);
            pieces.retain(|piece| piece.iter().any(is_counted));
            pieces
        });
        if sides.iter().any(|pieces| pieces.len() > 1) {
            return Ok(sides.iter().flatten().map(|piece| self.atoms(piece).len()).max());
        }
        let (1.., Ok(piece)) = (guards, sides.iter().flatten().exactly_one()) else {
            return Ok(None);
        };
        for inner in self.busiest(piece).into_iter().take(2) {
            if let Some(largest) = self.largest_piece(piece, inner, guards - 1)? {
                return Ok(Some(largest + 1));
            }
        }
        Ok(None)
    }
}

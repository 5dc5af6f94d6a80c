//! Shares the atoms of each element between a machine and the sums.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::System;
use super::build::Builder;
use super::machine::{Machine, Start};
use super::outcomes::Outcomes;
use super::poly::Poly;
use super::weigh::{Item, Role};
use crate::Reason;
use crate::sentence::bdd::{AtomId, Bdd};
use crate::table::connected;

impl Builder<'_> {
    /// The outcomes of a member of a block, as far as the machine must know them: its cell, which is
    /// one of `marks`, and its counts. `system` gets the other atoms.
    pub(super) fn deal(
        &mut self,
        system: &mut System,
        size: &Poly,
        facts: Bdd,
        marks: &[Item],
        shared: &BTreeSet<AtomId>,
    ) -> Result<Outcomes, Reason> {
        let items = marks.iter().chain(&self.core_items).copied().chain([Item::hard(1, facts)]);
        let keys = |item: &Item| {
            let atoms = self.logic.bdd.support(item.formula).to_vec();
            atoms.into_iter().map(Some).chain(marks.contains(item).then_some(None))
        };
        let mut parts = connected(items.collect(), keys).into_iter();
        let mut marked = parts.next().unwrap_or_default();
        let atoms = self.atoms(&marked);
        self.populate(system, size, parts.flatten().collect(), &self.core - &atoms)?;

        // Each count of the machine multiplies its cost by N. The tallies that involve other atoms
        // can be left to the sums, at the price of a count for each way that the cells bear on them.
        let is_beyond = |item: &mut Item| !self.atoms(&[*item]).is_subset(shared);
        let beyond = marked.extract_if(.., is_beyond).collect_vec();
        let (formulas, own) = (beyond.iter().map(|item| item.formula).collect(), &atoms - shared);
        let hard = marked.iter().filter(|item| item.role == Role::Hard).map(|item| item.formula);
        let care = self.logic.bdd.all(hard);
        let ways = self.logic.classes(formulas, &atoms & shared, care)?;
        let known = marked.iter().map(|item| self.logic.bdd.and(item.formula, care));
        let known = known.skip(marks.len()).collect_vec();
        let new = ways.values().filter(|guard| !known.contains(guard)).count().saturating_sub(1);
        let saved = beyond.iter().filter(|item| item.role != Role::Hard).count();
        if ways.is_empty() || new >= saved {
            return self.outcomes(&[marked, beyond].concat(), &atoms);
        }
        let mut left = size.clone();
        for (position, (formulas, guard)) in ways.into_iter().enumerate().rev() {
            let mut members = left.clone();
            if position > 0 {
                let count = self.new_count();
                marked.push(Item::tally(guard, count));
                members = Poly::symbol(count);
            }
            left = &left - &members;
            let items =
                beyond.iter().zip(formulas).map(|(item, formula)| Item { formula, ..*item });
            self.populate(system, &members, items.collect(), own.clone())?;
        }
        self.outcomes(&marked, &(&atoms & shared))
    }

    /// Leaves all the atoms to the sums. The machine gets a block for each guard, whose size is a
    /// count, and so is a factor of the innermost sum.
    pub(super) fn count_states(
        &mut self,
        system: &mut System,
        machine: &mut Machine,
        starts: impl Iterator<Item = (Bdd, Vec<Start>)>,
        blocks: &[(Poly, Bdd)],
    ) -> Result<(), Reason> {
        for (guard, starts) in starts {
            match starts.first() {
                None => self.core_items.push(Item::hard(1, self.logic.bdd.not(guard))),
                Some(start) if machine.is_inert(start.state) => {}
                Some(_) => {
                    let count = self.new_count();
                    self.core_items.push(Item::tally(guard, count));
                    machine.blocks.push((Poly::symbol(count), starts));
                }
            }
        }
        blocks.iter().try_for_each(|(size, facts)| self.add_elements(system, size, *facts))
    }
}

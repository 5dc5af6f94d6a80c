//! Rows that nothing else constrains. Each value of their defined atoms weighs a smaller system.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::System;
use super::build::Builder;
use super::groups::Group;
use super::poly::{Poly, WEIGHT};
use super::weigh::{Item, row_symbol};
use crate::Reason;
use crate::sentence::bdd::{AtomId, Bdd};
use crate::sentence::logic::{Condition, Object, Relation};

/// A defined atom about one element, with the numbers of its counts.
#[derive(Clone)]
pub struct Row {
    pub condition: Condition,
    pub counts: std::ops::Range<u32>,
}

impl Builder<'_> {
    pub(super) fn row_atom(&mut self, definition: usize) -> AtomId {
        self.logic.id(Relation::Defined(definition), &[Object::Slot(0)])
    }

    /// Gives `system` the weights of some rows, whose counts only `groups` add to, and returns the
    /// items that apply them.
    pub(super) fn weigh_rows(
        &mut self,
        system: &mut System,
        groups: &[Group],
    ) -> Result<Vec<Item>, Reason> {
        let definitions: BTreeSet<usize> = groups.iter().flat_map(Group::definitions).collect();
        let mut context: BTreeSet<_> =
            definitions.iter().map(|&index| self.row_atom(index)).collect();
        let mut kinds = Vec::new();
        for group in groups {
            context.extend(self.context(group));
            kinds.extend(
                self.kinds(group)?.into_iter().map(|(outcomes, guard)| (group, outcomes, guard)),
            );
        }
        let literals = context.iter().map(|&atom| self.logic.bdd.literal(atom, true)).collect();
        let care = self.care_about(&context);
        let mut weights = BTreeMap::new();
        for (_, cube) in self.logic.classes(literals, context, care)? {
            self.logic.spend(100)?;
            let truths = self.logic.bdd.model(cube);
            let mut row = System::default();
            for (group, outcomes, guard) in &kinds {
                row.add(outcomes.clone(), &self.tuples(group, *guard, Some(&truths))?);
            }
            let mut alternatives = vec![row];
            for &index in &definitions {
                let Row { condition, counts } = self.rows[&index].clone();
                let counts = counts.map(|count| Poly::symbol(row_symbol(count, 0))).collect_vec();
                let holds = truths.contains(&self.row_atom(index));
                alternatives = self.require(alternatives, condition, holds, &counts)?;
            }
            for row in &mut alternatives {
                row.settle();
                row.tests.retain(|test| test.decided() != Some(true));
            }
            let guard = weights.entry(alternatives).or_insert(Bdd::FALSE);
            *guard = self.logic.bdd.or(*guard, cube);
        }
        let apply = |(alternatives, guard)| {
            let symbol = WEIGHT + system.weights.len() as u32;
            system.weights.insert(symbol, alternatives);
            Item::tally(self.logic.bdd.simplify(guard, care), symbol)
        };
        Ok(weights.into_iter().map(apply).collect())
    }
}

//! Rows that nothing else constrains. Each value of their defined atoms weighs a smaller system.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use worlds_compiler::Quantity;

use super::build::Builder;
use super::groups::Group;
use super::poly::{Poly, WEIGHT};
use super::weigh::{Item, row_symbol};
use super::{Check, System, Test};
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

    /// `systems`, restricted to where `condition` has the value `holds`. They may grow in number,
    /// since each can only hold a conjunction.
    pub(super) fn require(
        &mut self,
        mut systems: Vec<System>,
        condition: Condition,
        holds: bool,
        counts: &[Poly],
    ) -> Result<Vec<System>, Reason> {
        let test = |check| Test { check, arguments: counts.to_vec() };
        let excess = |k: u64| &counts[0] - &Poly::from(i128::from(k));
        let at_most = |k| [excess(k), &Poly::from(1) - &excess(k)].map(Test::non_positive);
        let at_least =
            |k| [excess(k).scaled(-1, 1), &excess(k) + &Poly::from(1)].map(Test::non_positive);
        // The condition is a conjunction of tests, each given with its negation. No two can fail.
        let parts = match condition {
            Condition::Quantity(Quantity::AtMost(k)) => vec![at_most(k)],
            Condition::Quantity(Quantity::AtLeast(k)) => vec![at_least(k)],
            Condition::Quantity(Quantity::Exactly(k)) => vec![at_most(k), at_least(k)],
            Condition::Quantity(Quantity::Modulo { remainder, modulus }) => {
                let test = |holds| Test {
                    check: Check::Multiple { modulus, holds },
                    arguments: vec![excess(remainder)],
                };
                vec![[true, false].map(test)]
            }
            Condition::Compare(comparison) => {
                (0..=self.logic.comparisons[comparison].two_sided.into())
                    .map(|side| {
                        [true, false].map(|holds| test(Check::Compare { comparison, side, holds }))
                    })
                    .collect()
            }
            Condition::Picked { names, .. } => {
                vec![[names; 2].map(|names| test(Check::Factor(names)))]
            }
        };
        if holds {
            for system in &mut systems {
                system.tests.extend(parts.iter().map(|[test, _]| test.clone()));
            }
            return Ok(systems);
        }
        self.logic.spend(200 * systems.len())?;
        let fail = |(system, [_, negation]): (&System, &[Test; 2])| {
            let mut system = system.clone();
            system.tests.push(negation.clone());
            system
        };
        Ok(systems.iter().cartesian_product(&parts).map(fail).collect())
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

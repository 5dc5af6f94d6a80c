//! The atoms that no population sums over.

use std::collections::{BTreeMap, BTreeSet};

use dashu::integer::IBig;

use super::System;
use super::build::Builder;
use super::outcomes::Outcomes;
use super::poly::Poly;
use super::weigh::Item;
use crate::sentence::cases::Case;
use crate::sentence::logic::Relation;

impl Builder<'_> {
    /// Multiplies by the weights of the fixed atoms, and of those that nothing mentions.
    pub(super) fn add_idle_atoms(&mut self, system: &mut System, items: &[Item], case: &Case) {
        let mut atoms = self.atoms(items);
        atoms.extend(self.logic.atoms_of(case.facts.iter().copied()));
        atoms.extend(case.fixed.keys());
        atoms.extend(self.order_atoms(0, false).into_iter().map(|(atom, _)| atom));
        let mut used = BTreeMap::<usize, Poly>::new();
        let patterns: BTreeSet<_> =
            atoms.into_iter().map(|atom| self.logic.pattern(atom)).collect();
        for atom in patterns {
            if let Relation::Given(pred) = self.logic.relation(atom) {
                *used.entry(pred).or_default() += &self.unnamed.falling(self.logic.level(atom));
            }
        }
        for (index, predicate) in self.predicates.iter().enumerate() {
            let all = Poly::tuples(predicate.arity);
            let idle = &all - &used.remove(&index).unwrap_or_default();
            system.add(Outcomes::constant(predicate.weights.iter().sum()), &idle);
            system.powers.raise(&IBig::from(predicate.denominator.clone()), &all.scaled(-1, 1));
        }
        let fixed = case.fixed.iter().map(|(&atom, &value)| self.weight(atom, value));
        let sign = IBig::from(if case.is_negative { -1 } else { 1 });
        system.add(Outcomes::constant(fixed.product::<IBig>() * sign), &Poly::from(1));
    }
}

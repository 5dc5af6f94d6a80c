//! The conditions of defined atoms, as tests on counts.

use itertools::Itertools;
use worlds_language::Quantity;

use super::build::Builder;
use super::outcomes::Outcomes;
use super::poly::{Poly, Symbol};
use super::{Check, System, Test};
use crate::Reason;
use crate::sentence::bdd::{AtomId, Bdd};
use crate::sentence::logic::Condition;

impl System {
    /// Requires one of two lists of inequalities that exclude each other, and lets `count` be its index.
    fn either(&mut self, count: Symbol, ways: [Vec<Test>; 2]) {
        let (one, index) = (Poly::from(1), Poly::symbol(count));
        self.add(Outcomes::trial(count, [1, 1].map(Into::into)), &one);
        for (tests, guard) in ways.into_iter().zip([&one - &index, index]) {
            self.tests.extend(tests.into_iter().map(|test| test.when(guard.clone())));
        }
    }
}

/// The ways for a conjunction to fail, by its first test that does. Several can: the counts of a flag
/// may be those that some kind of element would see, and need make no sense where there is none.
fn failures(sides: &[[Test; 2]]) -> Vec<Vec<Test>> {
    let at = |index: usize| {
        let earlier = sides[..index].iter().map(|[test, _]| test);
        earlier.chain([&sides[index][1]]).cloned().collect()
    };
    (0..sides.len()).map(at).collect()
}

impl Builder<'_> {
    /// A condition as a conjunction of tests, each with its negation.
    fn sides(&self, condition: Condition, counts: &[Poly]) -> Vec<[Test; 2]> {
        let test = |check| Test::new(check, counts.to_vec());
        // No count comes near the cap, and no bound overflows with it.
        let excess = |k: u64| &counts[0] - &Poly::from(i128::from(k.min(1 << 59)));
        let non_positive =
            |value: Poly| [value.clone(), &Poly::from(1) - &value].map(Test::non_positive);
        let (at_most, at_least) =
            (|k| non_positive(excess(k)), |k| non_positive(excess(k).scaled(-1, 1)));
        match condition {
            Condition::Quantity(Quantity::AtMost(k)) => vec![at_most(k)],
            Condition::Quantity(Quantity::AtLeast(k)) => vec![at_least(k)],
            Condition::Quantity(Quantity::Exactly(k)) => vec![at_most(k), at_least(k)],
            Condition::Quantity(Quantity::Modulo { remainder, modulus }) => {
                let test =
                    |holds| Test::new(Check::Multiple { modulus, holds }, vec![excess(remainder)]);
                vec![[true, false].map(test)]
            }
            Condition::Compare(comparison) => {
                (0..=self.logic.comparisons[comparison].two_sided.into())
                    .map(|side| {
                        [true, false].map(|holds| test(Check::Compare { comparison, side, holds }))
                    })
                    .collect()
            }
            // It is never false.
            Condition::Picked { names, cover, .. } => {
                vec![[Check::Maps { names, onto: cover }; 2].map(test)]
            }
        }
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
        let sides = self.sides(condition, counts);
        if holds {
            for system in &mut systems {
                system.tests.extend(sides.iter().map(|[test, _]| test.clone()));
            }
            return Ok(systems);
        }
        self.logic.spend(200 * systems.len())?;
        let fail = |(system, tests): (&System, Vec<Test>)| {
            let mut system = system.clone();
            system.tests.extend(tests);
            system
        };
        Ok(systems.iter().cartesian_product(failures(&sides)).map(fail).collect())
    }

    /// `systems`, restricted to where a flag has the value `holds`. Past a few systems, the side on
    /// which it fails is summed over, so that they do not double again.
    pub(super) fn require_flag(
        &mut self,
        mut systems: Vec<System>,
        condition: Condition,
        holds: bool,
        counts: &[Poly],
    ) -> Result<Vec<System>, Reason> {
        let failures = <[_; 2]>::try_from(failures(&self.sides(condition, counts)));
        let (false, 4.., Ok(ways)) = (holds, systems.len(), failures) else {
            return self.require(systems, condition, holds, counts);
        };
        let count = self.new_count();
        systems.iter_mut().for_each(|system| system.either(count, ways.clone()));
        Ok(systems)
    }

    /// Leaves a flag to be found while the sums run. Each of its inequalities gets a count that is
    /// 1 where it holds and 0 where it fails.
    pub(super) fn leave_open(
        &mut self,
        system: &mut System,
        flag: AtomId,
        condition: Condition,
        counts: &[Poly],
    ) {
        let mut value = Poly::from(1);
        for [test, negation] in self.sides(condition, counts) {
            let count = self.new_count();
            system.either(count, [vec![negation], vec![test]]);
            value = &value * &Poly::symbol(count);
        }
        self.flags.insert(flag, value);
    }

    /// 1 or 0, as a formula about open flags is true or false.
    pub(super) fn indicator(&mut self, formula: Bdd) -> Result<Poly, Reason> {
        if formula.is_constant() {
            return Ok(Poly::from(i128::from(formula == Bdd::TRUE)));
        }
        let (flag, low, high) = self.logic.bdd.top(formula);
        let (low, high) = (self.indicator(low)?, self.indicator(high)?);
        self.logic.spend(200 * (low.terms.len() + high.terms.len()))?;
        Ok(&low + &(&self.flags[&flag] * &(&high - &low)))
    }

    pub(super) fn mentions_flag(&mut self, formula: Bdd) -> bool {
        !self.flags.is_empty()
            && self.logic.bdd.support(formula).iter().any(|atom| self.flags.contains_key(atom))
    }
}

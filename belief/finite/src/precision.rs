//! The two precisions that the driver counts in: exact, and floating point.

use dashu::base::{BitTest, DivRem};
use dashu::rational::RBig;
use worlds_base::{Budget, Error, Semiring, Wide};
use worlds_language::{Counts, Tolerances};
use worlds_lifted::Plan;

pub trait Precision: Semiring {
    fn exactly(value: RBig) -> Self;
    /// Whether `base` to this power can be held.
    fn can_raise(base: &RBig, power: u64, budget: &Budget) -> bool;
    fn power(&self, power: u64) -> Self;
    fn over(&self, divisor: &Self) -> Self;
    /// The nanoseconds that [`Precision::count`] should take.
    fn cost(plan: &Plan, n: usize, settings: &[Tolerances], budget: &Budget) -> f64;
    fn count(
        plan: &Plan,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts<Self>>, Error>;

    fn convert(counts: Counts) -> Counts<Self> {
        Counts {
            kb: Self::exactly(counts.kb),
            queries: counts.queries.into_iter().map(Self::exactly).collect(),
        }
    }
}

fn bits(base: &RBig, power: u64) -> u64 {
    power.saturating_mul((base.numerator().bit_len() + base.denominator().bit_len()) as u64)
}

impl Precision for RBig {
    fn exactly(value: RBig) -> Self {
        value
    }

    fn can_raise(base: &RBig, power: u64, budget: &Budget) -> bool {
        bits(base, power) < budget.memory()
    }

    fn power(&self, power: u64) -> Self {
        self.pow(power as _)
    }

    /// Counts divide evenly, and trying that first saves a greatest common divisor.
    fn over(&self, divisor: &Self) -> Self {
        if self.is_int() && divisor.is_int() {
            let (quotient, remainder) = self.numerator().div_rem(divisor.numerator());
            if remainder.is_zero() {
                return quotient.into();
            }
        }
        self / divisor
    }

    fn cost(plan: &Plan, n: usize, settings: &[Tolerances], budget: &Budget) -> f64 {
        plan.cost(n, settings, budget)
    }

    fn count(
        plan: &Plan,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts>, Error> {
        plan.count(n, settings, budget)
    }
}

impl Precision for Wide {
    fn exactly(value: RBig) -> Self {
        Wide::from(&value)
    }

    fn can_raise(base: &RBig, power: u64, _: &Budget) -> bool {
        bits(base, power) < 1 << 50
    }

    fn power(&self, power: u64) -> Self {
        self.pow(power)
    }

    fn over(&self, divisor: &Self) -> Self {
        *self / *divisor
    }

    fn cost(plan: &Plan, n: usize, settings: &[Tolerances], budget: &Budget) -> f64 {
        plan.estimate_cost(n, settings, budget)
    }

    fn count(
        plan: &Plan,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts<Wide>>, Error> {
        plan.estimate(n, settings, budget)
    }
}

//! The two kinds of number that counts are made in: exact fractions, and floating point.

use dashu::base::{BitTest, DivRem};
use dashu::rational::RBig;
use worlds_base::{Budget, Error, Wide};
use worlds_language::{Counts, Tolerances};
use worlds_lifted::Plan;

type LiftedCount<T> = fn(&Plan, usize, &[Tolerances], &Budget) -> Result<Vec<Counts<T>>, Error>;

/// What differs between the two kinds, beyond sums and products.
pub struct Arithmetic<T> {
    pub convert: fn(RBig) -> T,
    /// A power, unless it is too large to hold.
    pub power: fn(&RBig, u64, &Budget) -> Option<T>,
    pub divide: fn(&T, &T) -> T,
    pub lifted_count: LiftedCount<T>,
    /// The steps that `lifted_count` should take.
    pub lifted_cost: fn(&Plan, usize, &[Tolerances], &Budget) -> f64,
}

pub const EXACT: Arithmetic<RBig> = Arithmetic {
    convert: |value| value,
    power: |base, power, budget| {
        (bits(base, power) < budget.memory()).then(|| base.pow(power as _))
    },
    divide: divide_exactly,
    lifted_count: Plan::count,
    lifted_cost: Plan::cost,
};

pub const FLOAT: Arithmetic<Wide> = Arithmetic {
    convert: |value| Wide::from(&value),
    power: |base, power, _| (bits(base, power) < 1 << 50).then(|| Wide::from(base).pow(power)),
    divide: |dividend, divisor| *dividend / *divisor,
    lifted_count: Plan::estimate,
    lifted_cost: Plan::estimate_cost,
};

impl<T> Arithmetic<T> {
    pub fn convert_all(&self, counts: Vec<Counts>) -> Vec<Counts<T>> {
        let convert = |Counts { kb, queries }: Counts| Counts {
            kb: (self.convert)(kb),
            queries: queries.into_iter().map(self.convert).collect(),
        };
        counts.into_iter().map(convert).collect()
    }
}

fn bits(base: &RBig, power: u64) -> u64 {
    power.saturating_mul((base.numerator().bit_len() + base.denominator().bit_len()) as u64)
}

/// Counts usually divide evenly, and trying that first saves a greatest common divisor.
pub fn divide_exactly(dividend: &RBig, divisor: &RBig) -> RBig {
    if dividend.is_int() && divisor.is_int() {
        let (quotient, remainder) = dividend.numerator().div_rem(divisor.numerator());
        if remainder.is_zero() {
            return quotient.into();
        }
    }
    dividend / divisor
}

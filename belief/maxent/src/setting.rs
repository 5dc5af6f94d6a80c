//! What the tolerances are taken to be: zero, small numbers, or multiples of powers of one ε.

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Semiring, Wide};

use crate::leading::Leading;
use crate::number::Real;
use crate::tuning::LEVEL_BITS;

/// A tolerance of `factor / 2^shift`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tau {
    pub factor: u64,
    pub shift: usize,
}

impl Tau {
    pub fn rational(self) -> RBig {
        RBig::from_parts(self.factor.into(), UBig::ONE << self.shift)
    }

    pub fn real<T: Real>(self, bits: usize) -> T {
        T::from_wide(Wide::new(self.factor as f64, -(self.shift as i64)), bits)
    }
}

/// A tolerance of `factor · ε^(power · K^level)`, where K is as large as any argument needs. A
/// tolerance of a higher level is thus "a high enough power" of one of a lower level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rate {
    pub factor: u64,
    pub power: usize,
    pub level: usize,
}

impl Rate {
    pub const EPSILON: Rate = Rate { factor: 1, power: 1, level: 0 };
}

/// K to a power. An order is a polynomial in K whose coefficients are far smaller, so two orders
/// compare as they would for any larger K.
pub fn scale_of(level: usize) -> RBig {
    RBig::from(UBig::ONE << (LEVEL_BITS * level))
}

/// A way for the tolerances to shrink together: the rate of each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Rate>);

impl Path {
    /// The highest level.
    pub fn height(&self) -> usize {
        self.0.iter().map(|rate| rate.level).max().unwrap_or(0)
    }

    pub fn highest_power(&self) -> usize {
        self.0.iter().map(|rate| rate.power).max().unwrap_or(1)
    }

    /// The point of the path at which ε is `2^-depth`, with `base` in place of K.
    pub fn point(&self, depth: usize, base: usize) -> Setting {
        let tau = |&Rate { factor, power, level }| {
            let scale = base.saturating_pow(level as u32);
            Tau { factor, shift: scale.saturating_mul(power).saturating_mul(depth) }
        };
        Setting::Numbers(self.0.iter().map(tau).collect())
    }
}

/// The values of the tolerances that go to 0. A tolerance that the user has fixed is not among them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// All are zero, which stands for their limit on every path.
    Zero,
    Numbers(Vec<Tau>),
    /// All are infinitesimal.
    Along(Path),
}

impl Setting {
    pub fn is_zero(&self) -> bool {
        *self == Setting::Zero
    }

    /// The value of a tolerance in a setting of numbers. It is zero in any other setting.
    pub fn number(&self, tolerance: Option<usize>) -> Tau {
        match (self, tolerance) {
            (Setting::Numbers(taus), Some(tolerance)) => taus[tolerance],
            _ => Tau::default(),
        }
    }

    /// The bits that the smallest of the numbers needs.
    pub fn shift(&self) -> usize {
        let Setting::Numbers(taus) = self else { return 0 };
        taus.iter().map(|tau| tau.shift).max().unwrap_or(0)
    }

    /// The value of a tolerance in any setting.
    pub fn leading<T: Real>(&self, tolerance: Option<usize>, bits: usize) -> Leading<T> {
        match (self, tolerance) {
            (Setting::Along(path), Some(tolerance)) => {
                let Rate { factor, power, level } = path.0[tolerance];
                let order = scale_of(level) * RBig::from(power);
                Leading { order, coefficient: Tau { factor, shift: 0 }.real(bits) }
            }
            (Setting::Zero, _) => Leading::zero(),
            _ => self.number(tolerance).real(bits),
        }
    }

    /// This setting as far as some tolerances can tell, so that a solution for them can be reused.
    pub fn restricted(&self, tolerances: impl Iterator<Item = usize>) -> Setting {
        let Setting::Along(path) = self else { return self.clone() };
        let mut rates = vec![Rate::EPSILON; path.0.len()];
        tolerances.unique().for_each(|tolerance| rates[tolerance] = path.0[tolerance]);
        Setting::Along(Path(rates))
    }
}

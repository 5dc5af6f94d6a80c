//! Exact equality of numbers that are known only in floating point.
//!
//! Every weight is a polynomial in a few irrational numbers, such as the exponentials of the
//! Lagrange multipliers. Each of those is given a random residue, and the polynomial is evaluated
//! in both kinds of number. If two residues agree, the polynomials are the same (Schwartz 1980;
//! Zippel 1979), and so are their values. Otherwise the values may differ by however little.

use std::hash::{DefaultHasher, Hash, Hasher};

use dashu::integer::IBig;
use dashu::rational::RBig;
use worlds_base::linalg::{Field, Residue};
use worlds_base::{Semiring, Wide};

use crate::leading::Leading;

/// A number with its fingerprint.
#[derive(Clone, Copy, Debug)]
pub struct Fingerprinted {
    pub value: Wide,
    pub residue: Residue,
}

/// The residue of an unknown number. Equal keys must stand for equal numbers.
pub fn symbol(key: impl Hash) -> Residue {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish().into()
}

/// `base` to a power, by repeated squaring.
pub fn power<S: Semiring>(base: &S, exponent: u64) -> S {
    (0..u64::BITS - exponent.leading_zeros()).rev().fold(S::one(), |power, bit| {
        let square = power.times(&power);
        if exponent >> bit & 1 == 1 { square.times(base) } else { square }
    })
}

impl Fingerprinted {
    pub fn integer(value: u64) -> Self {
        Fingerprinted { value: Wide::from(value as f64), residue: value.into() }
    }

    pub fn rational(value: &RBig) -> Self {
        let below = Residue::from(&IBig::from(value.denominator().clone()));
        Fingerprinted {
            value: value.into(),
            residue: Residue::from(value.numerator()).over(&below),
        }
    }

    pub fn power_of_two(exponent: i64) -> Self {
        let base = if exponent < 0 { Residue::HALF } else { 2.into() };
        Fingerprinted {
            value: Wide::new(1.0, exponent),
            residue: base.pow(exponent.unsigned_abs()),
        }
    }

    pub fn inverse(self) -> Self {
        let residue = Residue::one().over(&self.residue);
        Fingerprinted { value: Wide::ONE / self.value, residue }
    }
}

impl Semiring for Fingerprinted {
    fn zero() -> Self {
        Self::integer(0)
    }

    fn one() -> Self {
        Self::integer(1)
    }

    fn is_zero(&self) -> bool {
        self.value.is_zero()
    }

    fn add_to(&mut self, other: &Self) {
        (self.value, self.residue) = (self.value + other.value, self.residue + other.residue);
    }

    fn times(&self, other: &Self) -> Self {
        Fingerprinted { value: self.value * other.value, residue: self.residue * other.residue }
    }
}

/// A probability, as the weights for and against. It is 0 or 1 only if one of them is exactly zero.
#[derive(Clone, Copy, Debug)]
pub struct Odds {
    pub yes: Fingerprinted,
    pub no: Fingerprinted,
    /// The share of the ratio of the weights that rounding may account for.
    pub error: f64,
}

impl Odds {
    pub fn certain(holds: bool) -> Odds {
        let [yes, no] = [holds, !holds].map(|is| Fingerprinted::integer(is.into()));
        Odds { yes, no, error: 0.0 }
    }

    /// The limit as ε vanishes.
    pub fn limit(yes: &Leading<Fingerprinted>, no: &Leading<Fingerprinted>, error: f64) -> Odds {
        match yes.compare_orders(no) {
            order if order.is_ne() => Odds::certain(order.is_gt()),
            _ => Odds { yes: yes.coefficient, no: no.coefficient, error },
        }
    }

    /// The nearest `f64`, except that nothing is rounded to 0 or to 1.
    pub fn probability(&self) -> f64 {
        let probability = (self.yes.value / (self.yes.value + self.no.value)).to_f64();
        match self.yes.is_zero() || self.no.is_zero() {
            true => probability,
            false => probability.clamp(f64::MIN_POSITIVE, 1f64.next_down()),
        }
    }

    /// Whether this is the lower probability by more than rounding accounts for.
    pub fn is_below(&self, other: &Odds) -> bool {
        let allowance = Wide::from(1.0 + self.error + other.error);
        self.yes.value * other.no.value * allowance < other.yes.value * self.no.value
    }

    /// Whether the two are exactly the same. Two that are very close may be neither this nor apart.
    pub fn equals(&self, other: &Odds) -> bool {
        self.yes.residue * other.no.residue == other.yes.residue * self.no.residue
            && !self.is_below(other)
            && !other.is_below(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_that_rounding_hides_is_neither_equal_nor_apart() {
        let unknown = Fingerprinted { value: Wide::from(0.3), residue: symbol("x") };
        let odds = |extra: Fingerprinted| {
            let mut yes = unknown;
            yes.add_to(&extra);
            Odds { yes, no: Fingerprinted::one(), error: 1e-9 }
        };
        let [a, b] = [-100, -161].map(|exponent| odds(Fingerprinted::power_of_two(exponent)));
        assert!(!a.equals(&b) && !a.is_below(&b) && !b.is_below(&a));
        assert!(a.equals(&Odds { yes: a.yes.times(&unknown), no: unknown, ..a }));
    }

    #[test]
    fn only_a_weight_of_zero_gives_certainty() {
        let (yes, no) = (Fingerprinted::one(), Fingerprinted::power_of_two(-5000));
        assert!(Odds { yes, no, error: 0.0 }.probability() < 1.0);
        assert!(Odds { yes: no, no: yes, error: 0.0 }.probability() > 0.0);
        assert!(Odds { yes, no, error: 0.0 }.is_below(&Odds::certain(true)));
    }
}

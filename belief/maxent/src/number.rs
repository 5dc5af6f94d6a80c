//! The arithmetic of the numerical steps: machine precision first, and more where terms cancel.

use std::f64::consts::LN_2;

use dashu::base::Gcd;
use dashu::float::FBig;
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use worlds_base::Wide;

/// A float of any precision. An operation keeps the greater precision of its operands.
pub type Long = FBig;

pub trait Number: Clone + PartialOrd {
    const ZERO: Self;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    fn wide(&self) -> Wide;
    /// The nearest `f64`, which may be 0 or infinite.
    fn float(&self) -> f64;
}

macro_rules! numbers {
    ($($number:ty, $zero:expr, $wide:expr, $float:expr, $operand:expr;)*) => {$(
        impl Number for $number {
            const ZERO: Self = $zero;
            #[inline]
            fn plus(&self, other: &Self) -> Self {
                $operand(self) + $operand(other)
            }
            #[inline]
            fn minus(&self, other: &Self) -> Self {
                $operand(self) - $operand(other)
            }
            #[inline]
            fn times(&self, other: &Self) -> Self {
                $operand(self) * $operand(other)
            }
            #[inline]
            fn over(&self, other: &Self) -> Self {
                $operand(self) / $operand(other)
            }
            #[inline]
            fn wide(&self) -> Wide {
                $wide($operand(self))
            }
            #[inline]
            fn float(&self) -> f64 {
                $float($operand(self))
            }
        }
    )*};
}

numbers! {
    f64, 0.0, Wide::from, f64::from, Clone::clone;
    Wide, Wide::ZERO, Wide::from, Wide::to_f64, Clone::clone;
    RBig, RBig::ZERO, Wide::from, |x: &RBig| x.wide().to_f64(), std::convert::identity;
    Long, FBig::ZERO, round, |x: &Long| x.wide().to_f64(), std::convert::identity;
}

fn round(value: &Long) -> Wide {
    Wide::from(value.repr().significand()) * Wide::new(1.0, value.repr().exponent() as i64)
}

/// The bits of an `f64`.
pub const MACHINE_BITS: usize = 53;

/// A tolerance of `factor / 2^shift`. The default is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tau {
    pub factor: u64,
    pub shift: usize,
}

impl Tau {
    pub fn rational(self) -> RBig {
        RBig::from_parts(self.factor.into(), UBig::ONE << self.shift)
    }

    /// `exact - τ * slack`.
    pub fn coefficient<P: Precision>(self, precision: P, exact: &RBig, slack: &RBig) -> P::Mass {
        let tau = precision.lift(Wide::new(self.factor as f64, -(self.shift as i64)));
        precision.mass(exact).minus(&tau.times(&precision.mass(slack)))
    }
}

/// Two kinds of number with one precision. Masses have any order of magnitude. Reals hold their
/// logarithms and chances, which may underflow without harm.
pub trait Precision: Copy {
    type Mass: Number;
    type Real: Number;
    fn bits(self) -> usize;
    /// The steps that one operation takes.
    fn cost(self) -> u64;
    fn mass(self, value: &RBig) -> Self::Mass;
    fn lift(self, value: Wide) -> Self::Mass;
    fn real(self, value: &Self::Mass) -> Self::Real;
    fn exp(self, value: &Self::Real) -> Self::Mass;
    fn long(self, value: &Self::Mass) -> Long;
}

#[derive(Clone, Copy)]
pub struct Machine;

impl Precision for Machine {
    type Mass = Wide;
    type Real = f64;

    fn bits(self) -> usize {
        MACHINE_BITS
    }

    fn cost(self) -> u64 {
        1
    }

    fn mass(self, value: &RBig) -> Wide {
        value.into()
    }

    fn lift(self, value: Wide) -> Wide {
        value
    }

    fn real(self, value: &Wide) -> f64 {
        value.to_f64()
    }

    fn exp(self, value: &f64) -> Wide {
        let twos = (value / LN_2).round();
        Wide::new((value - twos * LN_2).exp(), twos as i64)
    }

    fn long(self, value: &Wide) -> Long {
        Bits(64).lift(*value)
    }
}

#[derive(Clone, Copy)]
pub struct Bits(pub usize);

impl Precision for Bits {
    type Mass = Long;
    type Real = Long;

    fn bits(self) -> usize {
        self.0
    }

    fn cost(self) -> u64 {
        100 + (self.0 as u64 / 64).pow(2) / 2
    }

    fn mass(self, value: &RBig) -> Long {
        let round = |part: IBig| Long::from(part).with_precision(self.0).value();
        round(value.numerator().clone()) / round(value.denominator().clone().into())
    }

    fn lift(self, value: Wide) -> Long {
        if value.is_zero() {
            return Long::ZERO.with_precision(self.0).value();
        }
        let exponent = (value.ln() / LN_2) as i64 - 60;
        let digits = (value * Wide::new(1.0, -exponent)).to_f64() as i128;
        Long::from_parts(digits.into(), exponent as isize).with_precision(self.0).value()
    }

    fn real(self, value: &Long) -> Long {
        value.clone()
    }

    /// Halves the argument until a short series is enough, then squares back.
    fn exp(self, value: &Long) -> Long {
        let small = self.0.isqrt();
        let halvings = small + (value.wide().ln() / LN_2).max(0.0) as usize + 1;
        let working = Bits(self.0 + halvings + 16);
        let one = working.lift(Wide::ONE);
        let reduced = (value * &one) >> halvings as isize;
        let terms = (1..=working.0 / small + 1).rev();
        let series = terms.fold(one.clone(), |sum, n| &one + sum * &reduced / Long::from(n));
        (0..halvings).fold(series, |power, _| power.sqr()).with_precision(self.0).value()
    }

    fn long(self, value: &Long) -> Long {
        value.clone()
    }
}

/// A positive multiple of `values` in integers.
pub fn integers(values: &[RBig]) -> Vec<IBig> {
    let lcm =
        |all: UBig, value: &RBig| &all / (&all).gcd(value.denominator()) * value.denominator();
    let scale = RBig::from(values.iter().fold(UBig::ONE, lcm));
    values.iter().map(|value| (value * &scale).trunc()).collect()
}

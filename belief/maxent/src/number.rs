//! The arithmetic of the numerical steps: machine precision first, and more where terms cancel.

use std::f64::consts::LN_2;

use dashu::float::FBig;
use dashu::integer::IBig;
use dashu::rational::RBig;
use worlds_base::Wide;
use worlds_base::linalg::Field;

/// A float of any precision. An operation keeps the greater precision of its operands.
pub type Long = FBig;

/// The bits of an `f64`.
pub const MACHINE_BITS: usize = 53;

/// An approximate real number. Where a method takes `bits`, that is the precision of its result.
pub trait Real: Field + PartialOrd {
    /// A cheaper type of the same precision, for logarithms and for probabilities that may
    /// underflow without harm.
    type Plain: Real;

    fn from_wide(value: Wide, bits: usize) -> Self;
    fn exp(value: &Self::Plain, bits: usize) -> Self;
    fn plain(&self) -> Self::Plain;
    fn wide(&self) -> Wide;

    fn from_rational(value: &RBig, bits: usize) -> Self {
        Self::from_wide(value.into(), bits)
    }

    /// The number without its power of ε, in the type that can hold any precision.
    fn coefficient(&self) -> Long {
        Long::from_wide(self.wide(), 64)
    }

    /// The power of a vanishing ε that the number carries.
    fn order(&self) -> RBig {
        RBig::ZERO
    }

    /// The nearest `f64`, which may be 0 or infinite.
    fn float(&self) -> f64 {
        self.wide().to_f64()
    }
}

/// The steps that one operation takes at a precision.
pub fn operation_cost(bits: usize) -> u64 {
    if bits == MACHINE_BITS { 1 } else { 100 + (bits as u64 / 64).pow(2) / 2 }
}

impl Real for f64 {
    type Plain = f64;

    fn from_wide(value: Wide, _: usize) -> f64 {
        value.to_f64()
    }

    fn exp(value: &f64, _: usize) -> f64 {
        f64::exp(*value)
    }

    fn plain(&self) -> f64 {
        *self
    }

    fn wide(&self) -> Wide {
        Wide::from(*self)
    }

    fn float(&self) -> f64 {
        *self
    }
}

impl Real for Wide {
    type Plain = f64;

    fn from_wide(value: Wide, _: usize) -> Wide {
        value
    }

    fn exp(value: &f64, _: usize) -> Wide {
        let twos = (value / LN_2).round();
        Wide::new((value - twos * LN_2).exp(), twos as i64)
    }

    fn plain(&self) -> f64 {
        self.to_f64()
    }

    fn wide(&self) -> Wide {
        *self
    }
}

impl Real for Long {
    type Plain = Long;

    fn from_wide(value: Wide, bits: usize) -> Long {
        if value.is_zero() {
            return Long::ZERO.with_precision(bits).value();
        }
        let exponent = (value.ln() / LN_2) as i64 - 60;
        let digits = (value * Wide::new(1.0, -exponent)).to_f64() as i128;
        Long::from_parts(digits.into(), exponent as isize).with_precision(bits).value()
    }

    /// Halves the argument until a short series is enough, then squares back.
    fn exp(value: &Long, bits: usize) -> Long {
        let small = bits.isqrt();
        let halvings = small + (value.wide().ln() / LN_2).max(0.0) as usize + 1;
        let working = bits + halvings + 16;
        let one = Long::from_wide(Wide::ONE, working);
        let reduced = (value * &one) >> halvings as isize;
        let terms = (1..=working / small + 1).rev();
        let series = terms.fold(one.clone(), |sum, n| &one + sum * &reduced / Long::from(n));
        (0..halvings).fold(series, |power, _| power.sqr()).with_precision(bits).value()
    }

    fn plain(&self) -> Long {
        self.clone()
    }

    fn wide(&self) -> Wide {
        Wide::from(self.repr().significand()) * Wide::new(1.0, self.repr().exponent() as i64)
    }

    fn from_rational(value: &RBig, bits: usize) -> Long {
        let round = |part: IBig| Long::from(part).with_precision(bits).value();
        round(value.numerator().clone()) / round(value.denominator().clone().into())
    }

    fn coefficient(&self) -> Long {
        self.clone()
    }
}

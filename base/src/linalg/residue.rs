//! Arithmetic modulo the prime 2^61 - 31.

use std::ops::{Add, AddAssign, Mul, Sub};

use dashu::base::{Signed, UnsignedAbs};
use dashu::integer::IBig;

use super::Field;
use crate::Semiring;

/// The Mersenne prime 2^61 - 1 would not do: modulo that, 2^-100 and 2^-161 are the same.
const OFFSET: u64 = 31;
const PRIME: u64 = (1 << 61) - OFFSET;

/// An integer modulo 2^61 - 31. The field is so large that a polynomial which vanishes at a random
/// point is almost surely zero (Schwartz 1980; Zippel 1979).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Residue(u64);

impl Residue {
    /// The inverse of 2.
    pub const HALF: Residue = Residue(PRIME.div_ceil(2));

    /// This to a power.
    pub fn pow(self, exponent: u64) -> Residue {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(Residue(1), |power, bit| {
            if exponent >> bit & 1 == 1 { power * power * self } else { power * power }
        })
    }

    /// The residue of a number below twice the prime.
    #[inline]
    fn reduced(value: u64) -> Residue {
        Residue(if value >= PRIME { value - PRIME } else { value })
    }
}

impl From<u64> for Residue {
    #[inline]
    fn from(value: u64) -> Self {
        Residue(value % PRIME)
    }
}

impl From<&IBig> for Residue {
    fn from(value: &IBig) -> Self {
        let magnitude = Residue(value.unsigned_abs() % PRIME);
        if value.is_negative() { Residue(0) - magnitude } else { magnitude }
    }
}

impl Add for Residue {
    type Output = Residue;
    #[inline]
    fn add(self, other: Residue) -> Residue {
        Residue::reduced(self.0 + other.0)
    }
}

impl AddAssign for Residue {
    #[inline]
    fn add_assign(&mut self, other: Residue) {
        *self = *self + other;
    }
}

impl Sub for Residue {
    type Output = Residue;
    #[inline]
    fn sub(self, other: Residue) -> Residue {
        Residue::reduced(self.0 + PRIME - other.0)
    }
}

impl Mul for Residue {
    type Output = Residue;
    /// The high bits of the product are folded into the low ones twice, since 2^61 is the offset.
    #[inline]
    fn mul(self, other: Residue) -> Residue {
        const LOW_BITS: u64 = (1 << 61) - 1;
        let product = u128::from(self.0) * u128::from(other.0);
        let once = u128::from((product >> 61) as u64) * u128::from(OFFSET)
            + u128::from(product as u64 & LOW_BITS);
        Residue::reduced((once >> 61) as u64 * OFFSET + (once as u64 & LOW_BITS))
    }
}

impl Semiring for Residue {
    fn zero() -> Self {
        Residue(0)
    }
    fn one() -> Self {
        Residue(1)
    }
    #[inline]
    fn is_zero(&self) -> bool {
        self.0 == 0
    }
    #[inline]
    fn add_to(&mut self, other: &Self) {
        *self += *other;
    }
    #[inline]
    fn times(&self, other: &Self) -> Self {
        *self * *other
    }
}

impl Field for Residue {
    #[inline]
    fn minus(&self, other: &Self) -> Self {
        *self - *other
    }
    /// By Fermat's little theorem.
    fn over(&self, other: &Self) -> Self {
        *self * other.pow(PRIME - 2)
    }
    /// Division is exact, so every residue but zero is as good as any other.
    #[inline]
    fn outweighs(&self, other: &Self) -> bool {
        !self.is_zero() && other.is_zero()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_big_integers() {
        let values = [0, 1, -1, 7, i128::from(PRIME) - 1, PRIME.into(), -(1 << 100) + 12_345];
        for (a, b) in itertools::iproduct!(values.map(IBig::from), values.map(IBig::from)) {
            let (x, y) = (Residue::from(&a), Residue::from(&b));
            assert_eq!([x + y, x - y, x * y], [&a + &b, &a - &b, &a * &b].map(|z| (&z).into()));
            assert!(y.is_zero() || x.over(&y) * y == x);
        }
    }
}

//! The arithmetic that counting is generic over: exact integers, fractions and floating point.

use dashu::base::BitTest;
use dashu::float::FBig;
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;

use crate::Wide;

/// A commutative semiring. The methods that have a default are there for a type to speed up.
pub trait Semiring: Clone + Send + Sync {
    /// The identity of addition.
    fn zero() -> Self;
    /// The identity of multiplication.
    fn one() -> Self;
    /// Whether this is [`Semiring::zero`].
    fn is_zero(&self) -> bool;
    /// Adds `other` to this.
    fn add_to(&mut self, other: &Self);
    /// The product of this and `other`.
    fn times(&self, other: &Self) -> Self;

    /// The product of the factors. A long one is taken as a balanced tree, which keeps big numbers
    /// of like size and so is not quadratic.
    #[inline]
    fn product_of(factors: impl Iterator<Item = Self>) -> Self {
        let product = match factors.size_hint() {
            (_, Some(..=32)) => factors.reduce(|a, b| a.times(&b)),
            _ => factors.tree_reduce(|a, b| a.times(&b)),
        };
        product.unwrap_or_else(Self::one)
    }

    /// One added to itself `count` times.
    fn from_count(count: u128) -> Self {
        (0..u128::BITS - count.leading_zeros()).rev().fold(Self::zero(), |mut value, place| {
            value.add_to(&value.clone());
            if count >> place & 1 == 1 {
                value.add_to(&Self::one());
            }
            value
        })
    }

    /// The inverse of [`Semiring::from_count`], if it is known and small.
    fn to_count(&self) -> Option<u64> {
        None
    }

    /// This, doubled `times` times.
    fn doubled(self, times: usize) -> Self {
        let whole = (0..times / 64).fold(self, |value, _| value.times(&Self::from_count(1 << 64)));
        whole.times(&Self::from_count(1 << (times % 64)))
    }

    /// The memory that this holds outside itself.
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// Each row gives a type, its zero and one, its test for zero, and any methods that it speeds up.
macro_rules! semiring_from_operators {
    ($($number:ty: $zero:expr, $one:expr, $is_zero:expr, { $($faster:tt)* })*) => {$(
        impl Semiring for $number {
            #[inline]
            fn zero() -> Self {
                $zero
            }
            #[inline]
            fn one() -> Self {
                $one
            }
            #[inline]
            fn is_zero(&self) -> bool {
                $is_zero(self)
            }
            #[inline]
            fn add_to(&mut self, other: &Self) {
                *self += other;
            }
            #[inline]
            fn times(&self, other: &Self) -> Self {
                self * other
            }
            $($faster)*
        }
    )*};
}

macro_rules! integer_methods {
    () => {
        #[inline]
        fn from_count(count: u128) -> Self {
            count.into()
        }
        #[inline]
        fn to_count(&self) -> Option<u64> {
            self.try_into().ok()
        }
        #[inline]
        fn doubled(self, times: usize) -> Self {
            self << times
        }
        #[inline]
        fn heap_bytes(&self) -> usize {
            let bits = self.bit_len();
            if bits <= 128 { 0 } else { 32 + bits / 7 }
        }
    };
}

semiring_from_operators! {
    f64: 0.0, 1.0, |number: &f64| *number == 0.0, {}
    FBig: Self::ZERO, Self::ONE, |number: &FBig| *number == Self::ZERO, {}
    Wide: Self::ZERO, Self::ONE, Wide::is_zero, {}
    UBig: Self::ZERO, Self::ONE, UBig::is_zero, { integer_methods!(); }
    IBig: Self::ZERO, Self::ONE, IBig::is_zero, { integer_methods!(); }
    RBig: Self::ZERO, Self::ONE, RBig::is_zero, {
        fn from_count(count: u128) -> Self {
            count.into()
        }
        fn heap_bytes(&self) -> usize {
            self.numerator().heap_bytes() + self.denominator().heap_bytes()
        }
    }
}

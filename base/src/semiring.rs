//! The arithmetic that counting is generic over: exact integers, fractions and floating point.

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;

use crate::Wide;

/// A commutative semiring.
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
}

macro_rules! semiring_from_operators {
    ($($number:ty),*) => {$(
        impl Semiring for $number {
            #[inline]
            fn zero() -> Self {
                Self::ZERO
            }
            #[inline]
            fn one() -> Self {
                Self::ONE
            }
            #[inline]
            fn is_zero(&self) -> bool {
                <$number>::is_zero(self)
            }
            #[inline]
            fn add_to(&mut self, other: &Self) {
                *self += other;
            }
            #[inline]
            fn times(&self, other: &Self) -> Self {
                self * other
            }
        }
    )*};
}

semiring_from_operators!(UBig, IBig, RBig, Wide);

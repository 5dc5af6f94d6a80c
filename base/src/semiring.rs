//! The arithmetic that searches, circuits and lifted sums are generic over.

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;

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

//! The arithmetic that Gaussian elimination needs.

use dashu::base::AbsOrd;
use dashu::float::FBig;
use dashu::rational::RBig;

use crate::{Semiring, Wide};

/// A semiring with subtraction and division.
pub trait Field: Semiring {
    /// This less `other`.
    fn minus(&self, other: &Self) -> Self;
    /// This divided by `other`, which must not be zero.
    fn over(&self, other: &Self) -> Self;
    /// Whether this has the greater magnitude, and so is the safer one to divide by.
    fn outweighs(&self, other: &Self) -> bool;

    /// The sum of this and `other`.
    #[inline]
    fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add_to(other);
        sum
    }

    /// Zero less this.
    #[inline]
    fn negated(&self) -> Self {
        Self::zero().minus(self)
    }
}

macro_rules! field_from_operators {
    ($($number:ty: $operand:expr, $outweighs:expr;)*) => {$(
        impl Field for $number {
            #[inline]
            fn minus(&self, other: &Self) -> Self {
                $operand(self) - $operand(other)
            }
            #[inline]
            fn over(&self, other: &Self) -> Self {
                $operand(self) / $operand(other)
            }
            #[inline]
            fn outweighs(&self, other: &Self) -> bool {
                $outweighs(self, other)
            }
        }
    )*};
}

field_from_operators! {
    f64: Clone::clone, |a: &f64, b: &f64| a.abs() > b.abs();
    Wide: Clone::clone, |a: &Wide, b: &Wide| a.abs() > b.abs();
    FBig: std::convert::identity, |a: &FBig, b: &FBig| a.abs_cmp(b).is_gt();
    RBig: std::convert::identity, |a: &RBig, b: &RBig| a.abs_cmp(b).is_gt();
}

//! What the lifted sums need of their arithmetic.

use std::ops::RangeInclusive;

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use worlds_base::linalg::Field;
use worlds_base::{Meter, Semiring, Stop, Wide};

use super::powers::Power;

/// A number, and the powers of two weights that it must still be multiplied by.
pub type Window<T> = Option<(T, [i64; 2])>;

/// An arithmetic to count in: `Exact`, or floating point with [`Wide`].
pub trait Number: Semiring {
    /// What a finished count is given as.
    type Value: Field;
    /// What is worth remembering about binomial coefficients.
    type Tables: Send;
    /// About the nanoseconds that a short term takes.
    const STEP: u64;
    /// Whether it never rounds.
    const IS_EXACT: bool;

    /// This as a finished count.
    fn into_value(self) -> Self::Value;
    /// A count from another engine, as a finished count in this arithmetic.
    fn value_of(rational: RBig) -> Self::Value;
    /// This in floating point.
    fn to_wide(&self) -> Wide;
    /// An integer.
    fn whole(value: IBig) -> Self;
    /// An integer to a power.
    fn constant(base: &IBig, exponent: i64) -> Self;
    /// The words that it takes on the heap.
    fn words(&self) -> usize {
        0
    }
    /// Those of them that a multiplication works on.
    fn mantissa_words(&self) -> usize {
        0
    }
    /// This without its sign.
    fn abs(self) -> Self;
    /// As [`Semiring::add_to`], but it may reuse the memory of `other`.
    fn add(&mut self, other: Self);
    /// As [`Semiring::times`], but it may reuse the memory of this number.
    fn mul(self, other: &Self) -> Self;
    /// Multiplies by `above / below`, which must leave a binomial coefficient whole.
    fn scale(&mut self, above: u64, below: u64);
    /// As [`Number::scale`], by longer numbers.
    fn rescaled(self, above: &UBig, below: &UBig) -> Self;
    /// This to a power, which may be negative unless this is zero.
    fn power(&self, exponent: i64) -> Self;
    /// Empty tables, which keep to about `capacity` bytes.
    fn tables(capacity: u64) -> Self::Tables;
    /// The binomial coefficient `C(n, k)`.
    fn binomial(tables: &mut Self::Tables, n: i64, k: i64) -> Self;
    /// A *window*: the sum of `C(n, k) yes^k no^(n - k)` over a range of `k`, if there is a quick
    /// way to it. Neither weight is zero.
    fn window(
        tables: &mut Self::Tables,
        n: i64,
        range: RangeInclusive<i64>,
        weights: [Self; 2],
        meter: &mut Meter,
    ) -> Result<Window<Self>, Stop>;
    /// The first `length` coefficients of a product of polynomials with whole coefficients.
    fn product_of_powers(
        powers: &[Power<Self>],
        length: usize,
        meter: &mut Meter,
    ) -> Result<Vec<Self>, Stop>;

    /// This without its sign if `absolute`, and otherwise as it is.
    fn unsigned_if(self, absolute: bool) -> Self {
        if absolute { self.abs() } else { self }
    }
}

//! The two kinds of arithmetic: exact, and floating point with a wide exponent.

mod binomial;
mod cursor;
mod exact;
mod float;

use std::ops::RangeInclusive;

use dashu::integer::{IBig, UBig};
use smallvec::SmallVec;
use worlds_base::{Meter, Stop};

pub use exact::Exact;

/// A number, and the powers of two weights that it must still be multiplied by.
pub type Window<T> = Option<(T, [i64; 2])>;

/// Nanoseconds for a product of numbers with so many words.
pub fn multiplication(a: f64, b: f64) -> f64 {
    let (short, long) = (a.min(b) + 1.0, a.max(b) + 1.0);
    long * short.min(6.0 * short.sqrt()).min(400.0)
}

/// The maps from `names` things onto `elements`, by inclusion and exclusion.
pub fn surjections(names: usize, elements: i64, meter: &mut Meter) -> Result<IBig, Stop> {
    let (mut sum, mut coefficient) = (IBig::ZERO, IBig::ONE);
    for kept in (0..=elements).rev().take_while(|_| elements as usize <= names) {
        let maps = IBig::from(kept).pow(names);
        let words = maps.as_sign_words().1.len() as f64;
        meter.tick(200 + multiplication(words, words) as u64)?;
        sum += maps * &coefficient;
        coefficient = coefficient * -kept / (elements - kept + 1);
    }
    Ok(sum)
}

/// How many terms to take together, beside a binomial coefficient and values of so many words.
pub fn stride(coefficient: usize, values: usize) -> i64 {
    let is_short = coefficient * (values + 8) < 250;
    if is_short { 1 } else { 2 * coefficient.min(1 << 12) as i64 }
}

pub trait Number: Clone + Send + Sync {
    /// What is worth remembering about binomial coefficients.
    type Tables: Send;
    /// About the nanoseconds that a short term takes.
    const STEP: u64;
    const IS_EXACT: bool;

    /// Empty tables, which keep to about `room` bytes.
    fn tables(room: u64) -> Self::Tables;
    fn zero() -> Self;
    fn one() -> Self;
    fn is_zero(&self) -> bool;
    /// The words that it takes on the heap.
    fn words(&self) -> usize;
    /// Those of them that a multiplication works on.
    fn mantissa_words(&self) -> usize;
    fn abs(self) -> Self;
    /// Without its sign, if `absolute`.
    fn unsigned_if(self, absolute: bool) -> Self {
        if absolute { self.abs() } else { self }
    }
    fn add(&mut self, other: Self);
    fn times(self, other: &Self) -> Self;
    /// Multiplies by `above / below`, which must leave a binomial coefficient whole.
    fn scale(&mut self, above: u64, below: u64);
    /// As [`Number::scale`], by longer numbers.
    fn rescaled(self, above: &UBig, below: &UBig) -> Self;
    /// The exponent may be negative unless this is zero.
    fn power(&self, exponent: i64) -> Self;
    fn whole(value: IBig) -> Self;
    fn constant(base: &IBig, exponent: i64) -> Self;
    fn binomial(tables: &mut Self::Tables, n: i64, k: i64) -> Self;
    /// The sum of `C(n, k) yes^k no^(n - k)` over a range, if there is a quick way. Neither weight
    /// is zero.
    fn window(
        tables: &mut Self::Tables,
        n: i64,
        range: RangeInclusive<i64>,
        weights: [Self; 2],
        meter: &mut Meter,
    ) -> Result<Window<Self>, Stop>;
}

/// A sum that is added up as a balanced tree. Neighbouring terms share most of their factors, so
/// exact numbers stay short until the last few additions.
pub struct Total<T> {
    /// The sums of 2^i terms, for each bit i of `count`.
    parts: SmallVec<[T; 6]>,
    count: u64,
}

impl<T> Default for Total<T> {
    fn default() -> Self {
        Total { parts: SmallVec::new(), count: 0 }
    }
}

impl<T: Number> Total<T> {
    /// Returns the words that it wrote.
    #[inline]
    pub fn add(&mut self, mut term: T) -> usize {
        if term.is_zero() {
            return 0;
        }
        for _ in 0..self.count.trailing_ones() {
            term.add(self.parts.pop().unwrap_or_else(T::zero));
        }
        let words = term.mantissa_words();
        self.parts.push(term);
        self.count += 1;
        words
    }

    pub fn finish(self) -> T {
        self.parts.into_iter().rev().fold(T::zero(), |mut sum, part| {
            sum.add(part);
            sum
        })
    }
}

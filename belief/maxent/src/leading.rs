//! Leading terms: a quantity that depends on a vanishing ε is kept as `coefficient · ε^order`.
//!
//! The order is exact, so `2^-150` outweighs ε however small the constant is. Sums of positive
//! quantities have exact leading terms. A difference may not, so two quantities are compared and
//! never subtracted, except inside Newton's method.

use std::cmp::Ordering;

use dashu::rational::RBig;
use worlds_base::linalg::Field;
use worlds_base::{Semiring, Wide};

use crate::number::{Long, Real};

/// `coefficient · ε^order`, up to a factor that tends to 1. The order of zero means nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Leading<T> {
    pub order: RBig,
    pub coefficient: T,
}

impl<T> From<T> for Leading<T> {
    fn from(coefficient: T) -> Self {
        Leading { order: RBig::ZERO, coefficient }
    }
}

impl Leading<Long> {
    /// A number of any type and precision, with nothing lost.
    pub fn of(number: &impl Real) -> Self {
        Leading { order: number.order(), coefficient: number.coefficient() }
    }
}

impl<T: Semiring> Leading<T> {
    /// `Greater` if this is infinitely greater than `other`, and `Equal` if the orders are the same.
    pub fn compare_orders(&self, other: &Self) -> Ordering {
        match (self.is_zero(), other.is_zero()) {
            (false, false) => other.order.cmp(&self.order),
            (mine, theirs) => theirs.cmp(&mine),
        }
    }
}

impl<T: Real> Leading<T> {
    /// Whether this is below `other` at every small ε, for two quantities that are not negative.
    /// It is `None` if the orders are equal and the coefficients agree to within the share `margin`.
    pub fn is_below(&self, other: &Self, margin: Wide) -> Option<bool> {
        let (mine, theirs) = (&self.coefficient, &other.coefficient);
        match self.compare_orders(other) {
            Ordering::Equal if self.is_zero() => None,
            Ordering::Equal => (mine.minus(theirs).wide().abs()
                > mine.plus(theirs).wide() * margin)
                .then(|| mine < theirs),
            order => Some(order.is_lt()),
        }
    }
}

impl<T: Semiring> Semiring for Leading<T> {
    fn zero() -> Self {
        T::zero().into()
    }

    fn one() -> Self {
        T::one().into()
    }

    fn is_zero(&self) -> bool {
        self.coefficient.is_zero()
    }

    fn add_to(&mut self, other: &Self) {
        match self.compare_orders(other) {
            Ordering::Less => self.clone_from(other),
            Ordering::Equal => self.coefficient.add_to(&other.coefficient),
            Ordering::Greater => {}
        }
    }

    fn times(&self, other: &Self) -> Self {
        let order = match (self.order.is_zero(), other.order.is_zero()) {
            (_, true) => self.order.clone(),
            (true, _) => other.order.clone(),
            _ => &self.order + &other.order,
        };
        Leading { order, coefficient: self.coefficient.times(&other.coefficient) }
    }
}

impl<T: Field> Field for Leading<T> {
    fn minus(&self, other: &Self) -> Self {
        self.plus(&Leading { order: other.order.clone(), coefficient: other.coefficient.negated() })
    }

    fn over(&self, other: &Self) -> Self {
        let coefficient = self.coefficient.over(&other.coefficient);
        Leading { order: &self.order - &other.order, coefficient }
    }

    fn outweighs(&self, other: &Self) -> bool {
        let order = self.compare_orders(other);
        order.is_gt() || order.is_eq() && self.coefficient.outweighs(&other.coefficient)
    }
}

impl<T: Real> PartialOrd for Leading<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.minus(other).coefficient.partial_cmp(&T::zero())
    }
}

/// Stands for an infinite logarithm. It is far from the ends of the range of [`Wide`].
const FAR: i64 = 1 << 40;

/// The conversions take the limit as ε vanishes.
impl<T: Real> Real for Leading<T> {
    type Plain = T::Plain;

    fn from_wide(value: Wide, bits: usize) -> Self {
        T::from_wide(value, bits).into()
    }

    fn from_rational(value: &RBig, bits: usize) -> Self {
        T::from_rational(value, bits).into()
    }

    fn exp(value: &T::Plain, bits: usize) -> Self {
        T::exp(value, bits).into()
    }

    fn plain(&self) -> T::Plain {
        if self.order > RBig::ZERO { Semiring::zero() } else { self.coefficient.plain() }
    }

    fn wide(&self) -> Wide {
        self.coefficient.wide() * Wide::new(1.0, -FAR * self.order.cmp(&RBig::ZERO) as i64)
    }

    fn coefficient(&self) -> Long {
        self.coefficient.coefficient()
    }

    fn order(&self) -> RBig {
        self.order.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn term(coefficient: f64, order: &str) -> Leading<f64> {
        Leading { order: order.parse().unwrap(), coefficient }
    }

    #[test]
    fn no_constant_makes_up_for_an_order() {
        let (tiny, vanishing) = (term(1e-300, "1/2"), term(1e300, "501/1000"));
        assert_eq!(vanishing.is_below(&tiny, Wide::ZERO), Some(true));
        assert_eq!(tiny.plus(&vanishing), tiny);
        assert_eq!(Leading::zero().plus(&vanishing), vanishing);
        assert_eq!(term(2.0, "1/2").times(&term(3.0, "-2")), term(6.0, "-3/2"));
    }

    #[test]
    fn close_coefficients_of_one_order_are_not_compared() {
        let margin = Wide::from(1e-7);
        assert_eq!(term(1.0, "3").is_below(&term(1.0 + 1e-9, "3"), margin), None);
        assert_eq!(term(1.0, "3").is_below(&term(0.999, "3"), margin), Some(false));
    }
}

//! The minimal conditioning that every measure has: Pl(A | B) is the formal fraction of Pl(A and B)
//! over Pl(B).

use super::matching::embeds;
use super::{Event, Given, Measure};

/// A fraction is ⊥ if its numerator is, and else ⊤ if that equals its denominator. Otherwise one
/// fraction is at most another if its numerator is no greater and its denominator is no less.
pub fn at_most(measure: &(impl Measure + ?Sized), x: Given, y: Given) -> bool {
    let below = |a, b| measure.at_most(a, b);
    measure.is_null(x.joint())
        || !measure.is_null(y.joint()) && below(y.condition, y.joint())
        || below(x.joint(), y.joint()) && below(y.condition, x.condition)
}

/// Whether the formal product of the fractions `x` is at most that of `y`. Joining two lists is a
/// total ⊗ that is commutative, associative, multiplicative, invertible and monotonic.
pub fn product_at_most(measure: &dyn Measure, x: &[Given], y: &[Given]) -> bool {
    let is_bottom = |product: &[Given]| product.iter().any(|given| measure.is_null(given.joint()));
    let crossed = |above: &[Given], below: &[Given]| -> Vec<Event> {
        above.iter().map(|g| g.joint()).chain(below.iter().map(|g| g.condition)).collect()
    };
    is_bottom(x)
        || !is_bottom(y) && embeds(&crossed(x, y), &crossed(y, x), |a, b| measure.at_most(a, b))
}

//! The minimal conditioning that every measure has: Pl(A | B) is the formal fraction of Pl(A and B)
//! over Pl(B). [`Measure::at_most_given`] compares two such fractions, and this module compares
//! products of them.

use super::matching::embeds;
use super::{Event, Given, Measure};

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

//! Bounds on a belief, with their reasons.

use dashu::rational::RBig;

use super::knowledge::Support;
use crate::statistic::Interval;

/// What holds of a belief at every size that has a world, once the tolerances are small. If it
/// rests on a counting quantifier, it holds only in the limit.
#[derive(Clone, Debug)]
pub struct Bounds {
    /// If it is empty, there is no world.
    pub interval: Interval,
    /// The reasons. Their doubt is already in the interval.
    pub support: Support,
}

impl Bounds {
    pub fn trivial() -> Self {
        Bounds { interval: Interval::UNIT, support: Support::default() }
    }

    /// The interval, widened by the doubt of its support.
    pub fn new(interval: &Interval, mut support: Support) -> Self {
        Bounds { interval: interval.widen(&std::mem::take(&mut support.doubt)), support }
    }

    pub fn tighten(&mut self, other: Bounds) {
        let meet = self.interval.meet(&other.interval);
        if meet == other.interval && meet != self.interval {
            *self = other;
        } else if meet != self.interval {
            self.interval = meet;
            self.support.add(&other.support);
        }
    }
}

/// Bounds on E[p·A + (1 − p)·B], where p lies in `share` in every world and may be correlated with
/// the events A and B, whose probabilities lie in `with` and `without`.
pub fn mix(share: &Interval, with: &Interval, without: &Interval) -> Interval {
    let least = |a: &RBig, b: &RBig| &share.lower * a + (RBig::ONE - &share.upper) * b;
    let most = |a: &RBig, b: &RBig| &share.upper * a + (RBig::ONE - &share.lower) * b;
    let not = |probability: &RBig| RBig::ONE - probability;
    let plain =
        Interval::new(least(&with.lower, &without.lower), most(&with.upper, &without.upper));
    plain.meet(&Interval::new(
        not(&most(&not(&with.lower), &not(&without.lower))),
        not(&least(&not(&with.upper), &not(&without.upper))),
    ))
}

//! What extrapolation says.

use std::fmt;

use dashu::rational::RBig;
use itertools::Itertools;

use super::Quote;

/// A sentence about an estimate, or about the counts that gave none.
#[derive(Clone, Debug, PartialEq)]
pub enum Extrapolation {
    /// The estimate rests on counts from the first of these sizes to the second.
    Sizes(usize, usize),
    /// Further counts found no sign of a change of course.
    FinalRegime,
    /// The beliefs have this period in N.
    Period(usize),
    /// Only the sizes that leave these remainders, on division by this period, have worlds.
    Skipped(Vec<usize>, usize),
    /// The beliefs at some sizes, and the value there of the tolerances that go to 0, if any do.
    Trend(Option<RBig>, Vec<(usize, f64)>),
}

/// A clause that says why extrapolation gives no estimate.
#[derive(Clone, Debug, PartialEq)]
pub enum ExtrapolationObstacle {
    /// The theory cannot be lifted.
    SmallSizes,
    /// The sizes that the theory calls for cost too much.
    OutOfReach,
    /// No world was found at sizes up to this one.
    NoWorld(usize),
    /// The beliefs at consecutive sizes neither draw together nor repeat.
    Irregular,
    /// The steps between the beliefs are not shrinking.
    Unsettled,
    /// The interval is too wide to be an answer.
    TooWide,
    /// The knowledge base asserts this exact equality.
    ExactEquality(Quote),
    /// This comparison is not asserted outright, or has a free variable.
    Nested(Quote),
    /// This statistic neither binds nor is clear of its bound.
    NotBinding(Quote),
    /// Worlds lie near the bound of this comparison, which is in the query.
    Borderline(Quote),
    /// The less likely side of this closed formula gains as N grows.
    Gaining(Quote),
    /// One side of this closed formula has no worlds so far, but has with wider tolerances.
    RuledOut(Quote),
    /// Several tolerances go to 0, and no world meets the statistics exactly.
    SeveralTolerances,
}

impl fmt::Display for Extrapolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Extrapolation::Sizes(first, last) => write!(
                f,
                "Estimated by Richardson extrapolation from counts at sizes {first} to {last}."
            ),
            Extrapolation::FinalRegime => f.write_str(
                "At the largest size, every comparison either binds or is clear of its bound, and \
                 no unlikely event is becoming likelier.",
            ),
            Extrapolation::Period(period) => write!(
                f,
                "The beliefs repeat with period {period} in N, and each class of sizes was \
                 extrapolated alone."
            ),
            Extrapolation::Skipped(residues, period) => write!(
                f,
                "Only sizes that leave {} on division by {period} have worlds; the others were \
                 skipped.",
                residues.iter().join(" or ")
            ),
            Extrapolation::Trend(tau, beliefs) => write!(
                f,
                "The trend{} is {}.",
                tau.as_ref().map_or(String::new(), |tau| format!(" at τ = {tau}")),
                beliefs.iter().map(|(n, belief)| format!("{belief:.4} at N = {n}")).join(", ")
            ),
        }
    }
}

impl fmt::Display for ExtrapolationObstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SmallSizes => {
                f.write_str("only small sizes can be counted, and they do not reveal the limit")
            }
            Self::OutOfReach => f.write_str(
                "the sizes that can be counted in the time allowed are too small for the numbers \
                 and the rare kinds of element in the knowledge base",
            ),
            Self::NoWorld(top) => write!(f, "no world was found at the sizes tried, up to {top}"),
            Self::Irregular => f.write_str(
                "the beliefs at consecutive sizes neither draw together nor repeat with a short \
                 period",
            ),
            Self::Unsettled => {
                f.write_str("the beliefs have not settled at the sizes and tolerances within reach")
            }
            Self::TooWide => f.write_str(
                "the beliefs at the sizes and tolerances within reach leave too wide an interval",
            ),
            Self::ExactEquality(statistic) => write!(
                f,
                "whether {statistic} can hold exactly depends on the divisors of N, so the sizes \
                 within reach need not be typical"
            ),
            Self::Nested(comparison) => write!(
                f,
                "{comparison} is inside another formula, where counts cannot show that it will not \
                 change sides at larger sizes or smaller tolerances"
            ),
            Self::NotBinding(statistic) => write!(
                f,
                "{statistic} is not seen either to bind or to be clear of its bound, so it may act \
                 differently at larger sizes or smaller tolerances"
            ),
            Self::Borderline(comparison) => write!(
                f,
                "the worlds that can be counted are too near the bound of {comparison} to show \
                 on which side they will end"
            ),
            Self::Gaining(event) => {
                write!(f, "the odds on {event} are still moving towards its less likely side")
            }
            Self::RuledOut(event) => write!(
                f,
                "the tolerances rule out one side of {event} at the sizes within reach, and larger \
                 sizes may make room for it"
            ),
            Self::SeveralTolerances => f.write_str(
                "no world was found that meets the statistics exactly, so the belief may depend on \
                 how fast each tolerance shrinks",
            ),
        }
    }
}

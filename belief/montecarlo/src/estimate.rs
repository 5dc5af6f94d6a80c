//! What an estimate consists of.

use std::fmt;

use worlds_base::Span;
use worlds_language::text::one_line;

/// A probability, and bounds that hold the true one 99 times in 100.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The best estimate.
    pub probability: f64,
    /// The lower bound.
    pub lower: f64,
    /// The upper bound.
    pub upper: f64,
}

impl Interval {
    /// A probability that is known to within this share of itself.
    pub fn around(probability: f64, error: f64) -> Self {
        let (lower, upper) = (probability * (1.0 - error), (probability * (1.0 + error)).min(1.0));
        Interval { probability, lower, upper }
    }

    /// The distance between the bounds.
    pub fn width(&self) -> f64 {
        self.upper - self.lower
    }

    /// This number plus a multiple of another.
    pub fn plus(self, weight: f64, other: Interval) -> Interval {
        let (a, b) = (weight * other.lower, weight * other.upper);
        Interval {
            probability: self.probability + weight * other.probability,
            lower: self.lower + a.min(b),
            upper: self.upper + a.max(b),
        }
    }

    /// The probability that two independent things are both true.
    pub(crate) fn times(self, other: Interval) -> Interval {
        Interval {
            probability: self.probability * other.probability,
            lower: self.lower * other.lower,
            upper: self.upper * other.upper,
        }
    }
}

/// Why a belief has no number. It displays as a sentence.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// It was proved that no world satisfies the knowledge base.
    NoWorld,
    /// No chain found a world. This statement was the hardest to satisfy, unless the facts were.
    NoWorldFound(Option<Span>),
    /// The chains were not in worlds for long enough.
    TooFewWorlds,
    /// The chains stayed among different worlds, in which the belief differs.
    Disagreement,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Doubt::NoWorld => f.write_str("No world satisfies the knowledge base."),
            Doubt::NoWorldFound(span) => {
                let hardest = match span {
                    Some(span) => format!("`{}`", one_line(span.text())),
                    None => "the evidence".to_owned(),
                };
                write!(
                    f,
                    "No world was found, and there may be none at this size and tolerance. \
                     The hardest part to satisfy was {hardest}."
                )
            }
            Doubt::TooFewWorlds => f.write_str(
                "The chains saw too few worlds for an estimate. More time or a smaller size may help.",
            ),
            Doubt::Disagreement => f.write_str(
                "Chains from different starts disagree, so there is no estimate. The worlds may come \
                 in phases that the chains cannot cross. More time or a smaller size may help.",
            ),
        }
    }
}

/// The beliefs of a theory at one size and one setting of its tolerances.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The belief in each query.
    pub beliefs: Vec<Result<Interval, Doubt>>,
    /// What keeps the theory from having any belief, whatever is asked.
    pub obstacle: Option<Doubt>,
    /// Whether some interval was widened to cover chains that had not mixed.
    pub is_widened: bool,
}

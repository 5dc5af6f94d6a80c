//! The ways in which the probability of a query can behave in the limit.

/// How the probability of a query behaves in the limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Belief {
    /// It tends to this number, which lies in this range.
    Value(f64, Range),
    /// Its lim inf and its lim sup over N stay apart as the tolerances shrink.
    Oscillates(Range),
    /// Different ways to shrink the tolerances give limits all over this range.
    ToleranceDependent(Range),
    /// For small tolerances, no large size has a world. This is reported only if it is proved.
    Inconsistent,
}

/// A closed interval of numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The least number.
    pub lower: f64,
    /// The greatest number.
    pub upper: f64,
}

impl Range {
    /// Every probability.
    pub const UNIT: Range = Range { lower: 0.0, upper: 1.0 };

    /// The numbers from `lower` to `upper`.
    pub fn new(lower: f64, upper: f64) -> Self {
        Range { lower, upper }
    }
}

impl Belief {
    /// A limit of exactly this number.
    pub fn exactly(value: f64) -> Self {
        Belief::Value(value, Range::new(value, value))
    }

    /// Where the limit points lie, if there are any.
    pub fn range(self) -> Option<Range> {
        match self {
            Belief::Value(_, range)
            | Belief::Oscillates(range)
            | Belief::ToleranceDependent(range) => Some(range),
            Belief::Inconsistent => None,
        }
    }
}

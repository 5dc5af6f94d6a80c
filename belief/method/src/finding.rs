//! What a method of taking the limit returns for one query.

use worlds_base::Stop;

use crate::tuning::MIN_RADIUS;
use crate::{Belief, Consistency, Range, Remark};

/// What one method found out about one query.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The answer, or the reason that there is none.
    pub outcome: Outcome,
    /// What the method itself has shown about large worlds of the statements that it was given. A
    /// world of one size shows nothing. A method that declines the query may still set this.
    pub consistency: Consistency,
    /// Remarks that qualify the answer. They are always shown.
    pub notes: Vec<Remark>,
    /// The reasoning, which is shown on request.
    pub explanation: Vec<Remark>,
    /// The indices of the statements that the answer rests on, if the method can single them out.
    pub support: Option<Vec<usize>>,
}

/// Whether a method answered, and how firmly.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// This is the answer, up to rounding, provided that there are large worlds.
    Proved(Belief),
    /// The evidence points to this answer, but does not prove it.
    Estimated(Belief),
    /// There is no answer. The belief is proved to lie in the range, which may be [`Range::UNIT`].
    Declined(Reason, Range),
}

/// Why a method gave no answer. A remark here is a clause in lower case, such as "the optimum is not
/// unique". The driver puts the method's name in front of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The method is not meant for such a query.
    DoesNotApply(Remark),
    /// The method applies but cannot be sure, and more time would not change that.
    Undecided(Remark),
    /// The work was cut short. After [`Stop::Steps`], the driver calls the method again with all
    /// the effort that is left.
    Stopped(Stop),
}

impl Finding {
    /// An answer that is proved.
    pub fn proved(belief: Belief) -> Self {
        Outcome::Proved(belief).into()
    }

    /// An answer that is not proved. The range around a value is widened if it has no width.
    pub fn estimated(mut belief: Belief) -> Self {
        if let Belief::Value(value, Range { lower, upper }) = &mut belief {
            *lower = lower.min(*value - MIN_RADIUS).max(0.0);
            *upper = upper.max(*value + MIN_RADIUS).min(1.0);
        }
        Outcome::Estimated(belief).into()
    }

    /// No answer, and no bounds.
    pub fn declined(reason: Reason) -> Self {
        Outcome::Declined(reason, Range::UNIT).into()
    }

    /// This finding, with one more step of reasoning.
    pub fn explained(mut self, step: impl Into<Remark>) -> Self {
        self.explanation.push(step.into());
        self
    }

    /// The answer, whether it is proved or estimated.
    pub fn belief(&self) -> Option<Belief> {
        match self.outcome {
            Outcome::Proved(belief) | Outcome::Estimated(belief) => Some(belief),
            Outcome::Declined(..) => None,
        }
    }

    /// Whether the belief is proved to be 1.
    pub fn is_certain(&self) -> bool {
        matches!(self.outcome, Outcome::Proved(Belief::Value(1.0, _)))
    }
}

impl From<Outcome> for Finding {
    fn from(outcome: Outcome) -> Self {
        let (notes, explanation, support) = Default::default();
        Finding { outcome, consistency: Consistency::Unchecked, notes, explanation, support }
    }
}

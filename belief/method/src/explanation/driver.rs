//! What the driver says: why a method gave no answer.

use std::fmt;

use worlds_base::Stop;

use crate::Basis;

/// A remark of the driver's.
#[derive(Clone, Debug, PartialEq)]
pub enum Driver {
    /// The method is not meant for this query, for the reason in the clause.
    DoesNotApply(Basis, String),
    /// The method cannot be sure, for the reason in the clause.
    Undecided(Basis, String),
    /// The method was cut short.
    Stopped(Basis, Stop),
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Driver::DoesNotApply(method, why) => {
                write!(f, "{} does not apply: {why}.", capitalised(method))
            }
            Driver::Undecided(method, why) => {
                write!(f, "{} cannot decide it: {why}.", capitalised(method))
            }
            Driver::Stopped(_, Stop::Interrupted) => write!(f, "The work was interrupted."),
            Driver::Stopped(method, Stop::Memory) => {
                write!(f, "{} ran out of memory. More memory may help.", capitalised(method))
            }
            Driver::Stopped(method, Stop::Steps | Stop::Time) => write!(
                f,
                "{} did not finish in the time allowed. More time may help.",
                capitalised(method)
            ),
        }
    }
}

/// A phrase that starts a sentence.
fn capitalised(phrase: impl fmt::Display) -> String {
    let mut phrase = phrase.to_string();
    phrase.get_mut(..1).map(str::make_ascii_uppercase);
    phrase
}

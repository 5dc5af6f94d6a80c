//! What the driver says: why a method gave no answer, and how answers were put together.

use std::fmt;

use worlds_base::Stop;

use super::Lines;
use crate::{Basis, Range};

/// A remark of the driver's.
#[derive(Clone, Debug, PartialEq)]
pub enum Driver {
    /// The method is not meant for this query, for the reason in the clause.
    DoesNotApply(Basis, String),
    /// The method cannot be sure, for the reason in the clause.
    Undecided(Basis, String),
    /// The method was cut short.
    Stopped(Basis, Stop),
    /// The method's answer contradicts bounds that were proved earlier.
    SetAside(Basis, Range),
    /// The query was split among this many independent parts.
    Independent(usize),
    /// The answer does not rest on these statements.
    Irrelevant(Lines),
    /// The answer rests on few of many statements.
    FewRelevant {
        /// How many it may rest on.
        relevant: usize,
        /// How many there are.
        total: usize,
    },
    /// The query shares no tolerance with a statement, though it may repeat this one.
    OwnTolerance(Option<Lines>),
    /// The tolerances of the statements could be tied together.
    TieTolerances,
    /// Many names were taken to be different, so that maximum entropy could be applied.
    NamesDiffer,
    /// The clause for a knowledge base whose names could not be taken to be different.
    NamesMayCoincide,
    /// The knowledge base was projected to a unary one, whose elements are its tuples.
    Projected,
    /// The clause for a knowledge base or a query that has no such projection.
    NoProjection,
    /// The clause in the error with which a method refused a whole part.
    Refused(String),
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
            Driver::SetAside(method, Range { lower, upper }) => write!(
                f,
                "{} gave {lower:.4} to {upper:.4}, which was set aside because it is outside the \
                 proved bounds.",
                capitalised(method)
            ),
            Driver::Independent(parts) => write!(
                f,
                "The query spans {parts} independent parts of the knowledge base, whose beliefs \
                 multiply."
            ),
            Driver::Irrelevant(lines) => write!(f, "Irrelevant to this query: {lines}."),
            Driver::FewRelevant { relevant, total } => {
                write!(
                    f,
                    "At most {relevant} of the {total} statements are relevant to this query."
                )
            }
            Driver::OwnTolerance(twin) => write!(
                f,
                "The query has a tolerance of its own. To share that of {}, give both the same \
                 name, as in `~>_1` or `~=_1`.",
                twin.as_ref().map_or("a statement".to_owned(), Lines::to_string)
            ),
            Driver::TieTolerances => f.write_str(
                "Statements of equal strength can share a tolerance name, as in `~>_1` or `~=_1`; \
                 `tolerance 1 << 2` makes the first the stronger.",
            ),
            Driver::NamesDiffer => f.write_str(
                "Every member of a finite class has a name, so the names differ in nearly all \
                 worlds.",
            ),
            Driver::Projected => f.write_str(
                "Each statement speaks of one tuple at a time, so nearly all worlds have the shares \
                 of tuples of highest entropy.",
            ),
            Driver::NoProjection => {
                f.write_str("a statement or the query speaks of more than one tuple at a time")
            }
            Driver::Refused(why) => f.write_str(why),
            Driver::NamesMayCoincide => f.write_str("the listed names are not shown to differ"),
        }
    }
}

/// A phrase that starts a sentence.
pub(super) fn capitalised(phrase: impl fmt::Display) -> String {
    let mut phrase = phrase.to_string();
    phrase.get_mut(..1).map(str::make_ascii_uppercase);
    phrase
}

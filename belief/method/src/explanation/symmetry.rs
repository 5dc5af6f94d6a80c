//! What the argument from the symmetry of the names says.

use std::fmt;

/// The reasoning, or a clause that says why it does not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// How symmetry gives a belief.
    Applies,
    /// A fact or the query has a quantifier or a function.
    NotAboutNames,
    /// There are too many ways to place the names.
    TooManyNames,
    /// The belief depends on how the named elements are related.
    Unsettled,
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Symmetry::Applies => {
                "The general statements treat all elements alike, so every way to hand out the names \
                 among the named elements is equally likely. However the statements let those \
                 elements be related, the query holds in this share of the ways that fit the facts."
            }
            Symmetry::NotAboutNames => "it covers only facts and queries that are about names alone",
            Symmetry::TooManyNames => "there are too many ways to place the names",
            Symmetry::Unsettled => "the belief depends on how the named elements are related",
        })
    }
}

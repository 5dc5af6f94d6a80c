//! Very long constraints.
//!
//! A search walks such a constraint once for each of its literals. There are two ways round that:
//! [`narrowed`] replaces it by a tree of short ones, and [`conjoin`] adds it to a circuit that was
//! compiled without it. Either may make a problem harder, so a single count or compilation gives
//! them only the time that the walks would have taken. Two special shapes are treated apart: see
//! [`revealed`] and [`with_isolated_sums`].

mod conjoin;
mod isolated;
mod narrow;
mod reveal;

use worlds_base::{Budget, Stop};

pub(crate) use self::conjoin::conjoin;
pub(crate) use self::isolated::with_isolated_sums;
pub(crate) use self::narrow::narrowed;
pub(crate) use self::reveal::revealed;
use crate::tuning::{STEPS_PER_SEARCHED_LITERAL, STEPS_PER_WALKED_LITERAL};
use crate::{Lit, Problem};

/// The result of `work`, unless it takes more steps than a search would spend on walking the long
/// constraints of `problem`, or more memory than there is.
pub(crate) fn shortcut<T>(
    problem: &Problem,
    budget: &Budget,
    work: impl FnOnce(&Budget) -> Result<T, Stop>,
) -> Result<Option<T>, Stop> {
    let linears = problem.linears().iter().map(|linear| linear.terms().len());
    let lengths = problem.clauses().map(<[Lit]>::len).chain(linears);
    let steps = lengths.map(|length| {
        (length as u64)
            .saturating_mul(STEPS_PER_SEARCHED_LITERAL + STEPS_PER_WALKED_LITERAL * length as u64)
    });
    match budget.attempt(steps.fold(0, u64::saturating_add), work) {
        Err(Stop::Memory) => budget.check().map(|()| None),
        outcome => outcome,
    }
}

//! Very long constraints.
//!
//! A search walks such a constraint once for each of its literals. There are two ways round that:
//! [`narrowed`] replaces it by a tree of short ones, and [`conjoin`] adds it to a circuit that was
//! compiled without it. Either may make a problem harder, so a single count or compilation
//! gives them only the time that the walks would have taken.

mod conjoin;
mod narrow;

use worlds_base::{Budget, Stop};

pub(crate) use self::conjoin::conjoin;
pub(crate) use self::narrow::narrowed;
use crate::{Lit, Problem};

/// A longer clause is very long.
pub(crate) const LONG: usize = 1000;

/// The steps of a walk for each literal, and of an easy search for each literal.
const WALK: u64 = 40;
const SEARCH: u64 = 5000;

/// What `work` gives, unless it costs more than the long constraints of `problem` would.
pub(crate) fn shortcut<T>(
    problem: &Problem,
    budget: &Budget,
    work: impl FnOnce(&Budget) -> Result<T, Stop>,
) -> Result<Option<T>, Stop> {
    let linears = problem.linears().iter().map(|linear| linear.terms().len());
    let lengths = problem.clauses().map(<[Lit]>::len).chain(linears);
    let steps = lengths.map(|length| (length as u64).saturating_mul(SEARCH + WALK * length as u64));
    match work(&budget.with_steps(steps.fold(0, u64::saturating_add))) {
        Err(Stop::Steps | Stop::Memory) => budget.check().map(|()| None),
        outcome => outcome.map(Some),
    }
}

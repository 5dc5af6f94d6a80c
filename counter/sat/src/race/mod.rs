//! The schedule of a count or a compilation.
//!
//! How long a search takes depends, by factors of hundreds, on the order of branching and on how far
//! the problem was preprocessed, and nothing cheap predicts it well. So preprocessing and several
//! searches take turns, in rounds of doubling length. An easy problem ends in the first round.
//! Searches that climb quickly towards their root get the longest turns.

mod contender;
mod field;
mod reducer;
mod room;

use std::sync::Arc;

use worlds_base::{Budget, Stop};

use self::field::Field;
use self::reducer::Reducer;
use self::room::Room;
use crate::footprint::Footprint;
use crate::preprocess::{Goal, Reduced};
use crate::search::Algebra;
use crate::{Problem, Statistics};

/// The steps of search in the first round, which runs on one thread.
const FIRST_ROUND: u64 = 1_000_000;

/// The problem at some stage of preprocessing.
pub(crate) enum Version<'a> {
    Given(&'a Problem),
    Reduced(Box<Reduced>),
}

impl Version<'_> {
    pub(crate) fn problem(&self) -> &Problem {
        match self {
            Version::Given(problem) => problem,
            Version::Reduced(reduced) => &reduced.problem,
        }
    }

    /// About the steps that it takes to start a search.
    fn setup(&self) -> u64 {
        200 * (self.problem().size() + self.problem().variables()) as u64
    }

    /// About the memory of a search, without its cache.
    fn search_bytes(&self) -> usize {
        Footprint::SEARCH.bytes(self.problem().dimensions())
    }
}

/// The search that finished first.
pub(crate) struct Winner<'a, A: Algebra> {
    pub(crate) version: Arc<Version<'a>>,
    pub(crate) algebra: A,
    /// `None` if there is no model.
    pub(crate) value: Option<A::Value>,
    pub(crate) statistics: Statistics,
}

/// Finds the value of `problem`, or of a reduction of it, in the algebra made for that version.
pub(crate) fn race<'a, A: Algebra>(
    problem: &'a Problem,
    goal: Goal,
    threads: usize,
    cache_bytes: usize,
    algebra: fn(&Problem) -> A,
    budget: &Budget,
) -> Result<Winner<'a, A>, Stop> {
    let given = Arc::new(Version::Given(problem));
    let mut reducer = Reducer::new(given.clone(), goal);
    let mut field = Field::new(given, algebra, cache_bytes);
    let mut room = Room::new(budget, cache_bytes / 4);
    let mut steps = FIRST_ROUND;
    loop {
        match round(&mut field, &mut reducer, steps, threads, &room.budget()) {
            Ok(Some(winner)) => return Ok(winner),
            Ok(None) => steps = steps.saturating_mul(2),
            Err(Stop::Memory) if room.widen() => {
                reducer.retire();
                field.shrink();
            }
            Err(stop) => return Err(stop),
        }
    }
}

/// Gives the searches about `steps`, and the preprocessor its turn.
fn round<'a, A: Algebra>(
    field: &mut Field<'a, A>,
    reducer: &mut Reducer,
    steps: u64,
    threads: usize,
    budget: &Budget,
) -> Result<Option<Winner<'a, A>>, Stop> {
    let mut reduced = Ok(None);
    let winner = if threads > 1 && steps > FIRST_ROUND && reducer.is_busy(steps) {
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| reduced = reducer.turn(steps, true, budget));
            field.round(steps, threads - 1, budget)
        })?
    } else {
        let winner = field.round(steps, threads, budget)?;
        if winner.is_none() && reducer.is_due(steps) {
            reduced = reducer.turn(steps, false, budget);
        }
        winner
    };
    if winner.is_none()
        && let Some(reduced) = reduced?
    {
        field.adopt(reduced);
    }
    Ok(winner)
}

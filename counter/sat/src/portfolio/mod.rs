//! An algorithm portfolio (Gomes and Selman, 2001): the schedule of a count or a compilation.
//!
//! How long a search takes depends, by factors of hundreds, on the order of branching and on how far
//! the problem was preprocessed, and nothing cheap predicts it well. So preprocessing and several
//! searches take turns, in rounds of doubling length. An easy problem ends in the first round.
//! Searches that finish ever shallower branches quickly get the longest turns.

mod configuration;
mod headroom;
mod preprocessing;
mod scheduler;
mod sweeps;

use std::sync::Arc;

use worlds_base::{Budget, Stop};

use self::headroom::Headroom;
use self::preprocessing::Preprocessing;
use self::scheduler::Scheduler;
use self::sweeps::Sweeps;
use crate::footprint::Footprint;
use crate::preprocess::{Goal, Reduced};
use crate::search::Algebra;
use crate::tuning::FIRST_ROUND;
use crate::{Problem, Statistics};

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
pub(crate) fn run_portfolio<'a, A: Algebra>(
    problem: &'a Problem,
    goal: Goal,
    threads: usize,
    cache_bytes: usize,
    algebra: fn(&Problem) -> A,
    budget: &Budget,
) -> Result<Winner<'a, A>, Stop> {
    let given = Arc::new(Version::Given(problem));
    let mut preprocessing = Preprocessing::new(given.clone(), goal);
    let mut sweeps = Sweeps::new(given.clone(), algebra, cache_bytes / 2);
    let mut scheduler = Scheduler::new(given, algebra, cache_bytes);
    let mut headroom = Headroom::new(budget, cache_bytes / 4);
    let mut steps = FIRST_ROUND;
    loop {
        let budget = &headroom.budget();
        if let Some(winner) = sweeps.turn(scheduler.latest(), steps, budget)? {
            return Ok(winner);
        }
        match round(&mut scheduler, &mut preprocessing, steps, threads, budget) {
            Ok(Some(winner)) => return Ok(winner),
            Ok(None) => steps = steps.saturating_mul(2),
            Err(Stop::Memory) if headroom.widen() => {
                preprocessing.retire();
                sweeps.retire();
                scheduler.shrink();
            }
            Err(stop) => return Err(stop),
        }
    }
}

/// Gives the searches about `steps`, and the preprocessor its turn.
fn round<'a, A: Algebra>(
    scheduler: &mut Scheduler<'a, A>,
    preprocessing: &mut Preprocessing,
    steps: u64,
    threads: usize,
    budget: &Budget,
) -> Result<Option<Winner<'a, A>>, Stop> {
    let mut reduced = Ok(None);
    let winner = if threads > 1 && steps > FIRST_ROUND && preprocessing.is_busy(steps) {
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| reduced = preprocessing.turn(steps, true, budget));
            scheduler.round(steps, threads - 1, budget)
        })?
    } else {
        let winner = scheduler.round(steps, threads, budget)?;
        if winner.is_none() && preprocessing.is_due(steps) {
            reduced = preprocessing.turn(steps, false, budget);
        }
        winner
    };
    if winner.is_none()
        && let Some(reduced) = reduced?
    {
        scheduler.adopt(reduced);
    }
    Ok(winner)
}

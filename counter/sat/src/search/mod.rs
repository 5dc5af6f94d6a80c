//! The counting search: decide a variable, propagate, split into components, look them up, recurse.

mod branch;
mod cache;
mod close;
mod component;
mod formula;
mod prune;
mod share;
mod split;
mod table;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::{Arc, OnceLock};

use worlds_base::{Budget, Meter, Stop};

use self::cache::Cache;
use self::formula::Formula;
use self::share::Board;
use self::worker::{Step, Worker};
use crate::decompose::Layout;
use crate::footprint::{Dimensions, Footprint};
use crate::{Lit, Problem, Var};

/// A branch whose components all have models.
pub(crate) struct Branch<'a, V> {
    /// The marked literals that it makes true.
    pub(crate) lits: &'a [Lit],
    /// The marked variables that it leaves free.
    pub(crate) free: &'a [Var],
    /// How many other variables of the projection it leaves free.
    pub(crate) doublings: usize,
    /// The values of its components.
    pub(crate) parts: std::vec::Drain<'a, V>,
}

/// What the search computes: a number, a polynomial or a circuit. Each thread has its own clone.
pub(crate) trait Algebra: Clone + Send + 'static {
    type Value: Clone + Send + Sync + 'static;

    /// The variables whose values matter. The others are only counted.
    fn marked(&self) -> Vec<Var>;
    /// The value of `count` assignments to variables that are not marked.
    fn number(&self, count: u64) -> Self::Value;
    fn product(
        &mut self,
        branch: Branch<Self::Value>,
        meter: &mut Meter,
    ) -> Result<Self::Value, Stop>;
    /// The value of a decision, from those of its branches.
    fn sum(
        &mut self,
        a: Self::Value,
        b: &Self::Value,
        meter: &mut Meter,
    ) -> Result<Self::Value, Stop>;
    /// The memory that a value holds outside itself.
    fn bytes(value: &Self::Value) -> usize;
}

/// Counters of work. On one thread they are the same in every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The variables branched on.
    pub decisions: u64,
    /// The conflicts learned from.
    pub conflicts: u64,
    /// The components found in the cache.
    pub hits: u64,
    /// The components counted by a truth table.
    pub tables: u64,
    /// The components given to the SAT solver.
    pub sat_calls: u64,
    /// The steps spent on deciding, propagating, splitting and caching.
    pub steps: u64,
}

impl std::iter::Sum for Statistics {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Statistics::default(), |a, b| Statistics {
            decisions: a.decisions + b.decisions,
            conflicts: a.conflicts + b.conflicts,
            hits: a.hits + b.hits,
            tables: a.tables + b.tables,
            sat_calls: a.sat_calls + b.sat_calls,
            steps: a.steps + b.steps,
        })
    }
}

/// A search of one problem along one decomposition. It can be paused by its budget and resumed.
pub(crate) struct Search<A: Algebra> {
    main: Worker<A>,
    helpers: Vec<Worker<A>>,
    board: Board<A::Value>,
    size: Dimensions,
}

impl<A: Algebra> Search<A> {
    pub(crate) fn new(
        problem: &Problem,
        layout: Layout,
        algebra: A,
        cache_bytes: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let size = problem.dimensions();
        Footprint::SEARCH.reserve(size, budget)?;
        budget.spend(40 * (problem.size() + problem.variables()) as u64)?;
        let (formula, solver) = Formula::new(problem, layout, &algebra.marked());
        let cache = Arc::new(Cache::new(cache_bytes));
        let mut main = Worker::new(Arc::new(formula), cache, solver, algebra);
        main.start(&[]);
        Ok(Search { main, helpers: Vec::new(), board: Board::new(), size })
    }

    /// Another search with the same cache.
    pub(crate) fn fork(&self) -> Self {
        Search { main: self.main.fork(), helpers: Vec::new(), board: Board::new(), size: self.size }
    }

    /// Changes the bound on its cache.
    pub(crate) fn bound_cache(&self, bytes: usize) {
        self.main.cache.set_bound(bytes);
    }

    #[cfg(test)]
    pub(crate) fn cached_bytes(&self) -> usize {
        self.main.cache.bytes()
    }

    pub(crate) fn algebra(&mut self) -> &mut A {
        &mut self.main.algebra
    }

    /// The value under `assumptions`, or `None` if there is no model, found on this thread.
    pub(crate) fn ask(
        &mut self,
        assumptions: &[Lit],
        budget: &Budget,
    ) -> Result<Option<A::Value>, Stop> {
        self.main.start(assumptions);
        self.resume(1, budget)
    }

    /// Carries on with `threads` threads, as far as there is room and never fewer than before,
    /// until the value is known.
    pub(crate) fn resume(
        &mut self,
        threads: usize,
        budget: &Budget,
    ) -> Result<Option<A::Value>, Stop> {
        while self.helpers.len() + 1 < threads
            && Footprint::SEARCH.reserve(self.size, budget).is_ok()
        {
            self.helpers.push(self.main.fork());
        }
        let stop = OnceLock::new();
        let note = |outcome: Result<(), Stop>| _ = outcome.map_err(|why| stop.set(why));
        let mut meter = Meter::new(budget);
        if self.helpers.is_empty() {
            note(self.main.advance(u64::MAX, &mut meter));
        } else {
            self.board.open(self.helpers.len() + 1);
            let board = &self.board;
            rayon::in_place_scope(|scope| {
                for helper in &mut self.helpers {
                    scope.spawn(|_| note(helper.cooperate(board, &mut Meter::new(budget))));
                }
                note(self.main.cooperate(board, &mut meter));
            });
        }
        note(meter.flush());
        match std::mem::replace(&mut self.main.step, Step::Idle) {
            Step::Done(value) => Ok(value),
            step => {
                self.main.step = step;
                Err(stop.into_inner().expect("an unfinished search was stopped"))
            }
        }
    }

    /// How many decisions lie above the highest finished branch, if there is one.
    pub(crate) fn summit(&self) -> Option<usize> {
        (self.main.summit < usize::MAX).then_some(self.main.summit)
    }

    /// The work of all threads so far.
    pub(crate) fn statistics(&self) -> Statistics {
        let own = |w: &Worker<A>| Statistics { conflicts: w.solver.conflicts(), ..w.statistics };
        self.helpers.iter().chain([&self.main]).map(own).sum()
    }
}

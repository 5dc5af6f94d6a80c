//! The counting search: DPLL with component caching and clause learning.
//!
//! It decides a variable, propagates, and splits what is left into components that share no variable
//! (Bayardo and Pehoushek, 2000). It looks each one up in a cache, and counts those that it does not
//! find in the same way (Sang, Bacchus, Beame, Kautz and Pitassi, 2004; Thurley, 2006).

mod algebra;
mod backtrack;
mod branch;
mod cache;
mod component;
mod formula;
mod job;
mod parallel;
mod prune;
mod small;
mod split;
mod statistics;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::{Arc, OnceLock};

use worlds_base::{Budget, Meter, Stop};

pub(crate) use self::algebra::{Algebra, Branch};
use self::cache::Cache;
use self::formula::IndexedFormula;
use self::parallel::Board;
pub use self::statistics::Statistics;
use self::worker::{Step, Worker};
use crate::decompose::VariableOrder;
use crate::footprint::{Dimensions, Footprint};
use crate::{Lit, Problem};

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
        order: VariableOrder,
        algebra: A,
        cache_bytes: usize,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let size = problem.dimensions();
        Footprint::SEARCH.reserve(size, budget)?;
        budget.spend(40 * (problem.size() + problem.variables()) as u64)?;
        let (formula, solver) = IndexedFormula::new(problem, order, &algebra.marked());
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

    /// Carries on with `threads` threads, until the value is known. It takes fewer if memory is
    /// short, but never fewer than before.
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

    /// How many decisions lie above the shallowest finished branch, if there is one. It is the
    /// measure of progress: the search is done when it reaches the root.
    pub(crate) fn finished_depth(&self) -> Option<usize> {
        (self.main.finished_depth < usize::MAX).then_some(self.main.finished_depth)
    }

    /// The work of all threads so far.
    pub(crate) fn statistics(&self) -> Statistics {
        let own = |w: &Worker<A>| Statistics { conflicts: w.solver.conflicts(), ..w.statistics };
        self.helpers.iter().chain([&self.main]).map(own).sum()
    }
}

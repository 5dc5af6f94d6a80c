//! A counter that is built once and asked many times.

use std::borrow::Cow;

use worlds_base::{Budget, Semiring, Stop};

use crate::decompose::Branching;
use crate::footprint::default_cache_bytes;
use crate::long::narrowed;
use crate::number::WeightedSums;
use crate::search::{Algebra, Search};
use crate::simplify::simplified;
use crate::tuning::LONG_CLAUSE;
use crate::{Lit, Problem, Statistics, Var};

/// How a [`Counter`] or [`TallyCounter`](crate::TallyCounter) is set up.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The bound on the cache, which forks share. The default is half the memory left in the budget.
    pub cache_bytes: Option<usize>,
}

impl Options {
    pub(crate) fn search<A: Algebra>(
        &self,
        problem: &Problem,
        algebra: A,
        budget: &Budget,
    ) -> Result<Search<A>, Stop> {
        let problem = simplified(problem, budget)?;
        let problem = narrowed(&problem, LONG_CLAUSE).map_or(problem, Cow::Owned);
        let order = Branching::MinFill.variable_order(&problem, 0, 0, budget)?;
        let cache_bytes = self.cache_bytes.unwrap_or_else(|| default_cache_bytes(budget));
        Search::new(&problem, order, algebra, cache_bytes, budget)
    }
}

/// Counts one problem under many sets of assumptions, in any [`Semiring`], on the calling thread.
/// Learned clauses and the cache carry over from call to call, also after a call is stopped.
///
/// ```
/// use dashu::integer::UBig;
/// use worlds_base::Budget;
/// use worlds_counter::{Counter, Options, Problem};
///
/// let mut problem = Problem::default();
/// let [a, b, c] = [(); 3].map(|()| problem.new_var().positive());
/// problem.add_clause([a, b, c]);
/// let budget = Budget::unlimited();
/// let mut counter = Counter::<UBig>::new(&problem, &Options::default(), [], &budget)?;
/// assert_eq!(counter.count(&[], &budget)?, UBig::from(7u8));
/// assert_eq!(counter.count(&[!a], &budget)?, UBig::from(3u8));
/// # Ok::<(), worlds_base::Stop>(())
/// ```
pub struct Counter<S: Semiring + 'static>(Search<WeightedSums<S>>);

impl<S: Semiring + 'static> Counter<S> {
    /// `weights` gives variables their weights when true and when false, in place of the problem's
    /// own, which are not read, and nor is its factor. The problem's projection and support are honoured.
    pub fn new(
        problem: &Problem,
        options: &Options,
        weights: impl IntoIterator<Item = (Var, S, S)>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        options.search(problem, WeightedSums::new(weights), budget).map(Counter)
    }

    /// The weight of the models in which `assumptions` hold, their own weights included. A call is
    /// cheaper when its assumptions begin as the last call's did.
    pub fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<S, Stop> {
        Ok(self.0.ask(assumptions, budget)?.unwrap_or_else(S::zero))
    }

    /// A counter for another thread, which shares this one's cache.
    pub fn fork(&self) -> Self {
        Counter(self.0.fork())
    }

    /// The work of all its calls.
    pub fn statistics(&self) -> Statistics {
        self.0.statistics()
    }
}

//! How much work a search has done.

/// Counters of work. On one thread they are the same in every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The variables branched on.
    pub decisions: u64,
    /// The conflicts learned from.
    pub conflicts: u64,
    /// The components found in the cache.
    pub hits: u64,
    /// The components counted in packed form.
    pub packed: u64,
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
            packed: a.packed + b.packed,
            sat_calls: a.sat_calls + b.sat_calls,
            steps: a.steps + b.steps,
        })
    }
}

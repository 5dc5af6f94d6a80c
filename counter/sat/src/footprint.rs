//! Estimates of the memory that large structures take. It is reserved before they are built.

use worlds_base::{Budget, Stop};

use crate::tuning::NEGLIGIBLE_BYTES;

/// What the memory for a problem grows with.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dimensions {
    pub(crate) variables: usize,
    /// The variables that have weights.
    pub(crate) weighted: usize,
    /// The literals of binary clauses, which are stored more cheaply.
    pub(crate) paired: usize,
    /// All other literals.
    pub(crate) literals: usize,
}

/// The measured bytes of a structure, for each unit of the [`Dimensions`] in turn.
#[derive(Clone, Copy)]
pub(crate) struct Footprint(usize, usize, usize, usize);

impl Footprint {
    pub(crate) const PROBLEM: Self = Footprint(12, 0, 6, 6);
    pub(crate) const SOLVER: Self = Footprint(90, 0, 4, 26);
    /// A search, without its cache.
    pub(crate) const SEARCH: Self = Footprint(170, 160, 20, 60);
    pub(crate) const PREPROCESSOR: Self = Footprint(100, 250, 26, 26);
    /// A solver for two copies of the clauses, with selectors.
    pub(crate) const ORACLE: Self = Footprint(600, 0, 100, 100);
    /// A tree decomposition. The edges of the graph are given as `literals`.
    pub(crate) const DECOMPOSITION: Self = Footprint(260, 0, 0, 45);

    pub(crate) fn bytes(self, size: Dimensions) -> usize {
        let Dimensions { variables, weighted, paired, literals } = size;
        self.0 * variables + self.1 * weighted + self.2 * paired + self.3 * literals
    }

    /// Fails unless the budget has the memory for one of this `size`.
    pub(crate) fn reserve(self, size: Dimensions, budget: &Budget) -> Result<(), Stop> {
        match self.bytes(size) {
            ..NEGLIGIBLE_BYTES => Ok(()),
            bytes => budget.reserve(bytes as u64),
        }
    }
}

/// The bound on all the caches of one job: half the memory that is left.
pub(crate) fn default_cache_bytes(budget: &Budget) -> usize {
    usize::try_from(budget.memory_left() / 2).unwrap_or(usize::MAX)
}

//! Spending a budget from a hot loop.

use worlds_base::{Budget, Stop};

/// How many steps pass between two readings of the clock.
const BATCH: u64 = 50_000;

/// Gathers steps and spends them in batches.
pub(crate) struct Meter<'a> {
    budget: &'a Budget,
    unspent: u64,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Meter { budget, unspent: 0 }
    }

    #[inline]
    pub(crate) fn tick(&mut self, steps: u64) -> Result<(), Stop> {
        self.unspent += steps;
        if self.unspent < BATCH { Ok(()) } else { self.flush() }
    }

    /// Gathers steps for work that is done, and whose result a stop would throw away.
    #[inline]
    pub(crate) fn charge(&mut self, steps: u64) {
        self.unspent += steps;
    }

    /// Spends what has been gathered.
    pub(crate) fn flush(&mut self) -> Result<(), Stop> {
        self.budget.spend(std::mem::take(&mut self.unspent))
    }
}

//! Passes work on to a budget in portions.

use worlds_base::{Budget, Stop};

const PORTION: u64 = 50_000;

pub struct Meter<'a> {
    pub budget: &'a Budget,
    total: u64,
    reported: u64,
}

impl<'a> Meter<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Meter { budget, total: 0, reported: 0 }
    }

    /// All the steps so far.
    pub fn total(&self) -> u64 {
        self.total
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        self.total += steps;
        if self.total < self.reported + PORTION {
            return Ok(());
        }
        self.budget.spend(self.total - std::mem::replace(&mut self.reported, self.total))
    }
}

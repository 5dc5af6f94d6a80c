//! The margin of memory that the portfolio keeps below its cap.
//!
//! Stacks, learned clauses and circuits grow outside any bound that is set in advance. So the portfolio
//! runs under a lower cap than its budget's, and gives something up each time it reaches that.

use worlds_base::Budget;

use crate::tuning::LEAST_HEADROOM;

pub(super) struct Headroom<'a> {
    whole: &'a Budget,
    /// How far the lower cap is below that of `whole`.
    margin: u64,
}

impl<'a> Headroom<'a> {
    pub(super) fn new(whole: &'a Budget, margin: usize) -> Self {
        Headroom { whole, margin: margin as u64 }
    }

    /// The budget with the lower cap.
    pub(super) fn budget(&self) -> Budget {
        self.whole.with_memory(self.whole.memory().saturating_sub(self.margin))
    }

    /// Raises the lower cap by half the margin, since memory that is freed may stay resident until it
    /// is used again. Returns false if there was no margin left.
    pub(super) fn widen(&mut self) -> bool {
        let margin = if self.margin < 2 * LEAST_HEADROOM { 0 } else { self.margin / 2 };
        std::mem::replace(&mut self.margin, margin) > 0
    }
}

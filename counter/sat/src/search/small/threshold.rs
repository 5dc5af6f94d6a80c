//! The size up to which components are counted in packed form, which a search learns as it goes.
//!
//! Packed counting is quicker for each decision, but misses what the cache and the learned clauses
//! would have saved, and that differs from problem to problem by orders of magnitude. So now and then
//! a component that the search has just counted is counted again in packed form, in a *trial*. The
//! threshold moves by the fraction of the steps that this would have saved or lost.

use super::MAX_VARIABLES;
use crate::ablation::Ablation;
use crate::tuning::{PACKED_STEPS, TABLE_VARIABLES, TRIAL_GAIN, TRIAL_PAUSES};

#[derive(Clone)]
pub(super) struct Threshold {
    variables: f32,
    /// The steps of the search before which there is no trial.
    next_trial: u64,
}

impl Threshold {
    pub(super) fn new() -> Self {
        Threshold { variables: TABLE_VARIABLES as f32, next_trial: 0 }
    }

    #[inline]
    pub(super) fn admits(&self, variables: u32) -> bool {
        variables as f32 <= self.variables
    }

    /// The steps allowed for a trial of a component whose search took `searched`, if one is due when
    /// the whole search has taken `now`.
    #[inline]
    pub(super) fn allowance(&self, searched: u64, now: u64) -> Option<u64> {
        let is_due = now >= self.next_trial && !Ablation::NoPacking.is_in_force();
        (is_due && searched <= PACKED_STEPS).then_some(2 * searched)
    }

    /// Records that a component took `packed` steps where the search takes `searched`.
    pub(super) fn record(&mut self, searched: u64, packed: u64, now: u64) {
        let saved = (1.0 - packed as f32 / searched.max(1) as f32).max(-1.0);
        self.variables = (self.variables + TRIAL_GAIN * saved)
            .clamp(TABLE_VARIABLES as f32, MAX_VARIABLES as f32);
        let pause = if saved > 0.0 { TRIAL_PAUSES.0 } else { TRIAL_PAUSES.1 };
        self.next_trial = self.next_trial.max(now) + pause * packed;
    }
}

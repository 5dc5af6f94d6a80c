//! The size up to which components are counted in packed form, which a search learns as it goes.
//!
//! Packed counting is quicker for each decision, but misses what the cache and the learned clauses
//! would have saved, and that differs from problem to problem by orders of magnitude. So now and then
//! a component that the search has just counted is counted again in packed form, in a *trial*. The
//! threshold moves by the fraction of the steps that this would have saved or lost.

use super::packed::MAX_VARIABLES;
use crate::ablation::Ablation;
use crate::tuning::{SINKING_STEPS, TRIAL_GAIN, TRIAL_PAUSES, TRIAL_STEPS};

#[derive(Clone)]
pub(super) struct Threshold {
    variables: f32,
    least: f32,
    /// The steps of the search before which there is no trial.
    next_trial: u64,
}

impl Threshold {
    pub(super) fn new(least: u32) -> Self {
        Threshold { variables: least as f32, least: least as f32, next_trial: 0 }
    }

    #[inline]
    pub(super) fn admits(&self, variables: u32) -> bool {
        variables as f32 <= self.variables
    }

    /// The steps allowed for a trial of a component whose search took `searched`, if one is due when
    /// the whole search has taken `now`. They are enough to tell a loss of as much again.
    #[inline]
    pub(super) fn allowance(&self, searched: u64, now: u64) -> Option<u64> {
        let is_due = now >= self.next_trial && !Ablation::Packing.is_in_force();
        (is_due && searched <= TRIAL_STEPS).then_some(2 * searched)
    }

    /// Moves by the fraction that a packed count has `saved`, which is -1 if it was given up. The next
    /// trial waits in proportion to its `steps`, so that losses stay a small part of the work.
    pub(super) fn shift(&mut self, saved: f32, steps: u64, now: u64) {
        let moved = self.variables + TRIAL_GAIN * saved;
        self.variables = moved.clamp(self.least, MAX_VARIABLES as f32);
        let pause = if saved > 0.0 { TRIAL_PAUSES.0 } else { TRIAL_PAUSES.1 };
        self.next_trial = self.next_trial.max(now) + pause * steps;
    }

    /// Falls a little for these `steps` of packed counting. Only a component above the threshold can
    /// have a trial, so otherwise a threshold that is too high would never be corrected.
    #[inline]
    pub(super) fn sink(&mut self, steps: u64) {
        self.variables = (self.variables - steps as f32 / SINKING_STEPS).max(self.least);
    }
}

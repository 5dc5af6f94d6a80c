//! Switching one technique off, to measure what it is worth. The example `worth` does so.
//!
//! Without the Cargo feature `ablation`, nothing can be switched off and these tests cost nothing.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A counter that lacks one technique.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ablation {
    /// The problem is searched as it is given.
    NoPreprocessing = 1,
    /// Only decompositions of the primal graph are searched.
    NoOtherOrders,
    /// There are no sweeps.
    NoSweeps,
    /// There is no bucket elimination.
    NoBuckets,
    /// Decision diagrams keep their first order.
    NoSifting,
    /// Only a component that fits one truth table is counted in packed form.
    NoPacking,
    /// The search keeps gates that nothing uses.
    NoPruning,
    /// The search does not hand dead ends to the SAT solver.
    NoDeadEndProofs,
    /// Conflicts play no part in the choice of a branch.
    NoActivities,
}

static IN_FORCE: AtomicU8 = AtomicU8::new(0);

#[cfg(feature = "ablation")]
impl Ablation {
    /// Every ablation.
    pub const ALL: [Ablation; 9] = [
        Ablation::NoPreprocessing,
        Ablation::NoOtherOrders,
        Ablation::NoSweeps,
        Ablation::NoBuckets,
        Ablation::NoSifting,
        Ablation::NoPacking,
        Ablation::NoPruning,
        Ablation::NoDeadEndProofs,
        Ablation::NoActivities,
    ];

    /// Runs `work` with this technique off, in the whole process.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        IN_FORCE.store(self as u8, Relaxed);
        let result = work();
        IN_FORCE.store(0, Relaxed);
        result
    }
}

impl Ablation {
    #[inline]
    pub(crate) fn is_in_force(self) -> bool {
        cfg!(feature = "ablation") && IN_FORCE.load(Relaxed) == self as u8
    }
}

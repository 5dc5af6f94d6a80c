//! Switching one technique off, to measure what it is worth. The example `worth` does so.
//!
//! Without the Cargo feature `ablation`, nothing can be switched off and these tests cost nothing.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// The removal of one technique. Each variant says what the counter then does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ablation {
    /// The problem is searched as it is given.
    Preprocessing = 1,
    /// Only decompositions of the primal graph are searched.
    OtherOrders,
    /// There are no sweeps.
    Sweeps,
    /// There is no bucket elimination.
    Buckets,
    /// Decision diagrams keep their first order.
    Sifting,
    /// Only a component that fits one truth table is counted in packed form.
    Packing,
    /// The search keeps gates that nothing uses.
    Pruning,
    /// The search does not hand dead ends to the SAT solver.
    DeadEndProofs,
    /// Conflicts play no part in the choice of a branch.
    Activities,
}

static IN_FORCE: AtomicU8 = AtomicU8::new(0);

#[cfg(feature = "ablation")]
impl Ablation {
    /// Every ablation.
    pub const ALL: [Ablation; 9] = [
        Ablation::Preprocessing,
        Ablation::OtherOrders,
        Ablation::Sweeps,
        Ablation::Buckets,
        Ablation::Sifting,
        Ablation::Packing,
        Ablation::Pruning,
        Ablation::DeadEndProofs,
        Ablation::Activities,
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

//! What a search computes from its branches: a number, a polynomial or a circuit.
//!
//! A variable is *marked* if the result depends on its value, as it does on a weighted one. The
//! search reports the values of marked variables, and only counts those of the others.

use worlds_base::{Meter, Stop};

use crate::{Lit, Var};

/// A branch whose components all have models.
pub(crate) struct Branch<'a, V> {
    /// The marked literals that it makes true.
    pub(crate) lits: &'a [Lit],
    /// The marked variables that it leaves free.
    pub(crate) free: &'a [Var],
    /// How many other variables of the projection it leaves free.
    pub(crate) doublings: usize,
    /// The values of its components.
    pub(crate) parts: std::vec::Drain<'a, V>,
}

/// The sums and products of a search. Each thread has its own clone.
pub(crate) trait Algebra: Clone + Send + 'static {
    type Value: Clone + Send + Sync + 'static;

    /// What a sweep is charged for each state if its value outlasts it, as a gate of a circuit does.
    const STEPS_PER_KEPT_VALUE: usize = 0;

    /// Whether its values are numbers, which are no larger for being found twice, as a circuit is.
    const IS_NUMERIC: bool = false;

    /// The variables whose values matter. The others are only counted.
    fn marked(&self) -> Vec<Var>;
    /// The value of `count` assignments to variables that are not marked.
    fn number(&self, count: u64) -> Self::Value;
    /// The value of a branch, from those of its components.
    fn product(
        &mut self,
        branch: Branch<Self::Value>,
        meter: &mut Meter,
    ) -> Result<Self::Value, Stop>;
    /// The value of a decision, from those of its branches.
    fn sum(
        &mut self,
        a: Self::Value,
        b: &Self::Value,
        meter: &mut Meter,
    ) -> Result<Self::Value, Stop>;
    /// The memory that a value holds outside itself.
    fn bytes(value: &Self::Value) -> usize;
}

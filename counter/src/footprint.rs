//! The memory that large structures take, which is asked for before they are built.

use worlds_base::{Budget, Stop};

/// Less than this is not asked for, since the question goes to the operating system.
const NEGLIGIBLE: usize = 1 << 20;

/// What the memory for a problem grows with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dimensions {
    pub(crate) variables: usize,
    /// The literals of binary clauses, which are stored more cheaply, and all others.
    pub(crate) paired: usize,
    pub(crate) literals: usize,
}

/// Variables and literals, of which none is known to be paired.
impl From<(usize, usize)> for Dimensions {
    fn from((variables, literals): (usize, usize)) -> Self {
        Dimensions { variables, paired: 0, literals }
    }
}

/// The measured bytes of a structure, for each unit of the [`Dimensions`] in turn.
#[derive(Clone, Copy)]
pub(crate) struct Footprint(usize, usize, usize);

impl Footprint {
    pub(crate) const PROBLEM: Self = Footprint(12, 6, 6);
    pub(crate) const SOLVER: Self = Footprint(90, 4, 26);
    /// Without its cache.
    pub(crate) const SEARCH: Self = Footprint(170, 16, 50);
    pub(crate) const PREPROCESSOR: Self = Footprint(90, 22, 18);
    /// A solver for two copies of the clauses, with selectors.
    pub(crate) const ORACLE: Self = Footprint(600, 100, 100);
    /// Its literals are the edges of the graph.
    pub(crate) const DECOMPOSITION: Self = Footprint(260, 0, 45);

    pub(crate) fn bytes(self, size: impl Into<Dimensions>) -> usize {
        let Dimensions { variables, paired, literals } = size.into();
        self.0 * variables + self.1 * paired + self.2 * literals
    }

    /// Fails unless there is room for one of this `size`.
    pub(crate) fn reserve(self, size: impl Into<Dimensions>, budget: &Budget) -> Result<(), Stop> {
        match self.bytes(size) {
            ..NEGLIGIBLE => Ok(()),
            bytes => budget.reserve(bytes as u64),
        }
    }
}

//! The memory that large structures take, which is asked for before they are built.

use worlds_base::{Budget, Stop};

/// Less than this is not asked for, since the question goes to the operating system.
const NEGLIGIBLE: usize = 1 << 20;

/// About the bytes of a structure, for each variable and for each literal of its problem.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    variable: usize,
    literal: usize,
}

impl Footprint {
    pub(crate) const PROBLEM: Self = Footprint { variable: 12, literal: 7 };
    pub(crate) const SOLVER: Self = Footprint { variable: 120, literal: 20 };
    /// Without its cache.
    pub(crate) const SEARCH: Self = Footprint { variable: 220, literal: 65 };
    pub(crate) const PREPROCESSOR: Self = Footprint { variable: 110, literal: 28 };
    /// A solver for two copies of the clauses, with selectors.
    pub(crate) const ORACLE: Self = Footprint { variable: 600, literal: 100 };
    /// For each vertex and each edge of its graph.
    pub(crate) const DECOMPOSITION: Self = Footprint { variable: 400, literal: 50 };

    pub(crate) fn bytes(self, (variables, literals): (usize, usize)) -> usize {
        self.variable * variables + self.literal * literals
    }

    /// Fails unless there is room for one of this `size`.
    pub(crate) fn reserve(self, size: (usize, usize), budget: &Budget) -> Result<(), Stop> {
        match self.bytes(size) {
            ..NEGLIGIBLE => Ok(()),
            bytes => budget.reserve(bytes as u64),
        }
    }
}

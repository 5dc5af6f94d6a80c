//! What the search for the distribution of highest entropy returns.

use std::rc::Rc;

use worlds_base::Wide;

use crate::number::{Long, MACHINE_BITS, Real};

/// The solution for one system at one setting.
#[derive(Clone, Debug)]
pub struct Optimum {
    pub bits: usize,
    /// The factor for membership of each class.
    pub weights: Vec<Long>,
    /// The total weight of the cells. Its logarithm is the entropy, less that of no knowledge.
    pub total: Long,
    /// For each constraint.
    pub multipliers: Vec<f64>,
    /// The constraints that hold with equality, as far as can be told.
    pub tight: Vec<usize>,
    /// How many of those are independent.
    pub rank: usize,
    /// Those of them that are one-sided and have no multiplier.
    pub idle: Vec<usize>,
    /// Whether the precision was enough to fix every cell's share. It is not where two constraints
    /// differ only on cells too rare to be seen beside the others.
    pub sharp: bool,
}

impl Optimum {
    pub fn rounded_weights(&self) -> Vec<Wide> {
        self.weights.iter().map(Real::wide).collect()
    }
}

/// Two numbers computed with so many bits are told apart if they differ by this share.
pub fn margin(bits: usize) -> Wide {
    if bits == MACHINE_BITS { 1e-7.into() } else { Wide::new(1.0, -(bits as i64) / 3) }
}

#[derive(Clone)]
pub enum Outcome {
    Solved(Rc<Optimum>),
    /// The multipliers that were reached.
    Diverged(Vec<f64>),
}

impl Outcome {
    pub fn multipliers(&self) -> &[f64] {
        match self {
            Outcome::Solved(optimum) => &optimum.multipliers,
            Outcome::Diverged(multipliers) => multipliers,
        }
    }
}

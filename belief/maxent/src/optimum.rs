//! What the search for the distribution of highest entropy returns.

use std::rc::Rc;

use dashu::rational::RBig;
use worlds_base::Wide;

use crate::halt::Caveat;
use crate::leading::Leading;
use crate::number::{Long, MACHINE_BITS};
use crate::tuning::MACHINE_MARGIN;

/// The solution for one system of constraints at one setting. Along a path it holds leading terms.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The precision of its numbers.
    pub bits: usize,
    /// The factor for membership of each class.
    pub weights: Vec<Leading<Long>>,
    /// The total weight of the cells. Its logarithm is the entropy, less that of no knowledge.
    pub total: Long,
    /// The multiplier of each constraint is about `growth · log(1/ε) + multiplier`. Of two opposite
    /// constraints, only the difference means anything.
    pub multipliers: Vec<f64>,
    pub growth: Vec<RBig>,
    /// The constraints that hold with equality, as far as can be told.
    pub tight: Vec<usize>,
    /// Those of them whose multipliers are clearly positive.
    pub binding: Vec<usize>,
    /// How many of the tight constraints are independent, and whether all are but for opposites.
    pub rank: usize,
    pub is_independent: bool,
    /// Whether the precision was enough to fix every cell's share. It is not where two constraints
    /// differ only on cells too rare to be seen beside the others.
    pub sharp: bool,
    /// Why this is only an estimate of the solution.
    pub caveat: Option<Caveat>,
}

impl Optimum {
    /// Whether some multiplier grows without bound, so that some cells vanish.
    pub fn grows(&self) -> bool {
        self.growth.iter().any(|growth| !growth.is_zero())
    }
}

/// Two numbers computed with so many bits are told apart if they differ by this share.
pub fn margin(bits: usize) -> Wide {
    if bits == MACHINE_BITS { MACHINE_MARGIN.into() } else { Wide::new(1.0, -(bits as i64) / 3) }
}

#[derive(Clone)]
pub enum SolverResult {
    Solved(Rc<Optimum>),
    /// The multipliers that were reached.
    Diverged(Vec<f64>),
}

impl SolverResult {
    pub fn multipliers(&self) -> &[f64] {
        match self {
            SolverResult::Solved(optimum) => &optimum.multipliers,
            SolverResult::Diverged(multipliers) => multipliers,
        }
    }

    pub fn solved(self) -> Option<Rc<Optimum>> {
        if let SolverResult::Solved(optimum) = self { Some(optimum) } else { None }
    }
}

/// The highest local maxima of one region at τ = 0.
#[derive(Clone)]
pub struct LocalMaxima {
    pub optima: Vec<Rc<Optimum>>,
    /// Why they are not proved to be the highest.
    pub caveat: Option<Caveat>,
}

//! What a file holds, and the choices that settle how it is read.

use std::fmt;
use std::num::NonZeroI32;
use std::str::FromStr;

use dashu::rational::RBig;
use worlds_base::{Budget, Error, Source};

use crate::circuit::Flaw;
use crate::{Circuit, Lit, Problem, Var};

/// One of the four tasks of the Model Counting Competition. It displays as `mc`, `wmc`, `pmc` or
/// `pwmc`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Task {
    /// Whether models weigh the product of their literals.
    pub weighted: bool,
    /// Whether only the shown variables tell models apart.
    pub projected: bool,
}

impl Task {
    /// The task that a problem's weights and projection make.
    pub fn of(problem: &Problem) -> Self {
        Task {
            weighted: problem.is_weighted() || !is_count(problem.factor()),
            projected: problem.projection().is_some(),
        }
    }
}

/// Whether a number can be a count of models.
pub(super) fn is_count(number: &RBig) -> bool {
    number.is_int() && *number >= RBig::ZERO
}

impl FromStr for Task {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "mc" | "wmc" | "pmc" | "pwmc" | "wpmc" => {
                Ok(Task { weighted: name.contains('w'), projected: name.contains('p') })
            }
            _ => Err("the tasks are mc, wmc, pmc and pwmc"),
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (p, w) = (if self.projected { "p" } else { "" }, if self.weighted { "w" } else { "" });
        write!(f, "{p}{w}mc")
    }
}

/// What `c ind` lines name. Nothing in a file says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ind {
    /// An independent support: a hint that leaves the count as it is.
    Support,
    /// The variables to project on.
    Projection,
}

/// How to settle what a file leaves open.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The task, in place of the one that the file names or implies.
    pub task: Option<Task>,
    /// What `c ind` lines name. Left open, they are a projection only if the task is projected.
    pub ind: Option<Ind>,
    /// The number of variables of a file that does not state it.
    pub variables: Option<usize>,
    /// A text whose weight and projection lines take the place of the file's own.
    pub weights: Option<Source>,
}

/// What a file holds.
#[derive(Debug)]
pub struct Instance {
    /// The constraints, weights and projection. For a circuit, it has no constraints.
    pub problem: Problem,
    /// The circuit, if the file is one. [`Instance::verify`] checks it.
    pub circuit: Option<Circuit>,
    /// The task to report.
    pub task: Task,
    /// The file's own variables. Any others of the problem are defined by them.
    pub variables: usize,
    /// Sentences on how the file was read.
    pub notes: Vec<String>,
    pub(super) source: Source,
    pub(super) origins: Vec<Origin>,
}

/// Where a node of a circuit was written, and the variable that it claims to decide.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Origin {
    offset: u32,
    /// As DIMACS numbers it, which leaves 0 for none.
    decided: Option<NonZeroI32>,
}

impl Origin {
    pub(super) fn new(offset: usize, decided: Option<Var>) -> Self {
        let decided = decided.and_then(|var| NonZeroI32::new(var.positive().to_dimacs()));
        Origin { offset: offset as u32, decided }
    }

    fn decided(self) -> Option<Var> {
        self.decided.map(|number| Lit::from_dimacs(number.get()).var())
    }
}

impl Instance {
    /// Fails, pointing at the gate, if this is a circuit that is not a decision-DNNF.
    pub fn verify(&self, budget: &Budget) -> Result<(), Error> {
        let Some(circuit) = &self.circuit else { return Ok(()) };
        let claim = |node: crate::Node| self.origins[node.index()].decided();
        let (node, message) = match circuit.check_claims(claim, budget)? {
            None => return Ok(()),
            Some(Flaw::Shared(node, var)) => {
                let var = var.positive();
                (node, format!("this AND is not decomposable: two parts mention variable {var}"))
            }
            Some(Flaw::Undecided(node)) => {
                let on = claim(node)
                    .map_or("a variable".into(), |v| format!("variable {}", v.positive()));
                (node, format!("this OR is not a decision: its branches do not disagree on {on}"))
            }
        };
        let start = self.origins[node.index()].offset as usize;
        let length = self.source.text()[start..].find(['\r', '\n']).unwrap_or(1);
        Err(self.source.error(start..start + length, message).into())
    }
}

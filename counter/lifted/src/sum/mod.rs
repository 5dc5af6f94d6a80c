//! Nested sums over the sizes of classes: planned once, and evaluated for each size and tolerance.

mod bounds;
pub mod choice;
pub mod cost;
pub mod evaluate;
mod forms;
mod memory;
mod narrow;
pub mod planner;
mod recursion;
mod relax;
mod survey;
mod traits;
mod trials;

use dashu::integer::IBig;
use worlds_language::Inequalities;

use crate::system::poly::{Poly, Symbol};
use crate::system::{Feeder, Test};
use crate::table::Table;
use traits::Traits;

pub type NodeId = usize;
pub type BoundId = usize;

/// A product of constants and of other nodes, each to a power.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Raised<E> {
    pub constants: Vec<(IBig, E)>,
    pub nodes: Vec<(NodeId, E)>,
}

impl<E> Raised<E> {
    fn is_empty(&self) -> bool {
        self.constants.is_empty() && self.nodes.is_empty()
    }
}

/// An expression in N and the variables of the sums around it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// `value (value - 1) ...`, with so many factors.
    Falling(Poly, Poly),
    /// The maps onto `value` elements from so many names.
    Onto(Poly, usize),
    Cases(Vec<NodeId>),
    /// Zero unless every bound holds.
    Product {
        bounds: Vec<BoundId>,
        factors: Vec<NodeId>,
        powers: Raised<Poly>,
    },
    Sum(Sum),
    /// The sum of `body` over the tallies of a feeder, whose counts are the variables from 1 on.
    Fed {
        feeder: Feeder,
        bounds: Vec<BoundId>,
        body: NodeId,
    },
}

/// The sum of `C(size, k) yes^k no^(size - k) body` over each `k` within the bounds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sum {
    pub variable: Symbol,
    pub size: Poly,
    pub bounds: Vec<BoundId>,
    pub yes: Raised<i64>,
    pub no: Raised<i64>,
    pub body: Option<NodeId>,
}

impl Sum {
    /// Whether it is a window of a row of binomial coefficients, with constant weights.
    fn is_window(&self) -> bool {
        self.body.is_none() && self.yes.nodes.is_empty() && self.no.nodes.is_empty()
    }
}

/// A test that must pass. If some populations can still add to its arguments, it must pass when
/// all their members have the most favourable outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub test: Test,
    /// The variable to solve it for.
    pub variable: Option<Symbol>,
    /// Each such population's size, if it is known, and what each outcome adds to the arguments.
    pub slack: Vec<(Option<Poly>, Vec<Vec<i128>>)>,
}

/// Nodes, each after its parts. Equal ones are shared, among queries too.
#[derive(Clone, Debug, Default)]
pub struct Program {
    nodes: Table<Node>,
    pub traits: Vec<Traits>,
    bounds: Table<Bound>,
    pub comparisons: Vec<Inequalities>,
    /// The count of the knowledge base, and then that with each query.
    pub roots: Vec<NodeId>,
    trials: trials::Trials,
}

impl Program {
    /// Whether both were planned alike.
    pub fn is_like(&self, other: &Program) -> bool {
        *self.nodes == *other.nodes && *self.bounds == *other.bounds
    }
    pub fn has_signs(&self) -> bool {
        self.roots.iter().any(|&root| self.traits[root].has_signs)
    }
}

//! The trace of the search, as a decision-DNNF.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use worlds_base::{Budget, Stop};

use crate::circuit::{Circuit, CircuitBuilder, Node};
use crate::meter::Meter;
use crate::search::{Algebra, Branch};
use crate::{Options, Problem, Var};

/// A decision-DNNF equivalent to `problem`, or to its projection if it has one. It is the same on
/// every run, whatever the number of threads.
pub fn compile(problem: &Problem, budget: &Budget) -> Result<Circuit, Stop> {
    let variables = problem.variables();
    let trace = Trace { variables, builder: Arc::new(Mutex::new(CircuitBuilder::new(variables))) };
    let root = Options::default().search(problem, trace.clone(), budget)?.resume(1, budget)?;
    let builder = std::mem::replace(&mut *trace.builder(), CircuitBuilder::new(0));
    Ok(builder.finish(root.unwrap_or(Node::FALSE)))
}

#[derive(Clone)]
struct Trace {
    variables: usize,
    builder: Arc<Mutex<CircuitBuilder>>,
}

impl Trace {
    fn builder(&self) -> MutexGuard<'_, CircuitBuilder> {
        self.builder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Algebra for Trace {
    type Value = Node;

    fn marked(&self) -> Vec<Var> {
        (0..self.variables).map(Var::new).collect()
    }

    fn number(&self, _: u64) -> Node {
        Node::TRUE
    }

    fn product(&mut self, branch: Branch<Node>, _: &mut Meter) -> Result<Node, Stop> {
        Ok(self.builder().and(branch.lits, branch.parts.as_slice()))
    }

    fn sum(&mut self, a: Node, b: &Node, _: &mut Meter) -> Result<Node, Stop> {
        Ok(self.builder().or(&[a, *b]))
    }

    fn bytes(_: &Node) -> usize {
        0
    }
}

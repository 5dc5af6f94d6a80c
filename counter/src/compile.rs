//! The trace of the search, as a decision-DNNF.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use worlds_base::{Budget, Stop};

use crate::batches::{Batch, batches, solve_all};
use crate::circuit::{Circuit, CircuitBuilder, Node};
use crate::meter::Meter;
use crate::preprocess::Goal;
use crate::race::{Version, Winner, race};
use crate::search::{Algebra, Branch};
use crate::{Options, Problem, Var};

/// A decision-DNNF equivalent to `problem`, or to its projection if it has one. It is the same on
/// every run, whatever the number of threads.
pub fn compile(problem: &Problem, budget: &Budget) -> Result<Circuit, Stop> {
    let problem = problem.propagated(budget)?;
    match batches(&problem) {
        Some(batches) => compile_batches(&problem, &batches, budget),
        None => compile_whole(&problem, Options::default().cache_bytes(budget), budget),
    }
}

pub(crate) fn compile_batches(
    whole: &Problem,
    batches: &[Batch],
    budget: &Budget,
) -> Result<Circuit, Stop> {
    let circuits = solve_all(whole, batches, budget, |problem, cache_bytes| {
        let circuit = compile_whole(problem, cache_bytes, budget)?;
        Ok((circuit.root() != Node::FALSE).then_some(circuit))
    })?;
    let mut builder = CircuitBuilder::new(whole.variables());
    let Some(circuits) = circuits else { return Ok(builder.finish(Node::FALSE)) };
    let embed = |(circuit, batch): (Circuit, &Batch)| {
        budget.check()?;
        Ok(builder.embed(&circuit, |lit| batch.vars[lit.var().index()].lit(lit.is_positive())))
    };
    let roots = circuits.into_iter().zip(batches).map(embed).collect::<Result<Vec<_>, Stop>>()?;
    let root = builder.and(&[], &roots);
    Ok(builder.finish(root))
}

fn compile_whole(problem: &Problem, cache_bytes: usize, budget: &Budget) -> Result<Circuit, Stop> {
    let Winner { version, algebra, value, .. } =
        race(problem, Goal::Equivalence, 1, cache_bytes, Trace::new, budget)?;
    let builder = std::mem::replace(&mut *algebra.builder(), CircuitBuilder::new(0));
    let circuit = builder.finish(value.unwrap_or(Node::FALSE));
    Ok(match &*version {
        Version::Given(_) => circuit,
        Version::Reduced(reduced) => reduced.restore(&circuit, problem.variables()),
    })
}

#[derive(Clone)]
struct Trace {
    variables: usize,
    builder: Arc<Mutex<CircuitBuilder>>,
}

impl Trace {
    fn new(problem: &Problem) -> Self {
        let variables = problem.variables();
        Trace { variables, builder: Arc::new(Mutex::new(CircuitBuilder::new(variables))) }
    }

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

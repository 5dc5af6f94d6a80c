//! Compiling a long inequality that shares no variable with any other constraint.
//!
//! Its BDD is already a decision-DNNF. The search would find much the same circuit, but would list
//! the rest of the literals again at each node.

use itertools::Itertools;
use worlds_base::{Budget, Stop};

use crate::circuit::Node;
use crate::encoding::diagram::{Diagram, Level};
use crate::{Circuit, Linear, Lit, Problem};

/// The circuit of `problem`, unless it has no isolated inequality of more than `long` terms over
/// shown variables. `compile` gives the circuit of the other constraints.
pub(crate) fn with_isolated_sums(
    problem: &Problem,
    long: usize,
    budget: &Budget,
    compile: impl FnOnce(&Problem) -> Result<Circuit, Stop>,
) -> Result<Option<Circuit>, Stop> {
    let is_long = |linear: &Linear| linear.terms().len() > long && linear.gate().is_none();
    if !problem.linears().iter().any(is_long) {
        return Ok(None);
    }
    let lits = problem.clauses().flatten().copied();
    let uses = lits.chain(problem.linears().iter().flat_map(Linear::lits)).counts_by(Lit::var);
    let is_private = |lit: Lit| uses[&lit.var()] == 1 && problem.is_shown(lit.var());
    let (mut rest, mut diagrams) = (problem.without_constraints(), Vec::new());
    for linear in problem.linears() {
        if is_long(linear)
            && linear.lits().all(is_private)
            && let Some(diagram) =
                Diagram::new(&Level::each(linear.terms()), linear.bound(), budget)?
        {
            diagrams.push(diagram);
        } else {
            rest.push_linear(linear.clone());
        }
    }
    if diagrams.is_empty() {
        return Ok(None);
    }
    problem.clauses().for_each(|clause| rest.add_clause(clause.iter().copied()));
    if problem.support().is_some() {
        // The support may rest on the inequalities that are left out.
        rest.set_support(problem.vars().filter(|&var| problem.is_shown(var)));
    }
    let circuit = compile(&rest)?;
    let (mut parts, mut builder) = (vec![circuit.root()], circuit.into_builder());
    for diagram in diagrams {
        builder.check_capacity(6 * diagram.len())?;
        parts
            .push(diagram.fold([Node::FALSE, Node::TRUE], |lit, high, low| {
                builder.decision(lit, high, low)
            }));
    }
    let root = builder.and(&[], &parts);
    Ok(Some(builder.finish(root)))
}

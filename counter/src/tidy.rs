//! The simplifications that take linear time, and come before every search.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use worlds_base::{Budget, Stop};

use crate::footprint::Footprint;
use crate::{Lit, Problem, Solver};

/// With more clauses than this for each variable, most may be repeats, and subsumption gives up.
const DENSE: usize = 16;

/// The same problem, with a unit clause for each literal that propagation fixes, and no other
/// clause that mentions one. A dense problem also loses its repeated clauses.
pub(crate) fn tidied<'a>(problem: &'a Problem, budget: &Budget) -> Result<Cow<'a, Problem>, Stop> {
    let mut problem = Cow::Borrowed(problem);
    if problem.clauses().any(|clause| clause.len() < 2) {
        problem = Cow::Owned(propagated(&problem, budget)?);
    }
    if problem.clauses().len() > DENSE * problem.variables() {
        problem = Cow::Owned(without_repeats(&problem, budget)?);
    }
    Ok(problem)
}

fn propagated(problem: &Problem, budget: &Budget) -> Result<Problem, Stop> {
    let mut solver = Solver::within(problem, budget)?;
    budget.spend(solver.take_steps())?;
    Footprint::PROBLEM.reserve(problem.dimensions(), budget)?;
    let mut rest = problem.without_clauses();
    if !solver.is_consistent() {
        rest.add_clause([]);
        return Ok(rest);
    }
    solver.trail().iter().for_each(|&lit| rest.add_clause([lit]));
    let is_open = |clause: &&[Lit]| clause.iter().all(|&lit| solver.value(lit) != Some(true));
    for clause in problem.clauses().filter(is_open) {
        rest.add_clause(clause.iter().copied().filter(|&lit| solver.value(lit).is_none()));
    }
    Ok(rest)
}

fn without_repeats(problem: &Problem, budget: &Budget) -> Result<Problem, Stop> {
    let (mut rest, mut seen) = (problem.without_clauses(), FxHashSet::default());
    for clause in problem.clauses() {
        if seen.len() == seen.capacity() {
            Footprint::SOLVER.reserve(rest.dimensions(), budget)?;
        }
        if seen.insert(clause) {
            rest.add_clause(clause.iter().copied());
        }
    }
    budget.spend(20 * problem.size() as u64)?;
    Ok(rest)
}

//! The simplifications that take linear time, and come before every search.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use worlds_base::{Budget, Stop};

use crate::footprint::Footprint;
use crate::tuning::DENSE_CLAUSES;
use crate::{Lit, Problem, Solver};

/// The same problem, with a unit clause for each literal that propagation fixes, and no other
/// clause that mentions one. A dense problem also loses its repeated clauses.
pub(crate) fn simplified<'a>(
    problem: &'a Problem,
    budget: &Budget,
) -> Result<Cow<'a, Problem>, Stop> {
    let mut problem = Cow::Borrowed(problem);
    if problem.clauses().any(|clause| clause.len() < 2) {
        problem = Cow::Owned(propagated(&problem, budget)?);
    }
    if problem.clauses().len() > DENSE_CLAUSES * problem.variables()
        && let Some(rest) = without_repeats(&problem, budget)?
    {
        problem = Cow::Owned(rest);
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

/// It is `None` if no clause is repeated.
fn without_repeats(problem: &Problem, budget: &Budget) -> Result<Option<Problem>, Stop> {
    Footprint::PROBLEM.reserve(problem.dimensions(), budget)?;
    budget.spend(20 * problem.size() as u64)?;
    let clause = |&number: &u32| problem.clause(number as usize);
    let hash = |number: &u32| FxBuildHasher.hash_one(clause(number));
    let mut firsts = HashTable::with_capacity(problem.clauses().len());
    for number in 0..problem.clauses().len() as u32 {
        firsts
            .entry(hash(&number), |first| clause(first) == clause(&number), hash)
            .or_insert(number);
    }
    Ok((firsts.len() < problem.clauses().len()).then(|| {
        let mut rest = problem.without_clauses();
        firsts
            .into_iter()
            .sorted_unstable()
            .for_each(|n| rest.add_clause(clause(&n).iter().copied()));
        rest
    }))
}

//! The most probable model of a problem: in a Bayesian network, the most probable explanation
//! (MPE).

use itertools::Itertools;
use worlds_base::{Budget, Error};

use crate::circuit::{Best, Weights};
use crate::tuning::FEW_WEIGHTS;
use crate::{Problem, Solver, compile, compile_extended};

/// A model of the greatest weight, unless every model weighs zero. Under a projection it is an
/// assignment to the shown variables that extends to a model. No weight may be negative.
pub fn best(problem: &Problem, budget: &Budget) -> Result<Option<Best>, Error> {
    let weights = Weights::of(problem);
    weights.check_probabilities()?;
    let uneven = problem.weights().filter(|&(var, on, off)| on != off && problem.is_shown(var));
    let uneven = uneven.map(|weights| weights.0).collect_vec();
    if uneven.len() > FEW_WEIGHTS {
        let mut best = compile_extended(problem, budget)?.best(&weights, budget)?;
        best.iter_mut().for_each(|best| best.model.truncate(problem.variables()));
        return Ok(best);
    }
    // Only a few variables matter, so they alone are compiled, and a SAT call fills in the rest.
    let mut projected = problem.clone();
    projected.set_projection(uneven.iter().copied());
    projected.set_support(uneven.iter().copied());
    let Some(few) = compile(&projected, budget)?.best(&Weights::of(&projected), budget)? else {
        return Ok(None);
    };
    let chosen = uneven.iter().map(|var| var.lit(few.model[var.index()])).collect_vec();
    let mut solver = Solver::within(problem, budget)?;
    let extends = solver.solve(&chosen, u64::MAX, budget)?;
    assert_eq!(extends, Some(true), "a model of the projection extends to a model");
    let model = problem.vars().map(|var| problem.is_shown(var) && solver.phase(var)).collect();
    Ok(Best::new(model, &weights))
}

//! Listing the models of a problem one at a time (all-solutions SAT).
//!
//! The search walks the tree of assignments depth first, and enters a branch only once the SAT
//! solver has found a model in it. It adds no blocking clause, so memory does not grow with the
//! number of models.

use worlds_base::{Budget, Stop};

use crate::{Lit, Problem, Solver, Var};

/// Every assignment to `vars` that extends to a model of `problem`, once each, as literals in the
/// order of `vars`. Weights and the problem's own projection play no part. A stop is the last item.
///
/// ```
/// use worlds_base::Budget;
/// use worlds_counter::{Problem, models};
///
/// let mut problem = Problem::default();
/// let [a, b, c] = [(); 3].map(|()| problem.new_var());
/// problem.add_at_least([a, b, c].map(|var| var.positive()), 2);
/// assert_eq!(models(&problem, &[a, b], &Budget::unlimited())?.count(), 3);
/// # Ok::<(), worlds_base::Stop>(())
/// ```
pub fn models<'a>(
    problem: &Problem,
    vars: &'a [Var],
    budget: &'a Budget,
) -> Result<impl Iterator<Item = Result<Vec<Lit>, Stop>> + use<'a>, Stop> {
    let mut solver = Solver::within(problem, budget)?;
    let mut untried = vec![Branch { level: 0, lit: None }];
    Ok(std::iter::from_fn(move || {
        while let Some(Branch { level, lit }) = untried.pop() {
            solver.backtrack(level);
            match solver.solve(lit.as_slice(), u64::MAX, budget) {
                Ok(Some(true)) => return Some(Ok(descend(&mut solver, lit, vars, &mut untried))),
                Ok(_) => {}
                Err(stop) => {
                    untried.clear();
                    return Some(Err(stop));
                }
            }
        }
        None
    }))
}

/// The first `level` assumptions of the solver, and one more unless this is the root.
struct Branch {
    level: usize,
    lit: Option<Lit>,
}

/// Follows the model that the solver has just found, and notes each branch that it passes.
fn descend(
    solver: &mut Solver,
    first: Option<Lit>,
    vars: &[Var],
    untried: &mut Vec<Branch>,
) -> Vec<Lit> {
    let model: Vec<_> = vars.iter().map(|&var| var.lit(solver.phase(var))).collect();
    if let Some(lit) = first {
        solver.assume(lit);
    }
    for &lit in &model {
        if solver.value(lit).is_none() {
            untried.push(Branch { level: solver.level(), lit: Some(!lit) });
            solver.assume(lit);
        }
    }
    model
}

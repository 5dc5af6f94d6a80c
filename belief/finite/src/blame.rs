//! Finding the statement that makes a lifted count too large.

use worlds_base::{Budget, Diagnostic, Error};
use worlds_language::Theory;
use worlds_lifted::{LiftedCounter, Obstacle};

use crate::tuning::{ADVICE_STEPS, MOST_SUSPECTS};

/// Points a refusal at the statement or query whose removal most lowers the degree of the work, as
/// a polynomial in N. A refusal that has a place, or that no one statement explains, is unchanged.
pub fn blame(
    why: Diagnostic,
    theory: &Theory,
    counter: &LiftedCounter,
    budget: &Budget,
) -> Diagnostic {
    let lines = || theory.statements.iter().chain(&theory.queries);
    if why.span.is_some() || lines().count() > MOST_SUSPECTS {
        return why;
    }
    let degree_without = |index: usize| {
        let mut rest = theory.clone();
        match index.checked_sub(theory.statements.len()) {
            None => rest.statements.remove(index),
            Some(query) => rest.queries.remove(query),
        };
        let budget = budget.with_steps(ADVICE_STEPS);
        LiftedCounter::within(&rest, &budget).ok()?.degree(&budget)
    };
    let suspects = lines().enumerate().filter(|(_, line)| !line.defines_order);
    let degrees = suspects.filter_map(|(index, line)| Some((degree_without(index)?, line)));
    match (degrees.min_by_key(|&(degree, _)| degree), counter.degree(budget)) {
        (Some((without, line)), Some(with)) if without < with => why.at(line.span.clone()).help(
            format!("the work grows as N^{with} with this line, and as N^{without} without it"),
        ),
        _ => why,
    }
}

/// The refusal of a count that has no lifted plan, and that grounding would take days over.
pub fn out_of_reach(obstacle: &Obstacle, n: usize) -> Error {
    let mut why = Diagnostic::from(obstacle.clone());
    why.message = format!("an exact count at N = {n} is out of reach: {}", why.message);
    Error::TooLarge(why.help("to try it all the same, choose the ground engine"))
}

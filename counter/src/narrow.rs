//! Breaking up very long clauses, which a search would walk once for each of their literals.

use std::borrow::Cow;

use itertools::Itertools;

use crate::{Lit, Problem, Var};

const LONG: usize = 1000;
const FAN_IN: usize = 8;

/// A problem with the same count, in which the shown literals of each very long clause are gathered
/// by a tree of new variables, each equivalent to the disjunction of its children.
pub(crate) fn narrowed(problem: &Problem) -> Cow<'_, Problem> {
    if problem.clauses().all(|clause| clause.len() <= LONG)
        || problem.variables() + problem.size() > Var::LIMIT
    {
        return Cow::Borrowed(problem);
    }
    let shown = problem.projection();
    let mut narrow = problem.without_clauses();
    for clause in problem.clauses() {
        let is_shown =
            |lit: &Lit| shown.is_none_or(|shown| shown.binary_search(&lit.var()).is_ok());
        let (mut lits, rest): (Vec<Lit>, Vec<Lit>) =
            clause.iter().partition(|lit| clause.len() > LONG && is_shown(lit));
        while lits.len() > FAN_IN {
            let gate = |inputs: &[Lit]| {
                let output = narrow.new_var().positive();
                inputs.iter().for_each(|&input| narrow.add_clause([!input, output]));
                narrow.add_clause(inputs.iter().copied().chain([!output]));
                output
            };
            lits = lits.chunks(FAN_IN).map(gate).collect_vec();
        }
        narrow.add_clause(lits.into_iter().chain(rest));
    }
    if let Some(shown) = shown {
        narrow.set_projection(shown.iter().copied().chain(narrow.vars().skip(problem.variables())));
    }
    Cow::Owned(narrow)
}

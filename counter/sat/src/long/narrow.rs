//! Replacing a very long constraint by a tree of short ones.
//!
//! Whether a sum reaches a small bound `k` depends on each group of its terms only through `k`
//! literals, which say that the group reaches 1, 2, … `k`. Groups of those are gathered in turn.

use itertools::Itertools;

use crate::batches::components;
use crate::tuning::{NARROWED_BOUND, NARROWED_FAN_IN};
use crate::{Linear, Lit, Problem, Var};

type Terms = Vec<(i64, Lit)>;

/// A problem with the same count, whose further variables are defined by those of `problem`, unless
/// no constraint has more than `long` shown terms for each step of its bound.
pub(crate) fn narrowed(problem: &Problem, long: usize) -> Option<Problem> {
    let shown = |lit: &Lit| problem.is_shown(lit.var());
    let is_long = |c: &[Lit]| c.len() > long && c.iter().filter(|lit| shown(lit)).count() > long;
    let is_long_sum = |linear: &Linear| {
        let (bound, terms) = (small_side(linear).1, linear.terms().iter());
        bound <= NARROWED_BOUND
            && terms.filter(|term| shown(&term.1)).count() > long * bound as usize
    };
    if !problem.clauses().any(is_long) && !problem.linears().iter().any(is_long_sum)
        || problem.variables() + 2 * problem.size() > Var::LIMIT
    {
        return None;
    }
    let (sums, linears): (Vec<_>, Vec<_>) = problem.linears().iter().partition(|l| is_long_sum(l));
    let mut narrow = problem.without_constraints();
    problem.clauses().filter(|c| !is_long(c)).for_each(|c| narrow.add_clause(c.iter().copied()));
    linears.into_iter().for_each(|linear| narrow.push_linear(linear.clone()));

    // Terms that other constraints link stay together, or the tree would tangle them up.
    let labels = components(&narrow);
    let gathered = |narrow: &mut Problem, terms: Terms, bound: i64| {
        let (mut terms, hidden): (Terms, Terms) = terms.iter().partition(|term| shown(&term.1));
        terms.sort_by_key(|term| labels[term.1.var().index()]);
        [gather(narrow, terms, bound as usize), hidden].concat()
    };
    for clause in problem.clauses().filter(|clause| is_long(clause)) {
        let terms = gathered(&mut narrow, clause.iter().map(|&lit| (1, lit)).collect(), 1);
        narrow.add_clause(terms.into_iter().map(|term| term.1));
    }
    for linear in sums {
        let (sign, bound) = small_side(linear);
        let terms = linear.terms().iter().map(|term| (term.0.min(bound), term.1.signed(sign)));
        let terms = gathered(&mut narrow, terms.collect(), bound).into_iter();
        let added = match sign {
            true => narrow.add_inequality(linear.gate(), terms, bound),
            false => narrow.add_inequality(linear.gate(), terms.map(|t| (-t.0, t.1)), 1 - bound),
        };
        added.expect("the coefficients are small");
    }
    if let Some(shown) = problem.projection() {
        narrow.set_projection(shown.iter().copied().chain(narrow.vars().skip(problem.variables())));
    }
    Some(narrow)
}

/// An inequality fails exactly if its false literals reach some bound. This gives the smaller of
/// the two bounds, and whether it is that of the true literals.
fn small_side(linear: &Linear) -> (bool, i64) {
    let opposite = linear.total() - linear.bound() + 1;
    (linear.bound() <= opposite, linear.bound().min(opposite))
}

/// A few terms with the same sum as `terms`, as far as `bound`.
fn gather(problem: &mut Problem, mut terms: Terms, bound: usize) -> Terms {
    let group = bound * (NARROWED_FAN_IN / bound).max(2);
    while terms.len() > group {
        let digits = |inputs: &[(i64, Lit)]| {
            let outputs = (0..bound).map(|_| problem.new_var().positive()).collect_vec();
            for (&output, least) in outputs.iter().zip(1..) {
                problem.add_reified(output, inputs.iter().copied(), least).expect("they are few");
            }
            outputs.windows(2).for_each(|pair| problem.add_clause([pair[0], !pair[1]]));
            outputs
        };
        terms = terms.chunks(group).flat_map(digits).map(|output| (1, output)).collect();
    }
    terms
}

//! Showing the hidden variables of a very long clause, so that it can be narrowed.
//!
//! Such a clause is usually a DNF: each of its hidden literals `h` stands for a term, and clauses
//! `h → a`, `h → b`, … say so in one direction. If those are the only clauses with `¬h`, then making
//! `h` true wherever the term holds spoils no model. So `a ∧ b ∧ … → h` may be added. The shown
//! variables then determine `h`, and showing it as well leaves the count as it is.

use dashu::rational::RBig;
use itertools::Itertools;

use crate::lists::Lists;
use crate::{Linear, Lit, Problem};

/// A problem with the same count and a larger projection, unless no clause of more than `long`
/// literals has a hidden one that stands for a term over shown variables.
pub(crate) fn revealed(problem: &Problem, long: usize) -> Option<Problem> {
    let (shown, is_shown) = (problem.projection()?, |lit: &Lit| problem.is_shown(lit.var()));
    let in_long = problem.clauses().filter(|clause| clause.len() > long).flatten();
    let hidden = in_long.copied().filter(|lit| !is_shown(lit)).sorted().dedup().collect_vec();
    if hidden.is_empty() {
        return None;
    }
    let uses = problem.clauses().flat_map(|clause| clause.iter().map(move |l| (l.index(), clause)));
    let uses = Lists::grouped(2 * problem.variables(), uses);
    let summed =
        problem.linears().iter().flat_map(Linear::lits).map(Lit::var).sorted().collect_vec();
    let (mut wider, mut added) = (problem.clone(), Vec::new());
    for lit in hidden.into_iter().filter(|lit| summed.binary_search(&lit.var()).is_err()) {
        let implied = |clause: &&[Lit]| match **clause {
            [a, b] => Some(if a == !lit { b } else { a }).filter(is_shown),
            _ => None,
        };
        if let Some(term) = uses[(!lit).index()].iter().map(implied).collect::<Option<Vec<_>>>() {
            wider.add_clause(term.into_iter().map(|part| !part).chain([lit]));
            // The weights of a hidden variable were ignored.
            for weighted in [lit, !lit].into_iter().filter(|&l| !problem.weight(l).is_one()) {
                wider.set_weight(weighted, RBig::ONE);
            }
            added.push(lit.var());
        }
    }
    wider.set_projection(shown.iter().chain(&added).copied());
    wider.set_support(problem.support().unwrap_or(shown).iter().copied());
    (!added.is_empty()).then_some(wider)
}

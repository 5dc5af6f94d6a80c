//! Counting interchangeable variables by how many of them are true.
//!
//! Suppose that `m` variables have the same weights and play the same part in every constraint. The
//! `C(m, k)` ways to make `k` of them true are then alike. Symmetry-breaking clauses (Crawford,
//! Ginsberg, Luks and Roy, 1996) keep only the way in which the first `k` are true. To make up for
//! the others, the `i`th variable's weight when true is multiplied by `(m - i + 1) / i`, since the
//! first `k` of those factors multiply to `C(m, k)`. One cardinality constraint thus becomes a sum
//! of binomials.

use dashu::rational::RBig;
use itertools::Itertools;

use crate::lists::Lists;
use crate::{Lit, Problem, Var};

/// A problem with the same count, unless no inequality has `fewest` interchangeable variables.
pub(crate) fn break_symmetry(problem: &Problem, fewest: usize) -> Option<Problem> {
    let long = problem.linears().iter().filter(|linear| linear.terms().len() >= fewest);
    let candidates = long.flat_map(|linear| linear.terms()).map(|term| term.1.var());
    let candidates = candidates.filter(|&var| problem.is_shown(var)).sorted().dedup().collect_vec();
    if candidates.is_empty() {
        return None;
    }
    let occurrences = occurrences(problem);
    // Signs are compared relative to a variable's first occurrence, which is read as positive.
    let first = |var: Var| occurrences[var.index()][0].2;
    let role = |&lit: &Lit| {
        let uses = occurrences[lit.var().index()].iter();
        let uses =
            uses.map(|&(constraint, coefficient, used)| (constraint, coefficient, used == lit));
        (uses.collect_vec(), problem.weight(lit), problem.weight(!lit))
    };
    let classes = candidates.into_iter().map(first).into_group_map_by(role).into_values();
    let classes = classes.filter(|class| class.len() >= fewest).sorted().collect_vec();
    let mut broken = (!classes.is_empty()).then(|| problem.clone())?;
    for class in classes {
        class
            .iter()
            .tuple_windows()
            .for_each(|(&earlier, &later)| broken.add_clause([earlier, !later]));
        for (before, &lit) in class.iter().enumerate() {
            let ways = RBig::from(class.len() - before) / RBig::from(before + 1);
            broken.set_weight(lit, problem.weight(lit) * ways);
        }
    }
    Some(broken)
}

/// For each variable, its occurrences as a constraint's number, a coefficient and a literal. The
/// coefficient is 0 for the gate of an inequality.
fn occurrences(problem: &Problem) -> Lists<(usize, i64, Lit)> {
    let in_linears = problem.linears().iter().enumerate().flat_map(|(number, linear)| {
        let terms = linear.terms().iter().copied().chain(linear.gate().map(|gate| (0, gate)));
        terms.map(move |(coefficient, lit)| (number, coefficient, lit))
    });
    let clauses = problem.clauses().zip(problem.linears().len()..);
    let in_clauses =
        clauses.flat_map(|(clause, number)| clause.iter().map(move |&l| (number, 1, l)));
    Lists::grouped(
        problem.variables(),
        in_linears.chain(in_clauses).map(|o| (o.2.var().index(), o)),
    )
}

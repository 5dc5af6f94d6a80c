//! Weights and cardinality constraints, which only `.wfomcs` and `.mln` files have.
//!
//! Only extrapolation takes such a theory. Whether it has large worlds is decided for a *plain* theory
//! that has the same worlds, all of one weight.

use std::borrow::Cow;

use dashu::rational::RBig;
use worlds_language::syntax::{contains, operands, signed};
use worlds_language::{Comparison, Expr, Formula, Quantity, Statement, Term, Theory, Var};

/// Whether all worlds weigh the same, and every count in a comparison is a proportion.
pub fn is_plain(theory: &Theory) -> bool {
    theory.weights.is_empty() && !theory.formulas().any(has_cardinality)
}

/// Whether a formula compares a number of tuples that is not a proportion.
pub fn has_cardinality(formula: &Formula) -> bool {
    contains(formula, |inner| operands(inner).iter().any(|expr| matches!(expr, Expr::Size(..))))
}

/// The theory without weights, and with a counting quantifier for each constraint on one
/// cardinality. An atom that would weigh 0 is forbidden. Constraints on several cardinalities remain.
pub fn made_plain(theory: &Theory) -> Cow<'_, Theory> {
    let cited = theory.statements.iter().chain(&theory.queries).next();
    let Some(cited) = cited.filter(|_| !is_plain(theory)) else { return Cow::Borrowed(theory) };
    let mut plain = theory.clone();
    for (pred, if_true, if_false) in std::mem::take(&mut plain.weights) {
        let vars = Vec::from_iter((0..plain.vocabulary.predicates[pred.0].arity).map(Var::new));
        let atom = Formula::Atom(pred, vars.iter().copied().map(Term::Var).collect());
        for (_, truth) in [(if_true, false), (if_false, true)].iter().filter(|w| w.0.is_zero()) {
            let mut forced = signed(atom.clone(), *truth);
            if !vars.is_empty() {
                forced = Formula::Forall(vars.clone(), Box::new(forced));
            }
            plain.statements.push(Statement::new(forced, cited.span.clone()));
        }
    }
    for statement in &mut plain.statements {
        statement.formula.rewrite(&mut |formula| {
            if let (true, Formula::Compare(comparison)) = (has_cardinality(formula), &*formula)
                && let Some(counting) = as_counting(comparison)
            {
                *formula = counting;
            }
        });
    }
    Cow::Owned(plain)
}

/// A comparison of one cardinality with a whole number, as a counting quantifier.
fn as_counting(comparison: &Comparison) -> Option<Formula> {
    let inequalities = comparison.inequalities();
    let [count] = &inequalities.counts[..] else { return None };
    let slope = inequalities.difference.get(&vec![0])?;
    let bound = -inequalities.difference.get(&Vec::new()).unwrap_or(&RBig::ZERO) / slope;
    let number = u64::try_from(bound.numerator()).ok().filter(|_| bound.is_int())?;
    let quantity = match (inequalities.two_sided, *slope > RBig::ZERO) {
        (true, _) => Quantity::Exactly(number),
        (false, true) => Quantity::AtMost(number),
        (false, false) => Quantity::AtLeast(number),
    };
    let is_linear = inequalities.difference.keys().all(|monomial| monomial.len() <= 1);
    (is_linear && !count.vars.is_empty())
        .then(|| Formula::Counting(quantity, count.vars.clone(), Box::new(count.body.clone())))
}

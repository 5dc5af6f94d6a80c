//! Normal forms, by which formulas that differ only in their variables are seen to be the same.

use super::{has_subterm, map_vars};
use crate::fresh::{FREE, HOLES};
use crate::{Formula, Term, Var};

/// Numbers each bound variable by how many are bound around it, as the parser does, and sorts
/// conjunctions and disjunctions. Free variables move to a range that no binder uses.
pub fn normalise(mut formula: Formula) -> Formula {
    number_by_depth(&mut formula, &mut Vec::new());
    formula.rewrite(&mut |inner| {
        if let Formula::And(parts) | Formula::Or(parts) = inner {
            parts.sort();
        }
    });
    formula
}

/// Numbers each bound variable by how many are bound around it. `scope` holds those that are bound
/// around `formula`, outermost first, under their old numbers.
pub(crate) fn number_by_depth(formula: &mut Formula, scope: &mut Vec<Var>) {
    if let Formula::Atom(..) | Formula::Equal(..) = formula {
        formula.rewrite_terms(&mut |term| {
            if let Term::Var(var) = term {
                var.index =
                    scope.iter().rposition(|bound| bound == var).unwrap_or(FREE + var.index);
            }
        });
    }
    formula.scopes_mut(|vars, bodies| {
        let depth = scope.len();
        scope.extend(&*vars);
        bodies.iter_mut().for_each(|body| number_by_depth(body, scope));
        scope.truncate(depth);
        vars.iter_mut().zip(depth..).for_each(|(var, number)| var.index = number);
    });
}

/// A formula as a predicate of the terms that do not depend on its own binders. `‖R(A, y)‖_y ≈ 1`
/// and `‖R(x, z)‖_z ≈ 1` have one pattern, with the arguments `A` and `x`.
pub struct Shape {
    /// The formula, with [`Shape::hole`] in place of each argument.
    pub pattern: Formula,
    /// What stood in each hole.
    pub arguments: Vec<Term>,
}

impl Shape {
    /// The shape of `formula`.
    pub fn of(formula: &Formula) -> Self {
        let mut pattern = normalise(formula.clone());
        let mut arguments = Vec::new();
        pattern.rewrite(&mut |inner| match inner {
            Formula::Atom(_, terms) => terms.iter_mut().for_each(|t| punch(t, &mut arguments)),
            Formula::Equal(a, b) => [a, b].into_iter().for_each(|t| punch(t, &mut arguments)),
            _ => {}
        });
        Shape { pattern, arguments }
    }

    /// The variable that stands for argument `i`.
    pub fn hole(i: usize) -> Var {
        Var::new(HOLES + i)
    }
}

/// Replaces each largest term that has no bound variable by a hole, and adds it to `arguments`.
fn punch(term: &mut Term, arguments: &mut Vec<Term>) {
    if !has_subterm(term, |inner| matches!(inner, Term::Var(var) if var.index < FREE)) {
        let argument = std::mem::replace(term, Term::Var(Shape::hole(arguments.len())));
        arguments
            .push(map_vars(&argument, &|var| Term::Var(Var { index: var.index - FREE, ..var })));
    } else if let Term::Apply(_, inner) = term {
        inner.iter_mut().for_each(|term| punch(term, arguments));
    }
}

//! Small operations on formulas that the engines and the methods of the limit share.

use std::collections::BTreeSet;

use dashu::rational::RBig;
use itertools::Itertools;

use crate::{Const, Expr, Formula, Proportion, Quantity, Symbol, Term, Theory, Var};

/// Free variables are numbered from here while bound ones are renamed, so the two never meet.
const FREE: usize = usize::MAX / 4;

/// `formula` with each of `vars` replaced by its term, which no binder inside may capture.
pub fn substitute(formula: &Formula, vars: &[Var], terms: &[Term]) -> Formula {
    let mut formula = formula.clone();
    formula.rewrite_terms(&mut |term| {
        if let Term::Var(var) = term
            && let Some(i) = vars.iter().position(|candidate| candidate == var)
        {
            *term = terms[i].clone();
        }
    });
    formula
}

/// The formula if `positive`, or else its negation.
pub fn signed(formula: Formula, positive: bool) -> Formula {
    if positive { formula } else { !formula }
}

/// The formula with each immediate subformula mapped, if all can be.
pub fn map_children(
    formula: &Formula,
    mut map: impl FnMut(&Formula) -> Option<Formula>,
) -> Option<Formula> {
    let (mut mapped, mut complete) = (formula.clone(), true);
    mapped.children_mut(|child| match map(child) {
        Some(new) => *child = new,
        None => complete = false,
    });
    complete.then_some(mapped)
}

/// The least number of tuples that a quantifier accepts, and the most. `None` for a remainder.
pub fn span(quantity: Quantity) -> Option<(u64, Option<u64>)> {
    match quantity {
        Quantity::Exactly(k) => Some((k, Some(k))),
        Quantity::AtMost(k) => Some((0, Some(k))),
        Quantity::AtLeast(k) => Some((k, None)),
        Quantity::Modulo { .. } => None,
    }
}

/// The number in a counting quantifier.
pub fn threshold(formula: &Formula) -> Option<u64> {
    let Formula::Counting(quantity, ..) = formula else { return None };
    span(*quantity).map(|(least, most)| most.unwrap_or(least))
}

/// Whether a theory has no relation and no function.
pub fn is_unary(theory: &Theory) -> bool {
    theory.vocabulary.symbols().all(|symbol| is_unary_symbol(theory, symbol))
}

/// Whether a formula has no relation and no function.
pub fn is_unary_formula(theory: &Theory, formula: &Formula) -> bool {
    formula.symbols().into_iter().all(|symbol| is_unary_symbol(theory, symbol))
}

/// Whether a symbol is neither a relation nor a function.
pub fn is_unary_symbol(theory: &Theory, symbol: Symbol) -> bool {
    !matches!(symbol, Symbol::Func(_)) && theory.vocabulary[symbol].arity <= 1
}

/// Whether the formula is built by a connective.
pub fn is_connective(formula: &Formula) -> bool {
    matches!(formula, Formula::Not(_) | Formula::And(_) | Formula::Or(_) | Formula::Iff(..))
}

/// Whether the formula equates two constants.
pub fn is_identity(formula: &Formula) -> bool {
    matches!(formula, Formula::Equal(Term::Const(a), Term::Const(b)) if a != b)
}

/// Whether the formula says only that some constants, each listed once, differ.
pub fn is_inequality(formula: &Formula) -> bool {
    match formula {
        Formula::Not(inner) => is_identity(inner),
        Formula::Distinct(names) => names.iter().all_unique(),
        _ => false,
    }
}

/// The predicate of a literal whose arguments are constants.
pub fn ground_literal(formula: &Formula) -> Option<Symbol> {
    match formula {
        Formula::Not(inner) => ground_literal(inner),
        Formula::Atom(pred, terms) if terms.iter().all(|term| matches!(term, Term::Const(_))) => {
            Some(Symbol::Pred(*pred))
        }
        _ => None,
    }
}

/// The constants among some symbols.
pub fn constants(symbols: &BTreeSet<Symbol>) -> impl Iterator<Item = Const> {
    symbols.iter().filter_map(|symbol| match symbol {
        Symbol::Const(name) => Some(*name),
        _ => None,
    })
}

/// The largest subformulas that are neither built by a connective nor `true` or `false`.
pub fn leaves(formula: &Formula) -> Vec<&Formula> {
    let (mut found, mut pending) = (Vec::new(), vec![formula]);
    while let Some(next) = pending.pop() {
        match next {
            Formula::Bool(_) => {}
            _ if is_connective(next) => next.children(|_, child| pending.push(child)),
            _ => found.push(next),
        }
    }
    found.reverse();
    found
}

/// Whether `test` holds of the formula or of one inside it.
pub fn contains(formula: &Formula, test: impl Fn(&Formula) -> bool) -> bool {
    let mut found = false;
    formula.visit(&mut |inner| found |= test(inner));
    found
}

/// Whether the formula is a comparison or has one inside it.
pub fn has_comparison(formula: &Formula) -> bool {
    contains(formula, |inner| matches!(inner, Formula::Compare(_)))
}

/// Whether `test` holds of the term or of one inside it.
pub fn has_subterm(term: &Term, test: impl Fn(&Term) -> bool) -> bool {
    let mut found = false;
    term.visit(&mut |inner| found |= test(inner));
    found
}

/// Whether a term has no variable.
pub fn is_ground(term: &Term) -> bool {
    !has_subterm(term, |inner| matches!(inner, Term::Var(_)))
}

/// Each predicate and function in a formula, with its arguments.
pub fn applications(formula: &Formula) -> Vec<(Symbol, &[Term])> {
    let mut found = Vec::new();
    formula.visit(&mut |inner| {
        if let Formula::Atom(pred, arguments) = inner {
            found.push((Symbol::Pred(*pred), &arguments[..]));
        }
    });
    formula.visit_terms(&mut |term| {
        if let Term::Apply(func, arguments) = term {
            found.push((Symbol::Func(*func), &arguments[..]));
        }
    });
    found
}

/// Closed formulas whose conjunction is `formula`, each as small as plain rewriting makes it.
pub fn claims(formula: Formula) -> Vec<Formula> {
    match formula {
        Formula::Bool(true) => Vec::new(),
        Formula::And(parts) => parts.into_iter().flat_map(claims).collect(),
        Formula::Not(inner) => match *inner {
            Formula::Or(parts) => parts.into_iter().flat_map(|part| claims(!part)).collect(),
            other => vec![!other],
        },
        Formula::Forall(vars, body) => {
            let close = |part| Formula::Forall(vars.clone(), Box::new(part));
            claims(*body).into_iter().map(close).collect()
        }
        other => vec![other],
    }
}

/// The numbers, proportions and sizes that a comparison compares. Other formulas have none.
pub fn operands(formula: &Formula) -> Vec<&Expr> {
    let Formula::Compare(comparison) = formula else { return Vec::new() };
    let (mut found, mut pending) = (Vec::new(), vec![&comparison.right, &comparison.left]);
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Sum(parts) | Expr::Product(parts) => pending.extend(parts.iter().rev()),
            operand => found.push(operand),
        }
    }
    found
}

/// The numbers among the [`operands`].
pub fn numbers(formula: &Formula) -> impl Iterator<Item = &RBig> {
    operands(formula).into_iter().filter_map(|operand| match operand {
        Expr::Number(number) => Some(number),
        _ => None,
    })
}

/// The proportions among the [`operands`].
pub fn compared(formula: &Formula) -> impl Iterator<Item = &Proportion> {
    operands(formula).into_iter().filter_map(|operand| match operand {
        Expr::Proportion(proportion) => Some(&**proportion),
        _ => None,
    })
}

fn operands_mut(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    match expr {
        Expr::Sum(parts) | Expr::Product(parts) => {
            parts.iter_mut().for_each(|part| operands_mut(part, visit));
        }
        operand => visit(operand),
    }
}

/// Calls `visit` on each of the [`compared`] proportions.
pub fn rewrite_compared(formula: &mut Formula, mut visit: impl FnMut(&mut Proportion)) {
    let Formula::Compare(comparison) = formula else { return };
    for side in [&mut comparison.left, &mut comparison.right] {
        operands_mut(side, &mut |operand| {
            if let Expr::Proportion(proportion) = operand {
                visit(proportion);
            }
        });
    }
}

/// Numbers each bound variable by how many are bound around it, as the parser does, and sorts
/// conjunctions and disjunctions.
pub fn normalise(mut formula: Formula) -> Formula {
    rebind(&mut formula, &mut Vec::new());
    formula
}

fn rebind(formula: &mut Formula, scope: &mut Vec<Var>) {
    match formula {
        Formula::Atom(..) | Formula::Equal(..) => formula.rewrite_terms(&mut |term| {
            if let Term::Var(var) = term {
                var.index =
                    scope.iter().rposition(|bound| bound == var).unwrap_or(FREE + var.index);
            }
        }),
        Formula::Forall(vars, body)
        | Formula::Exists(vars, body)
        | Formula::Counting(_, vars, body) => rebind_under(vars, [&mut **body], scope),
        Formula::Compare(comparison) => {
            for side in [&mut comparison.left, &mut comparison.right] {
                operands_mut(side, &mut |operand| match operand {
                    Expr::Proportion(proportion) => {
                        let Proportion { vars, body, condition } = &mut **proportion;
                        rebind_under(vars, [body, condition], scope);
                    }
                    Expr::Size(vars, body) => rebind_under(vars, [&mut **body], scope),
                    _ => {}
                });
            }
        }
        _ => formula.children_mut(|child| rebind(child, scope)),
    }
    if let Formula::And(parts) | Formula::Or(parts) = formula {
        parts.sort();
    }
}

fn rebind_under<const K: usize>(vars: &mut [Var], bodies: [&mut Formula; K], scope: &mut Vec<Var>) {
    let depth = scope.len();
    scope.extend(&*vars);
    bodies.into_iter().for_each(|body| rebind(body, scope));
    scope.truncate(depth);
    vars.iter_mut().zip(depth..).for_each(|(var, number)| var.index = number);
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
        Var::new(FREE / 2 + i)
    }
}

fn punch(term: &mut Term, arguments: &mut Vec<Term>) {
    if !has_subterm(term, |inner| matches!(inner, Term::Var(var) if var.index < FREE)) {
        let argument = std::mem::replace(term, Term::Var(Shape::hole(arguments.len())));
        arguments.push(map_vars(&argument, &|var| Term::Var(Var::new(var.index - FREE))));
    } else if let Term::Apply(_, inner) = term {
        inner.iter_mut().for_each(|term| punch(term, arguments));
    }
}

/// `term` with each variable replaced.
pub fn map_vars(term: &Term, replace: &impl Fn(Var) -> Term) -> Term {
    match term {
        Term::Var(var) => replace(*var),
        Term::Const(_) => term.clone(),
        Term::Apply(func, inner) => {
            Term::Apply(*func, inner.iter().map(|term| map_vars(term, replace)).collect())
        }
    }
}

/// The conjunction, or `false` if a part is.
pub fn both(parts: Vec<Formula>) -> Formula {
    if parts.contains(&Formula::Bool(false)) { Formula::Bool(false) } else { Formula::all(parts) }
}

/// The disjunction, or `true` if a part is.
pub fn either(parts: Vec<Formula>) -> Formula {
    if parts.contains(&Formula::Bool(true)) { Formula::Bool(true) } else { Formula::any(parts) }
}

//! Questions about the form of a formula, and the pieces that it is made of.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{Const, Formula, Quantity, Symbol, Term, Theory, Var};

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

/// The two sides, if the formula is an equation between constants.
pub fn equated(formula: &Formula) -> Option<[Const; 2]> {
    match formula {
        Formula::Equal(Term::Const(a), Term::Const(b)) => Some([*a, *b]),
        _ => None,
    }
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

/// The truth of a formula in Kleene's logic, where `None` is unknown, given that of its [`leaves`].
pub fn kleene_truth(
    formula: &Formula,
    leaf: &mut impl FnMut(&Formula) -> Option<bool>,
) -> Option<bool> {
    match formula {
        Formula::Bool(value) => Some(*value),
        Formula::Not(inner) => kleene_truth(inner, leaf).map(|value| !value),
        Formula::Iff(left, right) => Some(kleene_truth(left, leaf)? == kleene_truth(right, leaf)?),
        Formula::And(parts) | Formula::Or(parts) => {
            let decisive = matches!(formula, Formula::Or(_));
            let mut result = Some(!decisive);
            for part in parts {
                match kleene_truth(part, leaf) {
                    Some(value) if value == decisive => return Some(decisive),
                    Some(_) => {}
                    None => result = None,
                }
            }
            result
        }
        _ => leaf(formula),
    }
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

/// The variables of the leading `forall`s as they are written, and what they govern.
pub fn universal_prefix(mut formula: &Formula) -> (Vec<Var>, &Formula) {
    let mut vars = Vec::new();
    while let Formula::Forall(more, body) = formula {
        vars.extend(more);
        formula = body;
    }
    (vars, formula)
}

/// As [`universal_prefix`], but it also reads `not exists`, and drops the variables that are unused.
pub fn universal(formula: &Formula) -> (Vec<Var>, Formula) {
    let (vars, body) = match formula {
        Formula::Forall(vars, body) => (vars, (**body).clone()),
        Formula::Not(inner) => match &**inner {
            Formula::Exists(vars, body) => (vars, !(**body).clone()),
            _ => return (Vec::new(), formula.clone()),
        },
        _ => return (Vec::new(), formula.clone()),
    };
    let (inner, body) = universal(&body);
    let free = body.free_vars();
    (vars.iter().chain(&inner).copied().filter(|var| free.contains(var)).unique().collect(), body)
}

/// Whether a formula is a Boolean combination of atoms and equalities.
pub fn is_quantifier_free(formula: &Formula) -> bool {
    let is_atomic =
        |part: &Formula| matches!(part, Formula::Atom(..) | Formula::Equal(..) | Formula::Bool(_));
    !contains(formula, |part| !is_atomic(part) && !is_connective(part))
}

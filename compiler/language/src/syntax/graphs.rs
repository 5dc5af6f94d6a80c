//! Functions as relations. The *graph* `F` of a function `f` holds of `t` and `u` when `f(t) = u`.

use itertools::Itertools;

use super::replace;
use crate::{Formula, Fresh, Func, Pred, Quantity, Signature, Term, Var, Vocabulary};

/// Says that `graph` relates each tuple of arguments of a function to exactly one value.
pub fn graph_axiom(graph: Pred, function: &Signature) -> Formula {
    let sorts = function.arguments.iter().chain([&function.result]);
    let mut vars = (0..).zip(sorts).map(|(index, &sort)| Var { index, sort }).collect_vec();
    let edge = Formula::Atom(graph, vars.iter().copied().map(Term::Var).collect());
    let value = vars.split_off(function.arity);
    Formula::Forall(vars, Box::new(Formula::Counting(Quantity::Exactly(1), value, Box::new(edge))))
}

/// Rewrites `P(f(t))` as `exists z (F(t, z) and P(z))`, and `f(t) = u` as `F(t, u)`, where `graph`
/// gives `F`. It leaves the applications that `is_kept`, which must hold of any inside them too.
///
/// It works from the inside out, so each new quantifier ties its value only to the arguments.
pub fn flatten_functions(
    formula: &mut Formula,
    vocabulary: &Vocabulary,
    is_kept: fn(&Term) -> bool,
    graph: &mut impl FnMut(Func) -> Pred,
    fresh: &mut Fresh,
) {
    let is_flat = |term: &Term| !matches!(term, Term::Apply(..)) || is_kept(term);
    let edge = |graph, from: &[Term], to| Formula::Atom(graph, [from, &[to]].concat());
    match &*formula {
        Formula::Equal(applied @ Term::Apply(function, from), to)
        | Formula::Equal(to, applied @ Term::Apply(function, from))
            if !is_flat(applied) && from.iter().chain([to]).all(is_flat) =>
        {
            *formula = edge(graph(*function), from, to.clone());
        }
        Formula::Atom(..) | Formula::Equal(..) => {
            // Of the terms that are not flat, the last has none inside it.
            let mut last = None;
            formula.visit_terms(&mut |term| last = (!is_flat(term)).then_some(term).or(last));
            let Some(applied @ Term::Apply(function, from)) = last else { return };
            let value = fresh.var(vocabulary.sort_of(applied));
            let mut rest = replace(formula, applied, &Term::Var(value));
            flatten_functions(&mut rest, vocabulary, is_kept, graph, fresh);
            let parts = vec![edge(graph(*function), from, Term::Var(value)), rest];
            *formula = Formula::Exists(vec![value], Box::new(Formula::And(parts)));
        }
        _ => formula.children_mut(|it| flatten_functions(it, vocabulary, is_kept, graph, fresh)),
    }
}

//! Sort inference (Claessen and Sörensson 2003). Argument places that no variable, constant or
//! equality links get separate copies of their sort.
//!
//! No formula compares an element of one copy with an element of another, so the worlds are the
//! same. But variables and constants of different sorts never coincide, which saves a case for each
//! way that they could.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use worlds_language::syntax::applications;
use worlds_language::{Const, Elements, Formula, Func, Pred, Sort, SortDefinition, Symbol};
use worlds_language::{Term, Theory, Var};

use crate::collections::connected;
use crate::tuning::MAX_INFERRED_SORTS;

/// Something that has a sort.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Argument(Symbol, usize),
    Value(Symbol),
    /// A variable of the conjunct with this number.
    Variable(usize, Var),
}

/// `theory` with its sorts divided as finely as its formulas allow. An order spans a whole domain,
/// so an ordered theory stays as it is.
pub fn infer_sorts(mut theory: Theory) -> Theory {
    let first = theory.statements.iter().chain(&theory.queries).next();
    let Some(span) = first.filter(|_| theory.order.is_empty()).map(|first| first.span.clone())
    else {
        return theory;
    };
    let classes = connected(links(&theory), |(_, places)| *places);
    let sorts = &mut theory.vocabulary.sorts;
    if sorts.is_empty() {
        sorts.push(SortDefinition { name: String::new(), elements: Elements::Open, span });
    }
    // The first class of each sort keeps that sort, and so does whatever is in no class.
    let (mut taken, mut inferred) = (BTreeSet::new(), FxHashMap::default());
    for class in classes {
        let sort = class[0].0;
        if !taken.insert(sort) && sorts.len() < MAX_INFERRED_SORTS {
            let places = class.iter().flat_map(|link| link.1);
            inferred.extend(places.map(|place| (place, Sort(sorts.len()))));
            sorts.push(sorts[sort.0].clone());
        }
    }
    let update = |place: Place, sort: &mut Sort| *sort = *inferred.get(&place).unwrap_or(sort);

    let vocabulary = &mut theory.vocabulary;
    let predicates = (0..).map(|index| Symbol::Pred(Pred(index))).zip(&mut vocabulary.predicates);
    let functions = (0..).map(|index| Symbol::Func(Func(index))).zip(&mut vocabulary.functions);
    let constants = (0..).map(|index| Symbol::Const(Const(index))).zip(&mut vocabulary.constants);
    for (symbol, signature) in predicates.chain(functions).chain(constants) {
        update(Place::Value(symbol), &mut signature.result);
        for (position, sort) in signature.arguments.iter_mut().enumerate() {
            update(Place::Argument(symbol, position), sort);
        }
    }
    let conjuncts = theory.formulas_mut().flat_map(|formula| match formula {
        Formula::And(parts) => parts,
        other => std::slice::from_mut(other),
    });
    for (index, conjunct) in conjuncts.enumerate() {
        conjunct.rewrite_vars(&mut |var| update(Place::Variable(index, *var), &mut var.sort));
    }
    theory
}

/// The pairs of places that must have one sort, each with the sort that they have now.
fn links(theory: &Theory) -> Vec<(Sort, [Place; 2])> {
    let mut links = Vec::new();
    for (index, conjunct) in theory.formulas().flat_map(Formula::conjuncts).enumerate() {
        let place = |term: &Term| match *term {
            Term::Var(var) => Place::Variable(index, var),
            Term::Const(name) => Place::Value(Symbol::Const(name)),
            Term::Apply(function, _) => Place::Value(Symbol::Func(function)),
        };
        let mut link = |term: &Term, other| {
            links.push((theory.vocabulary.sort_of(term), [place(term), other]))
        };
        for (symbol, terms) in applications(conjunct) {
            for (position, term) in terms.iter().enumerate() {
                link(term, Place::Argument(symbol, position));
            }
        }
        conjunct.visit(&mut |part| match part {
            Formula::Equal(left, right) => link(left, place(right)),
            Formula::Distinct(names) => {
                let first = names.first().map(|&name| place(&Term::Const(name)));
                names.iter().zip(first.iter().cycle()).for_each(|(&name, &first)| {
                    link(&Term::Const(name), first);
                });
            }
            _ => {}
        });
    }
    links
}

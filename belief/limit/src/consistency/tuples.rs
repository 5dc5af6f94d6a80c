//! A relational knowledge base as a unary one whose elements are its k-tuples.
//!
//! Whatever is said of a tuple becomes a unary predicate, and any other closed formula a
//! proposition. Each world of size N gives a world of the view of size N^k, so a view without large
//! worlds refutes the original.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Error, Stop};
use worlds_language::syntax::{
    compared, constants, has_subterm, is_connective, normalise, replace, rewrite_compared,
    substitute,
};
use worlds_language::{
    Formula, Fresh, Pred, Proportion, Signature, Statement, Term, Theory, Var, Vocabulary,
};

use super::corollaries::{corollaries, negligible};
use crate::subtheory::Subtheory;
use crate::tuning::refuting::{MAX_INSTANCES, MAX_WIDTH};

/// Whether the numbers clash: among the unary statements, or among the shares of tuples.
pub fn refutes(part: &Subtheory, budget: &Budget) -> Result<bool, Error> {
    let clashes = |part: &Subtheory| {
        Ok::<_, Error>(
            worlds_maxent::consistency(&part.theory, &part.options, budget)? == Some(false),
        )
    };
    let own = part.unary_statements();
    if own.len() < part.origin.len() && clashes(&part.select(&own, Vec::new()))? {
        return Ok(true);
    }
    views(part, budget)?.iter().map(clashes).process_results(|mut views| views.contains(&true))
}

/// One view for each length of subscript.
fn views(part: &Subtheory, budget: &Budget) -> Result<Vec<Subtheory>, Stop> {
    let mut formulas = part.theory.statements.iter().map(|s| s.formula.clone()).collect_vec();
    let comparisons = formulas.iter().filter(|formula| matches!(formula, Formula::Compare(_)));
    let named =
        constants(&comparisons.flat_map(Formula::symbols).collect()).map(Term::Const).collect_vec();
    formulas.extend(corollaries(part, &named, budget)?);
    let widths: BTreeSet<_> = formulas.iter().flat_map(compared).map(|p| p.vars.len()).collect();
    let widths = widths.into_iter().filter(|&width| width <= MAX_WIDTH);
    widths.map(|width| view(part, &formulas, width, &named, budget)).collect()
}

fn view(
    part: &Subtheory,
    formulas: &[Formula],
    width: usize,
    named: &[Term],
    budget: &Budget,
) -> Result<Subtheory, Stop> {
    // A new constant stands for each place of the tuple.
    let mut fresh = Fresh::default();
    let places = (0..width).map(|_| Term::Const(fresh.constant())).collect_vec();
    let (mut view, mut viewed) = (View::default(), Vec::new());
    for formula in formulas {
        let before = viewed.len();
        if let Formula::Forall(vars, body) = formula {
            let values = vars.iter().map(|_| places.iter().chain(named).cloned());
            let instances = values.multi_cartesian_product().take(MAX_INSTANCES);
            viewed.extend(instances.map(|values| always(view.of_tuple(body, vars, &values))));
        } else {
            let orders = places.iter().cloned().permutations(width);
            viewed.extend(orders.map(|order| view.closed(formula, &order)));
        }
        budget.spend(5000 * (viewed.len() - before) as u64)?;
    }
    viewed.extend(view.equality_laws(&places));
    // No note cites a view, so any place will do for its statements.
    let state = |formula| Statement::new(formula, part.theory.statements[0].span.clone());
    let theory = Theory {
        vocabulary: Vocabulary { predicates: view.predicates, ..Vocabulary::default() },
        statements: viewed.into_iter().unique().map(state).collect(),
        tolerances: part.theory.tolerances.clone(),
        priorities: part.theory.priorities.clone(),
        ..Theory::default()
    };
    Ok(Subtheory { theory, options: part.options.clone(), origin: Vec::new() })
}

fn always(property: Formula) -> Formula {
    Formula::Forall(vec![Var::new(0)], Box::new(property))
}

#[derive(Default)]
struct View {
    predicates: Vec<Signature>,
    index: FxHashMap<Formula, Pred>,
}

impl View {
    /// Where a place equals a term that does not depend on it, the one can stand for the other, and
    /// few tuples are such.
    fn equality_laws(&mut self, places: &[Term]) -> Vec<Formula> {
        let keys = self.index.iter().sorted_by_key(|(_, pred)| **pred).map(|(key, _)| key.clone());
        let (keys, mut laws) = (keys.collect_vec(), Vec::new());
        for equality in &keys {
            let Formula::Equal(a, b) = equality else { continue };
            let is_free = |&(place, term): &(&Term, &Term)| {
                places.contains(place) && !has_subterm(term, |inner| inner == place)
            };
            let Some((place, term)) = [(b, a), (a, b)].into_iter().find(is_free) else { continue };
            let holds = self.atom(equality);
            laws.push(negligible(vec![Var::new(0)], holds.clone()));
            for key in keys.iter().take(MAX_INSTANCES.saturating_sub(laws.len())) {
                let image = replace(key, place, term);
                if image != *key {
                    laws.push(always(holds.clone().implies(self.atom(key).iff(self.atom(&image)))));
                }
            }
        }
        laws
    }

    /// A closed formula, in which each binder's variables take the `places` in order.
    fn closed(&mut self, formula: &Formula, places: &[Term]) -> Formula {
        let mut viewed = formula.clone();
        let mut widest = 0;
        formula.children(|vars, _| widest = widest.max(vars.len()));
        let counts_all = matches!(formula, Formula::Counting(..)) && widest == places.len();
        match &mut viewed {
            _ if is_connective(formula) => {
                viewed.children_mut(|child| *child = self.closed(child, places))
            }
            _ if widest > places.len() => return self.atom(formula),
            Formula::Counting(..) if !counts_all => return self.atom(formula),
            Formula::Forall(vars, body)
            | Formula::Exists(vars, body)
            | Formula::Counting(_, vars, body) => {
                **body = self.of_tuple(body, vars, places);
                *vars = vec![Var::new(0)];
            }
            Formula::Compare(_) => {
                rewrite_compared(&mut viewed, |Proportion { vars, body, condition }| {
                    *body = self.of_tuple(body, vars, places);
                    *condition = self.of_tuple(condition, vars, places);
                    *vars = vec![Var::new(0)];
                })
            }
            _ => return self.atom(formula),
        }
        viewed
    }

    /// A formula with `values` for its variables, as a property of the tuple.
    fn of_tuple(&mut self, formula: &Formula, vars: &[Var], values: &[Term]) -> Formula {
        if !is_connective(formula) {
            return self.atom(&substitute(formula, vars, values));
        }
        let mut viewed = formula.clone();
        viewed.children_mut(|child| *child = self.of_tuple(child, vars, values));
        viewed
    }

    fn atom(&mut self, formula: &Formula) -> Formula {
        let key = match formula {
            Formula::Bool(_) => return formula.clone(),
            Formula::Equal(a, b) if a == b => return Formula::Bool(true),
            Formula::Equal(a, b) => Formula::Equal(a.min(b).clone(), a.max(b).clone()),
            _ => normalise(formula.clone()),
        };
        let varies = constants(&key.symbols()).any(|name| Fresh::owns(name.0));
        let pred = *self.index.entry(key).or_insert_with(|| {
            let number = self.predicates.len();
            self.predicates.push(Signature::new(format!("P{number}"), usize::from(varies)));
            Pred(number)
        });
        Formula::Atom(pred, Vec::from_iter(varies.then_some(Term::Var(Var::new(0)))))
    }
}

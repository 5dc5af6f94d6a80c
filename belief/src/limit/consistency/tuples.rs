//! A relational knowledge base as a unary one whose elements are its k-tuples.
//!
//! Whatever is said of a tuple becomes a unary predicate, and any other closed formula a
//! proposition. Each world of size N gives a world of the view of size N^k, so a view without large
//! worlds refutes the original.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_compiler::{
    Const, Formula, Pred, Proportion, Signature, Statement, Symbol, Term, Theory, Var, Vocabulary,
};

use super::refutation::Premises;
use crate::limit::parts::Part;
use crate::limit::statistic::Statistic;
use crate::limit::syntax::{constants, is_connective, normalise, proportions, substitute};

/// The longest tuples that are viewed.
const MAX_WIDTH: usize = 4;
/// The most instances of one universal statement.
const MAX_INSTANCES: usize = 256;
/// The constants from here up stand for the places of a tuple.
const PLACE: usize = usize::MAX / 64;

/// One view for each length of subscript.
pub fn views(part: &Part, budget: &Budget) -> Result<Vec<Part>, Stop> {
    let mut statements = part.theory.statements.clone();
    statements.extend(part.theory.statements.iter().filter_map(average));
    let (mut widths, mut named, mut classes) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for statement in &statements {
        proportions(&mut statement.formula.clone(), |Proportion { vars, condition, .. }| {
            widths.insert(vars.len());
            named.extend(statement.formula.symbols());
            let inhabited = Formula::Exists(vars.clone(), Box::new(condition.clone()));
            classes.push(Statement::new(inhabited, statement.span.clone()));
        });
    }
    let mut premises = Premises::new(part, budget)?;
    for class in classes.into_iter().unique_by(|class| class.formula.clone()) {
        if premises.refute(&[!class.formula.clone()], budget)?.is_some() {
            statements.push(class);
        }
    }
    let named = constants(&named).map(Term::Const).collect_vec();
    let widths = widths.into_iter().filter(|&width| width <= MAX_WIDTH);
    widths.map(|width| view(part, &statements, width, &named, budget)).collect()
}

/// From "for each x in χ, ‖φ | ψ‖_y is so much", the same of ‖φ | χ and ψ‖_{x,y}.
fn average(statement: &Statement) -> Option<Statement> {
    let Formula::Forall(outer, body) = &statement.formula else { return None };
    let mut cases =
        if let Formula::Or(cases) = &**body { cases.clone() } else { vec![(**body).clone()] };
    let is_statistic = |f: &Formula| matches!(f, Formula::Compare(c) if Statistic::of(c).is_some());
    let mut statistic = cases.remove(cases.iter().position(is_statistic)?);
    let guard = !Formula::any(cases);
    // The guard's own binders may reuse the subscript's numbers, so the subscript gets new ones.
    proportions(&mut statistic, |Proportion { vars, body, condition }| {
        let fresh = vars.iter().map(|var| Var(PLACE + var.0)).collect_vec();
        let terms = fresh.iter().copied().map(Term::Var).collect_vec();
        *body = substitute(body, vars, &terms);
        *condition = Formula::all([guard.clone(), substitute(condition, vars, &terms)]);
        *vars = [&outer[..], &fresh[..]].concat();
    });
    Some(Statement::new(normalise(statistic), statement.span.clone()))
}

fn view(
    part: &Part,
    statements: &[Statement],
    width: usize,
    named: &[Term],
    budget: &Budget,
) -> Result<Part, Stop> {
    let places = (PLACE..PLACE + width).map(|i| Term::Const(Const(i))).collect_vec();
    let mut view = View::default();
    let mut viewed = Vec::new();
    for Statement { formula, span, .. } in statements {
        let mut formulas = Vec::new();
        if let Formula::Forall(vars, body) = formula {
            let values = vars.iter().map(|_| places.iter().chain(named).cloned());
            for values in values.multi_cartesian_product().take(MAX_INSTANCES) {
                formulas.push(Formula::Forall(
                    vec![Var(0)],
                    Box::new(view.of_tuple(body, vars, &values)),
                ));
            }
        } else {
            let orders = places.iter().cloned().permutations(width);
            formulas.extend(orders.map(|order| view.closed(formula, &order)));
        }
        budget.spend(5000 * formulas.len() as u64)?;
        viewed.extend(
            formulas.into_iter().unique().map(|formula| Statement::new(formula, span.clone())),
        );
    }
    let theory = Theory {
        vocabulary: Vocabulary { predicates: view.predicates, ..Vocabulary::default() },
        statements: viewed,
        tolerances: part.theory.tolerances.clone(),
        priorities: part.theory.priorities.clone(),
        ..Theory::default()
    };
    Ok(Part { theory, options: part.options.clone(), origin: Vec::new() })
}

#[derive(Default)]
struct View {
    predicates: Vec<Signature>,
    index: FxHashMap<Formula, Pred>,
}

impl View {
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
                *vars = vec![Var(0)];
            }
            Formula::Compare(_) => {
                proportions(&mut viewed, |Proportion { vars, body, condition }| {
                    *body = self.of_tuple(body, vars, places);
                    *condition = self.of_tuple(condition, vars, places);
                    *vars = vec![Var(0)];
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
        let varies = key.symbols().last() >= Some(&Symbol::Const(Const(PLACE)));
        let pred = *self.index.entry(key).or_insert_with(|| {
            let number = self.predicates.len();
            self.predicates
                .push(Signature { name: format!("P{number}"), arity: usize::from(varies) });
            Pred(number)
        });
        Formula::Atom(pred, Vec::from_iter(varies.then_some(Term::Var(Var(0)))))
    }
}

//! Proofs that a knowledge base with relations has no large world at small tolerances.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_compiler::{Const, Formula, Proportion, Symbol};

use super::{tuples, unary};
use crate::limit::parts::Part;
use crate::limit::prover::{Premise, Prover};
use crate::limit::statistic::{Statistic, signed};
use crate::limit::syntax::is_unary_symbol;

/// A large world is assumed to have at most this many different elements.
const MAX_ELEMENTS: usize = 7;

/// The statements of a part, ready for proofs.
pub struct Premises {
    prover: Prover,
    stated: Vec<Premise>,
}

impl Premises {
    pub fn new(part: &Part, budget: &Budget) -> Result<Self, Stop> {
        let mut prover = Prover::default();
        let stated = part.theory.statements.iter().map(|s| prover.premise(&s.formula, budget));
        Ok(Premises { stated: stated.try_collect()?, prover })
    }

    /// Statements that contradict each other, given the `extra` formulas.
    pub fn refute(
        &mut self,
        extra: &[Formula],
        budget: &Budget,
    ) -> Result<Option<Vec<usize>>, Stop> {
        let mut all: Vec<_> = extra.iter().map(|f| self.prover.premise(f, budget)).try_collect()?;
        all.extend(&self.stated);
        Ok(self.prover.refute(&all, budget)?.map(|mut core| {
            core.sort_unstable();
            self.stated.iter().positions(|premise| core.binary_search(premise).is_ok()).collect()
        }))
    }
}

/// Statements that first-order reasoning shows to clash.
pub fn by_logic(part: &Part, budget: &Budget) -> Option<Vec<usize>> {
    let budget = &budget.with_steps(part.options.steps() / 10);
    let mut premises = Premises::new(part, budget).ok()?;
    let plain = premises.refute(&[], budget).ok()?;
    plain.or_else(|| premises.refute(&truths(part), budget).ok()?)
}

/// What holds in every large world at small tolerances: there are many elements, and a class with a
/// positive share of something has an example of it.
fn truths(part: &Part) -> Vec<Formula> {
    let names = part.theory.vocabulary.constants.len();
    let elements = (names..).take((names + 3).min(MAX_ELEMENTS)).map(Const);
    let mut truths = vec![Formula::Distinct(elements.collect())];
    for statement in &part.theory.statements {
        statement.formula.visit(&mut |formula| {
            let Formula::Compare(comparison) = formula else { return };
            let Some(statistic) = Statistic::of(comparison) else { return };
            let tau = part.options.fixed(statistic.tolerance).unwrap_or(RBig::ZERO);
            let bounds = statistic.bounds(true, &tau);
            let Proportion { vars, body, condition } = statistic.proportion;
            let some = |formula| Formula::Exists(vars.clone(), Box::new(formula));
            let example =
                |truth| some(Formula::all([condition.clone(), signed(body.clone(), truth)]));
            let examples = Formula::all([
                Formula::Bool(bounds.lower <= bounds.upper),
                if bounds.lower > RBig::ZERO { example(true) } else { Formula::Bool(true) },
                if bounds.upper < RBig::ONE { example(false) } else { Formula::Bool(true) },
            ]);
            let truth = Formula::all([formula.clone(), some(condition.clone())]).implies(examples);
            truths.push(Formula::Forall(Vec::from_iter(formula.free_vars()), Box::new(truth)));
        });
    }
    truths
}

/// Whether the numbers clash: among the unary statements, or among the shares of tuples.
pub fn by_arithmetic(part: &Part, budget: &Budget) -> bool {
    let budget = &budget.with_steps(part.options.steps() / 20);
    let is_unary = |&symbol: &Symbol| is_unary_symbol(&part.theory, symbol);
    let statements = &part.theory.statements;
    let own =
        statements.iter().positions(|s| s.formula.symbols().iter().all(is_unary)).collect_vec();
    let clashes = |part: &Part| unary(part, budget) == Some(false);
    (own.len() < statements.len() && clashes(&part.select(&own, Vec::new())))
        || tuples::views(part, budget).is_ok_and(|views| views.iter().any(clashes))
}

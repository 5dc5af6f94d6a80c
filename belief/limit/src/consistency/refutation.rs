//! Proofs that a knowledge base with relations has no large world at small tolerances.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_language::{Const, Formula, Proportion};

use super::{tuples, unary};
use crate::prover::{Premise, Prover};
use crate::statistic::Statistic;
use worlds_language::syntax::signed;
use worlds_method::Part;

/// A large world is assumed to have at most this many different elements.
const MAX_ELEMENTS: usize = 7;

/// The statements of a part, ready for proofs.
pub struct Premises<'a> {
    part: &'a Part,
    prover: Prover,
    stated: Vec<Premise>,
}

impl<'a> Premises<'a> {
    pub fn new(part: &'a Part, budget: &Budget) -> Result<Self, Stop> {
        let mut prover = Prover::default();
        let stated = part.theory.statements.iter().map(|s| prover.premise(&s.formula, budget));
        Ok(Premises { part, stated: stated.try_collect()?, prover })
    }

    /// Whether each conjunct of `goal` is shown to follow from the statements.
    pub fn proves(&mut self, goal: &Formula, budget: &Budget) -> Result<bool, Stop> {
        let proofs = goal.conjuncts().iter().map(|goal| self.refute(&[!goal.clone()], budget));
        proofs.process_results(|mut proofs| proofs.all(|proof| proof.is_some()))
    }

    /// Statements that contradict each other in every large world of the `extra` formulas.
    pub fn refute_large(
        &mut self,
        extra: &[Formula],
        budget: &Budget,
    ) -> Result<Option<Vec<usize>>, Stop> {
        match self.refute(extra, budget)? {
            None => self.refute(&[extra, &truths(self.part)].concat(), budget),
            found => Ok(found),
        }
    }

    fn refute(&mut self, extra: &[Formula], budget: &Budget) -> Result<Option<Vec<usize>>, Stop> {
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
    Premises::new(part, budget).ok()?.refute_large(&[], budget).ok()?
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
            let tau = part.options.least(statistic.tolerance);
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
    let own = part.unary_statements();
    let clashes = |part: &Part| unary(part, budget) == Some(false);
    (own.len() < part.origin.len() && clashes(&part.select(&own, Vec::new())))
        || tuples::views(part, budget).is_ok_and(|views| views.iter().any(clashes))
}

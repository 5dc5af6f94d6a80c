//! Proofs by first-order logic about the large worlds of a knowledge base, at small tolerances.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_language::syntax::{is_ground, signed};
use worlds_language::{Formula, Fresh, Proportion, Term};

use crate::prover::{Premise, Prover};
use crate::statistic::{Interval, Statistic};
use crate::subtheory::Subtheory;
use crate::tuning::refuting::MAX_ELEMENTS;

/// The statements of a part, ready for proofs.
pub struct Premises<'a> {
    part: &'a Subtheory,
    prover: Prover,
    stated: Vec<Premise>,
}

impl<'a> Premises<'a> {
    pub fn new(part: &'a Subtheory, budget: &Budget) -> Result<Self, Stop> {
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
pub fn clash(part: &Subtheory, budget: &Budget) -> Result<Option<Vec<usize>>, Stop> {
    Premises::new(part, budget)?.refute_large(&[], budget)
}

/// What holds in every large world at small tolerances. There are many elements, and one that no
/// term without variables denotes. A proportion lies between 0 and 1, and a class with a positive
/// share of something has an example of it.
fn truths(part: &Subtheory) -> Vec<Formula> {
    let mut fresh = Fresh::beyond(part.theory.formulas());
    let count = (part.theory.vocabulary.constants.len() + 3).min(MAX_ELEMENTS);
    let mut truths = vec![Formula::Distinct((0..count).map(|_| fresh.constant()).collect())];
    let (stranger, mut named) = (Term::Const(fresh.constant()), Vec::new());
    for formula in part.theory.formulas() {
        formula.visit(&mut |inner| {
            if let Formula::Equal(a @ Term::Var(_), b) | Formula::Equal(b, a @ Term::Var(_)) = inner
            {
                named.extend([a, b].into_iter().filter(|term| is_ground(term)));
            }
        });
    }
    let differs = |term: &Term| !Formula::Equal(stranger.clone(), term.clone());
    truths.push(Formula::all(named.into_iter().unique().map(differs)));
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
            let truth = match bounds == Interval::UNIT {
                true => formula.clone(),
                false => Formula::all([formula.clone(), some(condition.clone())]).implies(examples),
            };
            truths.push(Formula::Forall(Vec::from_iter(formula.free_vars()), Box::new(truth)));
        });
    }
    truths
}

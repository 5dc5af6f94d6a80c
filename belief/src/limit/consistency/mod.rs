//! Whether a knowledge base has worlds. The theorems of the limit are silent when it has none.

mod clash;
mod corollaries;
mod refutation;
mod template;
mod tuples;
mod witness;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Budget;
use worlds_compiler::{Formula, Statement};

use super::parts::{Part, Parts};
use super::plan::Question;
use super::statistic::signed;
use super::syntax::{claims, leaves};
use super::wording::quote;
use super::{Basis, Consistency, Limit, Options, maxent};
pub use clash::Clash;

/// What is known of the worlds of a knowledge base that was not refuted.
pub struct Standing {
    /// For the knowledge base as a whole.
    pub consistency: Consistency,
    /// The components that are not proved to have worlds at all large sizes.
    pub doubtful: Vec<usize>,
    /// What was found, as a sentence, unless consistency is proved.
    pub finding: Option<String>,
}

impl Standing {
    /// Whether a question's part holds every component that is in doubt.
    pub fn is_within(&self, question: &Question) -> bool {
        self.doubtful.iter().all(|component| question.components.binary_search(component).is_ok())
    }
}

/// Checks each independent part, and finds the statements that clash if one has no worlds.
pub fn check(parts: &Parts, options: &Options, budget: &Budget) -> Result<Standing, Clash> {
    let groups = parts.groups(&[]).into_iter().zip(0..).into_group_map();
    let searches = budget.with_steps(options.steps() / 10);
    let (mut doubtful, mut seen) = (Vec::new(), FxHashMap::default());
    for components in groups.into_values().sorted() {
        let part = parts.part(&components, Vec::new(), options);
        let formulas = part.theory.statements.iter().map(|s| s.formula.clone()).collect_vec();
        let key = (formulas, part.options.tau.clone(), part.theory.priorities.clone());
        match *seen.entry(key).or_insert_with(|| decide(&part, &searches, budget)) {
            Some(true) => {}
            Some(false) => return Err(Clash::within(&part, budget)),
            None => doubtful.extend(components),
        }
    }
    if doubtful.is_empty() {
        return Ok(Standing { consistency: Consistency::Proved, doubtful, finding: None });
    }
    doubtful.sort_unstable();
    let (consistency, finding) =
        witness::search(&parts.part(&doubtful, Vec::new(), options), budget);
    Ok(Standing { consistency, doubtful, finding: Some(finding) })
}

/// Whether a part has worlds at all large sizes, or at none. All parts share the allowance of
/// `searches`, which fail often and so would otherwise add up.
fn decide(part: &Part, searches: &Budget, budget: &Budget) -> Option<bool> {
    unary(part, budget).or_else(|| {
        let proved = || template::exists(part, &searches.with_steps(part.options.steps() / 300));
        match refutation::by_logic(part, budget) {
            Some(_) => Some(false),
            None if proved() => Some(true),
            None => refutation::by_arithmetic(part, budget).then_some(false),
        }
    })
}

/// Whether a part is shown to have no large world at small tolerances.
fn is_refuted(part: &Part, budget: &Budget) -> bool {
    let by_proof =
        || refutation::by_logic(part, budget).is_some() || refutation::by_arithmetic(part, budget);
    unary(part, budget).map_or_else(by_proof, |consistent| !consistent)
}

/// The belief in each general query whose denial, or which itself, clashes with the statements.
pub fn consequences(part: &Part, budget: &Budget) -> Vec<Option<Limit>> {
    let budget = budget.with_steps(part.options.steps() / 20);
    let all = (0..part.origin.len()).collect_vec();
    let clashes = |query: &Statement, truth: bool| {
        let assumed = claims(signed(query.formula.clone(), truth)).into_iter();
        let mut part = part
            .select(&all, assumed.map(|claim| Statement::new(claim, query.span.clone())).collect());
        part.theory.statements.append(&mut part.theory.queries);
        part.origin.resize(part.theory.statements.len(), usize::MAX);
        is_refuted(&part, &budget)
    };
    let belief = |query: &Statement| {
        let is_general =
            leaves(&query.formula).iter().any(|leaf| !matches!(leaf, Formula::Atom(..)));
        let truth = [true, false]
            .into_iter()
            .find(|&truth| is_general && budget.check().is_ok() && clashes(query, !truth))?;
        let mut limit = Limit::value(query, Basis::DirectInference, f64::from(truth));
        limit.explanation.push(format!(
            "{} is {truth} in every large world, once the tolerances are small.",
            quote(&query.formula, &part.theory)
        ));
        Some(limit)
    };
    part.theory.queries.iter().map(belief).collect()
}

/// The decision of the maximum-entropy method, where it applies and finishes.
fn unary(part: &Part, budget: &Budget) -> Option<bool> {
    let budget = budget.with_steps(part.options.steps() / 4);
    maxent::consistency(&part.theory, &part.options, &budget).ok().flatten()
}

//! Whether a knowledge base has worlds. The theorems of the limit are silent when it has none.

mod clash;
mod corollaries;
mod finite;
mod refutation;
mod template;
mod tuples;
mod witness;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Budget;
use worlds_language::{Formula, Statement};

use super::parts::Parts;
use super::plan::Question;
use super::{Basis, Consistency, Limit, Options, Verdict, projection};
pub use clash::Clash;
pub use refutation::Premises;
use witness::Search;
use worlds_language::syntax::{claims, compared, leaves, signed};
use worlds_method::Part;
use worlds_method::wording::quote;

/// A part with more statements than this is first tried for a template.
const LONG: usize = 500;

/// What is known of the worlds of a knowledge base that was not refuted.
pub struct Standing {
    /// For the knowledge base as a whole.
    pub consistency: Consistency,
    /// The components that are not proved to have worlds at all large sizes.
    pub doubtful: Vec<usize>,
    /// What the search for a world found, as a clause, unless consistency is proved.
    finding: String,
    /// Whether that search points to there being no finite world at all.
    is_suspect: bool,
}

impl Standing {
    /// Whether a question's part holds every component that is in doubt.
    pub fn is_within(&self, question: &Question) -> bool {
        self.doubtful.iter().all(|component| question.components.binary_search(component).is_ok())
    }

    /// Adds what is known of consistency to a limit, and withdraws a verdict that is likely to be
    /// about no worlds at all.
    pub fn qualify(&self, limit: &mut Limit, query: &Statement) {
        let finding = &self.finding;
        match limit.consistency {
            Consistency::Unchecked if self.is_suspect => {
                let doubt =
                    format!("The knowledge base may have no large finite world: {finding}.");
                let belief = limit.estimate.map(|p| format!("If it has some, the belief is {p}."));
                *limit = Limit::unknown(query, doubt);
                limit.notes.extend(belief);
            }
            _ if limit.verdict == Verdict::Unknown => {}
            Consistency::Unchecked => limit.notes.push(format!(
                "This assumes that the knowledge base has large worlds, and {finding}."
            )),
            Consistency::Witnessed if self.consistency == Consistency::Witnessed => {
                limit.explanation.push(format!("Consistency is not proved, but {finding}."));
                // The other methods say themselves which sizes they skipped.
                if limit.basis == Some(Basis::DirectInference) {
                    let skipped = "Some sizes may have no world; any such were skipped.";
                    limit.notes.push(skipped.to_owned());
                }
            }
            _ => {}
        }
    }
}

/// Checks each independent part, and finds the statements that clash if one has no worlds.
pub fn check(parts: &Parts, options: &Options, budget: &Budget) -> Result<Standing, Clash> {
    let searches = budget.with_steps(options.steps() / 10);
    let (mut doubtful, mut seen) = (Vec::new(), FxHashMap::default());
    for component in 0..parts.count() {
        let part = parts.part(&[component], Vec::new(), options);
        let formulas = part.theory.statements.iter().map(|s| s.formula.clone()).collect_vec();
        let key = (formulas, part.options.tau.clone(), part.theory.priorities.clone());
        match *seen.entry(key).or_insert_with(|| decide(&part, &searches, budget)) {
            Some(true) => {}
            Some(false) => return Err(Clash::within(&part, budget)),
            None => doubtful.push(component),
        }
    }
    let (consistency, finding) = (Consistency::Proved, String::new());
    let standing = Standing { consistency, doubtful, finding, is_suspect: false };
    match &standing.doubtful[..] {
        [] => Ok(standing),
        doubtful => examine(&parts.part(doubtful, Vec::new(), options), standing, budget),
    }
}

/// Looks for a world of the part that is in doubt, and then for the reason that there is none.
fn examine(part: &Part, standing: Standing, budget: &Budget) -> Result<Standing, Clash> {
    let steps = part.options.steps();
    let search = Search::new(part, [steps / 150, steps / 500], budget);
    let finding = search.finding();
    if search.has_witness() {
        return Ok(Standing { consistency: Consistency::Witnessed, finding, ..standing });
    }
    if finite::refutes(part, budget) {
        return Err(Clash::within(part, budget));
    }
    // Statistics that clash are nearly always refuted, unless they multiply proportions.
    let multiplies = |s: &Statement| compared(&s.formula).nth(1).is_some();
    let is_suspect = search.is_barren()
        && (search.runs_out()
            || part.theory.statements.iter().any(multiplies)
            || Search::without_statistics(part, budget).is_barren());
    Ok(Standing { consistency: Consistency::Unchecked, finding, is_suspect, ..standing })
}

/// Whether a part has worlds at all large sizes, or at none. All parts share the allowance of
/// `searches`, which fail often and so would otherwise add up.
fn decide(part: &Part, searches: &Budget, budget: &Budget) -> Option<bool> {
    let projected = || {
        projection::has_worlds(part, &budget.with_steps(part.options.steps() / 20)).then_some(true)
    };
    // Maximum entropy takes time cubic in the statistics, and a template about linear.
    let is_long = part.theory.statements.len() > LONG;
    if is_long && template::exists(part, &budget.with_steps(part.options.steps() / 20)) {
        return Some(true);
    }
    unary(part, budget).or_else(projected).or_else(|| {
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
    let by_any_proof = || by_proof() || finite::refutes(part, budget);
    unary(part, budget).map_or_else(by_any_proof, |consistent| !consistent)
}

/// The belief in each general query whose denial, or which itself, clashes with the statements.
pub fn consequences(part: &Part, budget: &Budget) -> Vec<Option<Limit>> {
    let budget = budget.with_steps(part.options.steps() / 20);
    let all = (0..part.origin.len()).collect_vec();
    let clashes = |query: &Statement, truth: bool| {
        is_refuted(&part.assuming(&all, claims(signed(query.formula.clone(), truth))), &budget)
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
    worlds_maxent::consistency(&part.theory, &part.options, &budget).ok().flatten()
}

//! Whether a knowledge base has worlds. The theorems of the limit are silent when it has none.

mod clash;
mod refutation;
mod template;
mod tuples;
mod witness;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Error};

use super::parts::{Part, Parts};
use super::plan::Question;
use super::{Consistency, Options, maxent};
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
        let proved = || template::exists(part, &searches.with_steps(part.options.steps() / 200));
        match refutation::by_logic(part, budget) {
            Some(_) => Some(false),
            None if proved() => Some(true),
            None => refutation::by_arithmetic(part, budget).then_some(false),
        }
    })
}

/// The decision of the maximum-entropy method, where it applies and finishes.
fn unary(part: &Part, budget: &Budget) -> Option<bool> {
    let budget = budget.with_steps(part.options.steps() / 4);
    maxent::consistency(&part.theory, &part.options, &budget).unwrap_or_else(|_: Error| None)
}

//! A minimal set of statements that have no world together.

use itertools::Itertools;
use worlds_base::Budget;
use worlds_language::Theory;

use super::{is_refuted, refutation};
use worlds_method::Part;
use worlds_method::wording::{lines, listing};

/// The most statements that are quoted.
const MAX_LISTED: usize = 30;

/// Statements that are proved to have no large world at small tolerances.
pub struct Clash {
    /// Indices into the statements of the whole theory, in order.
    statements: Vec<usize>,
    /// Whether leaving each one out was tried, and left no refutation.
    minimal: bool,
}

impl Clash {
    /// A clash within a part that is known to have no worlds.
    pub fn within(part: &Part, budget: &Budget) -> Self {
        let budget = &budget.with_steps(part.options.steps() / 5);
        let start =
            refutation::by_logic(part, budget).unwrap_or_else(|| (0..part.origin.len()).collect());
        let mut statements = start.iter().map(|&i| part.origin[i]).sorted().dedup().collect_vec();
        let clashes = |kept: &[usize]| {
            let claims = part.origin.iter().positions(|origin| kept.binary_search(origin).is_ok());
            let part = part.select(&claims.collect_vec(), Vec::new());
            budget.spend(5000 * part.origin.len() as u64).is_ok() && is_refuted(&part, budget)
        };
        // Runs of statements are left out, of half the length each round.
        let mut run = statements.len();
        while run > 1 {
            run = run.div_ceil(2);
            let mut start = 0;
            while start < statements.len() && budget.check().is_ok() {
                let rest = statements.get(start + run..).unwrap_or_default();
                let kept = [&statements[..start], rest].concat();
                if clashes(&kept) { statements = kept } else { start += run }
            }
        }
        Clash { minimal: clashes(&statements) && budget.check().is_ok(), statements }
    }

    /// What to tell the user.
    pub fn notes(&self, theory: &Theory) -> Vec<String> {
        let place = lines(theory, self.statements.iter().copied());
        let summary = match (self.statements.len(), self.minimal) {
            (1, _) => format!("No large world satisfies {place}."),
            (_, true) => {
                format!("No large world satisfies {place} together; the proof needs each of them.")
            }
            (_, false) => {
                format!("No large world satisfies {place} together; fewer of them may clash too.")
            }
        };
        let listed =
            self.statements.iter().take(MAX_LISTED).map(|&i| listing(&theory.statements[i]));
        [summary].into_iter().chain(listed).collect()
    }
}

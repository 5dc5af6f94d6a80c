//! A minimal set of statements that have no large world together, and what may be done about it.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::Budget;
use worlds_finite::{fixed_size, rounding};
use worlds_language::{Theory, Tolerance};
use worlds_method::Remark;
use worlds_method::explanation::{Lines, Quote, Worlds};

use super::checks::{QUICK, examine, is_refuted};
use super::existence::Existence;
use super::logic;
use crate::subtheory::Subtheory;
use crate::tuning::{CLASH_SHARE, MAX_QUOTED_STATEMENTS, STEPS_PER_SELECTED};

/// What to tell the user of a `part` of `theory` that is known to have no large world.
pub fn explain_clash(theory: &Theory, part: &Subtheory, budget: &Budget) -> Vec<Remark> {
    let budget = &budget.with_steps((part.options.steps() as f64 * CLASH_SHARE) as u64);
    let (statements, is_minimal) = minimise(part, budget);
    let lines = Lines::of(theory, statements.iter().copied());
    let quote = |&i: &usize| {
        Worlds::Statement(Lines::of(theory, [i]), Quote::written(&theory.statements[i]))
    };
    // One line, such as a `sort` line, may stand for several statements.
    let different = statements.iter().unique_by(|&&i| theory.statements[i].span.text());
    let quoted = different.take(MAX_QUOTED_STATEMENTS).map(quote);
    let hint = fixed_size(&part.theory, budget).map(Worlds::FixedSize);
    let hint = hint.or_else(|| rounding_error(part, &statements, budget).map(Worlds::Rounded));
    let remarks = [Worlds::Clash { lines, is_minimal }].into_iter().chain(quoted).chain(hint);
    remarks.map(Remark::from).collect()
}

/// How far rounding may have moved the numbers of the clashing statements, if the part has large
/// worlds at that tolerance.
fn rounding_error(part: &Subtheory, clashing: &[usize], budget: &Budget) -> Option<RBig> {
    let error = rounding(&select(part, clashing).theory)?;
    let mut loose = part.clone();
    let widened = |i| Some(part.options.least(Some(Tolerance(i))).max(error.clone()));
    loose.options.tau = (0..part.theory.tolerances.len()).map(widened).collect();
    let found = examine(QUICK, loose, |share| part.options.effort.mul_f64(share), budget).ok()?;
    found.existence.is_some_and(|existence| existence != Existence::Never).then_some(error)
}

/// What a part has of these statements of the whole theory.
fn select(part: &Subtheory, statements: &[usize]) -> Subtheory {
    let claims = part.origin.iter().positions(|origin| statements.binary_search(origin).is_ok());
    part.select(&claims.collect_vec(), Vec::new())
}

/// The statements of the whole theory that clash, and whether the proof needs each of them.
fn minimise(part: &Subtheory, budget: &Budget) -> (Vec<usize>, bool) {
    let core = logic::clash(part, budget).ok().flatten().unwrap_or_else(|| part.all());
    let mut statements = core.iter().map(|&i| part.origin[i]).sorted().dedup().collect_vec();
    let clashes = |kept: &[usize]| {
        let part = select(part, kept);
        budget.spend(STEPS_PER_SELECTED * part.origin.len() as u64).is_ok()
            && matches!(is_refuted(part, budget), Ok(true))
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
    let is_minimal = clashes(&statements) && budget.check().is_ok();
    (statements, is_minimal)
}

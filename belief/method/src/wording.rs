//! The phrases that notes and explanations share.

use std::collections::BTreeSet;

use itertools::Itertools;
use worlds_base::Stop;
use worlds_language::{Formula, Statement, Theory};

use super::explanation::{Lines, Quote};
use super::{Limit, Verdict};

/// Irrelevant statements are listed only up to this many.
const MAX_IRRELEVANT: usize = 100;

/// A formula between backquotes.
pub fn quote(formula: &Formula, theory: &Theory) -> String {
    Quote::of(formula, theory).to_string()
}

/// Why a method ended early.
pub fn stopped(method: &str, stop: Stop) -> String {
    match stop {
        Stop::Interrupted => "The work was interrupted.".to_owned(),
        _ => format!("{method} did not finish: {stop}."),
    }
}

/// Whether a statement comes from a flag such as `--given`, and so has no line.
fn is_from_flag(statement: &Statement) -> bool {
    statement.span.source.name().starts_with("--")
}

/// Where some statements are: "line 3", or "lines 1, 4-7 and --given `P(A)`".
pub fn lines(theory: &Theory, statements: impl IntoIterator<Item = usize>) -> String {
    Lines::of(theory, statements).to_string()
}

/// Which statements are in none of the sets that an answer `used`, if any are.
pub fn irrelevance(theory: &Theory, used: &[&BTreeSet<usize>]) -> Option<String> {
    let (count, total) = (used.iter().map(|set| set.len()).sum::<usize>(), theory.statements.len());
    if used.iter().any(|set| set.len() == total) {
        return None;
    }
    if total > count + MAX_IRRELEVANT {
        return Some(format!(
            "At most {count} of the {total} statements are relevant to this query."
        ));
    }
    let used: BTreeSet<usize> = used.iter().copied().flatten().copied().collect();
    let idle = (0..total).filter(|i| !used.contains(i)).collect_vec();
    (!idle.is_empty()).then(|| format!("Irrelevant to this query: {}.", lines(theory, idle)))
}

/// A statement with its place, as a note of its own.
pub fn listing(statement: &Statement) -> String {
    match is_from_flag(statement) {
        true => format!("{}: {}", statement.span.source.name(), Quote::written(statement)),
        false => format!("Line {}: {}", statement.span.line(), Quote::written(statement)),
    }
}

/// How to get an answer by sharing a tolerance's name, where that is likely to be what was meant.
pub fn tolerance_advice(theory: &Theory, query: &Formula, limit: &Limit) -> Option<String> {
    let dependent = limit.verdict == Verdict::ToleranceDependent;
    if !dependent && limit.verdict != Verdict::Unknown {
        return None;
    }
    let asked = query.tolerances();
    let is_shared = |s: &Statement| !s.formula.tolerances().is_disjoint(&asked);
    if !asked.is_empty() && !theory.statements.iter().any(is_shared) {
        let blind = without_tolerances(query);
        let twin = theory.statements.iter().position(|s| without_tolerances(&s.formula) == blind);
        let partner = twin.map_or("a statement".to_owned(), |twin| lines(theory, [twin]));
        return (dependent || twin.is_some()).then(|| {
            format!(
                "The query has a tolerance of its own. To share that of {partner}, give both the \
                 same name, as in `~>_1` or `~=_1`."
            )
        });
    }
    dependent.then(|| {
        "Statements of equal strength can share a tolerance name, as in `~>_1` or `~=_1`; \
         `tolerance 1 << 2` makes the first the stronger."
            .to_owned()
    })
}

fn without_tolerances(formula: &Formula) -> Formula {
    let mut formula = formula.clone();
    formula.rewrite(&mut |inner| {
        if let Formula::Compare(comparison) = inner {
            comparison.tolerance = None;
        }
    });
    formula
}

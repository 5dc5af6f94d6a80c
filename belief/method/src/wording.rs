//! The phrases that notes and explanations share.

use std::collections::BTreeSet;

use itertools::Itertools;
use worlds_base::Stop;
use worlds_language::{Formula, Statement, Theory};

use super::{Limit, Verdict};

/// The most runs of lines that a phrase lists.
const MAX_RUNS: usize = 12;
/// Irrelevant statements are listed only up to this many.
const MAX_IRRELEVANT: usize = 100;
/// The most characters of a formula that are quoted.
const MAX_QUOTED: usize = 200;

/// A formula between backquotes.
pub fn quote(formula: &Formula, theory: &Theory) -> String {
    quote_text(&formula.display(theory))
}

fn quote_text(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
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
    let statements = statements.into_iter().map(|i| &theory.statements[i]);
    let (flags, written): (Vec<_>, Vec<_>) = statements.partition(|s| is_from_flag(s));
    let numbers = written.iter().map(|s| s.span.line()).sorted().dedup().collect_vec();
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, .., last] if run.len() > 5 => vec![format!("{first}-{last}")],
        _ => run.iter().map(usize::to_string).collect(),
    });
    let flags = flags.iter().map(|s| format!("{} {}", s.span.source.name(), quote_text(&s.text())));
    let mut items = runs.chain(flags.dedup()).take(MAX_RUNS + 1).collect_vec();
    if let Some(extra) = items.get_mut(MAX_RUNS) {
        "others".clone_into(extra);
    }
    let word = ["", "line ", "lines "][numbers.len().min(2)];
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{word}{} and {last}", rest.join(", ")),
        _ => format!("{word}{}", items.concat()),
    }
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
        true => format!("{}: {}", statement.span.source.name(), quote_text(&statement.text())),
        false => format!("Line {}: {}", statement.span.line(), quote_text(&statement.text())),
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

//! Checking an experiment's tolerances and queries against the knowledge bases that they meet.

use itertools::Itertools;
use worlds_base::fields::Item;
use worlds_base::{Diagnostic, Source};
use worlds_finite::Tau;
use worlds_language::{KnowledgeBase, Theory};

use super::files::Input;

/// Reads one setting of the tolerances, such as `1/4` or `0.1 survey=0.01`, into words that are
/// each a value of `--tau`.
pub(super) fn tolerances(text: &str) -> Result<String, String> {
    if text.contains(',') {
        return Err(
            "a setting has no comma: write decimals with a point, and a grid as a list".into()
        );
    }
    let text = text.split('=').map(str::trim).join("=").split_whitespace().join(" ");
    flags(&text).map(|_| text)
}

fn flags(words: &str) -> Result<Vec<Tau>, String> {
    words.split(' ').map(str::parse).collect()
}

/// A fault of the knowledge base itself is left for its jobs to record.
pub(super) fn check(input: &Input, tau: &[Item], queries: &[Item]) -> Result<(), Diagnostic> {
    // One bare number suits every knowledge base.
    let named = tau.iter().filter(|tau| tau.text.contains(['=', ' '])).collect_vec();
    if input.extension != "kb" || named.is_empty() && queries.is_empty() {
        return Ok(());
    }
    let Ok(source) = Source::read(&input.file.path) else { return Ok(()) };
    let Ok(theory) = Theory::parse(&source) else { return Ok(()) };
    let blame = |item: &Item, mut error: Diagnostic| {
        error.message = format!("for {}, {}", input.name, error.message);
        error.at(item.span.clone())
    };
    let mut theories = Vec::new();
    for query in queries {
        let asked = KnowledgeBase::parse(&source, &[], std::slice::from_ref(&query.text));
        theories.push(asked.map_err(|error| blame(query, error))?.theory);
    }
    theories.extend(queries.is_empty().then_some(theory));
    for (theory, tau) in theories.iter().cartesian_product(named) {
        let flags = tau.parse(|text| flags(&tolerances(text)?))?;
        if Tau::settings(&flags, theory).map_err(|error| blame(tau, error))?.len() > 1 {
            return Err(tau
                .span
                .error("this sets a tolerance twice")
                .help("write a grid as a list"));
        }
    }
    Ok(())
}

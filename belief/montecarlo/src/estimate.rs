//! What an estimate consists of.

use std::fmt;

use worlds_base::Span;
use worlds_finite::ConfidenceInterval;
use worlds_language::text::one_line;

/// Why a belief has no number. It displays as a sentence.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// It was proved that no world satisfies the knowledge base.
    NoWorld,
    /// No chain found a world. This statement was the hardest to satisfy, unless the facts were.
    NoWorldFound(Option<Span>),
    /// The chains were not in worlds for long enough.
    TooFewWorlds,
    /// The chains stayed among different worlds, in which the belief differs.
    Disagreement,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Doubt::NoWorld => f.write_str("No world satisfies the knowledge base."),
            Doubt::NoWorldFound(span) => {
                let hardest = match span {
                    Some(span) => format!("`{}`", one_line(span.text())),
                    None => "the evidence".to_owned(),
                };
                write!(
                    f,
                    "No world was found, and there may be none at this size and tolerance. \
                     The hardest part to satisfy was {hardest}."
                )
            }
            Doubt::TooFewWorlds => f.write_str(
                "The chains saw too few worlds for an estimate. More time or a smaller size may help.",
            ),
            Doubt::Disagreement => f.write_str(
                "Chains from different starts disagree, so there is no estimate. The worlds may come \
                 in phases that the chains cannot cross. More time or a smaller size may help.",
            ),
        }
    }
}

/// The beliefs of a theory at one size and one setting of its tolerances.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The belief in each query.
    pub beliefs: Vec<Result<ConfidenceInterval, Doubt>>,
    /// What keeps the theory from having any belief, whatever is asked.
    pub obstacle: Option<Doubt>,
    /// Whether some interval was widened to cover chains that had not mixed.
    pub is_widened: bool,
}

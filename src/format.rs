//! Telling the format of a file.

use worlds_base::Source;
use worlds_language::Model;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A `.kb` file.
    KnowledgeBase,
    /// A `.wfomcs` or `.mln` file.
    Model,
    /// A CNF, KNF, OPB or circuit file.
    Formula,
    /// A `.cl` or `.clq` file.
    Conditionals,
    /// A plausibility space or an experiment.
    Toml,
}

impl Format {
    /// The extension decides. Without a known one, the text does.
    pub fn of(source: &Source) -> Format {
        match source.extension().as_deref() {
            Some("cl" | "clq") => Format::Conditionals,
            Some("toml") => Format::Toml,
            _ if worlds_counter::formats::Format::of(source).is_some() => Format::Formula,
            _ if Model::recognises(source) => Format::Model,
            _ => Format::KnowledgeBase,
        }
    }
}

//! The reader of WFOMC's `.wfomcs` and `.mln` files.

mod lexer;
mod order;
mod sections;
mod sentence;
#[cfg(test)]
mod tests;

use dashu::integer::UBig;
use dashu::rational::RBig;
use worlds_base::{Diagnostic, Source};

use crate::Theory;
use crate::text::in_word;
use lexer::{Kind, tokens};

/// A `.wfomcs` or `.mln` file as a theory and a size.
///
/// The elements that the file names become distinct constants, and a soft rule becomes a weighted
/// predicate that is defined by it.
#[derive(Clone, Debug)]
pub struct Model {
    /// The sentence, cardinality constraints, evidence and weights.
    pub theory: Theory,
    /// The size of the domain.
    pub size: usize,
    /// Whether there are soft rules, whose weights e^w are rounded to 112 bits.
    pub is_rounded: bool,
    /// What was read, but has no effect.
    pub warnings: Vec<Diagnostic>,
}

impl Model {
    /// Whether this is a `.wfomcs` or `.mln` file. If its name does not say, it is taken for one
    /// when a line starts with a backslash or gives a domain, which no line of a `.kb` file can.
    pub fn recognises(source: &Source) -> bool {
        let is_domain = |line: &str| {
            let code = line.split('#').next().unwrap_or_default();
            code.split_once('=').is_some_and(|(name, value)| {
                let name = name.trim();
                let is_size = value.trim().parse::<u64>().is_ok() || value.trim().starts_with('{');
                is_size && name.starts_with(char::is_alphabetic) && name.chars().all(in_word)
            })
        };
        match source.extension().as_deref() {
            Some("wfomcs" | "mln") => true,
            Some("kb") => false,
            _ => source
                .text()
                .split(['\n', '\r'])
                .any(|line| line.starts_with('\\') || is_domain(line)),
        }
    }

    /// Reads either format. Under a name that does not say which, an `.mln` is known by the weight
    /// or the full stop of its first rule.
    pub fn parse(source: &Source) -> Result<Model, Diagnostic> {
        let cursor = tokens(source)?;
        let ends_rule = |kind: &Kind| matches!(kind, Kind::Mark('.') | Kind::End);
        let is_mln = match source.extension().as_deref() {
            Some(extension @ ("wfomcs" | "mln")) => extension == "mln",
            _ if matches!(cursor.peek(), Kind::Number | Kind::Mark('+' | '-')) => true,
            _ => (0..).map(|at| cursor.ahead(at)).find(ends_rule) != Some(Kind::End),
        };
        let mut parser = sentence::Parser::new(cursor);
        if is_mln { parser.rules() } else { parser.sentence() }?;
        parser.sections(!is_mln)
    }

    /// The ways to place the named elements in the domain. The theory counts each of the
    /// file's structures once for each of them, so its count is to be divided by this.
    pub fn placements(&self) -> RBig {
        let named = self.theory.vocabulary.constants.len();
        (0..named).map(|i| UBig::from(self.size.saturating_sub(i))).product::<UBig>().into()
    }
}

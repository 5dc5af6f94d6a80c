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
    /// Whether there are soft rules, whose weights e^w are rounded to 53 bits.
    pub is_rounded: bool,
    /// What was read, but has no effect.
    pub warnings: Vec<Diagnostic>,
}

impl Model {
    /// Reads a `.wfomcs` file.
    pub fn parse_wfomcs(source: &Source) -> Result<Model, Diagnostic> {
        let mut parser = sentence::Parser::new(source)?;
        parser.sentence()?;
        parser.sections(true)
    }

    /// Reads an `.mln` file.
    pub fn parse_mln(source: &Source) -> Result<Model, Diagnostic> {
        let mut parser = sentence::Parser::new(source)?;
        parser.rules()?;
        parser.sections(false)
    }

    /// The ways to place the named elements in the domain. The theory counts each of the
    /// file's structures once for each of them, so its count is to be divided by this.
    pub fn placements(&self) -> RBig {
        let named = self.theory.vocabulary.constants.len();
        (0..named).map(|i| UBig::from(self.size.saturating_sub(i))).product::<UBig>().into()
    }
}

//! The reader of `.kb` files.

mod advice;
mod arithmetic;
mod formulas;
mod lexer;
mod lint;
mod statements;
#[cfg(test)]
mod tests;

use worlds_base::{Diagnostic, Source};

use crate::Theory;
use crate::symbols::SymbolTable;

/// A `.kb` file that has been read, with what is needed to point out its likely slips.
pub struct KnowledgeBase {
    /// What the file says.
    pub theory: Theory,
    symbols: SymbolTable,
    doubts: Vec<Diagnostic>,
}

impl KnowledgeBase {
    /// Reads a file, adds the statements `given`, and asks `queries` in place of the file's own if
    /// there are any. The vocabulary is every symbol in all of them.
    pub fn parse(
        source: &Source,
        given: &[String],
        queries: &[String],
    ) -> Result<KnowledgeBase, Diagnostic> {
        let mut reader = statements::Reader::default();
        reader.read(source, "")?;
        for (i, text) in given.iter().enumerate() {
            reader.read(&Source::new("--given", text), &format!("given{}:", i + 1))?;
        }
        if !queries.is_empty() {
            reader.theory.queries.clear();
        }
        for (i, text) in queries.iter().enumerate() {
            reader.read_query(&Source::new("--query", text), &format!("query{}:", i + 1))?;
        }
        reader.finish()
    }
}

impl Theory {
    /// Reads a `.kb` file.
    pub fn parse(source: &Source) -> Result<Theory, Diagnostic> {
        Ok(KnowledgeBase::parse(source, &[], &[])?.theory)
    }

    /// Reads the text of a `.kb` file.
    pub fn from_text(text: &str) -> Result<Theory, Diagnostic> {
        Theory::parse(&Source::new("<text>", text))
    }
}

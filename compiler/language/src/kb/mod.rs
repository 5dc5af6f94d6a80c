//! The reader of `.kb` files.

mod advice;
mod arithmetic;
mod declarations;
mod formulas;
mod inference;
mod lexer;
mod lint;
mod queries;
mod reader;
mod statements;
#[cfg(test)]
mod tests;

use worlds_base::{Diagnostic, Source};

pub use reader::{Additions, KnowledgeBase};

use crate::{Question, Theory};

impl KnowledgeBase {
    /// [`KnowledgeBase::read`], for a caller that answers only closed formulas: it is an error to
    /// ask an open, conditional or numeric query. Query i of the theory is then the i-th one asked.
    pub fn parse(
        source: &Source,
        given: &[String],
        queries: &[String],
    ) -> Result<KnowledgeBase, Diagnostic> {
        let additions =
            Additions { given: given.to_vec(), queries: queries.to_vec(), ..Additions::default() };
        let knowledge = KnowledgeBase::read(source, &additions)?;
        let is_plain = |question: &&Question| !question.is_open && question.outright().is_some();
        match knowledge.questions.iter().find(|question| !is_plain(question)) {
            Some(question) => Err(question.span.error("only a closed formula can be asked here")),
            None => Ok(knowledge),
        }
    }
}

impl Theory {
    /// Reads a `.kb` file. Its conditional and numeric queries are left out, since only the
    /// [`KnowledgeBase::questions`] can hold them.
    pub fn parse(source: &Source) -> Result<Theory, Diagnostic> {
        Ok(KnowledgeBase::read(source, &Additions::default())?.theory)
    }

    /// [`Theory::parse`], for text that is in memory.
    pub fn from_text(text: &str) -> Result<Theory, Diagnostic> {
        Theory::parse(&Source::new("<text>", text))
    }
}

//! The reader of `.kb` files.

mod advice;
mod arithmetic;
mod declarations;
mod formulas;
mod knowledge;
mod lexer;
mod lint;
mod names;
mod parameters;
mod parser;
mod queries;
mod statements;
#[cfg(test)]
mod tests;

pub use knowledge::{Additions, KnowledgeBase};
pub use names::{constant_spelling, symbol_spelling};

//! Sorts, questions and the transformations of a theory, held against enumeration.

mod expansion;
mod parts;
mod questions;
mod sorts;

use dashu::rational::RBig;
use worlds_base::{Budget, Diagnostic, Source};
use worlds_language::{Additions, Counts, KnowledgeBase, Theory, Tolerances, enumerate};

/// The counts at size `n`, with every tolerance at 1/5.
fn counts(theory: &Theory, n: usize) -> Counts {
    let tau = Tolerances::uniform(theory, &RBig::from_parts(1.into(), 5u8.into()));
    enumerate(theory, n, &[tau], &Budget::unlimited()).unwrap().remove(0)
}

/// Reads a text in which `; ` stands for the end of a line.
fn read(text: &str) -> Result<KnowledgeBase, Diagnostic> {
    read_with(text, &Additions::default())
}

fn read_with(text: &str, additions: &Additions) -> Result<KnowledgeBase, Diagnostic> {
    KnowledgeBase::read(&Source::new("a.kb", text.replace("; ", "\n")), additions)
}

fn knowledge(text: &str) -> KnowledgeBase {
    read(text).unwrap_or_else(|error| panic!("{error}"))
}

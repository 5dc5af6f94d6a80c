//! How a circuit file carries its weights and its projection.
//!
//! Neither layout has a place for them, and other tools stop at a comment. A second file would be
//! lost in a pipe or a copy, and the count would silently change. So the annotation lines are spelled
//! in the layout's own syntax, by nodes that the root does not reach: one true node for each
//! character of [`ALPHABET`], and one AND, the *carrier*, whose children are the text.

use worlds_base::{Budget, Error, Source};

use crate::Problem;
use crate::formats::Task;
use crate::formats::write::Lines;

/// The characters of annotation lines. A digit stands at its own place.
pub(super) const ALPHABET: &[u8] = b"0123456789 -/\nabceghilmoprstvwBILMPSTUY";

/// The annotation lines of a problem, as places in the alphabet. A plain count has none.
pub(super) fn spell(problem: &Problem, budget: &Budget) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    let mut lines = Lines::new(&mut text, budget);
    lines.annotations(problem, "c ", "p weight ")?;
    if Task::of(problem).projected {
        lines.put("c p variables ").number(problem.variables()).end("")?;
    }
    lines.flush()?;
    let place = |byte| ALPHABET.iter().position(|&known| known == byte);
    Ok(text.into_iter().map(|byte| place(byte).expect("the alphabet is complete") as u8).collect())
}

/// The annotation lines that these children spell, if they are those of a carrier in `circuit`.
pub(super) fn read(places: impl Iterator<Item = usize>, circuit: &Source) -> Option<Source> {
    let text: String =
        places.map(|place| Some(*ALPHABET.get(place)? as char)).collect::<Option<_>>()?;
    text.starts_with("c ")
        .then(|| Source::new(format!("the annotations of {}", circuit.name()), text))
}

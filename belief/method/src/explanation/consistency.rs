//! What the check for large worlds says.

use std::fmt;

use dashu::rational::RBig;
use worlds_base::Stop;
use worlds_base::number::short_form;

use super::driver::capitalised;
use super::{Lines, Quote};
use crate::{Belief, Range};

/// A remark on whether a knowledge base has large worlds.
#[derive(Clone, Debug, PartialEq)]
pub enum Worlds {
    /// These statements have no large world together.
    Clash {
        /// Where they are.
        lines: Lines,
        /// Whether the proof fails without any one of them.
        is_minimal: bool,
    },
    /// One statement of a clash.
    Statement(Lines, Quote),
    /// The statements leave only this size.
    FixedSize(usize),
    /// The statements have large worlds if each number may be off by this much.
    Rounded(RBig),
    /// These statements were neither shown to have large worlds nor refuted.
    Unsettled(Lines),
    /// The search for large worlds was cut short.
    Stopped(Stop),
    /// What the answer would be if there were large worlds.
    Provisional(Belief),
    /// Large worlds were found, but not at every size.
    SizesSkipped,
}

impl fmt::Display for Worlds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Worlds::Clash { lines, is_minimal } => {
                let rest = match (lines.count(), is_minimal) {
                    (1, _) => "",
                    (_, true) => " together; the proof needs each of them",
                    (_, false) => " together; fewer of them may clash too",
                };
                write!(f, "No large world satisfies {lines}{rest}.")
            }
            Worlds::Statement(line, text) if line.is_in_file() => {
                write!(f, "{}: {text}", capitalised(line))
            }
            Worlds::Statement(place, _) => write!(f, "{place}"),
            Worlds::FixedSize(n) => write!(
                f,
                "The knowledge base fixes its own size, so there is no limit to take. Ask for the \
                 beliefs at N = {n}."
            ),
            Worlds::Rounded(error) => write!(
                f,
                "The numbers may only have been rounded: they fit together if each is off by up to \
                 {0}. Make them agree exactly, write `+- {0}` after each, or fix the tolerance \
                 at {0}.",
                short_form(error)
            ),
            Worlds::Unsettled(lines) => write!(
                f,
                "The knowledge base may have no large world: none was found for {lines}, and no \
                 contradiction was found either."
            ),
            Worlds::Stopped(Stop::Interrupted) => write!(f, "The work was interrupted."),
            Worlds::Stopped(Stop::Memory) => write!(f, "The search for one ran out of memory."),
            Worlds::Stopped(Stop::Steps | Stop::Time) => write!(
                f,
                "The search for one did not finish in the time allowed. More time may help."
            ),
            Worlds::Provisional(belief) => {
                write!(f, "If there are large worlds, the belief ")?;
                match belief {
                    Belief::Value(value, range) if range.lower < range.upper => {
                        write!(f, "is about {value:.4}.")
                    }
                    Belief::Value(value, _) => write!(f, "is {value}."),
                    Belief::Oscillates(Range { lower, upper }) => {
                        write!(f, "oscillates between {lower:.4} and {upper:.4}.")
                    }
                    _ => write!(f, "depends on how the tolerances shrink."),
                }
            }
            Worlds::SizesSkipped => {
                write!(f, "Some sizes may have no world; any such were skipped.")
            }
        }
    }
}

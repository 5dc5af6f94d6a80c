//! Other tools' files: DIMACS CNF, KNF, OPB, and the `.nnf` circuits of c2d and d4.

mod annotations;
mod dimacs;
mod instance;
mod nnf;
mod opb;
mod scanner;
mod write;

pub use crate::tuning::MAX_VARIABLES;
pub use instance::{Ind, Instance, Reading, Task};
pub use nnf::{Layout, write_circuit};
pub use write::{Syntax, write};

use worlds_base::{Budget, Diagnostic, Error, Source};

use scanner::Scanner;

/// The most bytes in a file, so that its literals and edges can be numbered in 32 bits.
const MAX_BYTES: usize = u32::MAX as usize;

/// The kinds of file that [`read`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// DIMACS: CNF or KNF, as its header says.
    Dimacs,
    /// Linear pseudo-Boolean constraints.
    Opb,
    /// A circuit in c2d's or d4's layout.
    Nnf,
}

impl Format {
    /// The format that the extension names or, failing that, that the first lines show.
    pub fn of(source: &Source) -> Option<Format> {
        match source.extension().as_deref() {
            Some("cnf" | "knf" | "dimacs" | "wcnf" | "pcnf") => return Some(Format::Dimacs),
            Some("opb") => return Some(Format::Opb),
            Some("nnf" | "ddnnf") => return Some(Format::Nnf),
            Some("kb" | "wfomcs" | "mln") => return None,
            _ => {}
        }
        let mut scanner = Scanner::new(source);
        while scanner.next_line() {
            let (first, second) = (scanner.word()?, scanner.word().unwrap_or_default());
            match first {
                "p" if second.ends_with("nf") => return Some(Format::Dimacs),
                "nnf" | "o" | "a" | "t" | "f" if second.parse::<u64>().is_ok() => {
                    return Some(Format::Nnf);
                }
                _ if first.starts_with('*') => return Some(Format::Opb),
                _ if first.starts_with('c') => scanner.skip_line(),
                _ => return None,
            }
        }
        None
    }
}

/// Reads a file in any [`Format`].
pub fn read(source: &Source, reading: &Reading, budget: &Budget) -> Result<Instance, Error> {
    if source.text().len() > MAX_BYTES {
        return Err(Error::TooLarge(Diagnostic::new(format!(
            "{} is past the limit of 4 GiB",
            source.name()
        ))));
    }
    match Format::of(source) {
        Some(Format::Dimacs) => dimacs::read(source, reading, budget),
        Some(Format::Opb) => opb::read(source, reading, budget),
        Some(Format::Nnf) => nnf::read(source, reading, budget),
        None => Err(Diagnostic::new(format!("cannot tell the format of {}", source.name()))
            .help("name it .cnf, .knf, .opb or .nnf, or begin it with a header such as `p cnf 3 2`")
            .into()),
    }
}

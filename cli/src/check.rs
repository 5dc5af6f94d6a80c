//! `worlds check`.

use std::path::PathBuf;

use worlds_base::{Error, Source};

use crate::propositional::{self, Input};
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds check formula.cnf
  worlds check circuit.nnf";

/// Look for errors in a file, and say what it holds
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .cnf, .knf, .opb or .nnf file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args, session: &Session) -> Result<(), Error> {
    let source = Source::read(&args.file)?;
    propositional::check(session, &source, &args.input)
}

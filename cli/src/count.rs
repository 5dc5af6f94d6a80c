//! `worlds count`.

use std::path::PathBuf;

use worlds_base::{Error, Source};

use crate::propositional::{self, Input};
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds count formula.cnf
  worlds count formula.cnf.xz --time 60s --json
  worlds count circuit.nnf --assume 1,-2 --marginals
  worlds count sampling.cnf --ind projection";

/// Count models exactly
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .cnf, .knf, .opb or .nnf file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    input: Input,
    /// Also give the probability that each variable is true
    #[arg(long)]
    marginals: bool,
}

pub fn run(args: Args, session: &Session) -> Result<(), Error> {
    let source = Source::read(&args.file)?;
    propositional::count(session, &source, &args.input, args.marginals)
}

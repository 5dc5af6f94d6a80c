//! `worlds sample`.

use std::path::PathBuf;

use worlds_base::{Error, Source};

use crate::propositional::{self, Input};
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds sample formula.cnf --count 10 --seed 7
  worlds sample circuit.nnf --assume 3 --json";

/// Draw models uniformly, or in proportion to their weights
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .cnf, .knf, .opb or .nnf file, or - for standard input
    file: PathBuf,
    /// How many to draw
    #[arg(long, value_name = "K", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same samples
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args, session: &Session) -> Result<(), Error> {
    let source = Source::read(&args.file)?;
    propositional::sample(session, &source, &args.input, args.count, args.seed)
}

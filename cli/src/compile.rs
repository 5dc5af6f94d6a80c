//! `worlds compile`.

use std::path::PathBuf;

use worlds_base::{Error, Source};

use crate::propositional::{self, Input, Layout};
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds compile formula.cnf -o formula.nnf
  worlds compile formula.cnf --format d4 -o formula.nnf";

/// Compile to a decision-DNNF circuit
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .cnf, .knf or .opb file, a .nnf file to convert, or - for standard input
    file: PathBuf,
    /// Where to write the circuit [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Whose format to write
    #[arg(long, value_enum, default_value_t)]
    format: Layout,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args, session: &Session) -> Result<(), Error> {
    let source = Source::read(&args.file)?;
    propositional::compile(session, &source, &args.input, args.format, args.output.as_deref())
}

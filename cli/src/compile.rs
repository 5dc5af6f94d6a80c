//! `worlds compile`.

use std::path::PathBuf;

use worlds_base::Error;

use crate::knowledge::{Kind, Knowledge};
use crate::propositional::{self, Input, Layout};
use crate::relational;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds compile examples/posets.kb -n 4 -o posets.nnf
  worlds compile formula.cnf -o formula.nnf
  worlds compile formula.cnf --format d4 -o formula.nnf";

/// Compile to a decision-DNNF circuit
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Compile {
    /// A .kb, .cnf, .knf or .opb file, a .nnf file to convert, or - for standard input
    file: PathBuf,
    /// Where to write the circuit [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Whose format to write
    #[arg(long, value_enum, default_value_t)]
    format: Layout,
    #[command(flatten)]
    knowledge: Knowledge,
    #[command(flatten)]
    input: Input,
}

impl Compile {
    pub fn run(self, session: &Session) -> Result<(), Error> {
        let source = session.read(&self.file, self.output.as_deref())?;
        if self.knowledge.kind(&source)? != Kind::Propositional {
            self.input.forbid(&source)?;
            let instance = self.knowledge.instance(session, &source)?;
            return relational::compile(session, instance, self.format, self.output.as_deref());
        }
        propositional::compile(session, &source, &self.input, self.format, self.output.as_deref())
    }
}

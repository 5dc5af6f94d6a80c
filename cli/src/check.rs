//! `worlds check`.

use std::path::PathBuf;

use worlds_base::Error;

use crate::knowledge::{Kind, Knowledge};
use crate::propositional::{self, Input};
use crate::relational;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds check examples/elephant.kb
  worlds check formula.cnf
  worlds check circuit.nnf";

/// Look for errors in a file, and say what it holds
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// A .kb, .wfomcs, .mln, .cnf, .knf, .opb or .nnf file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    knowledge: Knowledge,
    #[command(flatten)]
    input: Input,
}

impl Check {
    pub fn run(self, session: &Session) -> Result<(), Error> {
        let source = session.read(&self.file, None)?;
        if self.knowledge.kind(&source)? != Kind::Propositional {
            self.input.forbid(&source)?;
            return relational::check(session, &source, &self.knowledge);
        }
        propositional::check(session, &source, &self.input)
    }
}

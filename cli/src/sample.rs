//! `worlds sample`.

use std::path::PathBuf;

use worlds_base::Error;

use crate::knowledge::{Kind, Knowledge};
use crate::propositional::{self, Input};
use crate::relational;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds sample examples/elephant.kb -n 6 --tau 1/4 --count 3
  worlds sample formula.cnf --count 10 --seed 7
  worlds sample circuit.nnf --assume 3 --json";

/// Draw worlds or models uniformly, or in proportion to their weights
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Sample {
    /// A .kb, .cnf, .knf, .opb or .nnf file, or - for standard input
    file: PathBuf,
    /// How many to draw
    #[arg(long, value_name = "K", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same samples
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    knowledge: Knowledge,
    #[command(flatten)]
    input: Input,
}

impl Sample {
    pub fn run(self, session: &Session) -> Result<(), Error> {
        let source = session.read(&self.file, None)?;
        if self.knowledge.kind(&source)? != Kind::Propositional {
            self.input.forbid(&source)?;
            let instance = self.knowledge.instance(session, &source)?;
            return relational::sample(session, instance, self.count, self.seed);
        }
        propositional::sample(session, &source, &self.input, self.count, self.seed)
    }
}

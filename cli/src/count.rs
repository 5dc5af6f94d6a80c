//! `worlds count`.

use std::path::PathBuf;

use worlds_base::{Diagnostic, Error};
use worlds_ground::Share;

use crate::counting::Counting;
use crate::knowledge::{Kind, Knowledge};
use crate::propositional::{self, Input};
use crate::relational;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds count examples/posets.kb -n 8
  worlds count formula.cnf
  worlds count formula.cnf.xz --time 60s --json
  worlds count circuit.nnf --assume 1,-2 --marginals
  worlds count sampling.cnf --ind projection";

/// Count models or worlds exactly
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Count {
    /// A .kb, .wfomcs, .mln, .cnf, .knf, .opb or .nnf file, or - for standard input
    file: PathBuf,
    /// Count only share I of K; the K shares add up to the whole
    #[arg(long, value_name = "I/K", value_parser = parse_share, conflicts_with = "marginals")]
    share: Option<Share>,
    /// Also give the probability that each variable is true
    #[arg(long)]
    marginals: bool,
    #[command(flatten)]
    knowledge: Knowledge,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    input: Input,
}

fn parse_share(text: &str) -> Result<Share, &'static str> {
    let numbers =
        text.split_once('/').and_then(|(i, k)| i.parse::<u32>().ok().zip(k.parse::<u32>().ok()));
    let (i, k) =
        numbers.filter(|&(i, k)| (1..=k).contains(&i)).ok_or("expected I/K, with I from 1 to K")?;
    Ok(Share { index: i as usize - 1, of: k as usize })
}

impl Count {
    pub fn run(self, session: &Session) -> Result<(), Error> {
        let source = session.read(&self.file, None)?;
        if self.knowledge.kind(&source)? == Kind::Propositional {
            self.counting.require_ground(source.name())?;
            return propositional::count(session, &source, &self.input, self.marginals, self.share);
        }
        self.input.forbid(&source)?;
        if self.marginals {
            let error = Diagnostic::new("--marginals is for CNF, KNF, OPB and circuit files");
            return Err(error.help("`worlds belief -n N -q FORMULA` gives a probability").into());
        }
        relational::count(session, &source, &self.knowledge, &self.counting, self.share)
    }
}

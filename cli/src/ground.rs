//! `worlds ground`: the grounding of a knowledge base, for another tool.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use itertools::Itertools;
use serde_json::json;
use worlds_base::{Error, plain_extension, write_file};
use worlds_counter::encoding::Encoding;
use worlds_counter::formats::{Syntax, write};
use worlds_ground::{Grounding, grounding};

use crate::knowledge::{Instance, Knowledge};
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  worlds ground examples/posets.kb -n 4 > posets.cnf
  worlds ground examples/hepatitis.kb -n 20 --tau 1/10 -q 'Hep(Eric)' -o hepatitis.opb.gz";

/// Write a knowledge base as a file with one model for each world
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Ground {
    /// A .kb file, or - for standard input
    file: PathBuf,
    /// The language to write [default: cnf, or what the name after -o ends in]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// How to write sums as clauses
    #[arg(long, value_enum, default_value = "diagram")]
    encoding: EncodingName,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    knowledge: Knowledge,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// DIMACS clauses
    Cnf,
    /// Clauses and cardinality constraints
    Knf,
    /// Linear inequalities
    Opb,
}

#[derive(Clone, Copy, ValueEnum)]
enum EncodingName {
    /// A decision diagram over the literals
    Diagram,
    /// A tree of unary counts
    Totalizer,
    /// A binary sum: the smallest, and the hardest to count
    Adder,
}

impl Ground {
    pub fn run(self, session: &Session) -> Result<(), Error> {
        let budget = &session.budget;
        let source = session.read(&self.file, self.output.as_deref())?;
        let Instance { theory, n, tau } = self.knowledge.instance(session, &source)?;
        let Grounding { problem, atoms } = grounding(&theory, n, &tau, None, budget)?;
        let names = || (0..atoms.count()).map(|atom| atoms.name(&theory.vocabulary, atom));
        let fill = |out: &mut dyn Write| {
            let values = theory.tolerances.iter().zip(&tau.0);
            let setting = values.map(|(name, value)| format!("tolerance {name} = {value}"));
            let atoms = names().zip(1..).map(|(name, variable)| format!("atom {variable} {name}"));
            let heading = format!("one model for each world of size {n}");
            let comments = [heading].into_iter().chain(setting).chain(atoms);
            write(&problem, self.syntax(), self.encoding(), comments, out, budget)
        };
        let mut text = Vec::new();
        let output = self.output.as_deref().filter(|&path| path != "-");
        match output {
            Some(path) => write_file(path, fill)?,
            None if session.options.json => fill(&mut text)?,
            None => session.print(fill)?,
        }
        if !session.options.json {
            return Ok(());
        }
        let text = output.is_none().then(|| String::from_utf8_lossy(&text));
        session.print_json(&json!({"atoms": names().collect_vec(), "grounding": text}))
    }

    fn syntax(&self) -> Syntax {
        let named = || Format::from_str(&plain_extension(self.output.as_ref()?)?, true).ok();
        match self.format.or_else(named) {
            Some(Format::Cnf) | None => Syntax::Cnf,
            Some(Format::Knf) => Syntax::Knf,
            Some(Format::Opb) => Syntax::Opb,
        }
    }

    fn encoding(&self) -> Encoding {
        match self.encoding {
            EncodingName::Diagram => Encoding::Diagram,
            EncodingName::Totalizer => Encoding::Totalizer,
            EncodingName::Adder => Encoding::Adder,
        }
    }
}

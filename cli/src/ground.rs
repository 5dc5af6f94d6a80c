//! `worlds ground`.

use std::path::PathBuf;

use itertools::Itertools;
use random_worlds::{Encoding, Error, Syntax, plain_extension};
use serde_json::json;

use crate::console::Console;
use crate::flags::one_of;
use crate::input::{Asking, knowledge_base};

const SYNTAXES: [(&str, Syntax, &str); 3] = [
    ("cnf", Syntax::Cnf, "DIMACS clauses"),
    ("knf", Syntax::Knf, "Clauses and cardinality constraints"),
    ("opb", Syntax::Opb, "Linear inequalities"),
];

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds ground examples/posets.kb -n 4 > posets.cnf
  worlds ground examples/hepatitis.kb -n 20 --tau 1/10 -q 'Hep(Eric)' -o hepatitis.opb.gz")]
pub struct Args {
    /// A .kb, .wfomcs or .mln file, or - for standard input
    file: PathBuf,
    /// The language to write [default: cnf, or what the name after -o ends in]
    #[arg(long, ignore_case = true, value_parser = one_of(SYNTAXES))]
    format: Option<Syntax>,
    /// How to write sums as clauses
    #[arg(long, default_value = "diagram", value_parser = one_of([
        ("diagram", Encoding::Diagram, "A decision diagram over the literals"),
        ("totalizer", Encoding::Totalizer, "A tree of unary counts"),
        ("adder", Encoding::Adder, "A binary sum: the smallest, and the hardest to count"),
    ]))]
    encoding: Encoding,
    /// Where to write; - is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    asking: Asking,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let kb = knowledge_base(console, console.read(&self.file, Some(&self.output))?)?;
        let grounding = kb.ground(&self.asking.request(console, Some(&self.output))?)?;
        let extension = plain_extension(&self.output);
        let named = SYNTAXES.iter().find(|(name, ..)| extension.as_deref() == Some(name));
        let syntax = self.format.or(named.map(|choice| choice.1)).unwrap_or(Syntax::Cnf);
        let mut text = (console.flags.json && self.output.as_os_str() == "-").then(Vec::new);
        match &mut text {
            Some(text) => grounding.write(syntax, self.encoding, text)?,
            None => {
                console.write(&self.output, |out| grounding.write(syntax, self.encoding, out))?
            }
        }
        if !console.flags.json {
            return Ok(());
        }
        let text = text.as_deref().map(String::from_utf8_lossy);
        console.print_json(&json!({"atoms": grounding.atoms().collect_vec(), "grounding": text}))
    }
}

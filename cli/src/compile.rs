//! `worlds compile`.

use std::path::PathBuf;

use random_worlds::{Error, Layout};
use serde_json::json;

use crate::console::Console;
use crate::flags::{File, Subject, one_of};

const EXAMPLES: &str = "\
Examples:
  worlds compile examples/posets.kb -n 4 -o posets.nnf
  worlds compile formula.cnf -o formula.nnf
  worlds compile formula.cnf --format d4 -o formula.nnf";

/// Compile to a decision-DNNF circuit, or convert one to another format
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where to write the circuit; - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Whose format to write
    #[arg(long, default_value = "c2d", value_parser = one_of([
        ("c2d", Layout::C2d, "A header, then a line for each node"),
        ("d4", Layout::D4, "Lines for nodes, and for arcs that carry literals"),
    ]))]
    format: Layout,
    #[command(flatten)]
    file: File,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let formula = match self.file.open(console, Some(&self.output))?.0 {
            Subject::Worlds(kb, question) => kb.ground(&question)?.formula,
            Subject::Models(formula) => formula,
        };
        formula.notes().iter().for_each(|note| console.note(format!("note: {note}")));
        let circuit = formula.compile()?;
        console.write(&self.output, |out| circuit.write(self.format, out))?;
        let output = self.output.to_string_lossy();
        let (variables, edges) = (circuit.variables(), circuit.edges());
        if output != "-" && console.flags.json {
            console
                .print_json(&json!({"output": output, "variables": variables, "edges": edges}))?;
        } else if output != "-" {
            console.note(format!("wrote {output}: {variables} variables, {edges} edges"));
        }
        Ok(())
    }
}

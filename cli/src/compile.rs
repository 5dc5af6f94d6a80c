//! `worlds compile`.

use std::path::PathBuf;

use random_worlds::{Error, Layout};
use serde_json::json;

use crate::console::Console;
use crate::flags::one_of;
use crate::input::File;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds compile examples/posets.kb -n 4 -o posets.nnf
  worlds compile formula.cnf -o formula.nnf
  worlds compile formula.cnf --format d4 -o formula.nnf")]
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
        let circuit = self.file.formula(console, Some(&self.output))?.0.compile()?;
        console.write(&self.output, |out| circuit.write(self.format, out))?;
        let (output, size) = (self.output.to_string_lossy(), circuit.compilation());
        if output != "-" && console.flags.json {
            let mut document = json!(size);
            document["output"] = output.into();
            console.print_json(&document)?;
        } else if output != "-" {
            console.note(format!(
                "wrote {output}: {} variables, {} edges",
                size.variables, size.edges
            ));
        }
        Ok(())
    }
}

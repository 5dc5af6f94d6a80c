//! The commands that print models or worlds.

use std::io::{self, Write};

use itertools::Itertools;
use random_worlds::{Error, Failure};
use serde::Serialize;
use serde_json::json;

use crate::console::Console;
use crate::flags::{File, Subject};

/// Draw worlds or models uniformly, or in proportion to their weights
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds sample examples/elephant.kb -n 6 --tau 1/4 --count 3
  worlds sample formula.cnf --count 10 --seed 7
  worlds sample circuit.nnf --assume 3 --json")]
pub struct Sample {
    /// How many to draw
    #[arg(long, value_name = "K", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same samples
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    file: File,
}

impl Sample {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let (drawn, none) = match self.file.open(console, None)?.0 {
            Subject::Worlds(kb, question) => {
                let worlds = kb.sample(&question, self.count, self.seed)?;
                let none = "there is no world to draw; try another `-n`, or a larger `--tau`";
                (stream(console, "samples", worlds)?, none)
            }
            Subject::Models(formula) => {
                formula.notes().iter().for_each(|note| console.note(format!("note: {note}")));
                let models = formula.samples(self.seed)?.take(self.count);
                (
                    stream(console, "samples", models)?,
                    "there is no model of positive weight to draw",
                )
            }
        };
        if drawn < self.count {
            console.note(none);
        }
        Ok(())
    }
}

/// A model, as its literals, or a world, as its true atoms.
trait Line: Serialize {
    fn write(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl Line for Vec<i32> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut line, mut digits) = (String::new(), itoa::Buffer::new());
        self.iter().for_each(|&literal| line.extend([digits.format(literal), " "]));
        writeln!(out, "{line}0")
    }
}

impl Line for Vec<String> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.iter().format(", "))
    }
}

/// Prints each line as it comes, and returns how many there were. Under `--json` they make the list
/// `key` of one document, which is closed properly even if the budget runs out.
fn stream(
    console: &Console,
    key: &str,
    lines: impl IntoIterator<Item = impl Line>,
) -> Result<usize, Error> {
    let mut printed = 0;
    console.print(|out| {
        if !console.flags.json {
            return lines.into_iter().try_for_each(|line| {
                printed += 1;
                console.check().and_then(|()| Ok(line.write(out)?))
            });
        }
        write!(out, "{{\"{key}\":[")?;
        let outcome = lines.into_iter().try_for_each(|line| {
            console.check()?;
            out.write_all(if printed == 0 { b"" } else { b"," })?;
            printed += 1;
            Ok(out.write_all(&serde_json::to_vec(&line).map_err(io::Error::from)?)?)
        });
        match &outcome {
            Ok(()) => writeln!(out, "]}}")?,
            Err(error) => writeln!(out, "],\"error\":{}}}", json!(Failure::from(error)))?,
        }
        outcome
    })?;
    Ok(printed)
}

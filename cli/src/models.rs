//! The commands that print models or worlds.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use random_worlds::{Best, Diagnostic, Error, Failure, Grounding, Request, World};
use serde::Serialize;
use serde_json::json;

use crate::console::Console;
use crate::input::{Counting, File, Loaded};

/// A line that comes this long after the last flush is flushed too, so that a slow search shows its
/// models as it finds them.
const FLUSH_AFTER: Duration = Duration::from_millis(1);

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
    /// Print each world as a table of its symbols, as is done on a terminal
    #[arg(long, conflicts_with = "json")]
    by_symbol: bool,
    /// Write the worlds into this folder instead, as a CSV file for each symbol
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["json", "by_symbol"])]
    tables: Option<PathBuf>,
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    counting: Counting,
}

impl Sample {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let (kb, request) = match self.file.open(console, None)? {
            (Loaded::Worlds(kb, request), _) => (kb, request),
            (_, name)
                if self.by_symbol || self.tables.is_some() || !self.counting.allows_ground() =>
            {
                let message = format!("--by-symbol, --tables and --engine do not apply to {name}");
                return Err(Diagnostic::new(message).into());
            }
            (Loaded::Models(formula), _) => {
                let formula = console.noted(formula);
                let mut models = formula.samples(self.seed)?.take(self.count).map(Line::Model);
                if stream(console, "samples", |emit| models.try_for_each(emit))? < self.count {
                    console.note("there is no model of positive weight to draw");
                }
                return Ok(());
            }
        };
        let request = Request { engine: self.counting.engine()?, ..request };
        let worlds = kb.sample(&request, self.count, self.seed)?;
        if worlds.len() < self.count {
            console.note("there is no world to draw; try another `-n`, or a larger `--tau`");
        }
        if let Some(folder) = self.tables {
            return console.session.run(move |_| World::write_tables(&worlds, &folder));
        }
        let by_symbol = self.by_symbol || io::stdout().is_terminal() && !console.flags.json;
        let line =
            |it: World| Line::World(if by_symbol { vec![it.to_string()] } else { it.atoms() });
        stream(console, "samples", |emit| worlds.into_iter().map(line).try_for_each(emit)).map(drop)
    }
}

/// `worlds best`.
pub fn best(file: &File, console: &Console) -> Result<(), Error> {
    let (formula, grounding) = file.formula(console, None)?;
    let Best { model, weight } = formula.best()?;
    let model = model.map(|model| Line::new(model, grounding.as_ref()));
    console.show(Ok(Best { model, weight }), |best, out| match &best.model {
        Some(model) => writeln!(out, "c weight {}\n{model}", best.weight),
        None => writeln!(out, "c there is no model of positive weight"),
    })
}

/// `worlds list`.
pub fn list(file: &File, console: &Console) -> Result<(), Error> {
    let (formula, grounding) = file.formula(console, None)?;
    let line = |model| Line::new(model, grounding.as_ref());
    if stream(console, "models", |emit| formula.list(|model| emit(line(model))))? == 0 {
        console.note("there is no model to list");
    }
    Ok(())
}

/// A model, as its literals, or a world, as its true atoms.
#[derive(Serialize)]
#[serde(untagged)]
enum Line {
    Model(Vec<i32>),
    World(Vec<String>),
}

impl Line {
    fn new(model: Vec<i32>, grounding: Option<&Grounding>) -> Self {
        grounding.map(|it| Line::World(it.world(&model).atoms())).unwrap_or(Line::Model(model))
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Line::World(atoms) => f.write_str(&atoms.join(", ")),
            Line::Model(literals) => {
                let (mut line, mut digits) = (String::new(), itoa::Buffer::new());
                literals.iter().for_each(|&literal| line.extend([digits.format(literal), " "]));
                write!(f, "{line}0")
            }
        }
    }
}

/// Prints each line that `produce` emits, and returns how many there were. Under `--json` they make
/// the list `key` of one document, which is closed properly even if the budget runs out.
fn stream(
    console: &Console,
    key: &str,
    produce: impl FnOnce(&mut dyn FnMut(Line) -> Result<(), Error>) -> Result<(), Error>,
) -> Result<usize, Error> {
    let (json, mut printed, mut flushed) = (console.flags.json, 0, None::<Instant>);
    console.print(|out: &mut dyn Write| {
        if json {
            write!(out, "{{\"{key}\":[")?;
        }
        let outcome = produce(&mut |line| {
            console.check()?;
            if json {
                out.write_all(if printed == 0 { b"" } else { b"," })?;
                out.write_all(&serde_json::to_vec(&line).map_err(io::Error::from)?)?;
            } else {
                writeln!(out, "{line}")?;
            }
            printed += 1;
            if flushed.is_none_or(|last| last.elapsed() > FLUSH_AFTER) {
                flushed = Some(Instant::now());
                out.flush()?;
            }
            Ok(())
        });
        match &outcome {
            Ok(()) if json => writeln!(out, "]}}")?,
            Err(error) if json => writeln!(out, "],\"error\":{}}}", json!(Failure::from(error)))?,
            _ => {}
        }
        outcome
    })?;
    Ok(printed)
}

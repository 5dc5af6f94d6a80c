//! `worlds count`.

use std::io::{self, Write};

use random_worlds::{Count, Diagnostic, Error, Number, Question, Share, Unfinished, Wide};
use serde_json::json;

use crate::console::Console;
use crate::flags::{Counting, File, Subject};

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
pub struct Args {
    /// Count only share I of K; the K shares add up to the whole
    #[arg(long, value_name = "I/K", value_parser = parse_share, conflicts_with = "marginals")]
    share: Option<Share>,
    /// Also give the probability that each variable is true
    #[arg(long)]
    marginals: bool,
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    counting: Counting,
}

fn parse_share(text: &str) -> Result<Share, &'static str> {
    let numbers =
        text.split_once('/').and_then(|(i, k)| i.parse::<u32>().ok().zip(k.parse::<u32>().ok()));
    let (i, k) =
        numbers.filter(|&(i, k)| (1..=k).contains(&i)).ok_or("expected I/K, with I from 1 to K")?;
    Ok(Share { index: i as usize - 1, of: k as usize })
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let json = console.flags.json;
        // Writing out millions of digits takes time, so that too is a call that can be stopped.
        let text = self.count(console).and_then(|count| {
            console.session.run(move |budget| {
                budget.report("writing the digits");
                let mut text = Vec::new();
                if json { writeln!(text, "{}", json!(count)) } else { write(&count, &mut text) }?;
                Ok(text)
            })
        });
        match text {
            Err(Error::Stopped(stop)) => {
                let found = Some(json!({"count": null, "stopped": stop.to_string()}).into());
                let unfinished = Unfinished { error: stop.into(), found };
                console.show(Err(unfinished), |_, out| writeln!(out, "s UNKNOWN"))
            }
            text => text.and_then(|text| console.print(|out| Ok(out.write_all(&text)?))),
        }
    }

    fn count(&self, console: &Console) -> Result<Count, Error> {
        match self.file.open(console, None)? {
            (Subject::Worlds(..), _) if self.marginals => {
                let error = Diagnostic::new("--marginals is for CNF, KNF, OPB and circuit files");
                Err(error.help("`worlds belief -n N -q FORMULA` gives a probability").into())
            }
            (Subject::Worlds(kb, question), _) => kb.count(&Question {
                engine: self.counting.engine()?,
                share: self.share,
                ..question
            }),
            (Subject::Models(_), name) if !self.counting.allows_ground() => {
                Err(Diagnostic::new(format!("--engine and --counter do not apply to {name}"))
                    .into())
            }
            (Subject::Models(formula), _) => match self.share {
                Some(share) => formula.count_share(share),
                None if self.marginals => formula.marginals(),
                None => formula.count(),
            },
        }
    }
}

/// Writes a count in the lines of the Model Counting Competition.
fn write(found: &Count, out: &mut dyn Write) -> io::Result<()> {
    let Count { count, task, .. } = found;
    found.notes.iter().try_for_each(|note| writeln!(out, "c o {note}"))?;
    if let Some(satisfiable) = found.satisfiable {
        writeln!(out, "s {}SATISFIABLE", if satisfiable { "" } else { "UN" })?;
    }
    writeln!(out, "c s type {task}")?;
    let log10 = count.rounded().log10();
    let decimals = 15usize.saturating_sub(log10.abs().max(1.0).log10() as usize);
    let sign = if count.rounded() < Wide::ZERO { "neg" } else { "" };
    writeln!(out, "c s {sign}log10-estimate {log10:.decimals$}")?;
    match count {
        Number::Rounded(_) => writeln!(out, "c s approx double prec-sci {count}")?,
        Number::Exact(value) if !value.is_int() => writeln!(out, "c s exact arb frac {count}")?,
        _ if task.contains('w') => writeln!(out, "c s exact arb frac {count}/1")?,
        _ => writeln!(out, "c s exact arb int {count}")?,
    }
    let marginals = found.marginals.iter().flatten().zip(1..);
    let mut known = marginals.filter_map(|(marginal, var)| Some((var, (*marginal)?)));
    known.try_for_each(|(var, marginal)| writeln!(out, "c o marginal {var} {marginal:?}"))
}

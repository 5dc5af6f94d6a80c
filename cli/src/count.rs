//! `worlds count`.

use std::str::FromStr;

use random_worlds::{Count, Diagnostic, Error, Request, Share, Unfinished};
use serde_json::json;

use crate::console::Console;
use crate::flags::reading;
use crate::input::{Counting, File, Loaded};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds count examples/posets.kb -n 8
  worlds count formula.cnf
  worlds count formula.cnf.xz --time 60s --json
  worlds count circuit.nnf --assume 1,-2 --marginals
  worlds count sampling.cnf --ind projection")]
pub struct Args {
    /// Count only share I of K; the K shares add up to the whole
    #[arg(long, value_name = "I/K", value_parser = reading(Share::from_str), conflicts_with = "marginals")]
    share: Option<Share>,
    /// Also give the probability that each variable is true
    #[arg(long)]
    marginals: bool,
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    counting: Counting,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let json = console.flags.json;
        // Writing out millions of digits takes time, so that too is a call that can be stopped.
        let text = self.count(console).and_then(|count| {
            console.session.run(move |budget| {
                budget.report("writing the digits");
                Ok(if json { format!("{}\n", json!(count)) } else { count.to_string() })
            })
        });
        match text {
            Err(Error::Stopped(stop)) => {
                let found = Some(json!({"count": null, "stopped": stop.to_string()}).into());
                let unfinished = Unfinished { error: stop.into(), found };
                console.show(Err(unfinished), |_, out| writeln!(out, "s UNKNOWN"))
            }
            text => text.and_then(|text| console.print(|out| Ok(out.write_all(text.as_bytes())?))),
        }
    }

    fn count(&self, console: &Console) -> Result<Count, Error> {
        match self.file.open(console, None)? {
            (Loaded::Worlds(..), _) if self.marginals => {
                let error = Diagnostic::new("--marginals is for CNF, KNF, OPB and circuit files");
                Err(error.help("`worlds belief -n N -q FORMULA` gives a probability").into())
            }
            (Loaded::Worlds(kb, request), _) => {
                kb.count(&Request { engine: self.counting.engine()?, share: self.share, ..request })
            }
            (Loaded::Models(_), name) if !self.counting.allows_ground() => {
                let message = format!("--engine and --counter do not apply to {name}");
                Err(Diagnostic::new(message).into())
            }
            (Loaded::Models(formula), _) => match self.share {
                Some(share) => formula.count_share(share),
                None if self.marginals => formula.marginals(),
                None => formula.count(),
            },
        }
    }
}

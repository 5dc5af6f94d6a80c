//! `worlds entail`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::PossibleValue;
use itertools::Itertools;
use random_worlds::{Conditionals, Diagnostic, Entailment, Error, Source, System};

use crate::console::Console;
use crate::flags::choice;
use crate::table::write_table;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds entail examples/entailment/library.cl examples/entailment/library.clq
  worlds entail examples/entailment/library.cl -q '(lent|reference,paperback)' --system w --explain")]
pub struct Args {
    /// A .cl file, or - for standard input
    base: PathBuf,
    /// A .clq file [default: the one of the same name beside the base]
    #[arg(value_name = "QUERIES", conflicts_with = "asked")]
    file: Option<PathBuf>,
    /// Ask this, such as '(f|b,p)', instead of a file's queries
    #[arg(short = 'q', long = "query", value_name = "CONDITIONAL")]
    asked: Vec<String>,
    /// Which to use; a list gives several [default: all, side by side]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = choice(System::ALL.map(|it| (PossibleValue::new(it.name()), it))))]
    system: Vec<System>,
    /// Show the layers and the deciding worlds
    #[arg(long)]
    explain: bool,
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<(), Error> {
        let base = Conditionals::unchecked(console.read(&self.base, None)?, &console.session);
        let queries = match self.file.clone().or_else(|| Conditionals::queries_beside(&self.base)) {
            Some(file) if file == self.base && file.as_os_str() == "-" => {
                let message = "the base and the queries cannot both be standard input";
                return Err(Diagnostic::new(message).into());
            }
            Some(file) if self.asked.is_empty() => vec![console.read(&file, None)?],
            _ => self.asked.iter().map(|text| Source::new("<query>", text)).collect(),
        };
        let systems = if self.system.is_empty() { &System::ALL[..] } else { &self.system };
        self.system = systems.iter().copied().unique().collect();
        console
            .show(base.entail(&queries, &self.system, self.explain), |it, out| self.write(it, out))
    }

    fn write(&self, found: &Entailment, out: &mut dyn Write) -> io::Result<()> {
        found.caveat.iter().try_for_each(|caveat| writeln!(out, "{caveat}\n"))?;
        if let Some(layers) = &found.layers {
            for (level, layer) in layers.iter().enumerate() {
                writeln!(out, "layer {level}")?;
                layer.iter().try_for_each(|it| writeln!(out, "  #{} {}", it.number, it.text))?;
            }
            writeln!(out)?;
        }
        if found.queries.is_empty() {
            return writeln!(out, "There is no query: name a .clq file, or ask one with `-q`.");
        }
        let rows = found.queries.iter().map(|entry| {
            self.system.iter().map(|&system| entry.word(system)).chain([entry.query.as_str()])
        });
        write_table(out, self.system.iter().map(|system| system.name()).chain(["query"]), rows)?;
        if !self.explain {
            let cells = found.queries.iter().cartesian_product(&self.system);
            let mut reasons = cells.flat_map(|(entry, &system)| entry.reasons(system)).unique();
            return reasons.try_for_each(|reason| writeln!(out, "\n{reason}"));
        }
        for entry in &found.queries {
            writeln!(out, "\n{}", entry.query)?;
            for &system in &self.system {
                writeln!(out, "  {}: {}", system.name(), entry.word(system))?;
                entry.reasons(system).iter().try_for_each(|line| writeln!(out, "    {line}"))?;
            }
        }
        Ok(())
    }
}

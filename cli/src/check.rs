//! `worlds check`.

use std::io::{self, Write};

use itertools::Itertools;
use random_worlds::{Error, FormulaSummary, Symbol, TheorySummary};

use crate::console::Console;
use crate::flags::{File, Subject};

/// Look for errors in a file, and say what it holds
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds check examples/elephant.kb
  worlds check formula.cnf
  worlds check circuit.nnf")]
pub struct Args {
    #[command(flatten)]
    file: File,
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<(), Error> {
        self.file.propositional.trust = false;
        match self.file.open(console, None)? {
            (Subject::Worlds(kb, question), name) => {
                console.show(Ok(kb.check(&question)?), |it, out| write_theory(&name, it, out))
            }
            (Subject::Models(formula), name) => {
                console.show(Ok(formula.summary()), |it, out| write_formula(&name, it, out))
            }
        }
    }
}

fn write_theory(name: &str, theory: &TheorySummary, out: &mut dyn Write) -> io::Result<()> {
    let shown = |Symbol { name, arity }: &Symbol| match arity {
        0 => name.clone(),
        _ => format!("{name}/{arity}"),
    };
    let lifted = match (&theory.growth, theory.obstacles.is_empty()) {
        (Some(growth), true) => format!("applies; {growth}"),
        (Some(growth), false) => format!("applies to some parts; {growth}"),
        (None, true) => "applies".to_owned(),
        (None, false) => "does not apply".to_owned(),
    };
    writeln!(out, "{name} is valid")?;
    for (label, value) in [
        ("statements", theory.statements.to_string()),
        ("queries", theory.queries.to_string()),
        ("predicates", theory.predicates.iter().map(shown).join(", ")),
        ("functions", theory.functions.iter().map(shown).join(", ")),
        ("constants", theory.constants.iter().map(shown).join(", ")),
        ("tolerances", theory.tolerances.join(", ")),
        ("independent parts", theory.parts.to_string()),
        ("ground engine", "applies; the cost is exponential in N".to_owned()),
        ("lifted engine", lifted),
    ] {
        if !value.is_empty() {
            writeln!(out, "  {label}: {value}")?;
        }
    }
    theory.obstacles.iter().try_for_each(|obstacle| {
        let place = obstacle.line.map(|line| format!("line {line}: "));
        writeln!(out, "    {}{}", place.unwrap_or_default(), obstacle.message)
    })
}

fn write_formula(name: &str, formula: &FormulaSummary, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{name} is a valid {}, for the task {}", formula.kind, formula.task)?;
    for (label, size) in &formula.sizes {
        writeln!(out, "  {}: {size}", label.replace('_', " "))?;
    }
    formula.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
}

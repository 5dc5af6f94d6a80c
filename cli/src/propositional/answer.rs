//! A count in the lines of the Model Counting Competition, or in JSON.

use std::io::{self, Write};

use dashu::rational::RBig;
use serde_json::json;
use worlds_base::{Error, Stop, Wide};
use worlds_counter::formats::Task;
use worlds_finite::Weight;

use crate::session::Session;

/// What `count` prints.
pub struct Answer {
    pub value: Weight,
    /// A formula with models may still weigh nothing.
    pub satisfiable: bool,
    pub task: Task,
    pub notes: Vec<String>,
    /// By variable. There is none without a model, or outside the projection.
    pub marginals: Option<Vec<Option<f64>>>,
}

/// Prints the answer that `work` gives, or that there is none if a budget runs out first.
pub fn or_unknown(
    session: &Session,
    work: impl FnOnce() -> Result<Answer, Error>,
) -> Result<(), Error> {
    session.if_abandoned(print_unknown);
    match work() {
        Ok(answer) => answer.print(session),
        Err(Error::Stopped(stop)) => print_unknown(session, stop),
        Err(error) => Err(error),
    }
}

fn print_unknown(session: &Session, stop: Stop) -> Result<(), Error> {
    match session.options.json {
        true => session.print_json(&json!({"count": null, "stopped": stop.to_string()}))?,
        false => session.print(|out| Ok(writeln!(out, "s UNKNOWN")?))?,
    }
    Err(stop.into())
}

fn rounded(value: &Weight) -> Wide {
    match value {
        Weight::Exact(value) => value.into(),
        Weight::Rounded(value) => *value,
    }
}

impl Answer {
    pub fn new(value: RBig, satisfiable: bool, task: Task) -> Self {
        Answer { satisfiable, ..Answer::of(Weight::Exact(value), task) }
    }

    /// The answer where there are models unless they weigh nothing.
    pub fn of(value: Weight, task: Task) -> Self {
        let satisfiable = !rounded(&value).is_zero();
        Answer { value, satisfiable, task, notes: Vec::new(), marginals: None }
    }

    fn print(&self, session: &Session) -> Result<(), Error> {
        session.budget.report("writing the digits");
        let digits = match &self.value {
            Weight::Exact(value) => value.to_string(),
            Weight::Rounded(value) => format!("{value:.12e}"),
        };
        if !session.options.json {
            return session.print(|out| Ok(self.write_lines(&digits, out)?));
        }
        let mut document = json!({
            "count": digits,
            "satisfiable": self.satisfiable,
            "task": self.task.to_string(),
            "notes": self.notes,
        });
        if let Some(marginals) = &self.marginals {
            document["marginals"] = json!(marginals);
        }
        session.print_json(&document)
    }

    fn write_lines(&self, digits: &str, out: &mut dyn Write) -> io::Result<()> {
        for note in &self.notes {
            writeln!(out, "c o {note}")?;
        }
        writeln!(out, "s {}SATISFIABLE", if self.satisfiable { "" } else { "UN" })?;
        writeln!(out, "c s type {}", self.task)?;
        let rounded = rounded(&self.value);
        let log10 = rounded.log10();
        let decimals = 15usize.saturating_sub(log10.abs().max(1.0).log10() as usize);
        let sign = if rounded < Wide::ZERO { "neg" } else { "" };
        writeln!(out, "c s {sign}log10-estimate {log10:.decimals$}")?;
        match &self.value {
            Weight::Rounded(_) => writeln!(out, "c s approx double prec-sci {digits}")?,
            Weight::Exact(value) if !value.is_int() => {
                writeln!(out, "c s exact arb frac {digits}")?
            }
            _ if self.task.weighted => writeln!(out, "c s exact arb frac {digits}/1")?,
            _ => writeln!(out, "c s exact arb int {digits}")?,
        }
        for (marginal, var) in self.marginals.iter().flatten().zip(1..) {
            if let Some(marginal) = marginal {
                writeln!(out, "c o marginal {var} {marginal:?}")?;
            }
        }
        Ok(())
    }
}

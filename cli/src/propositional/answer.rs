//! A count in the lines of the Model Counting Competition, or in JSON.

use std::io::{self, Write};

use dashu::rational::RBig;
use serde_json::json;
use worlds_base::{Error, Stop, Wide};
use worlds_counter::formats::Task;

use crate::session::Session;

/// What `count` prints.
pub struct Answer {
    pub value: RBig,
    /// A formula with models may still weigh nothing.
    pub satisfiable: bool,
    pub task: Task,
    pub notes: Vec<String>,
    /// By variable. There is none without a model, or outside the projection.
    pub marginals: Option<Vec<Option<f64>>>,
    /// Digits to show in place of a value that is not exact.
    pub rounded: Option<String>,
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

impl Answer {
    pub fn new(value: RBig, satisfiable: bool, task: Task) -> Self {
        Answer { value, satisfiable, task, notes: Vec::new(), marginals: None, rounded: None }
    }

    fn print(&self, session: &Session) -> Result<(), Error> {
        session.budget.report("writing the digits");
        let digits = self.rounded.clone().unwrap_or_else(|| self.value.to_string());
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
        let log10 = Wide::from(&self.value).log10();
        let decimals = 15usize.saturating_sub(log10.abs().max(1.0).log10() as usize);
        let sign = if self.value < RBig::ZERO { "neg" } else { "" };
        writeln!(out, "c s {sign}log10-estimate {log10:.decimals$}")?;
        match (&self.rounded, self.value.denominator().is_one()) {
            (Some(_), _) => writeln!(out, "c s approx double prec-sci {digits}")?,
            (None, false) => writeln!(out, "c s exact arb frac {digits}")?,
            (None, true) if self.task.weighted => writeln!(out, "c s exact arb frac {digits}/1")?,
            (None, true) => writeln!(out, "c s exact arb int {digits}")?,
        }
        for (marginal, var) in self.marginals.iter().flatten().zip(1..) {
            if let Some(marginal) = marginal {
                writeln!(out, "c o marginal {var} {marginal:?}")?;
            }
        }
        Ok(())
    }
}

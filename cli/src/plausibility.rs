//! `worlds plausibility`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Map, Value, json};
use worlds_base::{Diagnostic, Error};
use worlds_plausibility::check::{Finding, Property};
use worlds_plausibility::measure::Order;
use worlds_plausibility::space::{Reply, Space, survey, write_hasse};

use crate::session::Session;
use crate::table::write_table;

const EXAMPLES: &str = "\
Examples:
  worlds plausibility examples/plausibility/ranking.toml
  worlds plausibility examples/plausibility/preference.toml --dot - | dot -Tsvg > order.svg";

/// Properties of, and questions about, a plausibility space
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Plausibility {
    /// A .toml file, or - for standard input
    file: PathBuf,
    /// Draw the order on events as a Hasse diagram; - prints it in place of the report
    #[arg(long, value_name = "OUT.dot")]
    dot: Option<PathBuf>,
}

/// Both lists are empty if the measure is undecided.
struct Report {
    space: Space,
    findings: Vec<Finding>,
    replies: Vec<Reply>,
}

impl Plausibility {
    pub fn run(self, session: &Session) -> Result<(), Error> {
        let source = session.read(&self.file, self.dot.as_deref())?;
        let space = Space::parse(&source, &session.budget)?;
        let mut report = Report { space, findings: Vec::new(), replies: Vec::new() };
        let is_drawing_alone = self.dot.as_ref().is_some_and(|path| path == Path::new("-"));
        if let Some(reason) = report.undecided().filter(|_| is_drawing_alone) {
            return Err(Diagnostic::new("there is no order to draw").help(reason).into());
        }
        let Report { space, findings, replies } = &mut report;
        if let Ok(measure) = space.measure.as_deref() {
            if let Some(path) = &self.dot {
                let order = Order::of(measure)
                    .map_err(|cause| Diagnostic::new(format!("cannot draw it: {cause}")))?;
                session.write(path, |out| Ok(write_hasse(out, &order, measure, &space.names)?))?;
            }
            if is_drawing_alone {
                return Ok(());
            }
            *findings = survey(measure, Property::ALL, &session.budget)?;
            *replies =
                space.questions.iter().map(|asked| asked.2.reply(measure, &space.names)).collect();
        }
        match session.options.json {
            true => session.print_json(&report.document()),
            false => session.print(|out| Ok(report.write(out)?)),
        }
    }
}

impl Report {
    fn undecided(&self) -> Option<String> {
        let (open, names) = (self.space.measure.as_ref().err()?, &self.space.names);
        let sentence = format!(
            "The order is undecided, so nothing is checked, answered or drawn. It is open whether \
             the belief in {} is 0, given {}.",
            names.worlds[open.world],
            names.show(open.condition)
        );
        Some([&sentence].into_iter().chain(&open.notes).join(" "))
    }

    fn document(&self) -> Value {
        let properties = Property::ALL.iter().zip(&self.findings).map(|(property, finding)| {
            let name = property.name();
            match finding {
                Finding::Holds => json!({"property": name, "holds": true}),
                Finding::Refused(reason) => {
                    json!({"property": name, "holds": null, "reason": reason})
                }
                Finding::Fails(counterexample) => {
                    let shown = self.space.names.show_all(counterexample).into_iter();
                    let shown: Map<_, _> =
                        shown.map(|(letter, text)| (letter.into(), text.into())).collect();
                    json!({"property": name, "holds": false, "counterexample": shown})
                }
            }
        });
        let answers = self.space.questions.iter().enumerate().map(|(i, (kind, text, _))| {
            json!({"ask": kind, "question": text, "answer": self.replies.get(i)})
        });
        json!({
            "measure": self.space.kind,
            "worlds": self.space.names.worlds,
            "undecided": self.undecided(),
            "properties": properties.collect_vec(),
            "answers": answers.collect_vec(),
            "notes": self.space.notes,
        })
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Space { kind, names, notes, questions, .. } = &self.space;
        writeln!(out, "{kind} on {}", names.worlds.join(", "))?;
        notes.iter().chain(&self.undecided()).try_for_each(|note| writeln!(out, "{note}"))?;

        let findings = || Property::ALL.iter().zip(&self.findings);
        let named =
            |wanted: &Finding| findings().filter(|f| f.1 == wanted).map(|f| f.0.name()).join(", ");
        for finding in self.findings.iter().filter(|f| !matches!(f, Finding::Fails(_))).unique() {
            match finding {
                Finding::Refused(reason) => {
                    writeln!(out, "\nNot checked, as {reason}: {}", named(finding))?
                }
                _ => writeln!(out, "\nHolds: {}", named(finding))?,
            }
        }
        for (property, finding) in findings() {
            if let Finding::Fails(counterexample) = finding {
                let shown = names.show_all(counterexample).into_iter();
                let shown = shown.map(|(letter, text)| format!("{letter} = {text}")).join(", ");
                writeln!(
                    out,
                    "\nFails: {}, that {}\n  with {shown}",
                    property.name(),
                    property.statement()
                )?;
            }
        }
        if self.replies.is_empty() {
            return Ok(());
        }
        let rows = questions.iter().zip(&self.replies);
        let rows = rows
            .map(|((kind, text, _), reply)| vec![kind.clone(), text.clone(), reply.to_string()]);
        writeln!(out)?;
        write_table(out, ["ask", "question", "answer"].map(str::to_owned).to_vec(), rows)
    }
}

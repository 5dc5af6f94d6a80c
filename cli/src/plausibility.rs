//! `worlds plausibility`.

use std::io::{self, Write};
use std::path::PathBuf;

use itertools::Itertools;
use random_worlds::{Error, Space, Survey};

use crate::console::Console;
use crate::table::write_table;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  worlds plausibility examples/plausibility/ranking.toml
  worlds plausibility examples/plausibility/preference.toml --dot - | dot -Tsvg > order.svg")]
pub struct Args {
    /// A .toml file, or - for standard input
    file: PathBuf,
    /// Draw the order on events as a Hasse diagram; - prints it in place of the report
    #[arg(long, value_name = "OUT.dot")]
    dot: Option<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<(), Error> {
        let space = Space::read(console.read(&self.file, self.dot.as_deref())?, &console.session)?;
        let is_drawing_alone = self.dot.as_deref().is_some_and(|path| path == "-");
        if let Some(path) = &self.dot {
            match space.diagram() {
                // The report says why there is no diagram.
                Err(Error::DoesNotApply(_)) if !is_drawing_alone => {}
                dot => dot.and_then(|dot| console.write(path, |out| Ok(write!(out, "{dot}")?)))?,
            }
        }
        if is_drawing_alone { Ok(()) } else { console.show(Ok(space.survey()?), write) }
    }
}

fn write(survey: &Survey, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{} on {}", survey.measure, survey.worlds.join(", "))?;
    survey.notes.iter().chain(&survey.undecided).try_for_each(|note| writeln!(out, "{note}"))?;
    for topic in survey.properties.chunk_by(|a, b| a.topic == b.topic) {
        let rows = topic.iter().map(|it| {
            let holds = it.holds.map_or("not checked", |holds| if holds { "yes" } else { "no" });
            [it.property, holds, it.meaning].map(str::to_owned)
        });
        write_section(out, [&topic[0].topic.to_uppercase(), "holds", "meaning"], rows)?;
        for failed in topic.iter().filter(|it| it.holds == Some(false)) {
            let values =
                failed.counterexample.iter().map(|(letter, it)| format!("{letter} = {it}"));
            writeln!(out, "\n  {} asks that {}.", failed.property, failed.statement)?;
            writeln!(out, "  It fails with {}.", values.format(", "))?;
        }
        for reason in topic.iter().filter_map(|it| it.reason.as_ref()).unique() {
            let mut alike =
                topic.iter().filter(|it| it.reason.as_ref() == Some(reason)).map(|it| it.property);
            writeln!(out, "\n  Not checked, as {reason}: {}", alike.join(", "))?;
        }
    }
    let answers = survey.answers.iter();
    let answers =
        answers.map(|it| [it.ask.clone(), it.question.clone(), it.answer.iter().join("")]);
    write_section(out, ["ask", "question", "answer"], answers)
}

/// Writes a table after a blank line, unless it has no rows.
fn write_section<const N: usize>(
    out: &mut dyn Write,
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows = rows.collect_vec();
    if rows.is_empty() {
        Ok(())
    } else {
        writeln!(out).and_then(|()| write_table(out, heading, rows))
    }
}

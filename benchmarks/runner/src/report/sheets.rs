//! The CSV files.

use std::io::{self, Write};

use super::results::{Results, Run};
use crate::row::{Row, Setting};

const PLACE: [&str; 10] =
    ["file", "family", "task", "kind", "n", "tau", "query", "counter", "engine", "repeat"];
const RESULT: [&str; 16] = [
    "share",
    "status",
    "count",
    "seconds",
    "solve_seconds",
    "cpu_seconds",
    "peak_bytes",
    "time_limit",
    "memory_limit",
    "message",
    "input_sha256",
    "tool",
    "machine",
    "finished",
    "format",
    "key",
];
const BELIEF: [&str; 7] =
    ["belief_in", "probability", "worlds", "verdict", "lower", "upper", "basis"];

/// A user's text, which a spreadsheet must not take for a formula.
fn text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{text}")
}

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn place(setting: &Setting, family: &str) -> [String; PLACE.len()] {
    let optional = |value: &Option<String>| text(value.as_deref().unwrap_or(""));
    let instance = &setting.instance;
    [
        text(&instance.file),
        text(family),
        format!("{:?}", instance.task).to_lowercase(),
        optional(&instance.kind),
        number(instance.n),
        optional(&instance.tau),
        optional(&instance.query),
        text(&setting.counter),
        optional(&setting.engine),
        setting.repeat.to_string(),
    ]
}

fn result(row: &Row) -> [String; RESULT.len()] {
    [
        number(row.setting.share.as_ref()),
        row.status.to_string(),
        number(row.count.as_ref()),
        row.seconds.to_string(),
        number(row.solve_seconds),
        row.cpu_seconds.to_string(),
        row.peak_bytes.to_string(),
        row.setting.time_limit.to_string(),
        number(row.setting.memory_limit),
        text(row.message.as_deref().unwrap_or("")),
        row.setting.input_sha256.clone(),
        text(&row.tool),
        text(&row.machine),
        row.finished.clone(),
        row.format.to_string(),
        row.key.clone(),
    ]
}

/// The row that stands for all the shares of a split count, once each has a count.
fn sum(run: &Run) -> Option<Row> {
    let last = run.rows.iter().max_by_key(|row| &row.finished).filter(|_| run.rows.len() > 1)?;
    Some(Row {
        setting: Setting { share: Some("sum".to_owned()), ..last.setting.clone() },
        count: Some(run.count.clone()?),
        seconds: run.seconds,
        cpu_seconds: run.rows.iter().map(|row| row.cpu_seconds).sum(),
        peak_bytes: run.peak_bytes(),
        key: String::new(),
        ..(*last).clone()
    })
}

impl Results<'_> {
    /// The sums of the split counts that are complete.
    pub fn sums(&self) -> impl Iterator<Item = (&str, Row)> {
        self.cases.iter().flat_map(|case| {
            let runs = case.cells.values().flat_map(|cell| &cell.runs);
            runs.filter_map(|run| Some((case.family, sum(run)?)))
        })
    }
}

/// A line for each row, which comes with its family.
pub(super) fn write_results(out: &mut dyn Write, rows: &[(&str, &Row)]) -> io::Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    sheet.write_record(PLACE.iter().chain(&RESULT))?;
    for (family, row) in rows {
        sheet.write_record(place(&row.setting, family).into_iter().chain(result(row)))?;
    }
    sheet.flush()
}

/// A line for each degree of belief.
pub(super) fn write_beliefs(out: &mut dyn Write, rows: &[(&str, &Row)]) -> io::Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    sheet.write_record(PLACE.iter().chain(&BELIEF))?;
    for (family, row) in rows {
        for belief in &row.beliefs {
            sheet.write_record(place(&row.setting, family).into_iter().chain([
                text(&belief.query),
                number(belief.probability),
                number(belief.worlds.as_ref()),
                number(belief.verdict.as_ref()),
                number(belief.lower),
                number(belief.upper),
                number(belief.basis.as_ref()),
            ]))?;
        }
    }
    sheet.flush()
}

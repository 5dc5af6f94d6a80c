//! The CSV files.

use std::io::{self, Write};

use itertools::{Itertools, chain};
use worlds_base::number::parse_rational;
use worlds_base::text_cell;

use super::results::{Repeat, Results};
use crate::record::{Belief, Record, Setting, word};

const PLACE: [&str; 10] =
    ["file", "family", "task", "kind", "n", "tau", "query", "counter", "engine", "repeat"];
const RESULT: [&str; 18] = [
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
    "engine_used",
    "default_tau",
];
const BELIEF: [&str; 8] =
    ["belief_in", "probability", "worlds", "verdict", "lower", "upper", "basis", "proved"];

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn place(setting: &Setting, family: &str) -> [String; PLACE.len()] {
    let optional = |value: &Option<String>| text_cell(value.as_deref().unwrap_or(""));
    let instance = &setting.instance;
    [
        text_cell(&instance.file),
        text_cell(family),
        word(instance.task),
        optional(&instance.kind),
        number(instance.n),
        optional(&instance.tau),
        optional(&instance.query),
        text_cell(&setting.counter),
        optional(&setting.engine),
        setting.repeat.to_string(),
    ]
}

fn result(record: &Record) -> [String; RESULT.len()] {
    [
        number(record.setting.share.as_ref()),
        word(record.status),
        number(record.count.as_ref()),
        record.seconds.to_string(),
        number(record.solve_seconds),
        record.cpu_seconds.to_string(),
        record.peak_bytes.to_string(),
        record.setting.time_limit.to_string(),
        number(record.setting.memory_limit),
        text_cell(record.message.as_deref().unwrap_or("")),
        record.setting.input_sha256.clone(),
        text_cell(&record.tool),
        text_cell(&record.machine),
        record.finished.clone(),
        record.format.to_string(),
        record.key.clone(),
        number(record.engine_used.as_ref()),
        number(record.setting.default_tau.as_ref()),
    ]
}

/// The record that stands for all the shares of a split count, once each has a count.
fn sum(run: &Repeat) -> Option<Record> {
    let last = run
        .records
        .iter()
        .max_by_key(|record| &record.finished)
        .filter(|_| run.records.len() > 1)?;
    Some(Record {
        setting: Setting { share: Some("sum".to_owned()), ..last.setting.clone() },
        count: Some(run.count.clone()?),
        seconds: run.seconds,
        cpu_seconds: run.records.iter().map(|record| record.cpu_seconds).sum(),
        peak_bytes: run.peak_bytes(),
        key: String::new(),
        ..(*last).clone()
    })
}

impl Results<'_> {
    /// The sums of the split counts that are complete.
    pub fn sums(&self) -> impl Iterator<Item = (&str, Record)> {
        self.cases.iter().flat_map(|case| {
            let runs = case.cells.values().flat_map(|cell| &cell.runs);
            runs.filter_map(|run| Some((case.family, sum(run)?)))
        })
    }
}

/// A line for each record, which comes with its family.
pub(super) fn write_results(out: &mut dyn Write, records: &[(&str, &Record)]) -> io::Result<()> {
    write_sheet(out, RESULT, records, |record| vec![result(record)])
}

/// A line for each degree of belief.
pub(super) fn write_beliefs(out: &mut dyn Write, records: &[(&str, &Record)]) -> io::Result<()> {
    let line = |belief: &Belief| {
        [
            text_cell(&belief.query),
            number(belief.probability),
            number(belief.worlds.as_ref()),
            number(belief.verdict.map(word)),
            number(belief.lower),
            number(belief.upper),
            number(belief.basis.map(word)),
            number(belief.proved),
        ]
    };
    write_sheet(out, BELIEF, records, |record| record.beliefs.iter().map(line).collect())
}

/// Each line starts with its record's place in the grid, and ends with a column for each parameter
/// or sort that the experiment sweeps.
fn write_sheet<const N: usize>(
    out: &mut dyn Write,
    columns: [&str; N],
    records: &[(&str, &Record)],
    lines: impl Fn(&Record) -> Vec<[String; N]>,
) -> io::Result<()> {
    let values = records.iter().flat_map(|(_, record)| record.setting.instance.variation.values());
    let swept = values.map(|(name, _)| name).unique().collect_vec();
    let mut sheet = csv::Writer::from_writer(out);
    let own = chain!(PLACE, columns).map(str::to_owned);
    sheet.write_record(own.chain(swept.iter().map(|name| format!("swept_{name}"))))?;
    for (family, record) in records {
        for line in lines(record) {
            let values = swept.iter().map(|name| record.setting.instance.variation.value(name));
            let values = values.map(|value| match value {
                Some(file) if parse_rational(&file).is_err() => text_cell(&file),
                value => number(value),
            });
            sheet.write_record(chain!(place(&record.setting, family), line, values))?;
        }
    }
    sheet.flush()
}

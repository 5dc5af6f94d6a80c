//! The tables of a report, as text that any medium can lay out.

use std::collections::HashMap;

use bytesize::ByteSize;
use itertools::Itertools;

use super::compare::{Pair, Side, geometric_mean};
use super::results::{Case, Cell, Results};
use crate::count::abridged;
use crate::experiment::Known;
use crate::row::{Belief, Status, Task};

/// A table shows at most this many rows. The CSV files have them all.
const MAX_ROWS: usize = 1000;

/// A table of a report.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Table {
    /// The heading.
    pub title: String,
    /// How to read it.
    pub note: String,
    /// The names of the columns.
    pub columns: Vec<String>,
    /// How many columns, from the left, hold words and not figures.
    #[serde(skip)]
    pub(super) words: usize,
    /// The cells. A cell's second line qualifies its first.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    fn new<C: ToString>(
        title: impl Into<String>,
        note: &str,
        words: usize,
        columns: impl IntoIterator<Item = C>,
        mut rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        let shown = rows.by_ref().take(MAX_ROWS).collect();
        let more = match rows.next() {
            Some(_) => format!(" Only the first {MAX_ROWS} rows are shown; results.csv has all."),
            None => String::new(),
        };
        let columns = columns.into_iter().map(|column| column.to_string()).collect();
        Table { title: title.into(), note: format!("{note}{more}"), columns, words, rows: shown }
    }
}

/// Three significant digits, or all that come before the point.
fn figure(value: f64) -> String {
    let exponent = if value > 0.0 { (value / 0.9995).log10().floor() } else { 2.0 };
    format!("{value:.*}", (2.0 - exponent).clamp(0.0, 6.0) as usize)
}

fn time(seconds: f64) -> String {
    if seconds < 0.9995 {
        format!("{} ms", figure(seconds * 1e3))
    } else {
        format!("{} s", figure(seconds))
    }
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or("–".to_owned())
}

impl<'a> Results<'a> {
    pub fn disagreements(&self, known: &HashMap<String, Known>) -> Table {
        let row = |case: &Case| {
            Some(vec![case.name(), self.disagreement(case, known.get(&case.instance.file))?])
        };
        let note = "At least one answer on each of these instances is wrong.";
        Table::new(
            "Counters disagree",
            note,
            2,
            ["instance", "answers"],
            self.cases.iter().filter_map(row),
        )
    }

    pub fn summary(&self) -> Table {
        let row = |index: usize| {
            let cells = self.cases.iter().filter_map(|case| case.cells.get(&index)).collect_vec();
            let over = cells.iter().filter_map(|cell| Some((cell, cell.median()?))).collect_vec();
            let with = |status| over.iter().filter(|(_, run)| run.status == status).count();
            let penalised = over.iter().map(|(cell, _)| cell.solved().unwrap_or(2.0 * cell.limit));
            let par2 = (!over.is_empty()).then(|| time(penalised.sum::<f64>() / over.len() as f64));
            let peak = over.iter().map(|(_, run)| run.peak_bytes()).max();
            let mut row = vec![self.contenders[index].name.clone()];
            row.push(format!("{} of {}", with(Some(Status::Ok)), cells.len()));
            let failures = [Some(Status::Timeout), Some(Status::Memout), Some(Status::Error), None];
            row.extend(failures.map(|status| with(status).to_string()));
            row.extend([par2, peak.map(|peak| ByteSize(peak).to_string())].map(or_dash));
            row
        };
        let columns =
            ["counter", "solved", "timeout", "memout", "error", "skipped", "PAR-2", "peak memory"];
        let note = "PAR-2 is the mean time, with each unsolved instance counted at twice its limit. \
                    A size is skipped when a smaller one was too hard.";
        Table::new("Solved", note, 1, columns, (0..self.contenders.len()).map(row))
    }

    fn families(&self) -> Vec<&str> {
        self.cases.iter().map(|case| case.family).unique().collect()
    }

    /// For each of our sides, its ratios overall, and then the same by family.
    pub fn speedups(&'a self) -> (Table, Vec<Table>) {
        let (ours, peers) = self.opponents();
        let mut note = "The geometric mean of the peer's time over the counter's, so above 1 the counter is faster. \
            An instance that was not solved counts at its time limit; one on which the peer ended in \
            an error is left out. A tool with variants is taken at its best on each instance."
            .to_owned();
        if let Some(enough) = self.cases.iter().find_map(|case| case.stop_after) {
            let enough = time(enough);
            note += &format!(
                " Each series is taken at the first size where the peer needs more than {enough}."
            );
        }
        let ratio = |pairs: &[&Pair]| geometric_mean(pairs.iter().map(|pair| pair.ratio()));
        let times = |ratio: f64| format!("{}×", figure(ratio));
        let (mut overall, mut by_family) = (Vec::new(), Vec::new());
        for side in &ours {
            let pairs = peers.iter().map(|peer| self.pairs(side, peer)).collect_vec();
            for (peer, pairs) in peers.iter().zip(&pairs).filter(|(_, pairs)| !pairs.is_empty()) {
                let pairs = pairs.iter().collect_vec();
                let number = |test: fn(&Pair) -> bool| {
                    pairs.iter().filter(|pair| test(pair)).count().to_string()
                };
                let worst = pairs.iter().map(|pair| pair.ratio()).reduce(f64::min);
                overall.push(vec![
                    side.name.clone(),
                    peer.name.clone(),
                    or_dash(ratio(&pairs).map(times)),
                    or_dash(worst.map(times)),
                    pairs.len().to_string(),
                    number(|pair| pair.ratio() > 1.0),
                    number(|pair| pair.ratio() < 1.0),
                    format!(
                        "{} / {}",
                        number(|pair| !pair.ours.solved),
                        number(|pair| !pair.theirs.solved)
                    ),
                ]);
            }
            let grouped =
                pairs.iter().map(|pairs| pairs.iter().into_group_map_by(|pair| pair.case.family));
            let grouped = grouped.collect_vec();
            let cell = |pairs: &Vec<&Pair>| {
                let size = match pairs[..] {
                    [pair] => pair.case.instance.n.map(|n| format!("\nN = {n}")),
                    _ => None,
                };
                Some(times(ratio(pairs)?) + &size.unwrap_or_default())
            };
            let row = |family: &str| {
                let cells =
                    grouped.iter().map(|groups| groups.get(family).and_then(cell)).collect_vec();
                let compared = cells.iter().any(Option::is_some);
                compared.then(|| {
                    [family.to_owned()].into_iter().chain(cells.into_iter().map(or_dash)).collect()
                })
            };
            let columns = ["family"].into_iter().chain(peers.iter().map(|peer| peer.name.as_str()));
            let rows = self.families().into_iter().filter_map(row);
            let note = "The geometric mean of each peer's time over this counter's, as above.";
            by_family.push(Table::new(
                format!("Speed-up of {} by family", side.name),
                note,
                1,
                columns,
                rows,
            ));
        }
        by_family.retain(|table| table.rows.len() > 1);
        let columns = [
            "counter",
            "peer",
            "speed-up",
            "worst",
            "instances",
            "faster",
            "slower",
            "unsolved (counter / peer)",
        ];
        (Table::new("Speed-up", &note, 2, columns, overall.into_iter()), by_family)
    }

    pub fn solved_by_family(&self) -> Table {
        let sides = self.sides();
        let groups = self.cases.iter().into_group_map_by(|case| case.family);
        let row = |family: &str| {
            let cell = |side: &Side| {
                let scores =
                    groups[family].iter().filter_map(|case| side.score(case)).collect_vec();
                let solved = scores.iter().filter(|score| score.solved).count();
                let mean = geometric_mean(scores.iter().map(|score| score.seconds))?;
                Some(format!("{solved} of {}\n{}", scores.len(), time(mean)))
            };
            [family.to_owned()].into_iter().chain(sides.iter().map(cell).map(or_dash)).collect()
        };
        let columns = ["family"].into_iter().chain(sides.iter().map(|side| side.name.as_str()));
        let note = "Instances solved, and the geometric mean of the times with each unsolved one at its limit.";
        let rows = self.families().into_iter().filter(|_| groups.len() > 1).map(row);
        Table::new("Solved by family", note, 1, columns, rows)
    }

    pub fn instances(&self) -> Table {
        let cell = |cell: &Cell| match cell.median().map(|run| (run.status, run)) {
            None => "not run yet".to_owned(),
            Some((None, _)) => "skipped".to_owned(),
            Some((Some(Status::Ok), run)) => {
                format!("{}\n{}", time(run.seconds), ByteSize(run.peak_bytes()))
            }
            Some((Some(status), _)) => status.to_string(),
        };
        let note = "Wall time, or the counter's own if it gives one, and peak memory. Repeats give their \
                    median, and the shares of a split count their sum.";
        // Where each counter has few of the instances, a column for each would be nearly empty.
        let filled: usize = self.cases.iter().map(|case| case.cells.len()).sum();
        if filled * 4 < self.cases.len() * self.contenders.len() {
            let families = self.cases.chunk_by(|a, b| a.family == b.family);
            let rows = families.cartesian_product(self.contenders.iter().enumerate());
            let rows = rows.flat_map(|(cases, (index, contender))| {
                cases.iter().filter_map(move |case| {
                    let own = case.cells.get(&index)?;
                    let count = own.median().and_then(|run| run.count.as_deref()).map(abridged);
                    Some(vec![case.name(), contender.name.clone(), cell(own), or_dash(count)])
                })
            });
            return Table::new(
                "Instances",
                note,
                2,
                ["instance", "counter", "result", "count"],
                rows,
            );
        }
        let row = |case: &Case| {
            let cells =
                (0..self.contenders.len()).map(|index| or_dash(case.cells.get(&index).map(cell)));
            [case.name(), or_dash(case.count().map(abridged))].into_iter().chain(cells).collect()
        };
        let names = self.contenders.iter().map(|contender| contender.name.as_str());
        Table::new(
            "Instances",
            note,
            1,
            ["instance", "count"].into_iter().chain(names),
            self.cases.iter().map(row),
        )
    }

    pub fn splits(&self) -> Table {
        let rows = self.cases.iter().flat_map(|case| {
            case.cells.iter().filter_map(move |(&index, cell)| {
                let run = cell.median().filter(|run| run.rows.len() > 1)?;
                let name = self.contenders[index].name.clone();
                Some(vec![
                    case.name(),
                    name,
                    run.rows.len().to_string(),
                    abridged(run.count.as_ref()?),
                ])
            })
        });
        let note = "The exact sums are in results.csv, in the rows whose share is \"sum\".";
        Table::new("Split counts", note, 2, ["instance", "counter", "shares", "sum"], rows)
    }

    pub fn limits(&self) -> Table {
        let limits = self.cases.iter().filter(|case| case.instance.task == Task::Limit);
        let rows = limits.flat_map(|case| {
            case.beliefs().iter().map(
                |Belief { query, probability, verdict, lower, upper, basis, .. }| {
                    let number = |value: f64| format!("{value:.4}");
                    let interval =
                        lower.zip(*upper).map(|(a, b)| format!("{} to {}", number(a), number(b)));
                    let cells = [verdict.clone(), basis.clone(), probability.map(number), interval];
                    [case.file.to_owned(), query.clone()]
                        .into_iter()
                        .chain(cells.map(or_dash))
                        .collect()
                },
            )
        });
        let columns = ["file", "query", "verdict", "basis", "belief", "interval"];
        Table::new(
            "Limits",
            "A value or interval found by extrapolation is an estimate.",
            4,
            columns,
            rows,
        )
    }

    pub fn errors(&self) -> Table {
        let runs =
            self.cases.iter().flat_map(|case| case.cells.values()).flat_map(|cell| &cell.runs);
        let rows = runs.flat_map(|run| &run.rows).filter(|row| row.status == Status::Error);
        let rows =
            rows.map(|row| vec![row.setting.to_string(), row.message.clone().unwrap_or_default()]);
        Table::new(
            "Errors",
            "`worlds run --retry` runs these jobs again.",
            2,
            ["job", "cause"],
            rows,
        )
    }

    pub fn setup(&self) -> Table {
        let row = |index: usize| {
            let cells = || self.cases.iter().filter_map(|case| case.cells.get(&index));
            let rows = || cells().flat_map(|cell| &cell.runs).flat_map(|run| &run.rows);
            let limits = rows()
                .map(|row| (row.setting.time_limit.to_bits(), row.setting.memory_limit))
                .unique();
            let mut limits = limits.map(|(seconds, bytes)| {
                let memory = bytes.map(|bytes| format!(", {}", ByteSize(bytes)));
                time(f64::from_bits(seconds)) + &memory.unwrap_or_default()
            });
            let clock =
                if rows().any(|row| row.solve_seconds.is_some()) { "its own" } else { "wall" };
            let machines = rows().map(|row| &row.machine).unique().take(8).join("; ");
            let contender = &self.contenders[index];
            vec![
                contender.name.clone(),
                contender.tool.clone(),
                limits.join("; "),
                clock.to_owned(),
                machines,
            ]
        };
        let note = "Wall time includes starting the process and reading the file. A counter's own time is \
                    what it reported. Making a grounding for an external counter is never charged to it.";
        Table::new(
            "Set-up",
            note,
            5,
            ["counter", "tool", "limits", "time", "machine"],
            (0..self.contenders.len()).map(row),
        )
    }
}

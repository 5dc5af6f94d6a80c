//! The records of an experiment, arranged by instance and variant.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use itertools::Itertools;

use crate::count::{self, abridged, agree, is_exact};
use crate::experiment::{Experiment, Known};
use crate::fingerprint::sha256;
use crate::journal::Records;
use crate::record::{Belief, Instance, Record, Status};
use crate::workload::{Job, State};

/// A counter with one choice of engine, which is a column of the tables.
pub(super) struct Variant {
    pub name: String,
    /// The tool of which it is a variant, or else its own name.
    pub group: String,
    pub ours: bool,
    /// Whether it gives a count, as opposed to only being timed.
    pub counts: bool,
    pub tool: String,
}

/// One instance, with the results of each variant on it.
pub(super) struct Case<'a> {
    pub instance: &'a Instance,
    /// The file's name, without its folders if no other file has that name.
    pub file: &'a str,
    pub family: &'a str,
    pub stop_after: Option<f64>,
    /// By variant. A variant with no job here has no entry.
    pub cells: BTreeMap<usize, Repeats<'a>>,
}

/// The repeats of one variant on one instance.
pub(super) struct Repeats<'a> {
    /// The repeats that are over, the fastest first.
    pub runs: Vec<Repeat<'a>>,
    pub limit: f64,
}

/// One repeat: a job, or the shares of a split count added up.
pub(super) struct Repeat<'a> {
    /// Absent if it was skipped.
    pub status: Option<Status>,
    pub seconds: f64,
    pub count: Option<String>,
    pub records: Vec<&'a Record>,
}

pub(super) struct Results<'a> {
    pub variants: Vec<Variant>,
    /// Cases that differ only in size are together, the smallest first.
    pub cases: Vec<Case<'a>>,
}

impl<'a> Results<'a> {
    pub fn new(experiment: &'a Experiment, records: &'a Records) -> Self {
        let workload = &experiment.workload;
        let mut variants: Vec<Variant> = Vec::new();
        let mut lines = HashMap::new();
        let mut cases = BTreeMap::new();
        let mut jobs: BTreeMap<_, Vec<(&Job, State)>> = BTreeMap::new();
        for series in &workload.series {
            let (counter, setting) = (&workload.counters[series.counter], &series.jobs[0].setting);
            let name = setting.variant();
            let variant = variants.iter().position(|c| c.name == name).unwrap_or_else(|| {
                let group = counter.group.clone().unwrap_or(name.clone());
                variants.push(Variant {
                    name,
                    group,
                    ours: counter.is_ours(),
                    counts: !counter.configuration.reading.silent,
                    tool: counter.tool.clone(),
                });
                variants.len() - 1
            });
            let next = lines.len();
            let line =
                *lines.entry(Instance { n: None, ..setting.instance.clone() }).or_insert(next);
            for (job, state) in series.states(records) {
                let instance = &job.setting.instance;
                let (file, family, stop_after) =
                    (&instance.file, &series.family, series.stop_after);
                let case = Case { instance, file, family, stop_after, cells: BTreeMap::new() };
                cases.entry((line, instance.n)).or_insert(case);
                // Shares add up only with shares of the same split, under the same limits.
                let setting = &job.setting;
                let split = setting.share.as_ref().and_then(|share| Some(share.split_once('/')?.1));
                let run =
                    (setting.repeat, split, setting.time_limit.to_bits(), setting.memory_limit);
                jobs.entry(((line, instance.n), variant, run)).or_default().push((job, state));
            }
        }
        for ((case, variant, _), jobs) in jobs {
            let cell = Repeats {
                runs: Vec::new(),
                limit: jobs[0].0.setting.time_limit * jobs.len() as f64,
            };
            let cells = &mut cases.get_mut(&case).expect("it was just made").cells;
            cells.entry(variant).or_insert(cell).runs.extend(Repeat::new(&jobs));
        }

        let mut cases = cases.into_values().collect_vec();
        let base = |file: &'a str| {
            Path::new(file).file_name().and_then(|name| name.to_str()).unwrap_or(file)
        };
        let uses = cases.iter().map(|case| case.file).unique().counts_by(base);
        for case in &mut cases {
            case.file = if uses[base(case.file)] == 1 { base(case.file) } else { case.file };
            let order = |run: &Repeat| (run.status != Some(Status::Ok), run.seconds.to_bits());
            case.cells.values_mut().for_each(|cell| cell.runs.sort_by_key(order));
        }
        Results { variants, cases }
    }

    /// The variants' answers on a case, if they conflict with each other or with the index.
    pub fn disagreement(&self, case: &Case, known: Option<&Known>) -> Option<String> {
        let runs = case.cells.iter().flat_map(|(&c, cell)| {
            cell.runs.iter().map(move |run| (self.variants[c].name.as_str(), run))
        });
        let mut claims = Vec::new();
        for (name, run) in runs {
            claims.extend(run.count.as_deref().map(|count| ("", (name, count))));
            for belief in run.records.iter().flat_map(|record| &record.beliefs) {
                claims.extend(
                    belief.worlds.as_deref().map(|count| (belief.query.as_str(), (name, count))),
                );
            }
        }
        let known = known.filter(|_| case.is_whole_file());
        claims.extend(known.and_then(|known| Some(("", ("the index", known.count.as_deref()?)))));
        claims.sort_by_key(|&(query, _)| query);
        claims.chunk_by(|a, b| a.0 == b.0).find_map(|claims| {
            let query = claims[0].0;
            let claims = claims.iter().map(|&(_, claim)| claim).unique().collect_vec();
            let (_, best) = claims.iter().max_by_key(|(_, count)| is_exact(count))?;
            let hash = known.and_then(|known| known.sha256.as_ref()).filter(|_| is_exact(best));
            let misses = hash.is_some_and(|hash| !hash.eq_ignore_ascii_case(&sha256(best)));
            (misses || claims.iter().any(|(_, count)| !agree(count, best))).then(|| {
                let said =
                    claims.iter().map(|(name, count)| format!("{name}: {}", distinct(count)));
                let index = misses.then(|| "the index: another SHA-256".to_owned());
                let topic =
                    if query.is_empty() { String::new() } else { format!("with {query}, ") };
                topic + &said.chain(index).join("; ")
            })
        })
    }
}

/// A long count is abridged, but keeps its last digits, where two wrong counts often differ.
fn distinct(count: &str) -> String {
    match count.len() {
        ..=60 => count.to_owned(),
        length => format!(
            "{} (ends {})",
            abridged(count),
            &count[count.floor_char_boundary(length - 12)..]
        ),
    }
}

impl<'a> Repeat<'a> {
    /// It is `None` while a job is pending.
    fn new(jobs: &[(&Job, State<'a>)]) -> Option<Self> {
        let mut records = Vec::new();
        for (_, state) in jobs {
            match state {
                State::Done(record) => records.push(*record),
                State::Skipped => {}
                State::Pending => return None,
            }
        }
        let failure =
            records.iter().map(|record| record.status).find(|&status| status != Status::Ok);
        let status = failure.or((records.len() == jobs.len()).then_some(Status::Ok));
        let count = match records[..] {
            _ if status != Some(Status::Ok) => None,
            [record] => record.count.clone(),
            _ => count::sum(records.iter().map(|record| record.count.as_deref().unwrap_or(""))),
        };
        Some(Repeat {
            status,
            seconds: records.iter().map(|record| record.charged()).sum(),
            count,
            records,
        })
    }

    pub fn engine(&self) -> Option<&'a str> {
        self.records.iter().find_map(|record| record.engine_used.as_deref())
    }

    pub fn peak_bytes(&self) -> u64 {
        self.records.iter().map(|record| record.peak_bytes).max().unwrap_or(0)
    }
}

impl<'a> Repeats<'a> {
    /// The run that stands for the repeats: their median, or the slower of the middle two.
    pub fn median(&self) -> Option<&Repeat<'a>> {
        self.runs.get(self.runs.len() / 2)
    }

    /// The time, if it was solved.
    pub fn solved(&self) -> Option<f64> {
        self.median().filter(|run| run.status == Some(Status::Ok)).map(|run| run.seconds)
    }
}

impl Case<'_> {
    /// The file with its parameters and the sizes of its sorts.
    pub fn varied_file(&self) -> String {
        format!("{}{}", self.file, self.instance.variation.details())
    }

    pub fn name(&self) -> String {
        format!("{}{}", self.file, self.instance.details())
    }

    /// The degrees of belief, from the first variant that gave any.
    pub fn beliefs(&self) -> &[Belief] {
        let records = self.cells.values().flat_map(|cell| &cell.runs).flat_map(|run| &run.records);
        records
            .map(|record| &record.beliefs[..])
            .find(|beliefs| !beliefs.is_empty())
            .unwrap_or_default()
    }

    /// Whether it is its file unchanged, which is all that an index can speak of.
    fn is_whole_file(&self) -> bool {
        self.instance.n.is_none() && self.instance.variation.values().next().is_none()
    }

    /// Whether it has a count from two sources: variants, or a variant and the index.
    pub fn is_cross_checked(&self, known: Option<&Known>) -> bool {
        let has_count = |repeats: &&Repeats| repeats.runs.iter().any(|run| run.count.is_some());
        let is_indexed = self.is_whole_file()
            && known.is_some_and(|known| {
                known.count.is_some()
                    || known.sha256.is_some() && self.count().is_some_and(is_exact)
            });
        self.cells.values().filter(has_count).count() + usize::from(is_indexed) > 1
    }

    /// The most exact count that was found.
    pub fn count(&self) -> Option<&str> {
        let runs = self.cells.values().flat_map(|cell| &cell.runs);
        runs.filter_map(|run| run.count.as_deref()).max_by_key(|count| is_exact(count))
    }
}

//! The jobs of an experiment, and how far each has got.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use worlds_base::usable_memory;

use crate::counter::Counter;
use crate::fingerprint::Fingerprint;
use crate::journal::Rows;
use crate::row::{Row, Setting, Status};

/// Jobs with all that is needed to run them, here or on another node.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The `worlds` executable.
    pub worlds: PathBuf,
    pub counters: Vec<Counter>,
    pub series: Vec<Series>,
}

/// Jobs that differ only in size and repeat. They run one after another, the smallest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Series {
    /// An index into [`Plan::counters`].
    pub counter: usize,
    pub family: String,
    /// Larger sizes are skipped once a job has taken more seconds than this.
    pub stop_after: Option<f64>,
    pub jobs: Vec<Job>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub key: String,
    pub setting: Setting,
    pub input: Fingerprint,
    pub feed: Feed,
}

/// How a counter is given its input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Feed {
    AsItIs,
    /// Decompressed.
    Unpacked,
    /// Read, and written as a strict CNF.
    Rewritten,
    /// Grounded, in this format.
    Grounded(String),
}

#[derive(Clone, Copy)]
pub(crate) enum State<'a> {
    Done(&'a Row),
    /// A smaller size was already too hard.
    Skipped,
    Pending,
}

/// Follows a series in order, to know which of its sizes are out of reach.
pub(crate) struct Reach {
    stop_after: f64,
    /// The first size that was too hard.
    last: Option<usize>,
}

impl Reach {
    pub fn new(series: &Series) -> Self {
        Reach { stop_after: series.stop_after.unwrap_or(f64::INFINITY), last: None }
    }

    pub fn state<'a>(&mut self, job: &Job, rows: &'a Rows) -> State<'a> {
        let n = job.setting.instance.n;
        let Some(row) = rows.get(&job.key) else {
            return if self.last.is_some() && n > self.last {
                State::Skipped
            } else {
                State::Pending
            };
        };
        if matches!(row.status, Status::Timeout | Status::Memout) || row.charged() > self.stop_after
        {
            self.last = self.last.or(n);
        }
        State::Done(row)
    }
}

impl Plan {
    /// The cores that a job of `series` takes, of `cores` in all.
    pub fn cores(&self, series: &Series, cores: usize) -> usize {
        self.counters[series.counter].recipe.threads.min(cores)
    }

    /// The memory of a job of `series` that has no limit of its own.
    pub fn memory_share(&self, series: &Series, cores: usize) -> u64 {
        usable_memory() / cores as u64 * self.cores(series, cores) as u64
    }

    /// Forgets each job that ran out of a share of the memory, if its share is now larger.
    pub fn forget_cramped(&self, rows: &mut Rows, cores: usize) {
        for series in &self.series {
            // The total that a machine reports varies a little from boot to boot.
            let enough = self.memory_share(series, cores) / 100 * 99;
            let was_cramped =
                |row: &Row| row.status == Status::Memout && row.setting.memory_limit < Some(enough);
            for job in series.jobs.iter().filter(|job| job.setting.memory_limit.is_none()) {
                if rows.get(&job.key).is_some_and(was_cramped) {
                    rows.remove(&job.key);
                }
            }
        }
    }
}

impl Series {
    /// Whether none of its jobs is among the keys that are `busy` elsewhere.
    pub fn is_free(&self, rows: &Rows, busy: &HashSet<String>) -> bool {
        self.pending(rows).all(|job| !busy.contains(&job.key))
    }

    pub fn states<'a>(&'a self, rows: &'a Rows) -> impl Iterator<Item = (&'a Job, State<'a>)> {
        let mut reach = Reach::new(self);
        self.jobs.iter().map(move |job| (job, reach.state(job, rows)))
    }

    pub fn pending<'a>(&'a self, rows: &'a Rows) -> impl Iterator<Item = &'a Job> {
        self.states(rows).filter(|(_, state)| matches!(state, State::Pending)).map(|(job, _)| job)
    }
}

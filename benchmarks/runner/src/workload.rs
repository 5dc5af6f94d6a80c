//! The jobs of an experiment, and how far each has got.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use worlds_base::usable_memory;

use crate::counter::Counter;
use crate::fingerprint::Fingerprint;
use crate::journal::Records;
use crate::record::{Record, Setting, Status};

/// Jobs with all that is needed to run them, here or on another node.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Workload {
    /// The `worlds` executable.
    pub worlds: PathBuf,
    pub counters: Vec<Counter>,
    pub series: Vec<Series>,
}

/// Jobs that differ only in size and repeat. They run one after another, the smallest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Series {
    /// An index into [`Workload::counters`].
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
    pub evidence: Option<Fingerprint>,
    pub feed: InputForm,
}

/// How a counter is given its input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum InputForm {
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
    Done(&'a Record),
    /// A smaller size was already too hard.
    Skipped,
    Pending,
}

/// Follows a series in order, to find the size after which the rest are skipped.
pub(crate) struct Cutoff {
    stop_after: f64,
    /// The first size that was too hard.
    last: Option<usize>,
}

impl Cutoff {
    pub fn new(series: &Series) -> Self {
        Cutoff { stop_after: series.stop_after.unwrap_or(f64::INFINITY), last: None }
    }

    pub fn state<'a>(&mut self, job: &Job, records: &'a Records) -> State<'a> {
        let n = job.setting.instance.n;
        let Some(record) = records.get(&job.key) else {
            return if self.last.is_some() && n > self.last {
                State::Skipped
            } else {
                State::Pending
            };
        };
        if matches!(record.status, Status::Timeout | Status::Memout)
            || record.charged() > self.stop_after
        {
            self.last = self.last.or(n);
        }
        State::Done(record)
    }
}

impl Workload {
    /// The cores that a job of `series` takes, of `cores` in all.
    pub fn cores(&self, series: &Series, cores: usize) -> usize {
        self.counters[series.counter].configuration.threads.min(cores)
    }

    /// The memory of a job of `series` that has no limit of its own.
    pub fn memory_share(&self, series: &Series, cores: usize) -> u64 {
        usable_memory() / cores as u64 * self.cores(series, cores) as u64
    }

    /// A job with no memory limit of its own gets a share of the machine's. This forgets each such job
    /// that ran out of a smaller share than it would get now, so that it runs again.
    pub fn forget_avoidable_memouts(&self, records: &mut Records, cores: usize) {
        for series in &self.series {
            // The total that a machine reports varies a little from boot to boot.
            let enough = self.memory_share(series, cores) / 100 * 99;
            let had_less = |record: &Record| {
                record.status == Status::Memout && record.setting.memory_limit < Some(enough)
            };
            for job in series.jobs.iter().filter(|job| job.setting.memory_limit.is_none()) {
                if records.get(&job.key).is_some_and(had_less) {
                    records.remove(&job.key);
                }
            }
        }
    }
}

impl Series {
    /// Whether none of its jobs is among the keys that are `busy` elsewhere.
    pub fn is_free(&self, records: &Records, busy: &HashSet<String>) -> bool {
        self.pending(records).all(|job| !busy.contains(&job.key))
    }

    pub fn states<'a>(
        &'a self,
        records: &'a Records,
    ) -> impl Iterator<Item = (&'a Job, State<'a>)> {
        let mut cutoff = Cutoff::new(self);
        self.jobs.iter().map(move |job| (job, cutoff.state(job, records)))
    }

    pub fn pending<'a>(&'a self, records: &'a Records) -> impl Iterator<Item = &'a Job> {
        self.states(records)
            .filter(|(_, state)| matches!(state, State::Pending))
            .map(|(job, _)| job)
    }
}

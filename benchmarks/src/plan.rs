//! The jobs of an experiment, and how far each has got.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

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

impl Series {
    pub fn states<'a>(&'a self, rows: &'a Rows) -> impl Iterator<Item = (&'a Job, State<'a>)> {
        let mut reach = Reach::new(self);
        self.jobs.iter().map(move |job| (job, reach.state(job, rows)))
    }

    pub fn pending<'a>(&'a self, rows: &'a Rows) -> impl Iterator<Item = &'a Job> {
        self.states(rows).filter(|(_, state)| matches!(state, State::Pending)).map(|(job, _)| job)
    }
}

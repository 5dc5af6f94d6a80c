//! What the readers of the parts of an experiment file share.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use worlds_base::fields::{Fields, Item};
use worlds_base::units::parse_time;
use worlds_base::{Diagnostic, Source};

use crate::counter::Counter;
use crate::fingerprint::Fingerprint;
use crate::template;
use crate::tuning::MAX_JOB_TIME;
use crate::workload::Series;

/// Settings from the command line, which take the place of the file's.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The values of `{name}` in paths and commands. One that names a `let` parameter of a knowledge
    /// base sweeps it, over values with commas between them.
    pub variables: Vec<(String, String)>,
    /// The time limit of each job.
    pub time: Option<Duration>,
    /// The memory limit of each job, in bytes.
    pub memory: Option<u64>,
    /// `stop_after`, for the sets that have one.
    pub stop_after: Option<Duration>,
    /// How often each job runs.
    pub repeats: Option<usize>,
    /// The cores to keep busy.
    pub jobs: Option<usize>,
    /// If it is not empty, only the counters and groups of these names take part.
    pub only: Vec<String>,
}

/// A row of an index: a table, separated by tabs, with a column `file`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Known {
    pub family: Option<String>,
    pub kind: Option<String>,
    pub count: Option<String>,
    /// Of the count in decimal.
    pub sha256: Option<String>,
}

/// The state of reading one experiment file.
pub(super) struct Reader<'a> {
    pub source: &'a Source,
    pub top: Fields<'a>,
    /// Where relative paths start.
    pub folder: PathBuf,
    pub overrides: &'a Overrides,
    pub variables: HashMap<String, String>,
    pub worlds: Fingerprint,
    /// The counters that tables define, each with the place to blame if it cannot be found.
    pub defined: Vec<(Item, Counter)>,
    /// The counters in use.
    pub counters: Vec<Counter>,
    pub series: Vec<Series>,
    pub keys: HashSet<String>,
    pub known: HashMap<String, Known>,
}

impl Reader<'_> {
    pub fn fill(&self, text: &str) -> String {
        template::fill(text, |name| self.variables.get(name).cloned())
    }
}

/// The words of a command, which is a string or a list of its words.
pub(super) fn words(table: Fields, key: &str) -> Result<Vec<String>, Diagnostic> {
    match table.is_list(key) {
        true => Ok(table.list(key)?.into_iter().map(|item| item.text).collect()),
        false => Ok(table.parse(key, template::split)?.unwrap_or_default()),
    }
}

/// Reads a job's time limit.
pub fn parse_job_time(text: &str) -> Result<Duration, Diagnostic> {
    let time = Some(parse_time(text)?).filter(|time| !time.is_zero() && *time <= MAX_JOB_TIME);
    time.ok_or_else(|| Diagnostic::new("a job's time must be above zero, and at most a year"))
}

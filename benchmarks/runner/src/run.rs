//! Bringing a folder of results up to date with an experiment.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use worlds_base::{Budget, Error};

use crate::experiment::Experiment;
use crate::journal::{self, Journal};
use crate::record::{Setting, Status, word};
use crate::report::Report;
use crate::schedule;
use crate::slurm::Cluster;
use crate::workload::State;

const RESULTS: &str = "results.jsonl";

/// An experiment with its folder of results, which no other run can use while this value lives.
pub struct Run<'a> {
    experiment: &'a Experiment,
    out: PathBuf,
    journal: Journal,
    /// What this run has done so far.
    pub activity: Activity,
}

/// What one [`Run`] did, in numbers of jobs.
#[derive(Debug, Default, Serialize)]
pub struct Activity {
    /// Run on this machine.
    pub ran: usize,
    /// Taken in from Slurm's tasks.
    pub collected: usize,
    /// Found waiting or running in Slurm, and left to it.
    pub queued: usize,
    /// Sent to Slurm.
    pub submitted: usize,
    /// The id of the array that they went in.
    pub array: Option<String>,
}

/// A job, as a dry run lists it.
#[derive(Debug, Serialize)]
pub struct Listed<'a> {
    /// `pending`, `skipped`, or the status of its result.
    pub state: String,
    #[serde(flatten)]
    setting: &'a Setting,
}

impl std::fmt::Display for Listed<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:8} {}", self.state, self.setting)
    }
}

impl Experiment {
    /// Every job, and how it stands in the folder `out`. Nothing is run or written.
    pub fn list(&self, out: &Path) -> Result<Vec<Listed<'_>>, Error> {
        let mut records = journal::peek(&out.join(RESULTS))?;
        self.workload.forget_avoidable_memouts(&mut records, self.cores);
        let listed = self.workload.series.iter().flat_map(|series| {
            series.jobs.iter().zip(series.states(&records)).map(|(job, (_, state))| {
                let state = match state {
                    State::Done(record) => word(record.status),
                    State::Skipped => "skipped".to_owned(),
                    State::Pending => "pending".to_owned(),
                };
                Listed { state, setting: &job.setting }
            })
        });
        Ok(listed.collect())
    }
}

impl<'a> Run<'a> {
    /// Locks the folder `out`, and takes in what Slurm's tasks have finished.
    pub fn open(experiment: &'a Experiment, out: &Path) -> Result<Self, Error> {
        let mut journal = Journal::open(&out.join(RESULTS))?;
        let collected = Cluster::new(out)?.collect(&mut journal)?;
        let activity = Activity { collected, ..Activity::default() };
        Ok(Run { experiment, out: out.to_owned(), journal, activity })
    }

    /// Runs the unfinished jobs on this machine, and with `retry` those that ended in an error.
    /// Jobs in Slurm's queue are left to it. When it fails, every job that had finished is recorded.
    pub fn run_here(&mut self, retry: bool, budget: &Budget) -> Result<(), Error> {
        let cluster = Cluster::new(&self.out)?;
        // The folder may have been copied to a machine that has no queue to ask.
        let busy = match cluster.live_tasks() {
            Ok(live) => self.catch_up(&cluster, &live)?,
            Err(_) => HashSet::new(),
        };
        self.forget_errors(retry);
        let Experiment { workload, cores, .. } = self.experiment;
        workload.forget_avoidable_memouts(&mut self.journal.records, *cores);
        let (ran, failure) = schedule::run(workload, &mut self.journal, &busy, *cores, budget);
        self.activity.ran += ran;
        failure.map_or_else(|| Ok(self.journal.sync()?), Err)
    }

    /// Sends Slurm the jobs that [`Run::run_here`] would run, except those already in its queue.
    pub fn submit(&mut self, retry: bool) -> Result<(), Error> {
        let cluster = Cluster::new(&self.out)?;
        let live = cluster.live_tasks()?;
        let busy = self.catch_up(&cluster, &live)?;
        cluster.tidy(&live);
        self.forget_errors(retry);
        let Experiment { workload, slurm, .. } = self.experiment;
        if let Some((jobs, array)) =
            cluster.submit(workload, &self.journal.records, &busy, slurm)?
        {
            self.activity.submitted += jobs;
            self.activity.array = Some(array);
        }
        Ok(())
    }

    /// Collects the tasks' records, and returns the keys of the `live` tasks' jobs. The queue must
    /// have been read first: a task that was not in it has then written its last record.
    fn catch_up(
        &mut self,
        cluster: &Cluster,
        live: &HashSet<PathBuf>,
    ) -> Result<HashSet<String>, Error> {
        self.activity.collected += cluster.collect(&mut self.journal)?;
        let busy = cluster.busy(live)?;
        self.activity.queued =
            busy.iter().filter(|key| !self.journal.records.contains_key(*key)).count();
        Ok(busy)
    }

    fn forget_errors(&mut self, retry: bool) {
        self.journal.records.retain(|_, record| !retry || record.status != Status::Error);
    }

    /// Writes the tables and plots of the results so far.
    pub fn report(&self) -> Result<Report, Error> {
        Report::write(self.experiment, &self.journal.records, &self.out)
    }
}

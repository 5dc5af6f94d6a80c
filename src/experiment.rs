//! Running a batch of jobs, here or through Slurm, and writing its report.
//!
//! Each job is a process of its own, so that its time and memory can be measured and limited. That
//! is why an experiment needs the path of the `worlds` executable.

use std::path::PathBuf;

use serde::Serialize;
use worlds_base::Error;
use worlds_runner::Run;
pub use worlds_runner::supervisor::intercept;
pub use worlds_runner::{Activity, Listed, Overrides, Report, Table, parse_job_time, run_task};

use crate::{Session, Unfinished};

/// An experiment, with the folder of its results.
#[derive(Debug)]
pub struct Experiment {
    jobs: worlds_runner::Experiment,
    out: PathBuf,
    session: Session,
}

/// Where the jobs of an experiment run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Venue {
    /// On this machine, before the call returns.
    Here,
    /// On a cluster. The call collects what Slurm has finished, and submits the rest as an array.
    Slurm,
}

/// Where an experiment stands after a call.
#[derive(Debug, Serialize)]
pub struct Progress {
    /// The folder of results.
    pub out: String,
    /// The number of jobs that are still to be done.
    pub pending: usize,
    /// What the call did.
    #[serde(flatten)]
    pub activity: Activity,
    /// The results so far.
    #[serde(flatten)]
    pub report: Report,
}

impl Experiment {
    /// Reads the TOML file at `path`, whose results go in the folder `out`. The executable `worlds`
    /// runs the jobs.
    pub fn read(
        path: PathBuf,
        out: PathBuf,
        worlds: PathBuf,
        overrides: Overrides,
        session: &Session,
    ) -> Result<Self, Error> {
        let read = move |_: &_| worlds_runner::Experiment::read(&path, &worlds, &overrides);
        Ok(Experiment { jobs: session.run(read)?, out, session: session.clone() })
    }

    /// Every job, and how it stands. Nothing is run or written.
    pub fn jobs(&self) -> Result<Vec<Listed<'_>>, Error> {
        self.jobs.list(&self.out)
    }

    /// Runs the jobs that have no result, and with `retry` those that ended in an error. However
    /// that ends, the finished jobs are recorded and the report is written.
    pub fn run(self, venue: Venue, retry: bool) -> Result<Progress, Unfinished<Progress>> {
        let Experiment { jobs, out, session } = self;
        let (progress, outcome) = session.gather(move |budget, record| {
            let mut run = Run::open(&jobs, &out)?;
            let ended = match venue {
                Venue::Here => run.run_here(retry, budget),
                Venue::Slurm => run.submit(retry),
            };
            // A spent budget must not cut the report short.
            let reported = record.begin_with(|| {
                let (report, out) = (run.report()?, out.to_string_lossy().into_owned());
                let activity = std::mem::take(&mut run.activity);
                Ok(Progress { out, pending: report.pending(), activity, report })
            });
            ended.and(reported)
        });
        Unfinished::unless(outcome, progress)
    }
}

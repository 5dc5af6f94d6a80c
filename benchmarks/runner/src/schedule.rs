//! Running the unfinished jobs of a workload on this machine's cores.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, lock};

use crate::execute::execute;
use crate::journal::Journal;
use crate::record::Status;
use crate::tuning::SIGNAL_DELAY;
use crate::workload::{Cutoff, Job, Series, State, Workload};
use crate::workspace::Workspace;

struct Scheduler<'a> {
    workload: &'a Workload,
    budget: &'a Budget,
    cores: usize,
    /// The jobs to run, if none is skipped.
    total: usize,
    free: Mutex<usize>,
    freed: Condvar,
    progress: Mutex<Progress<'a>>,
}

struct Progress<'a> {
    journal: &'a mut Journal,
    ran: usize,
    /// The first failure, which stops every worker.
    failure: Option<Error>,
}

/// Leaves out each series that has a `busy` job. Returns the number of jobs that it recorded, and
/// why it stopped early if it did.
pub(crate) fn run(
    workload: &Workload,
    journal: &mut Journal,
    busy: &HashSet<String>,
    cores: usize,
    budget: &Budget,
) -> (usize, Option<Error>) {
    let pending = |series: &Series| series.pending(&journal.records).count();
    let queue =
        workload.series.iter().filter(|s| pending(s) > 0 && s.is_free(&journal.records, busy));
    let total = queue.clone().map(pending).sum();
    // Series that need the same number of cores go together, so that few cores wait.
    let queue =
        queue.sorted_by_key(|series| workload.counters[series.counter].configuration.threads);
    let workers = cores.min(queue.len());
    let queue = Mutex::new(queue);
    let progress = Mutex::new(Progress { journal, ran: 0, failure: None });
    let (free, freed) = (Mutex::new(cores), Condvar::new());
    let scheduler = Scheduler { workload, budget, cores, total, free, freed, progress };
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| scheduler.work(&queue));
        }
    });
    let mut progress = lock(&scheduler.progress);
    (progress.ran, progress.failure.take())
}

impl<'a> Scheduler<'a> {
    fn work(&self, queue: &Mutex<impl Iterator<Item = &'a Series>>) {
        loop {
            // The queue stays locked during the wait for cores, so that smaller jobs cannot starve
            // one that needs many cores.
            let mut queue = lock(queue);
            let Some(series) = queue.next() else { return };
            let cores = self.workload.cores(series, self.cores);
            let free = self.freed.wait_while(lock(&self.free), |free| *free < cores);
            *free.unwrap_or_else(PoisonError::into_inner) -= cores;
            drop(queue);
            let result = self.run_series(series);
            *lock(&self.free) += cores;
            self.freed.notify_all();
            if let Err(error) = result {
                lock(&self.progress).failure.get_or_insert(error);
                return self.budget.interrupt();
            }
        }
    }

    fn run_series(&self, series: &Series) -> Result<(), Error> {
        let mut cutoff = Cutoff::new(series);
        for job in &series.jobs {
            // After the job has run, the state is read again so that the cutoff sees its result.
            while matches!(cutoff.state(job, &lock(&self.progress).journal.records), State::Pending)
            {
                self.run_job(job, series)?;
            }
        }
        Ok(())
    }

    fn run_job(&self, job: &Job, series: &Series) -> Result<(), Error> {
        self.budget.check()?;
        let (ran, total) = (lock(&self.progress).ran, self.total);
        self.budget.report(format!("{ran} of at most {total} jobs done; {}", job.setting));
        let counter = &self.workload.counters[series.counter];
        let workspace = Workspace::new(&self.workload.worlds, self.budget)?;
        let record =
            execute(job, counter, &workspace, self.workload.memory_share(series, self.cores))?;
        if record.status != Status::Ok {
            if record.message.as_ref().is_some_and(|message| was_signalled(message)) {
                thread::sleep(SIGNAL_DELAY);
            }
            self.budget.check()?;
        }
        let mut files = counter.programs.iter().chain([&job.input]).chain(&job.evidence);
        if let Some(file) = files.find(|file| !file.holds()) {
            let message = format!("{} changed during the run", file.path.display());
            return Err(Diagnostic::new(message).help("the same command resumes with it").into());
        }
        let mut progress = lock(&self.progress);
        progress.journal.append(record)?;
        progress.ran += 1;
        Ok(())
    }
}

/// Whether a job may have ended by a signal from outside. Under Slurm any error may have.
fn was_signalled(message: &str) -> bool {
    let signals = ["killed by signal", "interrupted"];
    signals.iter().any(|sign| message.contains(sign)) || std::env::var_os("SLURM_JOB_ID").is_some()
}

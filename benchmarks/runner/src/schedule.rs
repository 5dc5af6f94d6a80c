//! Running the unfinished jobs of a plan on this machine's cores.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error};

use crate::execute::execute;
use crate::journal::Journal;
use crate::plan::{Job, Plan, Reach, Series, State};
use crate::process::Place;
use crate::row::Status;

/// A scheduler or a shutdown signals every process at once. A job that such a signal killed must
/// not be recorded as an error, so this is how long ours has to arrive.
const SIGNAL_DELAY: Duration = Duration::from_millis(200);

struct Scheduler<'a> {
    plan: &'a Plan,
    budget: &'a Budget,
    cores: usize,
    /// The jobs to run, if none is skipped.
    total: usize,
    free: Mutex<usize>,
    freed: Condvar,
    ledger: Mutex<Ledger<'a>>,
}

struct Ledger<'a> {
    journal: &'a mut Journal,
    ran: usize,
    /// The first failure, which stops every worker.
    failure: Option<Error>,
}

/// Leaves out each series that has a `busy` job. Returns the number of jobs that it recorded, and
/// why it stopped early if it did.
pub(crate) fn run(
    plan: &Plan,
    journal: &mut Journal,
    busy: &HashSet<String>,
    cores: usize,
    budget: &Budget,
) -> (usize, Option<Error>) {
    let pending = |series: &Series| series.pending(&journal.rows).count();
    let queue = plan.series.iter().filter(|s| pending(s) > 0 && s.is_free(&journal.rows, busy));
    let total = queue.clone().map(pending).sum();
    // Series that need the same number of cores go together, so that few cores wait.
    let queue = queue.sorted_by_key(|series| plan.counters[series.counter].recipe.threads);
    let workers = cores.min(queue.len());
    let queue = Mutex::new(queue);
    let ledger = Mutex::new(Ledger { journal, ran: 0, failure: None });
    let (free, freed) = (Mutex::new(cores), Condvar::new());
    let scheduler = Scheduler { plan, budget, cores, total, free, freed, ledger };
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| scheduler.work(&queue));
        }
    });
    let mut ledger = lock(&scheduler.ledger);
    (ledger.ran, ledger.failure.take())
}

impl<'a> Scheduler<'a> {
    fn work(&self, queue: &Mutex<impl Iterator<Item = &'a Series>>) {
        loop {
            // The queue stays locked during the wait for cores, so that nothing overtakes.
            let mut queue = lock(queue);
            let Some(series) = queue.next() else { return };
            let cores = self.plan.cores(series, self.cores);
            let free = self.freed.wait_while(lock(&self.free), |free| *free < cores);
            *free.unwrap_or_else(PoisonError::into_inner) -= cores;
            drop(queue);
            let result = self.run_series(series);
            *lock(&self.free) += cores;
            self.freed.notify_all();
            if let Err(error) = result {
                lock(&self.ledger).failure.get_or_insert(error);
                return self.budget.interrupt();
            }
        }
    }

    fn run_series(&self, series: &Series) -> Result<(), Error> {
        let mut reach = Reach::new(series);
        for job in &series.jobs {
            // The second look takes in the new row.
            while matches!(reach.state(job, &lock(&self.ledger).journal.rows), State::Pending) {
                self.run_job(job, series)?;
            }
        }
        Ok(())
    }

    fn run_job(&self, job: &Job, series: &Series) -> Result<(), Error> {
        self.budget.check()?;
        let (ran, total) = (lock(&self.ledger).ran, self.total);
        self.budget.report(format!("{ran} of at most {total} jobs done; {}", job.setting));
        let counter = &self.plan.counters[series.counter];
        let place = Place::new(&self.plan.worlds, self.budget)?;
        let row = execute(job, counter, &place, self.plan.memory_share(series, self.cores))?;
        if row.status != Status::Ok {
            if row.message.as_ref().is_some_and(|message| was_signalled(message)) {
                thread::sleep(SIGNAL_DELAY);
            }
            self.budget.check()?;
        }
        if let Some(file) = counter.programs.iter().chain([&job.input]).find(|file| !file.holds()) {
            let message = format!("{} changed during the run", file.path.display());
            return Err(Diagnostic::new(message).help("the same command resumes with it").into());
        }
        let mut ledger = lock(&self.ledger);
        ledger.journal.append(row)?;
        ledger.ran += 1;
        Ok(())
    }
}

/// Whether a job may have ended by a signal from outside. Under Slurm any error may have.
fn was_signalled(message: &str) -> bool {
    let signals = ["killed by signal", "interrupted"];
    signals.iter().any(|sign| message.contains(sign)) || std::env::var_os("SLURM_JOB_ID").is_some()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

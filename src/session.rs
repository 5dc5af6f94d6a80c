//! What every call runs within: its threads, its limits, and the guarantee that it stops on time.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{error, fmt};

use rustc_hash::FxHashSet;
use worlds_base::{Budget, Diagnostic, Error, Source, Stop, lock};

use crate::pool::Pool;
use crate::tuning::{GRACE, TICK};

type Listener = dyn Fn(&Diagnostic) + Send + Sync;
type Watcher = dyn Fn(&Budget) + Send + Sync;

/// The threads, time and memory that calls may use, and where their warnings go.
///
/// Everything that is loaded belongs to a session, and its `within` method moves it to another. The
/// default has a thread for each core and no deadline, and ignores warnings. Clones are cheap.
#[derive(Clone, Default)]
pub struct Session {
    threads: Option<NonZeroUsize>,
    pub(crate) time: Option<Duration>,
    memory: Option<u64>,
    budget: Option<Budget>,
    listener: Option<Arc<Listener>>,
    watcher: Option<Arc<Watcher>>,
}

impl Session {
    /// Uses this many threads, where 0 means one for each core. It never changes an answer.
    pub fn with_threads(self, threads: usize) -> Self {
        Session { threads: NonZeroUsize::new(threads), ..self }
    }

    /// Gives each call this much time. A limit also plans its work by it.
    pub fn with_time(self, time: Duration) -> Self {
        Session { time: Some(time), ..self }
    }

    /// Lets each call grow the process by this many bytes. What the process already holds does not
    /// count. The default is [`usable_memory`](crate::usable_memory).
    pub fn with_memory(self, bytes: u64) -> Self {
        Session { memory: Some(bytes), ..self }
    }

    /// Makes all calls draw on one budget. Through a clone of it, another thread can read their
    /// [progress](Budget::progress) or [interrupt](Budget::interrupt) them.
    pub fn with_budget(self, budget: Budget) -> Self {
        Session { budget: Some(budget), ..self }
    }

    /// Calls `listener` with each warning as it arises, on one of the library's threads.
    pub fn on_warning(self, listener: impl Fn(&Diagnostic) + Send + Sync + 'static) -> Self {
        Session { listener: Some(Arc::new(listener)), ..self }
    }

    /// Calls `watcher` on the caller's own thread, some twenty times a second while it waits. It can
    /// show the budget's progress, or poll for a signal and interrupt the budget.
    pub fn while_waiting(self, watcher: impl Fn(&Budget) + Send + Sync + 'static) -> Self {
        Session { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// Reads a UTF-8 file, which may end in `.gz` or `.xz`. The path `-` is standard input.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Source, Error> {
        let path = path.as_ref().to_owned();
        self.run(move |budget| Source::read_within(&path, budget))
    }

    /// Runs `work` as one call: on the library's threads, and within this session's limits.
    ///
    /// Work that overruns its budget without noticing is abandoned. The call then fails at once with
    /// [`Error::Stopped`], and the work goes on in the background until it next checks the budget.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (pool, budget) = (Pool::borrow(self.threads)?, self.budget());
        let (sender, receiver) = mpsc::sync_channel(1);
        let own = budget.clone();
        pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&own))))));
        let mut overrun = None;
        loop {
            if let Ok(outcome) = receiver.recv_timeout(TICK) {
                pool.give_back();
                return outcome.unwrap_or_else(|panic| resume_unwind(panic));
            }
            self.watcher.iter().for_each(|watcher| watcher(&budget));
            let Err(stop) = budget.check() else {
                overrun = None;
                continue;
            };
            let grace = if stop == Stop::Memory { TICK } else { GRACE };
            if overrun.get_or_insert_with(Instant::now).elapsed() >= grace {
                return Err(stop.into());
            }
        }
    }

    /// As [`Session::run`], for work that records what it finds as it goes. The record is returned
    /// however the work ends.
    pub(crate) fn gather<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget, &Record<T>) -> Result<(), Error> + Send + 'static,
    ) -> (Option<T>, Result<(), Error>) {
        let record = Arc::new(Record(Mutex::new(None)));
        let shared = Arc::clone(&record);
        let outcome = self.run(move |budget| work(budget, &shared));
        (lock(&record.0).take(), outcome)
    }

    /// A session whose calls all count as one call that starts now. They share its limits, and a
    /// warning that one of them has given is not given again.
    pub(crate) fn started(&self) -> Self {
        let session = self.clone().with_budget(self.budget());
        let Some(listener) = self.listener.clone() else { return session };
        let given = Mutex::new(FxHashSet::default());
        session.on_warning(move |warning| {
            if lock(&given).insert(format!("{warning:?}")) {
                listener(warning);
            }
        })
    }

    /// The budget of a call that starts now.
    pub(crate) fn budget(&self) -> Budget {
        let budget = self.budget.clone().unwrap_or_else(Budget::unlimited);
        let budget = self.time.iter().fold(budget, |budget, &time| budget.with_time(time));
        budget.with_memory(self.memory.unwrap_or_else(|| budget.memory()))
    }

    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = Diagnostic>) {
        if let Some(listener) = &self.listener {
            warnings.into_iter().for_each(|warning| listener(&warning.into_warning()));
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Session { threads, time, memory, .. } = self;
        let mut shown = f.debug_struct("Session");
        shown.field("threads", threads).field("time", time).field("memory", memory);
        shown.finish_non_exhaustive()
    }
}

/// What a call has found so far.
pub(crate) struct Record<T>(Mutex<Option<T>>);

impl<T> Record<T> {
    pub fn begin(&self, found: T) {
        *lock(&self.0) = Some(found);
    }

    /// As [`Record::begin`], but the call cannot be abandoned while `make` runs.
    pub fn begin_with(&self, make: impl FnOnce() -> Result<T, Error>) -> Result<(), Error> {
        let mut record = lock(&self.0);
        *record = Some(make()?);
        Ok(())
    }

    /// Changes the record, unless the call has been abandoned.
    pub fn update(&self, change: impl FnOnce(&mut T)) {
        lock(&self.0).as_mut().map(change);
    }
}

/// The failure of a call that gives many answers, with those that it had found by then.
#[derive(Debug)]
pub struct Unfinished<T> {
    /// Why the call failed.
    pub error: Error,
    /// The answers so far, unless it failed before it could look for any.
    pub found: Option<Box<T>>,
}

impl<T> Unfinished<T> {
    /// The result of a call from what it found, which is something if it succeeded.
    pub(crate) fn unless(outcome: Result<(), Error>, found: Option<T>) -> Result<T, Self> {
        match outcome {
            Ok(()) => Ok(found.expect("work that succeeds has recorded its answers")),
            Err(error) => Err(Unfinished { error, found: found.map(Box::new) }),
        }
    }
}

impl<T> From<Error> for Unfinished<T> {
    fn from(error: Error) -> Self {
        Unfinished { error, found: None }
    }
}

impl<T> From<Unfinished<T>> for Error {
    fn from(unfinished: Unfinished<T>) -> Self {
        unfinished.error
    }
}

impl<T> fmt::Display for Unfinished<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl<T: fmt::Debug> error::Error for Unfinished<T> {}

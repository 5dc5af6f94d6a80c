//! Sharing a search among threads, by work stealing.
//!
//! Each worker keeps its shallowest untried branch on offer, and takes it back if no one has claimed
//! it. A worker that must wait for a claimed branch helps with that branch's own offers meanwhile
//! (leapfrogging; Wagner and Calder, 1993). They extend its trail, and waiting never forms a cycle.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use worlds_base::{Meter, Stop, lock};

use super::algebra::Algebra;
use super::component::Store;
use super::job::Job;
use super::worker::{Stage, Step, Worker};
use crate::tuning::{IDLE_SLEEP, IDLE_SPINS, STEPS_BETWEEN_OFFERS, WAITING_LOOKS};

/// Where workers meet.
pub(super) struct Board<V> {
    offers: Mutex<Vec<Arc<Job<V>>>>,
    jobs: AtomicU64,
    /// How many workers have yet to get a thread.
    absent: AtomicUsize,
    closed: AtomicBool,
}

impl<V> Board<V> {
    pub(super) fn new() -> Self {
        Board {
            offers: Mutex::default(),
            jobs: AtomicU64::new(0),
            absent: AtomicUsize::new(0),
            closed: AtomicBool::new(false),
        }
    }

    /// Prepares for `workers` calls of [`Worker::cooperate`].
    pub(super) fn open(&mut self, workers: usize) {
        (self.absent, self.closed) = (workers.into(), false.into());
    }

    fn offers(&self) -> MutexGuard<'_, Vec<Arc<Job<V>>>> {
        let mut offers = lock(&self.offers);
        offers.retain(|job| !job.claimed.load(Relaxed));
        offers
    }

    /// Claims the oldest offer that is part of the job with `lineage`.
    fn claim(&self, lineage: &[u64]) -> Option<Arc<Job<V>>> {
        self.offers().iter().find(|job| job.lineage.starts_with(lineage) && job.claim()).cloned()
    }
}

/// Stops every worker as soon as one returns or panics.
struct Closing<'a>(&'a AtomicBool);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl<A: Algebra> Worker<A> {
    /// Works with the others at `board` until any of them is done or stopped.
    pub(super) fn cooperate(
        &mut self,
        board: &Board<A::Value>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let _closing = Closing(&board.closed);
        board.absent.fetch_sub(1, Relaxed);
        let mut looks = 0;
        while !board.closed.load(Relaxed) {
            self.advance(STEPS_BETWEEN_OFFERS, meter)?;
            let busy = match self.step {
                Step::Done(_) => break,
                Step::Idle => self.help(board, &[]),
                Step::Wait => {
                    let give_up = looks > WAITING_LOOKS && board.absent.load(Relaxed) > 0;
                    self.wait(board, give_up, meter)?
                }
                _ => {
                    self.offer(board);
                    true
                }
            };
            looks = if busy { 0 } else { looks.saturating_add(1) };
            if looks > IDLE_SPINS {
                meter.flush()?;
                std::thread::sleep(IDLE_SLEEP);
            } else if !busy {
                std::thread::yield_now();
            }
        }
        Ok(())
    }

    /// Offers the shallowest untried branch, unless an offer stands. Only frames known to have a
    /// model make offers, since the others may be dropped.
    fn offer(&mut self, board: &Board<A::Value>) {
        let mut lineage: &[u64] = &[];
        for frame in &mut self.frames[..self.proven] {
            match &mut frame.stage {
                Stage::Helping(job) => lineage = &job.lineage,
                Stage::First { offer: Some(job), .. } if !job.claimed.load(Relaxed) => return,
                Stage::First { decision, offer: offer @ None } => {
                    let mut store = Store::default();
                    let job = Arc::new(Job {
                        lineage: [lineage, &[board.jobs.fetch_add(1, Relaxed)]].concat(),
                        assumptions: [self.solver.trail_at(frame.level), &[!*decision]].concat(),
                        component: store.push_copy(&self.store, &frame.component),
                        store,
                        claimed: AtomicBool::new(false),
                        value: OnceLock::new(),
                    });
                    board.offers().push(job.clone());
                    *offer = Some(job);
                    return;
                }
                _ => {}
            }
        }
    }

    /// Takes up an offer within the job with `lineage`, if there is one.
    fn help(&mut self, board: &Board<A::Value>, lineage: &[u64]) -> bool {
        let Some(job) = board.claim(lineage) else { return false };
        let level = self.frames.last().map_or(0, |frame| frame.level);
        self.solver.retreat(level);
        for &lit in &job.assumptions {
            if self.solver.value(lit) != Some(true) {
                self.solver.decide(lit);
            }
        }
        let component = self.store.push_copy(&job.store, &job.component);
        self.proven = self.frames.len();
        self.push_frame(component, Stage::Helping(job), level, 0);
        true
    }

    /// Looks for the value that the top frame waits for. Returns whether there is now work to do.
    fn wait(
        &mut self,
        board: &Board<A::Value>,
        give_up: bool,
        meter: &mut Meter,
    ) -> Result<bool, Stop> {
        let Stage::Waiting { decision, first, job } = &mut self.top().stage else {
            unreachable!("only a waiting frame waits")
        };
        let (decision, job) = (*decision, job.clone());
        if let Some(value) = job.value.get() {
            self.close(value.clone(), meter)?;
        } else if give_up {
            let first = first.take();
            self.flip(decision, first);
        } else {
            return Ok(self.help(board, &job.lineage));
        }
        Ok(true)
    }
}

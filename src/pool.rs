//! The library's own threads, whose stacks are large enough for the deepest formula.
//!
//! Each call borrows a whole pool, so it never waits behind another call, or behind work that was
//! abandoned. Rayon's global pool belongs to the host, and is never touched.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::{io, process, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};
use worlds_base::{lock, threads_that_fit};
use worlds_language::tuning::STACK_BYTES;

use crate::tuning::{IDLE_POOLS, THREADS_PER_CORE};

static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

/// Threads that serve one call at a time. If it is dropped, they end when their work does.
pub struct Pool {
    threads: ThreadPool,
    wanted: Option<NonZeroUsize>,
    /// The process that started the threads. A child of `fork` inherits the pool without them.
    process: u32,
}

impl Pool {
    /// An idle pool of the size that is wanted, or else a new one. `None` wants a thread a core.
    pub fn borrow(wanted: Option<NonZeroUsize>) -> io::Result<Pool> {
        let process = process::id();
        let fits = |pool: &mut Pool| (pool.wanted, pool.process) == (wanted, process);
        if let Some(pool) = lock(&IDLE).extract_if(.., fits).next() {
            return Ok(pool);
        }
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let count = match wanted.map(usize::from) {
            Some(few @ ..=THREADS_PER_CORE) => few,
            Some(many) => many.min(THREADS_PER_CORE * cores()),
            None => cores(),
        };
        let count = threads_that_fit(count, STACK_BYTES);
        let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
        Ok(Pool { threads: builder.build().map_err(io::Error::other)?, wanted, process })
    }

    /// Starts `work` on one of the threads. Parallel iterators inside it use the others.
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        self.threads.spawn(work);
    }

    /// Keeps the pool for a later call. Its work must have ended.
    pub fn give_back(self) {
        let mut idle = lock(&IDLE);
        if idle.len() == IDLE_POOLS {
            idle.remove(0);
        }
        idle.push(self);
    }
}

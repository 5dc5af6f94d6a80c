//! Counts the work that compiling has done, and stops it at its own limit or at the end of the caller's
//! budget.

use worlds_base::{Budget, Meter};

use crate::tuning::{PLANNING_STEP, PLANNING_WORK, WORK_BETWEEN_CHECKS, WORK_PER_CONJUNCT};
use crate::{Fault, Reason};

pub struct Effort {
    budget: Budget,
    pub work: u64,
    reported: u64,
    limit: u64,
    /// The work that had a limit of its own.
    exempt: u64,
    /// How much of that came before the latest query.
    exempt_before: u64,
    failure: Option<Reason>,
}

impl Effort {
    pub fn new(budget: &Budget) -> Self {
        Effort {
            budget: budget.clone(),
            work: 0,
            reported: 0,
            limit: PLANNING_WORK[0],
            exempt: 0,
            exempt_before: 0,
            failure: None,
        }
    }

    /// Records work, and fails when there has been too much. After one failure, every call fails.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Reason> {
        self.work += steps as u64;
        if self.work > self.reported + WORK_BETWEEN_CHECKS && self.failure.is_none() {
            let fresh = self.work - std::mem::replace(&mut self.reported, self.work);
            let stop = self.budget.spend(fresh * PLANNING_STEP).err().map(Reason::Stopped);
            self.failure = stop.or((self.work > self.limit).then_some(Reason::WorkLimit));
        }
        self.failure.map_or(Ok(()), Err)
    }

    /// Allows the work for one more query, about a theory of so many conjuncts.
    pub fn renew(&mut self, conjuncts: usize) {
        self.exempt_before = self.exempt;
        let more = WORK_PER_CONJUNCT * conjuncts as u64;
        self.limit =
            (PLANNING_WORK[1] + 4 * more + self.exempt).min(self.work + PLANNING_WORK[0] + more);
    }

    /// Lifts the limit, for work that only `budget` is to bound.
    pub fn restart(&mut self, budget: &Budget) {
        *self = Effort { limit: u64::MAX, ..Effort::new(budget) };
    }

    /// Runs `task`, unless it takes more than `steps`. They do not count against the limit.
    pub fn metered<T>(
        &mut self,
        steps: u64,
        task: impl FnOnce(&mut Meter) -> Result<T, Fault>,
    ) -> Result<Option<T>, Reason> {
        let mut work = 0;
        let outcome = self.budget.attempt(steps, |budget| {
            let mut meter = Meter::new(budget);
            let outcome = task(&mut meter);
            work = meter.total() / PLANNING_STEP;
            outcome
        });
        for total in [&mut self.work, &mut self.reported, &mut self.limit, &mut self.exempt] {
            *total = total.saturating_add(work);
        }
        outcome.map_err(|fault| fault.reason)
    }

    /// The steps that such tasks have taken for the latest query.
    pub fn metered_steps(&self) -> u64 {
        (self.exempt - self.exempt_before).saturating_mul(PLANNING_STEP)
    }

    pub fn fail(&mut self, reason: Reason) {
        self.failure.get_or_insert(reason);
    }
}

//! The work that planning has done, held against its own limit and the caller's budget.

use worlds_base::Budget;

use crate::Reason;

/// The steps that planning may take for one query, and for all. They bound its time and memory.
const MAX_WORK: [u64; 2] = [6_000_000, 30_000_000];
/// The further steps allowed for each conjunct, so that a theory is not refused for its length alone.
const WORK_PER_CONJUNCT: u64 = 4000;
/// About the nanoseconds in a step of planning.
pub const PLANNING_STEP: u64 = 150;
/// The steps between looks at the budget.
const PORTION: u64 = 1000;

pub struct Effort {
    pub budget: Budget,
    pub work: u64,
    reported: u64,
    limit: u64,
    failure: Option<Reason>,
}

impl Effort {
    pub fn new(budget: &Budget) -> Self {
        Effort { budget: budget.clone(), work: 0, reported: 0, limit: MAX_WORK[0], failure: None }
    }

    /// Records work, and fails when there has been too much. It then fails for good.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Reason> {
        self.work += steps as u64;
        if self.work > self.reported + PORTION && self.failure.is_none() {
            let fresh = self.work - std::mem::replace(&mut self.reported, self.work);
            let stop = self.budget.spend(fresh * PLANNING_STEP).err().map(Reason::Stopped);
            self.failure = stop.or((self.work > self.limit).then_some(Reason::TooLarge));
        }
        self.failure.map_or(Ok(()), Err)
    }

    /// Allows the work for one more query, about a theory of so many conjuncts.
    pub fn renew(&mut self, conjuncts: usize) {
        let more = WORK_PER_CONJUNCT * conjuncts as u64;
        self.limit = (MAX_WORK[1] + 4 * more).min(self.work + MAX_WORK[0] + more);
    }

    pub fn exhaust(&mut self) {
        self.failure.get_or_insert(Reason::TooLarge);
    }
}

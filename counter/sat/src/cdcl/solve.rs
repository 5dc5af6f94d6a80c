//! The search for one model that extends the assumptions in force. It is the usual CDCL loop, with
//! saved phases (Pipatsrisawat and Darwiche, 2007) and restarts by the sequence of Luby, Sinclair
//! and Zuckerman (1993).

use worlds_base::{Budget, Meter, Stop};

use super::Solver;
use crate::tuning::RESTART_UNIT;
use crate::{Lit, Var};

impl Solver {
    /// Whether a model extends the trail and `assumptions`, or `None` if `conflicts` conflicts did
    /// not settle it. The model is read with [`Solver::phase`]. The level is left as it was.
    pub fn solve(
        &mut self,
        assumptions: &[Lit],
        conflicts: u64,
        budget: &Budget,
    ) -> Result<Option<bool>, Stop> {
        let (level, mut meter) = (self.level(), Meter::new(budget));
        if !self.vsids.covers_all() {
            self.vsids.set_scope((0..self.phases.len()).map(Var::new));
        }
        let outcome = match assumptions.iter().all(|&lit| self.decide(lit)) {
            true => self.search(self.level(), conflicts, &mut meter),
            false => Ok(Some(false)),
        };
        self.retreat(level);
        meter.tick(self.take_steps())?;
        meter.flush()?;
        outcome
    }

    /// Whether `vars` can all be given values without a conflict. The level is left as it was, and
    /// the values found become the phases.
    pub(crate) fn solve_among(
        &mut self,
        vars: impl Iterator<Item = Var> + Clone,
        meter: &mut Meter,
    ) -> Result<bool, Stop> {
        let level = self.level();
        // The saved phases usually fit, and then no heap is needed.
        let fits = vars.clone().all(|var| {
            self.value(var.positive()).is_some() || self.decide(var.lit(self.phases[var.index()]))
        });
        let mut outcome = Ok(Some(true));
        if !fits {
            self.undo(level);
            self.vsids.set_scope(vars);
            outcome = self.search(level, u64::MAX, meter);
            self.vsids.set_scope([]);
        }
        self.retreat(level);
        Ok(outcome? == Some(true))
    }

    /// Decides the variables in scope, never backtracking below `floor`.
    fn search(
        &mut self,
        floor: usize,
        limit: u64,
        meter: &mut Meter,
    ) -> Result<Option<bool>, Stop> {
        let start = self.conflicts;
        let (mut luby, mut restart) = ((1i64, 1i64), start + RESTART_UNIT);
        loop {
            if self.settle(true) {
                let Some(var) = self.next_decision() else { return Ok(Some(true)) };
                self.open(var.lit(self.phases[var.index()]));
                continue;
            }
            if self.dead as usize <= floor {
                return Ok(Some(false));
            }
            if self.conflicts - start > limit {
                return Ok(None);
            }
            meter.tick(self.take_steps())?;
            let mut level = self.late.last().map_or(0, |late| late.level as usize);
            if self.conflicts >= restart {
                let (u, v) = luby;
                luby = if u & -u == v { (u + 1, 1) } else { (u, 2 * v) };
                (restart, level) = (self.conflicts + RESTART_UNIT * luby.1 as u64, floor);
            }
            self.undo(level.max(floor));
        }
    }

    fn next_decision(&mut self) -> Option<Var> {
        loop {
            self.steps += 15;
            let var = self.vsids.pop()?;
            if self.value(var.positive()).is_none() {
                return Some(var);
            }
        }
    }
}

//! Choosing the layers, the point of handing over, and the finisher, by racing them.
//!
//! An allowance of work doubles from round to round. In each round the plans advance as far as a
//! share of it pays for, and a few states of each promising frontier are finished to estimate the
//! whole. The first frontier that can be finished within the allowance is. All costs are in
//! steps, not read from a clock.

mod candidate;
mod runner;

use std::sync::Arc;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};

use self::candidate::Candidate;
pub(crate) use self::runner::fixed_frontier;
use self::runner::{Runner, leader, runners};
use crate::finish::{Finishers, Method, Totals};
use crate::instance::Instance;
use crate::symmetry::layers::{Frontier, Layers};

/// The first allowance. What the counter does within it needs no symmetry.
const FIRST_ALLOWANCE: u64 = 1 << 18;
/// The plan that is furthest on gets this many times the work of another.
const LEAD: u64 = 8;

pub(crate) struct Race<'a> {
    pub finishers: Finishers<'a>,
    budget: &'a Budget,
}

impl<'a> Race<'a> {
    pub fn new(instance: &'a Instance, budget: &'a Budget) -> Self {
        Race { finishers: Finishers::new(instance), budget }
    }

    /// The count, if the likeliest finisher gets it quickly with no symmetry.
    pub fn plainly(&mut self) -> Result<Option<Totals>, Stop> {
        let method = self.finishers.methods()[0];
        let allowance = FIRST_ALLOWANCE + self.finishers.set_up(method) / 2;
        let finisher = self.finishers.get(method, self.budget)?;
        match finisher.count(&[], &self.budget.with_steps(allowance)) {
            Err(Stop::Steps) => self.budget.check().map(|()| None),
            outcome => outcome,
        }
    }

    /// The count that a frontier stands for.
    pub fn count(&mut self, layers: &Layers, mut frontier: Frontier) -> Result<Totals, Stop> {
        let mut totals = self.finishers.instance.zeros();
        while !frontier.states.is_empty() {
            let from = Arc::new(frontier);
            let (winner, method) =
                self.choose(layers, &from, runners(layers, &from, self.budget)?)?;
            let counts;
            (counts, frontier) = winner.finish(method, &mut self.finishers, self.budget)?;
            add(&mut totals, counts, &RBig::ONE);
        }
        Ok(totals)
    }

    /// The best way to finish a frontier as it is.
    pub fn method(&mut self, layers: &Layers, frontier: &Arc<Frontier>) -> Result<Method, Stop> {
        Ok(self.choose(layers, frontier, Vec::new())?.1)
    }

    fn choose(
        &mut self,
        layers: &Layers,
        from: &Arc<Frontier>,
        mut runners: Vec<Runner>,
    ) -> Result<(Candidate, Method), Stop> {
        let easy = layers.falls_apart(from);
        let mut candidates = vec![Candidate::new(from, &self.finishers, true, easy)];
        runners.iter_mut().for_each(|runner| runner.eased = easy);
        let mut allowance = FIRST_ALLOWANCE;
        loop {
            let leader = leader(&runners, allowance / 4 / LEAD);
            for (index, runner) in runners.iter_mut().enumerate() {
                self.advance(layers, runner, Some(index) == leader, allowance, &mut candidates)?;
            }
            candidates.sort_by_key(|candidate| !candidate.easy);
            let (mut best, mut target) = (None, allowance);
            for (index, candidate) in candidates.iter_mut().enumerate() {
                if let Some((method, left)) =
                    candidate.probe(&mut self.finishers, target, self.budget)?
                {
                    (best, target) = (Some((index, method)), left);
                }
                if target == 0 {
                    break;
                }
            }
            if let Some((index, method)) = best {
                return Ok((candidates.swap_remove(index), method));
            }
            allowance = allowance.saturating_mul(2);
        }
    }

    /// Runs one plan for one round, and enters the frontiers that it reaches.
    fn advance(
        &self,
        layers: &Layers,
        runner: &mut Runner,
        leads: bool,
        allowance: u64,
        candidates: &mut Vec<Candidate>,
    ) -> Result<(), Stop> {
        let share = |runner: &Runner| allowance / if leads && !runner.eased { 2 } else { 2 * LEAD };
        while runner.due().is_some_and(|due| due <= share(runner)) {
            let Some(step) = runner.advance(layers, self.budget)? else { continue };
            let easy = step.ends_phase && layers.falls_apart(&runner.frontier);
            runner.eased |= easy;
            // Of the frontiers within a phase, only a plan's latest two stay.
            let passed = |c: &Candidate| !c.lasting && c.frontier.plan == Some(runner.plan);
            if let Some((older, _)) = candidates.iter().positions(passed).next_tuple() {
                candidates.remove(older);
            }
            candidates.push(Candidate::new(
                &runner.frontier,
                &self.finishers,
                step.ends_phase,
                easy,
            ));
        }
        Ok(())
    }
}

pub(crate) fn add(totals: &mut Totals, counts: Totals, factor: &RBig) {
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count * factor);
}

//! A frontier at which to hand over: what finishing it would cost, and finishing it.

use std::sync::Arc;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};

use super::{FIRST_ALLOWANCE, LEAD, add};
use crate::finish::{Finishers, Method, Totals};
use crate::symmetry::frontier::{Frontier, State};
use crate::walk::{share_out, workers_for};

/// How many states an estimate rests on.
const SAMPLED: usize = 32;
/// A state that costs this many times the estimate is put aside, for more layers.
const OUTLIER: u64 = 64;
/// About the nanoseconds that a state costs outside its finisher.
const HANDLING: u64 = 300;
/// A small frontier is probed as if it had this many states: more, the longer the race has run.
const LEAST_DOUBT: u64 = 16;
const MOST_DOUBT: u64 = 1024;

/// One method at work on the sample. What it has counted is kept.
struct Trial {
    method: Method,
    done: usize,
    steps: u64,
    totals: Totals,
}

pub(super) struct Candidate {
    pub frontier: Arc<Frontier>,
    /// It stays in the race when its plan moves on.
    pub lasting: bool,
    /// Its states fall apart, so the first method is likely to win.
    pub easy: bool,
    /// Indices of states, evenly spread, and so is each prefix.
    sample: Vec<usize>,
    trials: Vec<Trial>,
}

impl Candidate {
    pub fn new(frontier: &Arc<Frontier>, finishers: &Finishers, lasting: bool, easy: bool) -> Self {
        let (states, sampled) = (frontier.states.len(), frontier.states.len().min(SAMPLED));
        let order = (0..sampled).sorted_by_key(|&i| (i + 1).reverse_bits());
        let trial =
            |method| Trial { method, done: 0, steps: 0, totals: finishers.instance.zeros() };
        Candidate {
            frontier: Arc::clone(frontier),
            lasting,
            easy,
            sample: order.map(|i| (2 * i + 1) * states / (2 * sampled)).collect(),
            trials: finishers.methods().into_iter().map(trial).collect(),
        }
    }

    /// Works on the sample, while it suggests that the whole costs at most `allowance`. Returns
    /// the method that shows this best, and the work that it has left.
    pub fn probe(
        &mut self,
        finishers: &mut Finishers,
        mut allowance: u64,
        budget: &Budget,
    ) -> Result<Option<(Method, u64)>, Stop> {
        let Candidate { frontier, easy, sample, trials, .. } = self;
        let (states, mut best, mut inapplicable) = (frontier.states.len(), None, Vec::new());
        for (rank, trial) in trials.iter_mut().enumerate() {
            // A small frontier is unlikely to be the one, and its sample is much of its cost.
            let doubt = (allowance >> 16).isqrt().clamp(LEAST_DOUBT, MOST_DOUBT) as usize;
            let parts = states.max(match rank {
                0 if *easy => 1,
                0 => doubt,
                _ => 8 * doubt,
            });
            let affordable = rank == 0 || finishers.set_up(trial.method) <= allowance / LEAD;
            while affordable && let Some(&next) = sample.get(trial.done) {
                let turns = trial.done + 1 + (states / (4 * SAMPLED)).min(SAMPLED / 4);
                let steps = (allowance / parts as u64).saturating_mul(turns as u64);
                let Some(steps) = steps.checked_sub(trial.steps) else { break };
                let (finisher, state) =
                    (finishers.get(trial.method, budget)?, &frontier.states[next]);
                let limited = budget.with_steps(steps);
                match finisher.count(&frontier.assumptions(state), &limited) {
                    Ok(Some(counts)) => add(&mut trial.totals, counts, &state.ways.clone().into()),
                    Ok(None) => {
                        inapplicable.push(trial.method);
                        break;
                    }
                    Err(Stop::Steps) if budget.check().is_ok() => break,
                    Err(stop) => return Err(stop),
                }
                trial.steps += limited.steps_spent() + HANDLING;
                trial.done += 1;
            }
            let left = trial.each().saturating_mul((states - trial.done) as u64);
            if trial.done == sample.len() && left <= allowance {
                (best, allowance) = (Some((trial.method, left)), left);
            }
        }
        trials.retain(|trial| !inapplicable.contains(&trial.method));
        Ok(best)
    }

    /// Corrects its estimates, after finishing it was given up at this much work.
    pub fn cost_over(&mut self, work: u64) {
        let each = work / self.frontier.states.len() as u64;
        for trial in &mut self.trials {
            trial.steps = trial.steps.max(each.saturating_mul(trial.done as u64));
        }
    }

    /// What its states count by a method that [`Candidate::probe`] gave, and those put aside.
    pub fn finish(
        &self,
        method: Method,
        finishers: &mut Finishers,
        budget: &Budget,
    ) -> Result<(Totals, Frontier), Stop> {
        let Candidate { frontier, sample, trials, .. } = self;
        let trial = trials.iter().find(|trial| trial.method == method).expect("it was probed");
        let rest = frontier.states.iter().enumerate().filter(|(index, _)| !sample.contains(index));
        let (rest, each) = (rest.map(|(_, state)| state).collect_vec(), trial.each());
        let limit = each.saturating_mul(OUTLIER).saturating_add(FIRST_ALLOWANCE);
        budget.report(format!("counting the completions of {} structures", frontier.states.len()));
        let zeros = finishers.instance.zeros();
        let finisher = finishers.get(method, budget)?;
        let forks = 1..workers_for(each.saturating_mul(rest.len() as u64), rest.len());
        let mut forks = forks.map(|_| finisher.fork()).collect_vec();
        let workers = forks.iter_mut().chain([finisher]);
        let mut workers = workers.map(|f| (f, zeros.clone(), Vec::<State>::new())).collect_vec();
        share_out(&rest, &mut workers, |(finisher, totals, aside), &state| {
            match finisher.count(&frontier.assumptions(state), &budget.with_steps(limit)) {
                Ok(Some(counts)) => add(totals, counts, &state.ways.clone().into()),
                Ok(None) | Err(Stop::Steps) => {
                    budget.check()?;
                    aside.push(state.clone());
                }
                Err(stop) => return Err(stop),
            }
            Ok(())
        })?;
        let (mut totals, mut aside) = (trial.totals.clone(), Vec::new());
        for (_, counts, states) in workers {
            add(&mut totals, counts, &RBig::ONE);
            aside.extend(states);
        }
        Ok((totals, frontier.only(aside)))
    }
}

impl Trial {
    /// The steps per state.
    fn each(&self) -> u64 {
        self.steps / self.done.max(1) as u64
    }
}

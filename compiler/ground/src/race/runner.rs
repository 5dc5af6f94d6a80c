//! Plans that advance side by side, each as far as its share of the work pays for.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use worlds_base::{Budget, Stop};

use super::{FIRST_ALLOWANCE, LEAD};
use crate::symmetry::frontier::Frontier;
use crate::symmetry::layers::{Layers, Step};

/// One plan, as far as it has come.
pub(super) struct Runner {
    pub plan: usize,
    pub frontier: Arc<Frontier>,
    step: Option<Step>,
    spent: u64,
    /// It has passed a frontier that the counter should find easy.
    pub eased: bool,
}

impl Runner {
    fn new(
        layers: &Layers,
        plan: usize,
        from: &Arc<Frontier>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let step = layers.next(plan, from, budget)?;
        Ok(Runner { plan, frontier: Arc::clone(from), step, spent: 0, eased: false })
    }

    /// The work spent once the next step is taken.
    pub fn due(&self) -> Option<u64> {
        Some(self.spent + self.step?.cost)
    }

    /// About how many atoms it has decided for each doubling of its states. It is in integers, to
    /// be the same on every machine.
    fn promise(&self) -> usize {
        let Frontier { decided, states, .. } = &*self.frontier;
        (decided.len() << 10)
            / (6 + (states.len().max(1) as u128).saturating_pow(4).ilog2() as usize)
    }

    /// Takes the next step, and returns it unless it proved too large.
    pub fn advance(&mut self, layers: &Layers, budget: &Budget) -> Result<Option<Step>, Stop> {
        let (Some(step), Some(due)) = (self.step, self.due()) else { return Ok(None) };
        let limit = step.cost.saturating_mul(LEAD) + FIRST_ALLOWANCE;
        let (decided, states) = (self.frontier.decided.len(), self.frontier.states.len());
        budget.report(format!("extending {states} structures of {decided} atoms"));
        match layers.advance(&self.frontier, step, &budget.with_steps(limit)) {
            Ok(frontier) => {
                self.spent = due;
                self.step = layers.next(self.plan, &frontier, budget)?;
                self.frontier = Arc::new(frontier);
                return Ok(Some(step));
            }
            Err(Stop::Steps) => self.step.iter_mut().for_each(|step| step.cost = limit),
            Err(Stop::Memory) => self.step = None,
            Err(stop) => return Err(stop),
        }
        budget.check().map(|()| None)
    }
}

pub(super) fn runners(
    layers: &Layers,
    from: &Arc<Frontier>,
    budget: &Budget,
) -> Result<Vec<Runner>, Stop> {
    let plans = from.plan.map_or(0..layers.plans(), |plan| plan..plan + 1);
    plans.map(|plan| Runner::new(layers, plan, from, budget)).collect()
}

/// Every plan may spend this much before any is held back.
const HEAD_START: u64 = 1 << 21;
/// This many states say little about a plan's prospects.
const FEW: usize = 256;

/// How much each runner may have spent, when the leader may have spent `work`.
pub(super) fn shares(runners: &[Runner], work: u64) -> Vec<u64> {
    let best = runners.iter().map(Runner::promise).max().unwrap_or(0);
    let leader = runners.iter().position(|runner| runner.promise() == best);
    let fraction = |(index, runner): (usize, &Runner)| match () {
        _ if Some(index) == leader => 1,
        _ if 3 * runner.promise() < 2 * best && runner.frontier.states.len() > FEW => LEAD * LEAD,
        _ => LEAD,
    };
    let share = |fraction: u64| (work / fraction).max(work.min(HEAD_START));
    runners.iter().enumerate().map(fraction).map(share).collect()
}

/// A frontier of at least `states` states, if there is one, that is the same on every machine: no
/// finisher has a say in it. Past that size, layers go on until the rest looks easy or they have
/// cost `work`.
pub(crate) fn fixed_frontier(
    layers: &Layers,
    atoms: usize,
    states: usize,
    work: u64,
    budget: &Budget,
) -> Result<Arc<Frontier>, Stop> {
    let root = Arc::new(Frontier::root());
    if states <= 1 && layers.falls_apart(&root) {
        return Ok(root);
    }
    let mut runners = runners(layers, &root, budget)?;
    let mut allowance = FIRST_ALLOWANCE;
    loop {
        let shares = shares(&runners, allowance);
        let leader = shares.iter().position_min_by_key(Reverse).expect("there is a plan");
        for (runner, share) in runners.iter_mut().zip(shares) {
            while runner.due().is_some_and(|due| due <= share) {
                let Some(step) = runner.advance(layers, budget)? else {
                    // Running out of memory must end the job, and not change the frontier.
                    runner.step.ok_or(Stop::Memory)?;
                    continue;
                };
                let frontier = &runner.frontier;
                let far = 3 * frontier.decided.len() >= 2 * atoms;
                let easy = || step.ends_phase && layers.falls_apart(frontier);
                if frontier.states.len() >= states && (far || easy()) {
                    return Ok(Arc::clone(frontier));
                }
            }
        }
        let Runner { frontier, step, .. } = &runners[leader];
        let stuck = runners.iter().all(|runner| runner.step.is_none());
        if stuck || allowance >= work && (step.is_none() || frontier.states.len() >= states) {
            return Ok(Arc::clone(frontier));
        }
        allowance = allowance.saturating_mul(2);
    }
}

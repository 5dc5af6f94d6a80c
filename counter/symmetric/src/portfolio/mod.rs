//! An algorithm portfolio, which chooses an order of atoms, a number of layers and a back end.
//!
//! No choice suits every theory and their costs cannot be predicted, so all are tried under an
//! allowance of work that doubles from round to round. In a round, each order adds the layers that
//! its quota pays for. Then a few structures of each frontier are counted, to estimate the cost of
//! counting them all. The first frontier whose estimate fits in the allowance is counted in full.

mod expansion;
mod handover;

use std::sync::Arc;

use dashu::integer::UBig;
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_ground::GroundTheory;

pub(crate) use self::expansion::reproducible_frontier;
use self::expansion::{Expansion, expansions, quotas};
use self::handover::Handover;
use crate::completion::{Backend, Backends, Totals, add_scaled};
use crate::layers::{Frontier, Layers};
use crate::tuning::{
    DIRECT_STEPS, DIRECT_STEPS_PER_PROPOSITION, FIRST_ALLOWANCE, LAYER_DIVISOR, LEAD, PATIENCE,
};

/// What the portfolio carries from one round to the next.
struct Schedule {
    expansions: Vec<Expansion>,
    handovers: Vec<Handover>,
    allowance: u64,
}

pub(crate) struct Portfolio<'a> {
    pub backends: Backends<'a>,
}

impl<'a> Portfolio<'a> {
    pub fn new(ground: &'a GroundTheory) -> Self {
        Portfolio { backends: Backends::new(ground) }
    }

    /// The count, if the likeliest back end or a small truth table finds it quickly with no layers.
    pub fn count_directly(&mut self, budget: &Budget) -> Result<Option<Totals>, Stop> {
        let applicable = self.backends.applicable();
        // With statistics the portfolio has more back ends to set up and try, so it pays off later.
        let has_statistics = applicable[0] == Backend::Tallies;
        let symbols = self.backends.ground.atoms.symbols.iter();
        let propositions = symbols.filter(|symbol| symbol.sizes.is_empty()).count() as u64;
        let allowance = DIRECT_STEPS * if has_statistics { 2 } else { 1 }
            + DIRECT_STEPS_PER_PROPOSITION * propositions
            + self.backends.set_up_steps(applicable[0]) / 2;
        let totals = self.attempt(applicable[0], allowance, budget)?;
        // Statistics that tie a few atoms together are hard to search and easy to tabulate.
        let may_tabulate = has_statistics
            && applicable.contains(&Backend::Table)
            && self.backends.set_up_steps(Backend::Table) <= DIRECT_STEPS;
        match totals {
            None if may_tabulate => self.attempt(Backend::Table, DIRECT_STEPS, budget),
            _ => Ok(totals),
        }
    }

    fn attempt(
        &mut self,
        by: Backend,
        steps: u64,
        budget: &Budget,
    ) -> Result<Option<Totals>, Stop> {
        let counter = self.backends.get(by, budget)?;
        Ok(budget.attempt(steps, |budget| counter.count(&[], budget))?.flatten())
    }

    /// The count that a frontier stands for.
    pub fn count(
        &mut self,
        layers: &Layers,
        from: Frontier,
        budget: &Budget,
    ) -> Result<Totals, Stop> {
        let from = Arc::new(from);
        let mut schedule = self.schedule(layers, &from, expansions(layers, &from, budget)?);
        loop {
            let (winner, backend) = self.choose(layers, &mut schedule, budget)?;
            // An estimate can be far too low. If there are other orders, they get another chance.
            let patience = match schedule.expansions.len() {
                0 | 1 => u64::MAX,
                _ => schedule.allowance.saturating_mul(PATIENCE),
            };
            let winner = &mut schedule.handovers[winner];
            let complete = |budget: &Budget| self.complete(layers, winner, backend, budget);
            if let Some(totals) = budget.attempt(patience, complete)? {
                return Ok(totals);
            }
            winner.raise_estimates(patience);
            schedule.allowance = patience / 2;
        }
    }

    /// Counts the structures of `handover`. Those that prove too costly get more layers, along the
    /// same order, until none is left.
    fn complete(
        &mut self,
        layers: &Layers,
        handover: &Handover,
        backend: Backend,
        budget: &Budget,
    ) -> Result<Totals, Stop> {
        let (mut totals, mut outliers) = handover.count(backend, &mut self.backends, budget)?;
        while !outliers.structures.is_empty() {
            let from = Arc::new(outliers);
            let mut schedule = self.schedule(layers, &from, expansions(layers, &from, budget)?);
            let (winner, backend) = self.choose(layers, &mut schedule, budget)?;
            let (counts, left) =
                schedule.handovers[winner].count(backend, &mut self.backends, budget)?;
            add_scaled(&mut totals, counts, &UBig::ONE);
            outliers = left;
        }
        Ok(totals)
    }

    /// The cheapest back end for a frontier that gets no further layers.
    pub fn best_backend(
        &mut self,
        layers: &Layers,
        frontier: &Arc<Frontier>,
        budget: &Budget,
    ) -> Result<Backend, Stop> {
        let mut schedule = self.schedule(layers, frontier, Vec::new());
        Ok(self.choose(layers, &mut schedule, budget)?.1)
    }

    fn schedule(
        &self,
        layers: &Layers,
        from: &Arc<Frontier>,
        mut expansions: Vec<Expansion>,
    ) -> Schedule {
        let is_easy = layers.is_loosely_coupled(from);
        expansions.iter_mut().for_each(|expansion| expansion.passed_easy_frontier = is_easy);
        let handovers = vec![Handover::new(from, &self.backends, true, is_easy)];
        Schedule { expansions, handovers, allowance: FIRST_ALLOWANCE }
    }

    /// Runs rounds until some handover can be counted within the allowance. Returns its index.
    fn choose(
        &mut self,
        layers: &Layers,
        schedule: &mut Schedule,
        budget: &Budget,
    ) -> Result<(usize, Backend), Stop> {
        loop {
            self.add_layers(layers, schedule, budget)?;
            schedule.handovers.sort_by_key(|handover| !handover.is_easy);
            let (mut best, mut to_beat) = (None, schedule.allowance);
            for (index, handover) in schedule.handovers.iter_mut().enumerate() {
                match handover.probe(&mut self.backends, to_beat, budget)? {
                    Some((backend, 0)) => return Ok((index, backend)),
                    Some((backend, left)) => (best, to_beat) = (Some((index, backend)), left),
                    None => {}
                }
            }
            if let Some(best) = best {
                return Ok(best);
            }
            schedule.allowance = schedule.allowance.saturating_mul(2);
        }
    }

    /// Advances each order as far as its quota pays for. Each new frontier becomes a handover.
    fn add_layers(&self, layers: &Layers, to: &mut Schedule, budget: &Budget) -> Result<(), Stop> {
        let quotas = quotas(&to.expansions, to.allowance / LAYER_DIVISOR);
        for (expansion, quota) in to.expansions.iter_mut().zip(quotas) {
            while expansion
                .can_afford(quota / if expansion.passed_easy_frontier { LEAD } else { 1 })
            {
                let Some(layer) = expansion.advance(layers, budget)? else { continue };
                let frontier = &expansion.frontier;
                let is_easy = layer.ends_phase && layers.is_loosely_coupled(frontier);
                expansion.passed_easy_frontier |= is_easy;
                let reached = Handover::new(frontier, &self.backends, layer.ends_phase, is_easy);
                admit(&mut to.handovers, reached);
            }
        }
        Ok(())
    }
}

/// Adds a handover, unless another order has reached the same frontier. Of the frontiers in the
/// middle of a phase, only the latest two of each order are kept.
fn admit(handovers: &mut Vec<Handover>, reached: Handover) {
    let passed = |old: &Handover| !old.ends_phase && old.frontier.order == reached.frontier.order;
    if let Some((older, _)) = handovers.iter().positions(passed).next_tuple() {
        handovers.remove(older);
    }
    if handovers.iter().all(|other| other.frontier.decided != reached.frontier.decided) {
        handovers.push(reached);
    }
}

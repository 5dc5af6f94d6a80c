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
use self::runner::{Runner, runners, shares};
use crate::finish::{Finishers, Method, Totals};
use crate::instance::Instance;
use crate::symmetry::frontier::Frontier;
use crate::symmetry::layers::Layers;

/// What a finisher does within this much work needs no symmetry, which has costs of its own.
const PLAIN: u64 = 1 << 21;
/// No permutation moves an atom without elements, so each one adds this much to that.
const PER_PROPOSITION: u64 = 1 << 16;
const FIRST_ALLOWANCE: u64 = 1 << 18;
/// The plan that is furthest on gets this many times the work of another.
const LEAD: u64 = 8;
/// Finishing is given up, and the race goes on, once it has cost this many allowances.
const PATIENCE: u64 = 16;

/// The state of one race.
struct Field {
    runners: Vec<Runner>,
    candidates: Vec<Candidate>,
    allowance: u64,
}

pub(crate) struct Race<'a> {
    pub finishers: Finishers<'a>,
}

impl<'a> Race<'a> {
    pub fn new(instance: &'a Instance) -> Self {
        Race { finishers: Finishers::new(instance) }
    }

    /// The count, if the likeliest finisher or a small table gets it quickly with no symmetry.
    pub fn plainly(&mut self, budget: &Budget) -> Result<Option<Totals>, Stop> {
        let methods = self.finishers.methods();
        // A race with statistics has more finishers to set up and try, so it pays later.
        let tallied = methods[0] == Method::Tallies;
        let plain = if tallied { 2 * PLAIN } else { PLAIN };
        let relations = self.finishers.instance.atoms.relations.iter();
        let propositions = relations.filter(|relation| relation.positions() == 0).count() as u64;
        let allowance =
            plain + PER_PROPOSITION * propositions + self.finishers.set_up(methods[0]) / 2;
        let totals = self.attempt(methods[0], allowance, budget)?;
        // Statistics that tie a few atoms together are hard to search and easy to tabulate.
        let tied = tallied && methods.contains(&Method::Table);
        if totals.is_none() && tied && self.finishers.set_up(Method::Table) <= PLAIN {
            return self.attempt(Method::Table, PLAIN, budget);
        }
        Ok(totals)
    }

    /// The count with no symmetry, if `method` gets it within `steps`.
    fn attempt(
        &mut self,
        method: Method,
        steps: u64,
        budget: &Budget,
    ) -> Result<Option<Totals>, Stop> {
        match self.finishers.get(method, budget)?.count(&[], &budget.with_steps(steps)) {
            Err(Stop::Steps) if budget.check().is_ok() => Ok(None),
            outcome => outcome,
        }
    }

    /// The count that a frontier stands for.
    pub fn count(
        &mut self,
        layers: &Layers,
        from: Frontier,
        budget: &Budget,
    ) -> Result<Totals, Stop> {
        let from = Arc::new(from);
        let mut field = self.field(layers, &from, runners(layers, &from, budget)?);
        loop {
            let (winner, method) = self.choose(layers, &mut field, budget)?;
            // An estimate can be far too low, and what is put aside keeps to the winner's plan.
            let rivals = field.runners.len() > 1;
            let patience = if rivals { field.allowance.saturating_mul(PATIENCE) } else { u64::MAX };
            let (winner, limited) = (&mut field.candidates[winner], budget.with_steps(patience));
            let finished = winner.finish(method, &mut self.finishers, &limited);
            match finished.and_then(|(totals, aside)| self.mop_up(layers, totals, aside, &limited))
            {
                Err(Stop::Steps) if budget.check().is_ok() => winner.cost_over(patience),
                outcome => return outcome,
            }
            field.allowance = patience / 2;
        }
    }

    /// Adds to `totals` the states that were put aside.
    fn mop_up(
        &mut self,
        layers: &Layers,
        mut totals: Totals,
        mut aside: Frontier,
        budget: &Budget,
    ) -> Result<Totals, Stop> {
        while !aside.states.is_empty() {
            let from = Arc::new(aside);
            let mut field = self.field(layers, &from, runners(layers, &from, budget)?);
            let (winner, method) = self.choose(layers, &mut field, budget)?;
            let counts;
            (counts, aside) =
                field.candidates[winner].finish(method, &mut self.finishers, budget)?;
            add(&mut totals, counts, &RBig::ONE);
        }
        Ok(totals)
    }

    /// The best way to finish a frontier as it is.
    pub fn method(
        &mut self,
        layers: &Layers,
        frontier: &Arc<Frontier>,
        budget: &Budget,
    ) -> Result<Method, Stop> {
        let mut field = self.field(layers, frontier, Vec::new());
        Ok(self.choose(layers, &mut field, budget)?.1)
    }

    fn field(&self, layers: &Layers, from: &Arc<Frontier>, mut runners: Vec<Runner>) -> Field {
        let easy = layers.falls_apart(from);
        runners.iter_mut().for_each(|runner| runner.eased = easy);
        let candidates = vec![Candidate::new(from, &self.finishers, true, easy)];
        Field { runners, candidates, allowance: FIRST_ALLOWANCE }
    }

    /// Runs rounds until a candidate can be finished within the allowance, and returns its index.
    fn choose(
        &mut self,
        layers: &Layers,
        field: &mut Field,
        budget: &Budget,
    ) -> Result<(usize, Method), Stop> {
        loop {
            let shares = shares(&field.runners, field.allowance / 3);
            for (runner, share) in field.runners.iter_mut().zip(shares) {
                while runner
                    .due()
                    .is_some_and(|due| due <= if runner.eased { share / LEAD } else { share })
                {
                    if let Some(step) = runner.advance(layers, budget)? {
                        let easy = step.ends_phase && layers.falls_apart(&runner.frontier);
                        runner.eased |= easy;
                        let reached = Candidate::new(
                            &runner.frontier,
                            &self.finishers,
                            step.ends_phase,
                            easy,
                        );
                        enter(&mut field.candidates, reached);
                    }
                }
            }
            field.candidates.sort_by_key(|candidate| !candidate.easy);
            let (mut best, mut target) = (None, field.allowance);
            for (index, candidate) in field.candidates.iter_mut().enumerate() {
                match candidate.probe(&mut self.finishers, target, budget)? {
                    Some((method, 0)) => return Ok((index, method)),
                    Some((method, left)) => (best, target) = (Some((index, method)), left),
                    None => {}
                }
            }
            if let Some(best) = best {
                return Ok(best);
            }
            field.allowance = field.allowance.saturating_mul(2);
        }
    }
}

/// Of the frontiers within a phase, only a plan's latest two stay. Plans may share their start.
fn enter(candidates: &mut Vec<Candidate>, reached: Candidate) {
    let passed = |other: &Candidate| !other.lasting && other.frontier.plan == reached.frontier.plan;
    if let Some((older, _)) = candidates.iter().positions(passed).next_tuple() {
        candidates.remove(older);
    }
    if candidates.iter().all(|other| other.frontier.decided != reached.frontier.decided) {
        candidates.push(reached);
    }
}

pub(crate) fn add(totals: &mut Totals, counts: Totals, factor: &RBig) {
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count * factor);
}

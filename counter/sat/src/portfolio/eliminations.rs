//! When bucket elimination gets a turn in the portfolio.
//!
//! Diagrams do best where most variables are hidden, or are defined by gates and few have weights.
//! Elsewhere the searches are quicker, so it takes no steps from them.

use std::sync::Arc;

use dashu::base::Signed;
use dashu::integer::IBig;
use worlds_base::{Budget, Meter, Stop};

use super::member::{Latest, Member, Version, Winner};
use crate::ablation::Ablation;
use crate::buckets::Buckets;
use crate::decompose::{VariableOrder, maximum_cardinality_search};
use crate::number::{WeightedSums, whole_weights};
use crate::tuning::{
    BUCKET_SHARE, DIAGRAM_BAGS, DIAGRAM_SUPPORT_PERCENT, DIAGRAM_WEIGHTS, DIAGRAM_WIDTH,
};
use crate::{Problem, Statistics};

pub(crate) struct Eliminations<'a> {
    /// The last version that suited it, and its elimination.
    running: Option<(Arc<Version<'a>>, Buckets)>,
    statistics: Statistics,
    /// The bound on its memory.
    bytes: usize,
}

/// Weights must be positive, so that a count of zero means that there is no model.
fn suits(problem: &Problem, order: &VariableOrder) -> bool {
    let is_small = |vars: &[_]| 100 * vars.len() < DIAGRAM_SUPPORT_PERCENT * problem.variables();
    order.width.is_some_and(|width| width <= DIAGRAM_WIDTH)
        && !order.fits_in(DIAGRAM_BAGS)
        && problem.support().or(problem.projection()).is_some_and(is_small)
        && (problem.projection().is_some() || problem.weights().len() <= DIAGRAM_WEIGHTS)
        && problem.weights().all(|(_, on, off)| on.is_positive() && off.is_positive())
        && problem.linears().is_empty()
}

impl<'a> Eliminations<'a> {
    pub(crate) fn new(bytes: usize) -> Self {
        Eliminations { running: None, statistics: Statistics::default(), bytes }
    }

    /// Starts afresh on the latest version, if it is new and suits.
    fn start(
        &mut self,
        Latest { version, order }: &Latest<'a>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let problem = version.problem();
        if self.running.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, version))
            && let Some(order) = order.as_ref().filter(|order| suits(problem, order))
        {
            let tested = maximum_cardinality_search(problem, &mut Meter::new(budget))?;
            let eliminated = order.vars.iter().rev().copied().collect();
            let weights = whole_weights(problem).0;
            let buckets = Buckets::new(problem, eliminated, &tested, weights, self.bytes);
            self.running = Some((version.clone(), buckets));
        }
        Ok(())
    }
}

impl<'a> Member<'a, WeightedSums<IBig>> for Eliminations<'a> {
    fn turn(
        &mut self,
        latest: &Latest<'a>,
        steps: u64,
        budget: &Budget,
    ) -> Result<Option<Winner<'a, WeightedSums<IBig>>>, Stop> {
        if steps / BUCKET_SHARE >= latest.version.setup() && !Ablation::Buckets.is_in_force() {
            self.start(latest, budget)?;
        }
        let Some((version, buckets)) = &mut self.running else { return Ok(None) };
        let count = budget.attempt(steps / BUCKET_SHARE, |allowance| {
            let mut meter = Meter::new(allowance);
            let count = buckets.resume(version.problem(), &mut meter);
            self.statistics.steps += meter.total();
            count
        })?;
        Ok(count.map(|count| Winner {
            version: version.clone(),
            algebra: buckets.weights.clone(),
            value: Some(count).filter(|count| !count.is_zero()),
            statistics: self.statistics,
        }))
    }
}

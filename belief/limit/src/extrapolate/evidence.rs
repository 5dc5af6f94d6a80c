//! The points computed so far, and how more are got.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Error, Stop};
use worlds_finite::{Engines, Point};
use worlds_language::Tolerances;
use worlds_language::tuning::STACK_BYTES;

/// The settings wanted at each size.
pub type Wanted = BTreeMap<usize, Vec<Tolerances>>;

pub fn want(wanted: &mut Wanted, sizes: impl IntoIterator<Item = usize>, settings: &[Tolerances]) {
    for n in sizes {
        let at = wanted.entry(n).or_default();
        *at = at.iter().chain(settings).unique().cloned().collect();
    }
}

pub struct Evidence<'a> {
    engines: Engines<'a>,
    budget: Budget,
    /// The steps that gathering has taken.
    pub taken: u64,
    pub points: Vec<Point>,
    index: FxHashMap<(usize, Tolerances), usize>,
}

/// Grounding goes no further, however easy it is.
pub const MAX_GROUND_SIZE: usize = 64;

impl<'a> Evidence<'a> {
    pub fn new(engines: Engines<'a>, budget: Budget) -> Self {
        Evidence { engines, budget, taken: 0, points: Vec::new(), index: FxHashMap::default() }
    }

    /// The belief at a point, if it was computed and has worlds.
    pub fn belief(&self, n: usize, tau: &Tolerances, query: usize) -> Option<f64> {
        Some(self.points[*self.index.get(&(n, tau.clone()))?].beliefs.as_ref()?[query])
    }

    /// The nanoseconds that one size should take, which is infinite if the theory is not lifted.
    /// Asking is itself a trial run, so it is done sparingly.
    pub fn cost(&self, n: usize, settings: &[Tolerances]) -> Result<f64, Stop> {
        self.budget.check()?;
        Ok(self.engines.estimate_cost(n, settings, &self.budget).unwrap_or(f64::INFINITY))
    }

    /// Computes the missing points in parallel. Those that finish are kept even if one fails.
    pub fn gather(&mut self, mut wanted: Wanted) -> Result<(), Error> {
        wanted.retain(|&n, settings| {
            settings.retain(|tau| !self.index.contains_key(&(n, tau.clone())));
            !settings.is_empty()
        });
        let before = self.budget.steps_spent();
        let points = |(n, settings): (usize, Vec<Tolerances>)| {
            self.budget.report(format!("extrapolating: N = {n}"));
            self.engines.estimated_points(n, &settings, &self.budget)
        };
        let results: Vec<_> = wanted.into_iter().rev().par_bridge().map(points).collect();
        self.taken += self.budget.steps_spent() - before;
        let (done, failed): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
        self.record(done.into_iter().flatten().sorted_by_key(|point| point.n));
        failed.into_iter().next().map_or(Ok(()), Err)
    }

    /// Counts at sizes 1, 2, 3, … while `steps` last, and returns the last size that finished. It
    /// runs on one thread, where the steps spent do not depend on timing.
    pub fn climb(&mut self, settings: &[Tolerances], steps: u64) -> Result<usize, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(std::io::Error::other)?;
        let budget = self.budget.with_steps(steps);
        let mut previous = u64::MAX;
        for n in 1..=MAX_GROUND_SIZE {
            budget.report(format!("extrapolating: N = {n}"));
            let before = budget.steps_spent();
            match pool.install(|| self.engines.points(n, settings, &budget)) {
                Ok(points) => self.record(points),
                Err(Error::Stopped(Stop::Steps | Stop::Memory)) => return Ok(n - 1),
                Err(error) if error.refusal().is_some() && n > 1 => return Ok(n - 1),
                Err(error) => return Err(error),
            }
            let spent = budget.steps_spent() - before;
            let expected = spent.saturating_mul((spent / previous.max(1)).clamp(1, 100));
            if expected > steps.saturating_sub(budget.steps_spent()) {
                return Ok(n);
            }
            previous = spent;
        }
        Ok(MAX_GROUND_SIZE)
    }

    fn record(&mut self, points: impl IntoIterator<Item = Point>) {
        for point in points {
            self.index.insert((point.n, point.tau.clone()), self.points.len());
            self.points.push(point);
        }
    }
}

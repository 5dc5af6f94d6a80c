//! Beliefs at given sizes and tolerances.

use std::time::Instant;

use itertools::Itertools;
use worlds_base::{Budget, Error, Wide};
use worlds_language::{Counts, Tolerances};
use worlds_lifted::Exact;

use crate::engines::Engines;
use crate::interval::ConfidenceInterval;

/// The beliefs at one size and one setting of the tolerances.
#[derive(Clone, Debug)]
pub struct Point {
    /// The size of the domain.
    pub n: usize,
    /// The value of each tolerance.
    pub tau: Tolerances,
    /// The engines that counted, such as `lifted` or `ground+lifted`.
    pub engine: String,
    /// An equal share of the time that all the settings at this size took together.
    pub seconds: f64,
    /// The exact counts, unless the point was computed in floating point.
    pub counts: Option<Counts>,
    /// The probability of each query, or `None` if there is no world.
    pub beliefs: Option<Vec<f64>>,
    /// The interval of each belief, if they were sampled and not counted.
    pub intervals: Vec<ConfidenceInterval>,
}

impl Point {
    /// The belief in a query, unless there is no world. If it was counted, its interval has no width.
    pub fn belief(&self, query: usize) -> Option<ConfidenceInterval> {
        let counted = ConfidenceInterval::around(self.beliefs.as_ref()?[query], 0.0);
        Some(self.intervals.get(query).copied().unwrap_or(counted))
    }
}

impl Engines<'_> {
    /// Exact points at size `n`, one for each setting.
    pub fn points(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Point>, Error> {
        let start = Instant::now();
        let (counts, engine) = self.count_by::<Exact>(n, settings, budget)?;
        let rounded = |counts: &Counts| Counts {
            kb: Wide::from(&counts.kb),
            queries: counts.queries.iter().map(Wide::from).collect(),
        };
        let mut points =
            points(n, settings, &counts.iter().map(rounded).collect_vec(), &engine, start);
        points.iter_mut().zip(counts).for_each(|(point, counts)| point.counts = Some(counts));
        Ok(points)
    }

    /// Points with nine good digits and no counts, which is much faster at large sizes.
    pub fn estimated_points(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Point>, Error> {
        let start = Instant::now();
        let (counts, engine) = self.count_by::<Wide>(n, settings, budget)?;
        Ok(points(n, settings, &counts, &engine, start))
    }
}

fn points(
    n: usize,
    settings: &[Tolerances],
    counts: &[Counts<Wide>],
    engine: &str,
    start: Instant,
) -> Vec<Point> {
    let seconds = start.elapsed().as_secs_f64() / settings.len() as f64;
    let point = |(tau, Counts { kb, queries }): (&Tolerances, &Counts<Wide>)| {
        let beliefs = (!kb.is_zero())
            .then(|| queries.iter().map(|&worlds| (worlds / *kb).to_f64().min(1.0)).collect());
        let (tau, engine) = (tau.clone(), engine.to_owned());
        Point { n, tau, engine, seconds, counts: None, beliefs, intervals: Vec::new() }
    };
    settings.iter().zip(counts).map(point).collect()
}

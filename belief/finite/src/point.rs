//! Beliefs at given sizes and tolerances.

use std::time::Instant;

use itertools::Itertools;
use worlds_base::{Budget, Error, Wide};
use worlds_language::{Counts, Tolerances};
use worlds_lifted::Exact;

use crate::engines::Engines;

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
        Point { n, tau: tau.clone(), engine: engine.to_owned(), seconds, counts: None, beliefs }
    };
    settings.iter().zip(counts).map(point).collect()
}

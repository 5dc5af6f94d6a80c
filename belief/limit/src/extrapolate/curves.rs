//! The points of a picture.

use itertools::Itertools;
use worlds_base::{Budget, Error};
use worlds_finite::{Engines, Point};
use worlds_language::{Theory, Tolerances};

use super::evidence::{Evidence, Wanted, want};
use super::paths::Paths;
use crate::Options;

/// The share of the effort that a picture may take.
const SHARE: f64 = 0.175;
const MAX_SIZE: usize = 1000;

/// Points for a picture of the beliefs against N, at a few tolerances.
pub fn curves(theory: &Theory, options: &Options, budget: &Budget) -> Result<Vec<Point>, Error> {
    let mut evidence = Evidence::new(Engines::new(theory, options.engine.clone()), budget.clone());
    let paths = Paths::new(theory, options);
    let settings = (0..3).map(|level| paths.setting(level, &[], 0)).unique().collect_vec();
    match fill(&mut evidence, &settings, options.steps() as f64 * SHARE) {
        Ok(()) | Err(Error::Stopped(_)) => Ok(evidence.points),
        Err(error) => Err(error),
    }
}

fn fill(evidence: &mut Evidence, settings: &[Tolerances], allowance: f64) -> Result<(), Error> {
    // Each step is odd, so that a period of two shows.
    let sizes = std::iter::successors(Some(1), |n| Some(n + ((n / 10) | 1)));
    let (mut wanted, mut cost) = (Wanted::new(), 0.0);
    for n in sizes.take_while(|&n| n <= MAX_SIZE) {
        cost += evidence.cost(n, settings)?;
        if cost > allowance {
            break;
        }
        want(&mut wanted, [n], settings);
    }
    match wanted.is_empty() {
        true => evidence.climb(settings, allowance as u64).map(drop),
        false => evidence.gather(wanted),
    }
}

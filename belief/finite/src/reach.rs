//! How large a size can be counted exactly.
//!
//! A lifted plan predicts its own cost. Grounding does not, so it is tried at small sizes, and the
//! growth of its cost is extrapolated.

use std::iter::successors;

use itertools::Itertools;
use worlds_base::{Budget, Error, Stop};
use worlds_language::tuning::MAX_SIZE;
use worlds_language::{Theory, Tolerances};
use worlds_lifted::LiftedCounter;

use crate::default_tolerance::default_tolerances;
use crate::tuning::{PRACTICAL_STEPS, PROBE_STEPS};

/// The cost of grounding at one size, and how it grows there.
#[derive(Clone, Copy)]
pub struct Trend {
    size: f64,
    steps: f64,
    /// The power of N that the steps grow as.
    degree: f64,
}

impl Trend {
    /// Counts at growing sizes up to `most`, until one needs more than `cap` steps. There is no
    /// trend if none does, or if one of the first two does.
    pub fn measure(
        theory: &Theory,
        (most, cap): (usize, u64),
        tolerances: impl Fn(usize) -> Tolerances,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let mut costs = Vec::new();
        for size in successors(Some(1), |n| Some(n + 1.max(n / 6))).take_while(|&n| n <= most) {
            let count = |budget: &Budget| -> Result<u64, Error> {
                worlds_symmetric::count(theory, size, &[tolerances(size)], budget)?;
                Ok(budget.steps_spent())
            };
            let steps = budget.attempt(cap, count).ok().flatten();
            budget.check()?;
            costs.push((size as f64, steps.unwrap_or(cap).max(1) as f64));
            if steps.is_none() {
                // The last cost is only a lower bound, so the slope before it may be the steeper.
                let trends = costs.array_windows().rev().take(2).map(Self::across);
                return Ok(trends.max_by(|a, b| a.degree.total_cmp(&b.degree)));
            }
        }
        Ok(None)
    }

    /// The costs of odd and even sizes differ, so a slope skips the size in the middle.
    fn across(&[before, _, (size, steps)]: &[(f64, f64); 3]) -> Self {
        Trend { size, steps, degree: ((steps / before.1).ln() / (size / before.0).ln()).max(1.0) }
    }

    /// The steps at a larger size if the cost were a polynomial. They are seldom fewer.
    pub fn least_steps(self, n: usize) -> f64 {
        self.steps * (n as f64 / self.size).powf(self.degree)
    }

    /// The largest size that takes at most [`PRACTICAL_STEPS`], if the cost grows as the exponential
    /// of N², as the number of structures does.
    fn practical_size(self) -> usize {
        (self.size * (1.0 + 2.0 * (PRACTICAL_STEPS / self.steps).ln() / self.degree).sqrt())
            as usize
    }
}

/// About the largest size at which a part is counted in [`PRACTICAL_STEPS`], with the default
/// tolerances. It is `None` if that cannot be told.
pub fn practical_size(
    theory: &Theory,
    plan: Option<&LiftedCounter>,
    budget: &Budget,
) -> Result<Option<usize>, Stop> {
    let tolerances = |n| default_tolerances(theory, n);
    let sizes = (0..6).flat_map(|power| [2, 5, 10].map(|it| it * 10usize.pow(power))).collect_vec();
    let Some(plan) = plan else {
        let trend = Trend::measure(theory, (MAX_SIZE, PROBE_STEPS), tolerances, budget)?;
        return Ok(trend.map(Trend::practical_size));
    };
    let cost = plan.cost_curve(budget);
    let is_quick = |&n: &usize| cost(n, tolerances(n)) <= PRACTICAL_STEPS;
    Ok(sizes[..sizes.partition_point(is_quick)].last().copied())
}

//! From the batches of independent runs to intervals, or to a reason for giving none.
//!
//! What each run has kept is cut into quarters. The runs have *mixed* if they differ no more than
//! their own quarters do, in the manner of Gelman and Rubin (1992), and if they do not all drift one
//! way. Their means are then independent estimates, and give Student's interval.
//!
//! Runs that have not mixed may be in different phases, whose weights are unknown. Whatever those
//! are, the belief lies among the runs' own. So the interval is then one that covers every run, with a
//! margin, and there is none if that would be wide.

use itertools::Itertools;
use worlds_finite::ConfidenceInterval;

use crate::course::Course;
use crate::estimate::Doubt;
use crate::observer::Batch;
use crate::run::ChainRun;
use crate::tuning::{
    FEATURE_SPREAD, FEWEST_DESCENTS, FEWEST_TRIALS, LEAST_DRIFT, LEAST_NOISE, LEAST_VARIANCE,
    MOST_DRIFT, MOST_SPREAD, MOST_TRIALS, ROUNDING, WIDEST_COVER, WIDEST_INTERVAL,
};

const QUARTERS: usize = 4;

/// What the runs show so far.
pub struct Verdict {
    pub beliefs: Vec<Result<ConfidenceInterval, Doubt>>,
    /// Whether some interval covers runs that have not mixed.
    pub has_cover: bool,
    /// Whether every run has mixed, in everything that is watched, and has gone on for long enough.
    pub is_settled: bool,
}

impl Verdict {
    pub fn doubtful(queries: usize, doubt: Doubt) -> Self {
        Verdict { beliefs: vec![Err(doubt); queries], has_cover: false, is_settled: false }
    }

    pub fn new(course: &Course, runs: &[ChainRun]) -> Self {
        let queries = course.network.queries.len();
        let seen = runs.iter().map(|run| run.samples().filter(|it| it.visits > 0).collect_vec());
        let seen = seen.filter(|batches| batches.len() >= 2 * QUARTERS).collect_vec();
        let total =
            |of: fn(&Batch) -> u64| seen.iter().flatten().map(|it| of(it)).sum::<u64>() as f64;
        let trials = total(|it| it.visits).min(seen.iter().flatten().map(|it| it.sweeps).sum());
        // A run that is left out might be the only one in its phase.
        let is_early = runs.iter().any(|run| run.is_held_back(2 * QUARTERS));
        if is_early || 2 * seen.len() < runs.len() || trials < FEWEST_TRIALS {
            return Verdict::doubtful(queries, Doubt::TooFewWorlds);
        }
        let has_mixed = seen.len() == runs.len()
            && (0..seen[0][0].features.len()).all(|index| is_shared(&seen, index));
        let mut verdict = Verdict { beliefs: Vec::new(), has_cover: false, is_settled: has_mixed };
        for query in 0..queries {
            let table = Quarters::new(&seen, |batch| (batch.hits[query], batch.weight));
            let is_mixed = has_mixed && table.spread() <= MOST_SPREAD && !table.drifts();
            let interval = if is_mixed { table.student() } else { table.cover() };
            let interval =
                allow_for_unseen(table.allow_for_warm_up(interval), trials.min(MOST_TRIALS));
            let belief = match is_mixed {
                true if interval.width() > WIDEST_INTERVAL => Err(Doubt::TooFewWorlds),
                false if interval.width() > WIDEST_COVER => Err(Doubt::Disagreement),
                _ => Ok(interval),
            };
            verdict.has_cover |= !is_mixed && belief.is_ok();
            verdict.beliefs.push(belief);
        }
        let has_crossed = total(|it| it.descents) >= FEWEST_DESCENTS * runs.len() as f64;
        verdict.is_settled &= has_crossed || !course.is_tempered();
        verdict
    }
}

/// Whether the runs range over the same values of a feature, and it has stopped drifting.
fn is_shared(seen: &[Vec<&Batch>], feature: usize) -> bool {
    let values = seen.iter().map(|run| run.iter().map(|it| it.features[feature]).collect_vec());
    let (means, variances): (Vec<_>, Vec<_>) = values.map(|run| moments(&run)).unzip();
    moments(&means).1 <= FEATURE_SPREAD * moments(&variances).0
        && !Quarters::new(seen, |batch| (batch.features[feature], 1.0)).drifts()
}

/// A kind of world that is this rare could have escaped so many independent trials, one time in 100.
fn allow_for_unseen(interval: ConfidenceInterval, trials: f64) -> ConfidenceInterval {
    let (unseen, p) = (100f64.ln() / trials, interval.probability);
    ConfidenceInterval {
        probability: p,
        lower: interval.lower.min(p - unseen * p).max(0.0),
        upper: interval.upper.max(p + unseen * (1.0 - p)).min(1.0),
    }
}

/// The mean and the unbiased variance of at least two numbers.
fn moments(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
}

/// The point that Student's t exceeds in size one time in 100, by Fisher's series. It is good to 2%
/// from 3 degrees of freedom on.
fn student_99(freedom: usize) -> f64 {
    let x = 1.0 / freedom as f64;
    2.5758 + x * (4.9165 + x * (8.8348 + x * (12.144 + x * 12.06)))
}

/// The mean of something over each run, and over each quarter of it.
struct Quarters {
    means: Vec<f64>,
    quarters: Vec<[f64; QUARTERS]>,
    /// For each run, the variance of its mean, as its quarters suggest.
    noise: Vec<f64>,
}

impl Quarters {
    /// `of` gives the sum and the weight of a batch.
    fn new(seen: &[Vec<&Batch>], of: impl Fn(&Batch) -> (f64, f64)) -> Self {
        let mut table = Quarters { means: Vec::new(), quarters: Vec::new(), noise: Vec::new() };
        let add = |a: (f64, f64), b: (f64, f64)| (a.0 + b.0, a.1 + b.1);
        for run in seen {
            let sums: [_; QUARTERS] = std::array::from_fn(|index| {
                let [from, to] = [index, index + 1].map(|it| it * run.len() / QUARTERS);
                run[from..to].iter().map(|batch| of(batch)).fold((0.0, 0.0), add)
            });
            let (sum, weight) = sums.into_iter().fold((0.0, 0.0), add);
            let residuals = sums.map(|it| (it.0 - it.1 * sum / weight) / weight);
            table.means.push(sum / weight);
            table.quarters.push(sums.map(|it| it.0 / it.1));
            table.noise.push(moments(&residuals).1 * QUARTERS as f64);
        }
        table
    }

    /// The variance between the runs, over what their noise explains.
    fn spread(&self) -> f64 {
        moments(&self.means).1 / (moments(&self.noise).0 + LEAST_NOISE)
    }

    /// The mean change from the first half of a run to the second, and its standard error.
    fn drift(&self) -> (f64, f64) {
        let changes = self.quarters.iter().map(|[a, b, c, d]| (c + d - a - b) / 2.0).collect_vec();
        let (mean, variance) = moments(&changes);
        (mean, (variance / changes.len() as f64).sqrt())
    }

    fn drifts(&self) -> bool {
        let (change, error) = self.drift();
        change.abs() > MOST_DRIFT * student_99(self.means.len() - 1) * error + LEAST_DRIFT
    }

    /// Student's interval, skewed as Wilson's is. The variance is the larger of the two estimates,
    /// since sampling goes on until it looks small.
    fn student(&self) -> ConfidenceInterval {
        let ((mean, variance), runs) = (moments(&self.means), self.means.len());
        let p = mean.clamp(0.0, 1.0);
        let margin =
            student_99(runs - 1) * (variance.max(moments(&self.noise).0) / runs as f64).sqrt();
        let pull = margin.powi(2) / (p * (1.0 - p)).max(LEAST_VARIANCE);
        let centre = (p + pull / 2.0) / (1.0 + pull);
        let half = (margin.powi(2) + pull.powi(2) / 4.0).sqrt() / (1.0 + pull);
        ConfidenceInterval { probability: p, lower: centre - half, upper: centre + half }
    }

    /// An interval around all the runs. Its margin is half their range, for phases that none has
    /// found, and twice their drift, for where they were heading.
    fn cover(&self) -> ConfidenceInterval {
        let student = self.student();
        let (low, high) =
            self.means.iter().fold((1f64, 0f64), |(a, b), &it| (a.min(it), b.max(it)));
        let margin = (high - low) / 2.0 + 2.0 * self.drift().0.abs();
        let (lower, upper) = (student.lower.min(low - margin), student.upper.max(high + margin));
        ConfidenceInterval { lower, upper, ..student }
    }

    /// Extends `interval` to 0 or 1 if the later half of some run has only that value. The rare worlds
    /// that were seen may then all be left over from the starts.
    fn allow_for_warm_up(&self, interval: ConfidenceInterval) -> ConfidenceInterval {
        let has_reached = |end: f64| {
            let is_end = |mean: &f64| (mean - end).abs() <= ROUNDING;
            self.quarters.iter().any(|run| run[QUARTERS / 2..].iter().all(is_end))
        };
        ConfidenceInterval {
            lower: if has_reached(0.0) { 0.0 } else { interval.lower },
            upper: if has_reached(1.0) { 1.0 } else { interval.upper },
            ..interval
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interval(quarters: Vec<[f64; QUARTERS]>) -> ConfidenceInterval {
        let means = quarters.iter().map(|run| moments(run).0).collect();
        let noise = quarters.iter().map(|run| moments(run).1 / QUARTERS as f64).collect();
        let table = Quarters { means, quarters, noise };
        table.allow_for_warm_up(table.student())
    }

    #[test]
    fn worlds_that_are_seen_only_early_do_not_rule_out_certainty() {
        let mut runs = vec![[1.0; QUARTERS]; 8];
        runs[0][0] = 0.93;
        assert_eq!(interval(runs.clone()).upper, 1.0);
        assert_eq!(interval(runs.iter().map(|run| run.map(|it| 1.0 - it)).collect()).lower, 0.0);
        assert!(interval(vec![[0.997, 0.998, 0.999, 0.998]; 8]).upper < 0.9995);
    }
}

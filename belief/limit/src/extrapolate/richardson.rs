//! The limit of a sequence y(x) as x goes to 0, from samples at x, x/2, x/4, …. Here x is 1/N or τ.
//!
//! Richardson extrapolation (Richardson and Gaunt, 1927) cancels the term in x between neighbouring
//! samples, which gives a second sequence with the same limit. *Both* sequences must be seen to
//! settle: a slow drift that the term in x hides in the first stands out in the second. The steps
//! that remain are then summed as a geometric series, as in Aitken's Δ² process (1926), and the size
//! of that sum sets the width of the interval.

use itertools::Itertools;

use super::tuning::{MAX_RATIO, SAFETY};

/// A number that is known to within `error`.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

/// The limit of at least three pairs of x and y(x), or `None` if they are not settling.
pub fn extrapolate(samples: &[(f64, Estimate)]) -> Option<Estimate> {
    let cancel = |(&(x, y), &(next_x, next)): (&(f64, Estimate), &(f64, Estimate))| {
        let weight = next_x / (x - next_x);
        Estimate {
            value: next.value + weight * (next.value - y.value),
            error: next.error + weight * (next.error + y.error),
        }
    };
    let plain = samples.iter().map(|&(_, y)| y).collect_vec();
    let cancelled = samples.iter().tuple_windows().map(cancel).collect_vec();
    let ratio = observed_ratio(&plain)?;
    // Two terms are too few to show a ratio, so they are taken to settle no faster than the samples.
    let later_ratio = if cancelled.len() > 2 { observed_ratio(&cancelled)? } else { ratio };
    let [first, second] = [sum_tail(&plain, ratio), sum_tail(&cancelled, later_ratio)];
    Some(if first.error <= second.error { first } else { second })
}

/// The steps of a sequence, from the last one back.
fn steps(terms: &[Estimate]) -> impl Iterator<Item = Estimate> {
    let step = |(b, a): (&Estimate, &Estimate)| Estimate {
        value: b.value - a.value,
        error: a.error + b.error,
    };
    terms.iter().rev().tuple_windows().map(step)
}

/// The last step over the one before, as far as the errors let it show, if the steps are shrinking.
fn observed_ratio(terms: &[Estimate]) -> Option<f64> {
    let (last, previous) = steps(terms).next_tuple()?;
    let beyond_error = last.value.abs() - last.error;
    let ratio = if beyond_error > 0.0 { beyond_error / previous.value.abs() } else { 0.0 };
    (ratio <= MAX_RATIO).then(|| ratio.copysign(last.value * previous.value))
}

/// The limit, if each further step is `ratio` times the one before.
fn sum_tail(terms: &[Estimate], ratio: f64) -> Estimate {
    let steps = steps(terms).collect_vec();
    let tail = |ratio: f64| ratio / (1.0 - ratio);
    // A step can be small by luck, where the sequence turns or the errors offset it. So the interval
    // allows for a last step of a quarter of the one before, and for further steps that only halve.
    let earlier = steps.get(1).map_or(0.0, |step| step.value.abs() / 4.0);
    let step = steps[0].value.abs().max(earlier) + steps[0].error / 2.0;
    Estimate {
        value: terms[terms.len() - 1].value + steps[0].value * tail(ratio.max(0.0)),
        error: SAFETY * step * tail(ratio.abs().max(0.5)) + terms[terms.len() - 1].error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(sequence: fn(f64) -> f64) -> Option<Estimate> {
        let sample = |n: f64| (1.0 / n, Estimate { value: sequence(n), error: 1e-9 });
        extrapolate(&[40.0, 80.0, 160.0, 320.0].map(sample))
    }

    #[test]
    fn the_usual_corrections_are_removed() {
        let sequences: [fn(f64) -> f64; 5] = [
            |n| 0.3 + 2.0 / n - 9.0 / (n * n),
            |n| 0.3 - 0.4 / n.sqrt() + 0.3 / n,
            |n| 0.3 + 0.5 * n.ln() / n,
            |n| 0.3 + 0.9f64.powf(n),
            |n| 0.3 + 1.0 / (n + 7.0),
        ];
        for estimate in sequences.map(|sequence| limit(sequence).unwrap()) {
            assert!((estimate.value - 0.3).abs() < estimate.error.min(1e-3), "{estimate:?}");
        }
    }

    #[test]
    fn a_slow_approach_is_covered_and_a_logarithmic_one_is_refused() {
        for estimate in [limit(|n| n.powf(-0.4)), limit(|n| 1.0 / n + 0.05 / n.cbrt())] {
            assert!(estimate.is_some_and(|found| found.value.abs() < found.error), "{estimate:?}");
        }
        assert!(limit(|n| 0.1 / n.ln()).is_none());
        assert!(limit(|n| n.ln().powi(-2)).is_none());
        assert!(limit(|n| 1.0 / n + 0.05 / n.ln()).is_none());
    }

    #[test]
    fn a_sequence_that_is_not_settling_has_no_estimate() {
        assert!(limit(|n| 0.3 + 0.01 * n.ln()).is_none());
        assert!(limit(|n| 1e-9 * 1.02f64.powf(n)).is_none());
        assert!(limit(|n| 1.0 / n + 1e-7 * n).is_none());
    }
}

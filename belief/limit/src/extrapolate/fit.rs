//! The limit of a sequence as x goes to 0, where x is 1/N or τ.
//!
//! Each candidate law is fitted to the earlier samples and to the later ones. How far its limit
//! moves between the two measures how badly it predicted. The interval spans the laws that did
//! nearly as well as the best.

use itertools::Itertools;

/// A value of the sequence, known to within `error`.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub x: f64,
    pub y: f64,
    pub error: f64,
}

/// An estimated limit, in an interval.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
    /// How the best law's correction shrinks, with `x` for the variable.
    pub law: &'static str,
}

impl Estimate {
    pub fn radius(&self) -> f64 {
        (self.value - self.lower).max(self.upper - self.value)
    }

    pub fn widened(self, by: f64) -> Estimate {
        Estimate { lower: (self.lower - by).max(0.0), upper: (self.upper + by).min(1.0), ..self }
    }
}

type Correction = fn(f64) -> f64;

const LAWS: &[(&str, &[Correction])] = &[
    ("faster than any power of x", &[]),
    ("like x", &[|x| x]),
    ("like √x", &[f64::sqrt]),
    ("like x", &[|x| x, |x| x * x]),
    ("like √x", &[f64::sqrt, |x| x]),
    ("like x log x", &[|x| x * x.ln(), |x| x]),
];

/// When x halves, the steps of a settling sequence shrink to at most this share. For √x it is 0.71.
pub const DECAY: f64 = 0.8;
/// A law is plausible if it predicted at most this many times worse than the best.
const PLAUSIBLE: f64 = 2.0;
/// The share of the distance extrapolated that is always in doubt.
const DOUBT: f64 = 0.15;

/// The limit of at least three samples, with x falling. `None` if they are not settling.
pub fn extrapolate(samples: &[Sample]) -> Option<Estimate> {
    let last = samples.last().filter(|_| samples.len() >= 3 && is_settling(samples))?;
    let fits = LAWS.iter().map(|&(law, corrections)| {
        let mut windows =
            samples.windows(corrections.len() + 1).rev().map(|w| interpolate(corrections, w));
        let (value, noise) = windows.next().expect("no law has more than two corrections");
        let miss = windows.next().map(|(earlier, _)| (value - earlier).abs());
        (law, value, noise, miss)
    });
    let (mut judged, unjudged): (Vec<_>, Vec<_>) = fits.partition(|fit| fit.3.is_some());
    let score = |&(_, _, noise, miss): &(&str, f64, f64, Option<f64>)| miss.unwrap_or(0.0) + noise;
    judged.sort_by(|a, b| score(a).total_cmp(&score(b)));
    let (law, value, ..) = judged[0];

    let plausible = judged.iter().take_while(|fit| score(fit) <= PLAUSIBLE * score(&judged[0]));
    let ends = plausible.flat_map(|fit| [fit.1 - score(fit), fit.1 + score(fit)]);
    // The best law may have been lucky, so its nearest rivals always have their say.
    let rivals = judged[1..].iter().take(1).chain(unjudged.iter().take(1)).map(|fit| fit.1);
    let (lower, upper) = ends.chain(rivals).minmax().into_option()?;
    let estimate = Estimate {
        value: value.clamp(0.0, 1.0),
        lower: lower.min(1.0),
        upper: upper.max(0.0),
        law,
    };
    Some(estimate.widened(DOUBT * (value - last.y).abs()))
}

/// Whether the last step is clearly smaller than the one before, or than the one before that if
/// the sequence has just turned.
fn is_settling(samples: &[Sample]) -> bool {
    let steps = samples
        .windows(2)
        .rev()
        .map(|w| (w[1].y - w[0].y, w[0].error + w[1].error, w[0].x / w[1].x));
    let steps = steps.collect_vec();
    let (last, noise, ratio) = steps[0];
    let turned =
        steps.get(2).filter(|older| older.0 * last < 0.0).map_or(0.0, |older| older.0.abs());
    last.abs() <= DECAY.powf(ratio.log2()) * steps[1].0.abs().max(turned) + noise
}

/// The constant term of the law through these samples, and the most that their errors can move it.
fn interpolate(corrections: &[Correction], samples: &[Sample]) -> (f64, f64) {
    // Each row is a combination of the samples. Eliminating one correction at a time leaves one.
    let unit = |i: usize| (0..samples.len()).map(|j| f64::from(u8::from(i == j))).collect_vec();
    let mut rows = (0..samples.len()).map(unit).collect_vec();
    for correction in corrections {
        let size =
            |row: &[f64]| row.iter().zip(samples).map(|(w, s)| w * correction(s.x)).sum::<f64>();
        let combine = |(a, b): (&Vec<f64>, &Vec<f64>)| {
            let (p, q) = (size(a), size(b));
            a.iter().zip(b).map(|(a, b)| (p * b - q * a) / (p - q)).collect()
        };
        rows = rows.iter().tuple_windows().map(combine).collect();
    }
    let terms = rows[0].iter().zip(samples);
    terms.fold((0.0, 0.0), |(value, noise), (w, s)| (value + w * s.y, noise + w.abs() * s.error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(sequence: fn(f64) -> f64) -> Option<Estimate> {
        extrapolate(&[40.0, 80.0, 160.0, 320.0].map(|n| Sample {
            x: 1.0 / n,
            y: sequence(n),
            error: 1e-9,
        }))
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
            assert!(estimate.lower <= 0.3 && 0.3 <= estimate.upper, "{estimate:?}");
            assert!((estimate.value - 0.3).abs() < 1e-3, "{estimate:?}");
        }
    }

    #[test]
    fn a_sequence_that_is_not_settling_has_no_estimate() {
        assert!(limit(|n| 0.3 + 0.01 * n.ln()).is_none());
        assert!(limit(|n| 1e-9 * 1.02f64.powf(n)).is_none());
    }
}

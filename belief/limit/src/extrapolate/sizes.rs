//! The limit in N, at one setting of the tolerances.

use std::ops::RangeInclusive;

use itertools::Itertools;
use worlds_language::Tolerances;

use super::evidence::Evidence;
use super::fit::{Estimate, Sample, extrapolate};

/// The precision of the engines' floating point.
const ROUNDING: f64 = 1e-9;
/// The length of a run of consecutive sizes. It shows periods of up to half that.
const RUN: usize = 16;

/// Four sizes, each twice the one before, and two runs of consecutive sizes that show a period.
#[derive(Clone, Copy)]
pub struct Ladder {
    pub base: usize,
}

impl Ladder {
    pub fn top(self) -> usize {
        8 * self.base
    }

    /// The rungs, moved up into the class of sizes that leave `residue` on division by `period`.
    pub fn rungs(self, period: usize, residue: usize) -> [usize; 4] {
        [1, 2, 4, 8].map(|k| k * self.base).map(|n| n + (period + residue - n % period) % period)
    }

    pub fn runs(self) -> [RangeInclusive<usize>; 2] {
        [self.base, 4 * self.base].map(|n| n..=n + RUN - 1)
    }
}

/// How the sequence behaves from one size to the next.
pub struct Rhythm {
    pub period: usize,
    /// The residues at which there are worlds.
    pub residues: Vec<usize>,
    /// A roughness that fades: at size N it is about this over N.
    fading: f64,
    /// A roughness that neither fades nor repeats.
    lasting: f64,
}

/// The largest third difference, scaled so that alternating between y - a and y + a gives a.
fn roughness(run: &[Option<f64>]) -> f64 {
    let differences =
        run.iter().flatten().tuple_windows().map(|(a, b, c, d)| a - 3.0 * (b - c) - d);
    differences.map(f64::abs).fold(0.0, f64::max) / 8.0
}

impl Rhythm {
    pub fn new(evidence: &Evidence, ladder: Ladder, tau: &Tolerances, query: usize) -> Rhythm {
        let start = *ladder.runs()[1].start();
        let [early, late] =
            ladder.runs().map(|run| run.map(|n| evidence.belief(n, tau, query)).collect_vec());
        let rough = roughness(&late);
        let lasts = rough > (0.6 * roughness(&early)).max(1.0 / start as f64);
        let repeats = |&period: &usize| {
            late.iter().zip(&late[period..]).all(|pair| match pair {
                (Some(a), Some(b)) => !lasts || (a - b).abs() < 0.4 * rough,
                (a, b) => a == b,
            })
        };
        let fading = if lasts { 0.0 } else { rough * start as f64 };
        match (1..=RUN / 2).find(repeats).filter(|_| late.iter().any(Option::is_some)) {
            Some(period) => {
                let inhabited = late[..period].iter().positions(Option::is_some);
                let residues = inhabited.map(|i| (start + i) % period).sorted().collect();
                Rhythm { period, residues, fading, lasting: 0.0 }
            }
            None => Rhythm {
                period: 1,
                residues: vec![0],
                fading,
                lasting: if lasts { 8.0 * rough } else { 0.0 },
            },
        }
    }

    pub fn sizes(&self, ladder: Ladder) -> impl Iterator<Item = usize> {
        self.residues.iter().flat_map(move |&residue| ladder.rungs(self.period, residue))
    }

    /// The lim inf and the lim sup over N, if every class of sizes settles.
    pub fn limits(
        &self,
        evidence: &Evidence,
        ladder: Ladder,
        tau: &Tolerances,
        query: usize,
    ) -> Option<[Estimate; 2]> {
        let class = |&residue: &usize| {
            let sample = |n: usize| {
                let x = 1.0 / n as f64;
                Some(Sample {
                    x,
                    y: evidence.belief(n, tau, query)?,
                    error: ROUNDING + self.fading * x,
                })
            };
            let rungs = ladder.rungs(self.period, residue).into_iter().dedup();
            let samples =
                rungs.map(sample).skip_while(Option::is_none).collect::<Option<Vec<_>>>()?;
            Some(extrapolate(&samples)?.widened(self.lasting))
        };
        let classes = self.residues.iter().map(class).collect::<Option<Vec<_>>>()?;
        classes
            .into_iter()
            .minmax_by(|a, b| a.value.total_cmp(&b.value))
            .into_option()
            .map(Into::into)
    }
}

/// The limit from the sizes up to `top` alone, for a theory that cannot be counted further.
pub fn from_small_sizes(
    evidence: &Evidence,
    top: usize,
    tau: &Tolerances,
    query: usize,
) -> Option<Estimate> {
    let estimate = |top: usize| {
        let sample = |n| {
            Some(Sample { x: 1.0 / n as f64, y: evidence.belief(n, tau, query)?, error: ROUNDING })
        };
        extrapolate(&(top - 3..=top).map(sample).collect::<Option<Vec<_>>>()?)
    };
    // Neighbouring sizes say little about the law, so the drift of the estimate is carried on.
    let (last, earlier) = (estimate(top)?, estimate(top - 1)?);
    Some(last.widened(top as f64 * (last.value - earlier.value).abs()))
}

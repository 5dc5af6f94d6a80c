//! From limits in N at several tolerances to a verdict.

use std::ops::Range;

use itertools::Itertools;
use worlds_language::{Tolerance, Tolerances};
use worlds_method::{Belief, Finding};

use super::evidence::Evidence;
use super::fit::{DECAY, Estimate, Sample, extrapolate};
use super::paths::{Paths, tau};
use super::sizes::{Ladder, Rhythm};

/// A wider interval is no answer.
const MAX_WIDTH: f64 = 0.1;
/// A smaller gap, between classes of sizes or between paths, is not called real.
const MIN_GAP: f64 = 0.02;
/// A statistic may start to bind only below the smallest tolerance tried, and then moves the belief
/// by about this many times that tolerance.
const UNSEEN: f64 = 0.5;

/// Why the evidence does not settle a query.
pub type Doubt = &'static str;

/// The evidence as it bears on one query.
pub struct Judge<'a> {
    pub paths: &'a Paths,
    pub ladder: Ladder,
    pub rhythm: Rhythm,
    pub query: usize,
}

impl Judge<'_> {
    fn at(&self, evidence: &Evidence, setting: &Tolerances) -> Option<[Estimate; 2]> {
        self.rhythm.limits(evidence, self.ladder, setting, self.query)
    }

    fn on_path(&self, evidence: &Evidence, level: usize) -> Option<[Estimate; 2]> {
        self.at(evidence, &self.paths.setting(level, &[], 0))
    }

    /// The last three or four levels in a row whose limits in N are sharper than their tolerance.
    pub fn sharp_levels(&self, evidence: &Evidence, levels: Range<usize>) -> Option<Range<usize>> {
        let sharp = |level| {
            self.on_path(evidence, level)
                .is_some_and(|ends| ends.iter().all(|e| e.radius() <= tau(level) / 2.0))
        };
        let stretches = levels.rev().map(|last| {
            let length = (0..=last).rev().take(4).take_while(|&level| sharp(level)).count();
            last + 1 - length..last + 1
        });
        stretches.into_iter().find(|stretch| stretch.len() >= 3)
    }

    /// The unequal settings that [`Judge::verdict`] compares with the equal ones at `levels`.
    pub fn detours(paths: &Paths, levels: &Range<usize>) -> Vec<[Tolerances; 3]> {
        let coarse = levels.end - 3;
        let detour = |group: Vec<Tolerance>| {
            [(coarse, 1), (coarse, 2), (coarse + 1, 1)]
                .map(|(level, extra)| paths.setting(level, &group, extra))
        };
        paths.groups().into_iter().map(detour).collect()
    }

    pub fn verdict(
        &self,
        evidence: &Evidence,
        levels: Option<Range<usize>>,
    ) -> Result<Finding, Doubt> {
        let (top, unsettled) =
            (self.ladder.top(), "the beliefs have not settled at the sizes within reach");
        let mut steps =
            vec![format!("Estimated from counts at sizes {} to {top}.", self.ladder.base)];
        let mut describe = |estimate: &Estimate, what: &str, x: &str| {
            steps.push(format!(
                "As {what}, the distance to the limit shrinks {}.",
                estimate.law.replace('x', x)
            ));
        };
        let finest = levels.as_ref().map_or(0, |levels| levels.end - 1);
        let inner = self
            .on_path(evidence, finest)
            .filter(|_| levels.is_some() || self.paths.free.is_empty());
        let inner = inner.ok_or(unsettled)?;
        describe(&inner[0], "N grows", "(1/N)");
        let [low, high] = match &levels {
            None => inner,
            Some(levels) => {
                let ends =
                    [0, 1].map(|end| self.as_tolerances_shrink(evidence, levels.clone(), end));
                let ends = ends[0]
                    .zip(ends[1])
                    .ok_or("the limits in N do not settle as the tolerances shrink")?;
                describe(
                    &ends.0,
                    &format!("τ then goes from {} down to {}", tau(levels.start), tau(finest)),
                    "τ",
                );
                ends.into()
            }
        };
        let range = worlds_method::Range::new;
        let mut limit = if high.lower - low.upper > MIN_GAP {
            steps.push(format!(
                "The beliefs repeat with period {} in N, and each class of sizes was fitted alone.",
                self.rhythm.period
            ));
            Finding::estimated(Belief::Oscillates(range(low.value, high.value)))
        } else {
            let value = low.value.midpoint(high.value);
            let estimate = Estimate {
                value,
                lower: low.lower.min(high.lower),
                upper: low.upper.max(high.upper),
                ..low
            };
            match levels
                .map_or(Ok(Detours::Agree(0.0)), |levels| self.compare_detours(evidence, &levels))?
            {
                Detours::Differ(lower, upper) => {
                    steps.push("Halving some tolerances ahead of the others changes the limit in N, and the change does not fade.".to_owned());
                    Finding::estimated(Belief::ToleranceDependent(range(
                        lower.min(value),
                        upper.max(value),
                    )))
                }
                Detours::Agree(within) => value_of(estimate.widened(within), MAX_WIDTH)?,
            }
        };
        if self.rhythm.residues.len() < self.rhythm.period {
            let (residues, period) = (self.rhythm.residues.iter().join(" or "), self.rhythm.period);
            limit.notes.push(format!("Only sizes that leave {residues} on division by {period} have worlds; the others were skipped.").into());
        }
        limit.explanation = steps.into_iter().map(Into::into).collect();
        Ok(limit)
    }

    fn as_tolerances_shrink(
        &self,
        evidence: &Evidence,
        levels: Range<usize>,
        end: usize,
    ) -> Option<Estimate> {
        let sample = |level| {
            let estimate = self.on_path(evidence, level)?[end];
            Some(Sample { x: tau(level), y: estimate.value, error: estimate.radius() })
        };
        let unseen = UNSEEN * tau(levels.end - 1);
        Some(extrapolate(&levels.map(sample).collect::<Option<Vec<_>>>()?)?.widened(unseen))
    }

    /// A harmless tolerance moves the belief by a multiple of itself. So the move halves when all
    /// the tolerances do, and halving that one again moves the belief half as far again.
    fn compare_detours(
        &self,
        evidence: &Evidence,
        levels: &Range<usize>,
    ) -> Result<Detours, Doubt> {
        let unsettled = "the beliefs have not settled at unequal tolerances";
        let equal = |level| self.on_path(evidence, level).map(|ends| ends[0]).ok_or(unsettled);
        let (coarse, fine) = (equal(levels.end - 3)?, equal(levels.end - 2)?);
        let (mut within, mut found, mut doubt) = (0.0f64, Vec::new(), None);
        for settings in Judge::detours(self.paths, levels) {
            let [Some([half, _]), Some([quarter, _]), Some([fine_half, _])] =
                settings.map(|s| self.at(evidence, &s))
            else {
                doubt = Some(unsettled);
                continue;
            };
            let (first, second) = (half.value - coarse.value, quarter.value - half.value);
            let later = fine_half.value - fine.value;
            let noise = fine_half.radius() + fine.radius();
            let lasting = (2.0 * later - first).abs();
            if later.abs() > DECAY * first.abs() && later.abs() > MIN_GAP + noise {
                found.extend([quarter.value, fine_half.value]);
            } else if later.abs() > DECAY * first.abs() + noise
                || second.abs() > DECAY * first.abs() + quarter.radius() + half.radius()
            {
                doubt = Some("the belief may depend on how the tolerances shrink");
            }
            within = within.max(lasting);
        }
        match (found.into_iter().minmax().into_option(), doubt) {
            (Some((lower, upper)), _) => Ok(Detours::Differ(lower, upper)),
            (None, Some(doubt)) => Err(doubt),
            (None, None) => Ok(Detours::Agree(within)),
        }
    }
}

/// What unequal tolerances do to the limit.
enum Detours {
    Agree(f64),
    Differ(f64, f64),
}

/// The verdict `value`, if the interval is at most `width` wide.
pub fn value_of(estimate: Estimate, width: f64) -> Result<Finding, Doubt> {
    let Estimate { value, lower, upper, .. } = estimate;
    if upper - lower > width {
        return Err("the fits that suit the sizes within reach disagree too much");
    }
    let value = ((value * 1e12).round() / 1e12).clamp(lower, upper);
    Ok(Finding::estimated(Belief::Value(value, worlds_method::Range::new(lower, upper))))
}

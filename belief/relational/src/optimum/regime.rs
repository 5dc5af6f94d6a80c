//! The sizes and tolerances at which the entropy is maximised on the way to the limit.

use worlds_language::Tolerance;

use crate::tuning::{LOOSE_MARGIN, LOOSE_TOLERANCE, SAMPLED_TOLERANCE, STAGES};

/// One of the three optima that are kept. A quantity that is the same in all three has reached its
/// limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// At a smaller N.
    Coarse,
    /// At the largest N.
    Sharp,
    /// At that N, and larger tolerances.
    Loose,
}

impl Reading {
    pub const ALL: [Reading; 3] = [Reading::Coarse, Reading::Sharp, Reading::Loose];
}

/// How the tolerances shrink.
#[derive(Clone, Debug, PartialEq)]
pub enum Path {
    /// They are too small to matter even at order N, except in the loose reading. If that agrees with
    /// the others, every path has the same limit.
    Any,
    /// Each is a power of one small number, and N is larger than that number can offset.
    Powers(Vec<i32>),
}

/// One setting of N and the tolerances.
#[derive(Clone, Copy, Debug)]
pub struct Regime<'a> {
    path: &'a Path,
    stage: usize,
    is_loose: bool,
}

impl<'a> Regime<'a> {
    /// The regimes in order. The last three give the readings.
    pub fn all(path: &'a Path) -> impl Iterator<Item = Self> {
        let last = STAGES.len() - 1;
        (0..=last + 1).map(move |i| Regime { path, stage: i.min(last), is_loose: i > last })
    }

    /// How much more the entropy of the highest order weighs than that of the elements.
    pub fn weight(self) -> f64 {
        let [weight, ..] = STAGES[self.stage];
        if *self.path == Path::Any || self.stage + 2 < STAGES.len() {
            weight
        } else {
            10.0 * weight
        }
    }

    /// The value of a tolerance that goes to 0, for a comparison whose numbers are about 1.
    pub fn tolerance(self, Tolerance(number): Tolerance) -> f64 {
        let [_, least, _] = STAGES[self.stage];
        // No two tolerances are in a simple ratio, so that their effects do not cancel by chance.
        let factor = 0.5 + (number as f64 * std::f64::consts::FRAC_1_SQRT_2).fract() / 2.0;
        factor
            * match self.path {
                Path::Any if self.is_loose => LOOSE_TOLERANCE,
                Path::Any => least,
                Path::Powers(powers) => {
                    let base =
                        if self.is_loose { 10.0 * SAMPLED_TOLERANCE } else { SAMPLED_TOLERANCE };
                    base.max(least).powi(powers[number])
                }
            }
    }

    /// The share of the tuples that may break a linked rule. It shrinks as N grows, so whatever depends
    /// on such tuples is seen to vanish.
    pub fn leak(self) -> f64 {
        STAGES[self.stage][2]
    }

    /// By how much a comparison whose tolerance is fixed, or 0, may be broken. One that is only just met
    /// in the limit may be met at no size, so the loose reading demands a margin (Slater's condition).
    pub fn allowance(self) -> f64 {
        if self.is_loose { -LOOSE_MARGIN } else { self.leak() }
    }

    /// The margin by which a strict exact comparison must hold.
    pub fn margin(self) -> f64 {
        if self.is_loose { LOOSE_MARGIN } else { STAGES[self.stage][1] }
    }
}

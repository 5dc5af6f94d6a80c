//! The peaks of the entropy: Newton's method from many starts, followed as N grows.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Meter;

use super::entropy::Program;
use super::newton::{Newton, Point};
use super::regime::{Path, Reading, Regime};
use super::tape::Values;
use crate::halt::{Attempt, Obstacle, ensure};
use crate::model::Model;
use crate::question::Question;
use crate::tuning::{MAX_UNKNOWNS, RIVAL, SMALL};

/// A local optimum, followed to the limit.
#[derive(Clone)]
pub struct Peak {
    /// By [`Reading`].
    points: Vec<Point>,
}

impl std::ops::Index<Reading> for Peak {
    type Output = Point;

    fn index(&self, reading: Reading) -> &Point {
        &self.points[self.points.len() - Reading::ALL.len() + reading as usize]
    }
}

/// The programs of one model along one path.
pub struct Search {
    pub model: Model,
    /// By regime.
    programs: Vec<Program>,
}

impl Search {
    pub fn new(model: Model, question: &Question, path: &Path, meter: &mut Meter) -> Attempt<Self> {
        ensure(model.unknowns <= MAX_UNKNOWNS, Obstacle::TooLarge)?;
        let programs =
            Regime::all(path).map(|regime| Program::new(&model, question, regime, meter));
        Ok(Search { programs: programs.try_collect()?, model })
    }

    pub fn program(&self, reading: Reading) -> &Program {
        &self.programs[self.programs.len() - Reading::ALL.len() + reading as usize]
    }

    /// The value of every node of a reading's program, at a peak.
    pub fn values(&self, peak: &Peak, reading: Reading) -> Values {
        let mut values = Values::default();
        self.program(reading).tape.evaluate(&peak[reading].unknowns, true, &mut values);
        values
    }

    /// The highest peaks that so many starts lead to, with only the cells of `support`. They are those
    /// that are near the highest in the entropy of the highest order.
    pub fn peaks(&self, support: &[bool], starts: usize, meter: &mut Meter) -> Attempt<Vec<Peak>> {
        let mut random = ChaCha8Rng::seed_from_u64(starts as u64);
        let mut peaks: Vec<Peak> = Vec::new();
        let readings = self.programs.len() - Reading::ALL.len();
        for (stage, program) in self.programs.iter().enumerate() {
            // At a small N the entropy of the elements rules, and leads every start to one peak.
            let entering = (0..starts).filter(|&start| stage == self.entry(start));
            peaks.extend(
                entering
                    .map(|start| Peak { points: vec![self.start(support, start, &mut random)] }),
            );
            let (mut newton, precision) =
                (Newton::new(program), if stage < readings { 1e-2 } else { 1e-4 });
            for peak in &mut peaks {
                let mut point = peak.points.last().expect("a peak has a start").clone();
                newton.climb(&mut point, precision, meter)?;
                if self.model.is_linked() && stage > 0 && self.merge_twins(&mut point) {
                    newton.climb(&mut point, precision, meter)?;
                }
                peak.points.push(point);
            }
            if stage + 1 == readings && !self.model.is_linked() {
                peaks = self.distinct(peaks, program);
                for point in peaks.iter_mut().filter_map(|peak| peak.points.last_mut()) {
                    self.revive(point, support, &mut newton, meter)?;
                }
            }
            if stage <= readings + 1 {
                peaks = self.distinct(peaks, program);
            }
        }
        Ok(peaks)
    }

    /// The stage at which a start enters.
    fn entry(&self, start: usize) -> usize {
        match start {
            _ if self.model.is_linked() => 1,
            0 => 0,
            _ if self.model.is_sparse() => start % 2,
            _ => 1,
        }
    }

    /// Equal shares for the first start, and for the others random ones, some nearly at a corner.
    fn start(&self, support: &[bool], number: usize, random: &mut ChaCha8Rng) -> Point {
        let (model, program) = (&self.model, &self.programs[0]);
        let spread =
            if model.is_linked() { 1.0 } else { [0.0, 3.0, 6.0, 9.0][number.min(1 + number % 3)] };
        let mut draw = |spread: f64| (spread * random.random_range(-1.0..0.0)).exp();
        let mut unknowns =
            support.iter().map(|&is_in| if is_in { draw(spread) } else { 0.0 }).collect_vec();
        for (group, table) in model.groups.iter().zip(&model.tables) {
            let spread = if group.is_linked { [2.0, 5.0, 8.0][number % 3] } else { 0.0 };
            let outcomes = table.kinds.iter().flat_map(|kind| &kind.outcomes);
            unknowns.extend(outcomes.map(|outcome| f64::from(outcome.ways) * draw(spread)));
        }
        let multipliers = vec![0.0; program.constraints.len()];
        let mut point = Point { unknowns, multipliers, value: 0.0, is_optimum: false };
        self.normalise(&mut point);
        point
    }

    fn normalise(&self, point: &mut Point) {
        for run in &self.programs[0].simplices {
            let total: f64 = point.unknowns[run.clone()].iter().sum();
            point.unknowns[run.clone()].iter_mut().for_each(|unknown| *unknown /= total);
        }
    }

    /// Gives whatever has vanished another chance, in case it did so too early.
    fn revive(
        &self,
        point: &mut Point,
        support: &[bool],
        newton: &mut Newton,
        meter: &mut Meter,
    ) -> Attempt<()> {
        let mut revived = point.clone();
        let is_allowed = support.iter().copied().chain(std::iter::repeat(true));
        let lost = revived
            .unknowns
            .iter_mut()
            .zip(is_allowed)
            .filter(|(z, is_allowed)| **z == 0.0 && *is_allowed);
        if lost.map(|(unknown, _)| *unknown = SMALL).count() > 0 {
            self.normalise(&mut revived);
            newton.climb(&mut revived, 1e-2, meter)?;
            if revived.is_optimum && (!point.is_optimum || revived.value > point.value + 1e-3) {
                *point = revived;
            }
        }
        Ok(())
    }

    /// Moves all the share of a cell to a copy in another hidden block that has the same densities. The
    /// split between such twins is no part of a world, so it must not add to the entropy.
    fn merge_twins(&self, point: &mut Point) -> bool {
        let (model, z) = (&self.model, &mut point.unknowns);
        let mut has_merged = false;
        for [a, b] in (0..model.cells.len()).array_combinations() {
            let (first, second) = (&model.cells[a], &model.cells[b]);
            if z[a] == 0.0 || z[b] == 0.0 || first.truths != second.truths {
                continue;
            }
            let present = (0..model.cells.len()).filter(|&cell| z[cell] > SMALL).collect_vec();
            let is_alike = |(number, arity, slot): (usize, usize, usize)| {
                std::iter::repeat_n(present.iter().copied(), arity).multi_cartesian_product().all(
                    |mut cells| {
                        let [one, other] = [a, b].map(|twin| {
                            cells[slot] = twin;
                            let (kind, entries) = model.settings(number, &cells);
                            let chances = entries.iter().map(|entry| {
                                (
                                    entry.bits,
                                    z[kind.first + entry.outcome]
                                        / f64::from(kind.outcomes[entry.outcome].ways),
                                )
                            });
                            chances.sorted_by_key(|chance| chance.0).collect_vec()
                        });
                        one.iter()
                            .zip(&other)
                            .all(|(x, y)| (x.1 - y.1).abs() <= 1e-3 + 0.02 * x.1.min(y.1))
                    },
                )
            };
            let linked = model.groups.iter().enumerate().filter(|(_, group)| group.is_linked);
            if linked
                .flat_map(|(number, group)| {
                    (0..group.arity).map(move |slot| (number, group.arity, slot))
                })
                .all(is_alike)
            {
                let (kept, lost) = if z[a] >= z[b] { (a, b) } else { (b, a) };
                z[kept] += std::mem::take(&mut z[lost]);
                has_merged = true;
            }
        }
        has_merged
    }

    /// The peaks that can still be the highest, each once, with the highest first.
    fn distinct(&self, peaks: Vec<Peak>, program: &Program) -> Vec<Peak> {
        let last = |peak: &Peak| peak.points.last().expect("a peak has a start").clone();
        let points = peaks.into_iter().map(|peak| (last(&peak), peak));
        let points = points.sorted_by(|(a, _), (b, _)| {
            b.is_optimum.cmp(&a.is_optimum).then(b.value.total_cmp(&a.value))
        });
        let mut kept: Vec<(Point, Peak)> = Vec::new();
        for (point, peak) in points.filter(|(point, _)| point.value.is_finite()) {
            let best = kept.first().filter(|(best, _)| best.is_optimum).map(|(best, _)| best.value);
            let is_beaten =
                best.is_some_and(|best| point.value < best - RIVAL * program.weight - 20.0);
            let is_same = |(other, _): &(Point, Peak)| {
                let shares = |point: &Point| {
                    let cells = self.model.cells.iter().zip(&point.unknowns);
                    // Hidden blocks may be numbered in any order.
                    cells
                        .map(|(cell, &z)| (&cell.truths, &cell.degrees, z))
                        .sorted_by(|a, b| a.partial_cmp(b).expect("a share is a number"))
                        .map(|entry| entry.2)
                        .collect_vec()
                };
                let is_close = |(a, b): (f64, f64)| (a - b).abs() <= 0.01 * a.max(b) + SMALL;
                other.is_optimum
                    && (other.value - point.value).abs() <= 0.01 + 1e-6 * program.weight
                    && shares(other).into_iter().zip(shares(&point)).all(is_close)
            };
            if !is_beaten && !kept.iter().any(is_same) {
                kept.push((point, peak));
            }
        }
        kept.into_iter().map(|(_, peak)| peak).collect()
    }
}

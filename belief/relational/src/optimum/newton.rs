//! Newton's method on an augmented Lagrangian (Hestenes, 1969; Powell, 1969; Rockafellar, 1973).
//!
//! A constraint `a <= b` is held as `a · ln(a / b) <= 0`. That form has the same meaning for a class
//! of any size, and lets a class that cannot meet it shrink to nothing. Steps are relative changes of
//! the unknowns, with the affine scaling of Coleman and Li (1996), so an unknown that heads for 0 gets
//! there quickly. Once it is negligible it is set to 0, and stays there.

use itertools::Itertools;
use worlds_base::{Meter, Stop};

use super::entropy::Program;
use super::statistics::Constraint;
use super::tape::{Node, Values};
use crate::tuning::{MAX_NEWTON_STEPS, NEGLIGIBLE, PENALTY, SMALL};

/// Values for the unknowns and the multipliers of a program.
#[derive(Clone, Debug)]
pub struct Point {
    pub unknowns: Vec<f64>,
    /// By constraint, in units of [`Program::weight`].
    pub multipliers: Vec<f64>,
    /// The augmented Lagrangian, which is the entropy at an optimum.
    pub value: f64,
    /// Whether it is a local optimum.
    pub is_optimum: bool,
}

/// The term of the augmented Lagrangian for one constraint, at one point.
#[derive(Default)]
struct Penalty {
    value: f64,
    /// The derivatives with respect to the two sides.
    slopes: [f64; 2],
    /// The second derivative with respect to `ln(a / b)`.
    curvature: f64,
    /// The next estimate of the multiplier.
    multiplier: f64,
}

impl Penalty {
    fn of(constraint: &Constraint, multiplier: f64, at: &Values) -> Self {
        let (a, b) = (at[constraint.above], at[constraint.below]);
        if a <= 0.0 {
            return Penalty::default();
        }
        let excess = if b > 0.0 { (a / b).ln() } else { -f64::EPSILON.ln() };
        let force = multiplier + PENALTY * excess;
        if force <= 0.0 && !constraint.is_equality {
            let cost = -multiplier * multiplier / (2.0 * PENALTY);
            return Penalty { value: a * cost, slopes: [cost, 0.0], ..Penalty::default() };
        }
        let cost = excess * (multiplier + PENALTY * excess / 2.0);
        if b <= 0.0 {
            return Penalty { value: a * cost, slopes: [cost, 0.0], curvature: 0.0, multiplier };
        }
        let (slopes, curvature) = ([cost + force, -force * a / b], (force + PENALTY).abs() * a);
        Penalty { value: a * cost, slopes, curvature, multiplier: force }
    }
}

/// The search for a local optimum of one program.
pub(super) struct Newton<'a> {
    program: &'a Program,
    values: Values,
    /// The damping of Levenberg and Marquardt.
    damping: f64,
}

/// A direction in which to move.
struct Step {
    /// The relative change of each unknown.
    changes: Vec<f64>,
    /// The rate at which the augmented Lagrangian rises.
    gain: f64,
}

impl<'a> Newton<'a> {
    pub fn new(program: &'a Program) -> Self {
        Newton { program, values: Values::default(), damping: 0.0 }
    }

    /// Moves a point uphill until no step changes an unknown by more than `precision` of itself.
    pub fn climb(
        &mut self,
        point: &mut Point,
        precision: f64,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        (self.damping, point.is_optimum) = (0.0, false);
        for _ in 0..MAX_NEWTON_STEPS {
            self.program.tape.evaluate(&point.unknowns, true, &mut self.values);
            point.value = self.value(&point.multipliers);
            let Some(step) = self.step(point, meter)? else { break };
            let largest = |least: f64| {
                let seen = step
                    .changes
                    .iter()
                    .zip(&point.unknowns)
                    .filter(|&(&d, &z)| z > least || d > 0.0 && least < SMALL);
                seen.map(|(change, _)| change.abs()).fold(0.0, f64::max)
            };
            let (coarse, fine) =
                (largest(SMALL), largest(if precision < 1e-3 { 0.0 } else { SMALL * SMALL }));
            let is_concave = self.damping == 0.0;
            self.advance(point, &step);
            if coarse < 0.1 {
                let shift = self.update_multipliers(point);
                point.is_optimum = is_concave && fine < precision && shift < precision * precision;
                if point.is_optimum {
                    break;
                }
            }
        }
        self.program.tape.evaluate(&point.unknowns, true, &mut self.values);
        point.value = self.value(&point.multipliers);
        Ok(())
    }

    /// The augmented Lagrangian at the point that was last evaluated.
    fn value(&self, multipliers: &[f64]) -> f64 {
        let Program { constraints, entropy, weight, .. } = self.program;
        let price = |(constraint, &multiplier): (&Constraint, &f64)| {
            Penalty::of(constraint, multiplier, &self.values).value
                + multiplier * self.values[constraint.shift]
        };
        self.values[*entropy] - weight * constraints.iter().zip(multipliers).map(price).sum::<f64>()
    }

    /// Moves each multiplier to its next estimate, and returns the largest violation that called for it.
    fn update_multipliers(&self, point: &mut Point) -> f64 {
        let mut largest = 0.0f64;
        for (constraint, multiplier) in self.program.constraints.iter().zip(&mut point.multipliers)
        {
            let change =
                Penalty::of(constraint, *multiplier, &self.values).multiplier - *multiplier;
            // A class that is still on its way to 0 must not build up a force that outlasts it.
            let limit = 2.0 + multiplier.abs();
            *multiplier += change.clamp(-limit, limit);
            largest = largest.max(change.abs() / PENALTY);
            if self.values[constraint.above] > 0.0 && self.values[constraint.below] <= 0.0 {
                largest = f64::INFINITY;
            }
        }
        // The two sides of one comparison pull against each other, and only the difference acts.
        for (first, second) in (0..point.multipliers.len()).tuple_windows() {
            if self.program.constraints[second].opposes_previous {
                let common = point.multipliers[first].min(point.multipliers[second]);
                point.multipliers[first] -= common;
                point.multipliers[second] -= common;
            }
        }
        largest
    }

    /// The gradient of the augmented Lagrangian, and its Hessian, over all the unknowns.
    fn derivatives(&mut self, point: &Point) -> (Vec<f64>, Vec<f64>) {
        let Program { tape, constraints, entropy, weight, .. } = self.program;
        let size = point.unknowns.len();
        tape.differentiate(size, &mut self.values);
        let at = &self.values;
        let (mut gradient, mut hessian) = (vec![0.0; size], vec![0.0; size * size]);
        let (mut sum, mut ratio): (Vec<(f64, Node)>, _) = (vec![(1.0, *entropy)], vec![0.0; size]);
        for (constraint, &multiplier) in constraints.iter().zip(&point.multipliers) {
            let Penalty { slopes, curvature, .. } = Penalty::of(constraint, multiplier, at);
            let sides = [constraint.above, constraint.below];
            sum.extend(slopes.into_iter().zip(sides).map(|(slope, side)| (-weight * slope, side)));
            sum.push((-weight * multiplier, constraint.shift));
            if curvature > 0.0 {
                ratio.fill(0.0);
                for (side, sign) in sides.into_iter().zip([1.0, -1.0]) {
                    tape.gradient(side, at).for_each(|(i, d)| ratio[i] += sign * d / at[side]);
                }
                for (row, &x) in hessian.chunks_mut(size).zip(&ratio).filter(|&(_, &x)| x != 0.0) {
                    row.iter_mut()
                        .zip(&ratio)
                        .for_each(|(entry, y)| *entry -= weight * curvature * x * y);
                }
            }
        }
        for &(factor, node) in &sum {
            tape.gradient(node, at).for_each(|(i, d)| gradient[i] += factor * d);
        }
        tape.add_hessian(&sum, at, &mut hessian, size);
        (gradient, hessian)
    }

    /// The damped Newton step. In each simplex, the largest unknown makes up for the others.
    fn step(&mut self, point: &Point, meter: &mut Meter) -> Result<Option<Step>, Stop> {
        let (z, size) = (&point.unknowns, point.unknowns.len());
        let (gradient, hessian) = self.derivatives(point);
        // By unknown: the one that makes up for it, and at what rate.
        let mut partners = (0..size).map(|i| (i, 0.0)).collect_vec();
        for run in &self.program.simplices {
            let largest =
                run.clone().max_by(|&a, &b| z[a].total_cmp(&z[b])).expect("no simplex is empty");
            run.clone().for_each(|i| partners[i] = (largest, z[i] / z[largest]));
        }
        let reduced = |i: usize, j: usize| {
            let ((p, r), (q, s)) = (partners[i], partners[j]);
            let row = |i: usize| hessian[i * size + j] - s * hessian[i * size + q];
            r * row(p) - row(i)
        };
        let slope = |i: usize| gradient[i] - partners[i].1 * gradient[partners[i].0];
        let metric = |i: usize| reduced(i, i).abs() + slope(i).abs();
        let is_free = |&i: &usize| z[i] > 0.0 && partners[i] != (i, 1.0) && metric(i) > 0.0;
        let free = (0..size).filter(is_free).map(|i| (i, metric(i).sqrt().recip())).collect_vec();
        let mut matrix = Vec::with_capacity(free.len() * (free.len() + 1) / 2);
        for (row, &(i, a)) in free.iter().enumerate() {
            matrix.extend(free[..row].iter().map(|&(j, b)| a * b * reduced(i, j)));
            matrix.push(a * a * (reduced(i, i) + (-slope(i)).max(0.0)));
        }
        let target = free.iter().map(|&(i, scale)| scale * slope(i)).collect_vec();
        let work = 4 * self.program.tape.size() + 4 * size * size + free.len().pow(3) / 8;
        let solution = loop {
            meter.tick(work as u64)?;
            match solve_definite(&matrix, self.damping, &target) {
                Some(solution) => break solution,
                None if self.damping < 1e6 => {
                    self.damping = (10.0 * self.damping).max(0.1 / (PENALTY * self.program.weight))
                }
                None => return Ok(None),
            }
        };
        let mut changes = vec![0.0; size];
        for (&(i, scale), x) in free.iter().zip(&solution) {
            changes[i] += scale * x;
            changes[partners[i].0] -= partners[i].1 * scale * x;
        }
        Ok(Some(Step { changes, gain: target.iter().zip(&solution).map(|(g, x)| g * x).sum() }))
    }

    /// Takes as much of a step as raises the augmented Lagrangian, by Armijo's rule.
    fn advance(&mut self, point: &mut Point, step: &Step) {
        let sizeable = step.changes.iter().zip(&point.unknowns).filter(|&(_, &z)| z > SMALL);
        let mut length = sizeable
            .map(|(&d, _)| if d < 0.0 { -0.99 / d } else { 10.0 / d.max(1.0) })
            .fold(1.0, f64::min);
        let noise = 1e3 * f64::EPSILON * self.program.weight;
        for attempt in 0.. {
            let mut moved = point
                .unknowns
                .iter()
                .zip(&step.changes)
                .map(|(&z, &d)| stepped(z, length * d))
                .collect_vec();
            for run in &self.program.simplices {
                let total: f64 = moved[run.clone()].iter().sum();
                moved[run.clone()].iter_mut().for_each(|z| *z /= total);
            }
            self.program.tape.evaluate(&moved, false, &mut self.values);
            let rise = self.value(&point.multipliers) - point.value;
            if rise >= 1e-4 * length * step.gain - noise || attempt == 30 {
                point.unknowns = moved;
                self.damping *= if attempt == 0 { 0.05 } else { 2.0 };
                if self.damping < 0.1 / (PENALTY * self.program.weight) {
                    self.damping = 0.0;
                }
                return;
            }
            length /= 2.0;
        }
    }
}

/// An unknown after a relative change. A small one that falls steeply jumps to where its own entropy
/// would stop it.
fn stepped(unknown: f64, change: f64) -> f64 {
    let factor = match change {
        ..-0.999 if unknown <= SMALL => 1e-12,
        ..-0.5 if unknown <= SMALL => (change / (1.0 + change)).exp().max(1e-12),
        _ => (1.0 + change).min(1e3),
    };
    if unknown * factor < NEGLIGIBLE { 0.0 } else { unknown * factor }
}

/// Solves `(A + shift·I) x = b` by Cholesky's method, given the lower triangle of `A` row by row. The
/// result is `None` unless that matrix is positive definite.
fn solve_definite(lower: &[f64], shift: f64, target: &[f64]) -> Option<Vec<f64>> {
    let dot = |a: &[f64], b: &[f64]| {
        let (whole, rest) = (a.as_chunks::<4>(), b.as_chunks::<4>());
        let lanes = whole
            .0
            .iter()
            .zip(rest.0)
            .fold([0.0; 4], |sum, (x, y)| std::array::from_fn(|i| sum[i] + x[i] * y[i]));
        whole.1.iter().zip(rest.1).fold(lanes.iter().sum::<f64>(), |sum, (x, y)| sum + x * y)
    };
    let start = |row: usize| row * (row + 1) / 2;
    let (mut factor, mut x) = (lower.to_vec(), target.to_vec());
    for row in 0..x.len() {
        let (done, current) = factor.split_at_mut(start(row));
        for column in 0..row {
            let earlier = &done[start(column)..=start(column) + column];
            current[column] =
                (current[column] - dot(&current[..column], &earlier[..column])) / earlier[column];
        }
        let pivot = current[row] + shift - dot(&current[..row], &current[..row]);
        if pivot <= 0.0 || pivot.is_nan() {
            return None;
        }
        current[row] = pivot.sqrt();
        x[row] = (x[row] - dot(&current[..row], &x[..row])) / current[row];
    }
    for row in (0..x.len()).rev() {
        x[row] /= factor[start(row) + row];
        let (earlier, own) = x.split_at_mut(row);
        earlier.iter_mut().zip(&factor[start(row)..]).for_each(|(x, entry)| *x -= entry * own[0]);
    }
    Some(x)
}

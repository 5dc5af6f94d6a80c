//! One Newton step: the quadratic model of the augmented Lagrangian at a point, and its maximum.
//!
//! Steps are relative changes of the unknowns. In each simplex, the largest unknown makes up for the
//! others.

use itertools::Itertools;
use worlds_base::{Meter, Stop};

use super::cholesky::Cholesky;
use super::penalty::Penalty;
use super::program::{Point, Program};
use super::tape::Values;

/// A bound that is in force, to first order.
pub struct Tangent {
    /// The number of its constraint.
    pub constraint: usize,
    pub penalty: Penalty,
    /// The gradient of the excess, unless the bound has no room.
    gradient: Vec<(usize, f64)>,
    curvature: f64,
}

impl Tangent {
    /// The excess that a step leaves, to first order.
    pub fn residual(&self, step: &Step) -> f64 {
        self.penalty.excess + self.growth(&step.changes)
    }

    /// How much these changes add to the excess.
    fn growth(&self, changes: &[f64]) -> f64 {
        self.gradient.iter().map(|&(i, slope)| slope * changes[i]).sum()
    }
}

/// The maximum of the model.
pub struct Step {
    /// The relative change of each unknown.
    pub changes: Vec<f64>,
    /// The rate at which the augmented Lagrangian rises.
    pub gain: f64,
    pub tangents: Vec<Tangent>,
    /// By unknown: the one that makes up for it, and at what rate.
    partners: Vec<(usize, f64)>,
    /// The unknowns that move on their own, each with the scale of its row of the matrix.
    free: Vec<(usize, f64)>,
    factors: Cholesky,
}

/// What a step is taken from.
pub struct Expansion<'a> {
    pub program: &'a Program,
    pub point: &'a Point,
    /// The values and gradients at the point.
    pub at: &'a Values,
    /// Whether some constraint is far from met. No bound is then taken to be hopeless.
    pub is_far: bool,
    pub penalties: Vec<(usize, Penalty)>,
}

impl Expansion<'_> {
    pub fn step(self, meter: &mut Meter) -> Result<Step, Stop> {
        let (program, is_far, z) = (self.program, self.is_far, &self.point.unknowns);
        let ([gradient, modelled], hessian, tangents) = self.derivatives();
        let size = z.len();
        let mut partners = (0..size).map(|i| (i, 0.0)).collect_vec();
        for run in &program.simplices {
            let largest =
                run.clone().max_by(|&a, &b| z[a].total_cmp(&z[b])).expect("no simplex is empty");
            run.clone().for_each(|i| partners[i] = (largest, z[i] / z[largest]));
        }
        let bend = |i: usize, j: usize| {
            let ((p, r), (q, s)) = (partners[i], partners[j]);
            let row = |i: usize| hessian[i * size + j] - s * hessian[i * size + q];
            r * row(p) - row(i)
        };
        let along =
            |gradient: &[f64], i: usize| gradient[i] - partners[i].1 * gradient[partners[i].0];
        // The affine scaling of Coleman and Li (1996) keeps an unknown from stepping past 0.
        let caution = |i: usize| match is_far {
            true => along(&gradient, i).abs() / 2.0,
            false => (-along(&modelled, i)).max(0.0),
        };
        let metric = |i: usize| bend(i, i).abs() + along(&gradient, i).abs() + caution(i);
        let is_free =
            |&i: &usize| z[i] > 0.0 && partners[i] != (i, 1.0) && metric(i) > f64::MIN_POSITIVE;
        let free = (0..size).filter(is_free).map(|i| (i, metric(i).sqrt().recip())).collect_vec();
        let mut matrix = Vec::with_capacity(free.len() * (free.len() + 1) / 2);
        for (row, &(i, a)) in free.iter().enumerate() {
            matrix.extend(free[..row].iter().map(|&(j, b)| a * bend(i, j) * b));
            matrix.push(a * (bend(i, i) + caution(i)) * a);
        }
        meter.tick((8 * program.tape.size() + 8 * size * size + free.len().pow(3) / 12) as u64)?;
        let factors = Cholesky::new(matrix, free.len());
        let mut step = Step { changes: Vec::new(), gain: 0.0, tangents, partners, free, factors };
        step.changes = step.response(&gradient);
        step.gain = step.changes.iter().zip(&gradient).map(|(change, slope)| change * slope).sum();
        Ok(step)
    }

    /// The gradient of the augmented Lagrangian, the gradient and the Hessian that give the model its
    /// curvature, and the tangents. In the model the multipliers stand in for the forces of the penalties,
    /// whose errors would outweigh the entropy of the elements.
    fn derivatives(self) -> ([Vec<f64>; 2], Vec<f64>, Vec<Tangent>) {
        let (Program { tape, entropy, weight, constraints, .. }, at) = (self.program, self.at);
        let size = self.point.unknowns.len();
        let shifts =
            constraints.iter().zip(&self.point.multipliers).map(|(constraint, &multiplier)| {
                (-weight * multiplier.abs(), constraint.shift(multiplier))
            });
        let mut exact = shifts.chain([(1.0, *entropy)]).collect_vec();
        let (mut modelled, mut hessian, mut tangents) =
            (exact.clone(), vec![0.0; size * size], Vec::new());
        for (constraint, penalty) in self.penalties {
            let sides = [penalty.bound.above, penalty.bound.below];
            let cost = match (self.is_far, penalty.is_hopeless()) {
                (true, _) => 0.0,
                (false, true) => penalty.price() + penalty.fine(),
                (false, false) => penalty.price(),
            };
            let force = penalty.multiplier;
            for (terms, force) in [(&mut exact, penalty.force()), (&mut modelled, force)] {
                terms.extend(
                    penalty.slopes(cost, force).map(|slope| -weight * slope).into_iter().zip(sides),
                );
            }
            let mut dense = vec![0.0; size];
            for (side, sign) in sides.into_iter().zip([1.0, -1.0]).filter(|_| penalty.has_room()) {
                tape.gradient(side, at).for_each(|(i, slope)| dense[i] += sign * slope / at[side]);
            }
            let gradient =
                dense.into_iter().enumerate().filter(|entry| entry.1 != 0.0).collect_vec();
            let curvature = weight * penalty.curvature(force);
            for (&(i, x), &(j, y)) in gradient.iter().cartesian_product(&gradient) {
                hessian[i * size + j] -= curvature * x * y;
            }
            tangents.push(Tangent { constraint, penalty, gradient, curvature });
        }
        let gradients = [&exact, &modelled].map(|terms| {
            let mut gradient = vec![0.0; size];
            for &(factor, node) in terms {
                tape.gradient(node, at).for_each(|(i, slope)| gradient[i] += factor * slope);
            }
            gradient
        });
        tape.add_hessian(&modelled, at, &mut hessian, size);
        (gradients, hessian, tangents)
    }
}

impl Step {
    /// Whether the model is concave, so that the step leads to its maximum and not just uphill.
    pub fn is_concave(&self) -> bool {
        self.factors.is_exact
    }

    /// The changes at which the model would peak, if this were its gradient.
    pub fn response(&self, gradient: &[f64]) -> Vec<f64> {
        let along = |&(i, scale): &(usize, f64)| {
            scale * (gradient[i] - self.partners[i].1 * gradient[self.partners[i].0])
        };
        let mut changes = vec![0.0; gradient.len()];
        for (&(i, scale), x) in
            self.free.iter().zip(self.factors.solve(self.free.iter().map(along).collect()))
        {
            changes[i] += scale * x;
            changes[self.partners[i].0] -= self.partners[i].1 * scale * x;
        }
        changes
    }

    /// After `length` of the step has led to `at`: the penalty for straying from the tangents, and the
    /// changes that would lead back. This is a second-order correction (Fletcher, 1982). Without it, a
    /// step could follow a curved ridge only a very short way.
    pub fn correction(&self, length: f64, at: &Values) -> (f64, Vec<f64>) {
        let (mut loss, mut gradient) = (0.0, vec![0.0; self.changes.len()]);
        for tangent in &self.tangents {
            let excess = (at[tangent.penalty.bound.above] / at[tangent.penalty.bound.below]).ln();
            let stray = excess - tangent.penalty.excess - length * tangent.growth(&self.changes);
            if stray.is_finite() {
                loss += tangent.curvature * stray * stray / 2.0;
                tangent
                    .gradient
                    .iter()
                    .for_each(|&(i, slope)| gradient[i] -= tangent.curvature * stray * slope);
            }
        }
        (loss, self.response(&gradient))
    }
}

//! The distribution that weights put on the models of a circuit: marginals and samples.

use std::ops::{Add, Div, Mul};

use rand::{Rng, RngExt};
use worlds_base::Wide;

use super::{Circuit, Gate};
use crate::{Lit, Var};

/// Floating point. An `f64` is faster, and enough while no model's probability is below 1e-300.
pub trait Real:
    Copy + PartialEq + From<f64> + Add<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

impl Real for f64 {
    #[inline]
    fn to_f64(self) -> f64 {
        self
    }
}

impl Real for Wide {
    #[inline]
    fn to_f64(self) -> f64 {
        Wide::to_f64(self)
    }
}

/// A smaller chance that a variable is left free is taken for rounding error, so that a variable
/// with only one possible value has a marginal of exactly 0 or 1.
const ROUNDING: f64 = 1e-13;

/// The models of a circuit, each as likely as the product of its literals' weights. It can be
/// weighed again and again without allocating.
#[derive(Clone, Debug)]
pub struct Distribution<'a, T = Wide> {
    circuit: &'a Circuit,
    /// By literal: its share of its variable's weight.
    shares: Vec<T>,
    /// By node: the chance that it holds when the variables are drawn by their shares.
    values: Vec<T>,
    /// By node, then by literal: the chance that a sample passes through it.
    flows: Vec<f64>,
    literal_flows: Vec<f64>,
}

impl<'a, T: Real> Distribution<'a, T> {
    /// Sets up the buffers. [`Distribution::weigh`] must come next.
    pub fn new(circuit: &'a Circuit) -> Self {
        let (nodes, literals) = (circuit.nodes().len(), 2 * circuit.variables());
        Distribution {
            circuit,
            shares: vec![T::from(0.0); literals],
            values: vec![T::from(0.0); nodes],
            flows: vec![0.0; nodes],
            literal_flows: vec![0.0; literals],
        }
    }

    /// The memory of one for `circuit`.
    pub fn bytes(circuit: &Circuit) -> u64 {
        let entries = circuit.nodes().len() + 2 * circuit.variables();
        (entries * (size_of::<T>() + size_of::<f64>())) as u64
    }

    /// Sets the weights of each variable, when true and when false, and returns the weighted count.
    /// No weight may be negative. If the count is zero, there are no marginals and no samples.
    pub fn weigh(&mut self, mut weights: impl FnMut(Var) -> (T, T)) -> T {
        let (zero, one) = (T::from(0.0), T::from(1.0));
        let mut scale = one;
        for var in (0..self.circuit.variables()).map(Var::new) {
            let (if_true, if_false) = weights(var);
            let sum = if_true + if_false;
            if sum == zero {
                return zero;
            }
            self.shares[var.lit(true).index()] = if_true / sum;
            self.shares[var.lit(false).index()] = if_false / sum;
            scale = scale * sum;
        }
        for node in self.circuit.nodes() {
            let gate = self.circuit.gate(node);
            let inputs = gate.children().iter().map(|child| self.values[child.index()]);
            self.values[node.index()] = match gate {
                Gate::And(literals, _) => {
                    let shares = literals.iter().map(|lit| self.shares[lit.index()]);
                    inputs.fold(shares.fold(one, T::mul), T::mul)
                }
                Gate::Or(_) => inputs.fold(zero, T::add),
            };
        }
        self.values[self.circuit.root().index()] * scale
    }

    /// The probability that each variable is true. It is also the gradient of the logarithm of the
    /// count in the logarithms of the variables' weights when true.
    pub fn marginals(&mut self) -> impl Iterator<Item = f64> {
        self.flows.fill(0.0);
        self.literal_flows.fill(0.0);
        self.flows[self.circuit.root().index()] = 1.0;
        for node in self.circuit.nodes().rev() {
            let flow = self.flows[node.index()];
            match self.circuit.gate(node) {
                _ if flow == 0.0 => {}
                Gate::And(literals, children) => {
                    literals.iter().for_each(|lit| self.literal_flows[lit.index()] += flow);
                    children.iter().for_each(|child| self.flows[child.index()] += flow);
                }
                Gate::Or(children) => {
                    for child in children {
                        let share = self.values[child.index()] / self.values[node.index()];
                        self.flows[child.index()] += flow * share.to_f64();
                    }
                }
            }
        }
        (0..self.circuit.variables()).map(Var::new).map(|var| {
            let literals = [var.lit(true), var.lit(false)].map(Lit::index);
            let free = 1.0 - literals.iter().map(|&lit| self.literal_flows[lit]).sum::<f64>();
            let free = if free < ROUNDING { 0.0 } else { free };
            let [if_true, if_false] =
                literals.map(|lit| self.literal_flows[lit] + free * self.shares[lit].to_f64());
            if_true / (if_true + if_false)
        })
    }

    /// Draws a model, as the value of each variable.
    pub fn sample(&self, random: &mut impl Rng) -> Vec<bool> {
        let mut model = vec![None; self.circuit.variables()];
        let mut pending = vec![self.circuit.root()];
        while let Some(node) = pending.pop() {
            match self.circuit.gate(node) {
                Gate::And(literals, children) => {
                    for lit in literals {
                        model[lit.var().index()] = Some(lit.is_positive());
                    }
                    pending.extend(children);
                }
                Gate::Or(children) => {
                    let mut point: f64 = random.random();
                    let mut chosen = None;
                    for &child in children {
                        let value = self.values[child.index()];
                        if point >= 0.0 && value != T::from(0.0) {
                            chosen = Some(child);
                            point -= (value / self.values[node.index()]).to_f64();
                        }
                    }
                    pending.extend(chosen);
                }
            }
        }
        let mut draw = |index| {
            random.random::<f64>() < self.shares[Var::new(index).lit(true).index()].to_f64()
        };
        model
            .iter()
            .enumerate()
            .map(|(index, value)| value.unwrap_or_else(|| draw(index)))
            .collect()
    }
}

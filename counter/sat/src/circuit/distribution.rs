//! The distribution that weights put on the models of a circuit: marginals and samples.
//!
//! One pass up gives the weighted count, and one pass down all marginals (Darwiche, 2003).

use rand::{Rng, RngExt};
use worlds_base::Wide;

use super::{Circuit, Node};
use crate::tuning::ROUNDING;
use crate::{Lit, Var};

/// The models of a circuit, each as likely as the product of its literals' weights. It works in
/// floating point, and can be weighed again and again.
#[derive(Clone, Debug)]
pub struct Distribution<'a> {
    circuit: &'a Circuit,
    /// For each literal, its share of its variable's weight.
    shares: Vec<Wide>,
    /// For each node, the chance that it holds when the variables are drawn by their shares.
    values: Vec<Wide>,
}

impl<'a> Distribution<'a> {
    /// A distribution without weights. [`Distribution::weigh`] must come next.
    pub fn new(circuit: &'a Circuit) -> Self {
        let shares = vec![Wide::ZERO; 2 * circuit.variables()];
        Distribution { circuit, shares, values: Vec::new() }
    }

    /// The memory that one for `circuit` takes, while it finds marginals.
    pub fn bytes(circuit: &Circuit) -> u64 {
        (2 * (circuit.nodes().len() + 2 * circuit.variables()) * size_of::<Wide>()) as u64
    }

    /// Sets the weights of each variable, when true and when false, and returns the weighted count.
    /// No weight may be negative. If the count is zero, there are no marginals and no samples.
    pub fn weigh(&mut self, mut weights: impl FnMut(Var) -> (Wide, Wide)) -> Wide {
        let mut scale = Wide::ONE;
        for var in (0..self.circuit.variables()).map(Var::new) {
            let (if_true, if_false) = weights(var);
            let sum = if_true + if_false;
            if sum.is_zero() {
                return Wide::ZERO;
            }
            self.shares[var.positive().index()] = if_true / sum;
            self.shares[var.negative().index()] = if_false / sum;
            scale = scale * sum;
        }
        let leaf = |_, literals: &[Lit]| {
            literals.iter().fold(Wide::ONE, |product, lit| product * self.shares[lit.index()])
        };
        self.values = self.circuit.values(Wide::ZERO, leaf, |a, b| a * *b, |a, b| a + *b);
        self.values[self.circuit.root().index()] * scale
    }

    /// The chance that a model which passes through an OR takes this child.
    #[inline]
    fn chance(&self, node: Node, child: Node) -> Wide {
        let value = self.values[child.index()];
        if value.is_zero() { value } else { value / self.values[node.index()] }
    }

    /// The probability that each variable is true. It is also the gradient of the logarithm of the
    /// count in the logarithms of the variables' weights when true.
    pub fn marginals(&mut self) -> impl Iterator<Item = f64> {
        let split = |flow: &f64, node, child| flow * self.chance(node, child).to_f64();
        let mut stated = vec![0.0; self.shares.len()];
        self.circuit.flows([0.0, 1.0], split, |a, b| a + b, |lit, f| stated[lit.index()] += f);
        self.with_free(move |lit| stated[lit.index()].into()).map(|(on, _)| on.to_f64())
    }

    /// The probabilities that each variable is true and that it is false. Unlike those of
    /// [`Distribution::marginals`] they do not underflow. Where only some paths state a variable,
    /// their absolute error is still about 1e-13.
    pub fn wide_marginals(&self) -> impl Iterator<Item = (Wide, Wide)> {
        let split = |flow: &Wide, node, child| *flow * self.chance(node, child);
        let mut stated = vec![Wide::ZERO; self.shares.len()];
        let arrive = |lit: &Lit, flow: &Wide| stated[lit.index()] += flow;
        self.circuit.flows([Wide::ZERO, Wide::ONE], split, |a, b| *a + *b, arrive);
        self.with_free(move |lit| stated[lit.index()])
    }

    /// The marginals, from the chance that a path states each literal. A path that states neither
    /// literal of a variable leaves it free, to be drawn by its shares.
    fn with_free(&self, stated: impl Fn(Lit) -> Wide) -> impl Iterator<Item = (Wide, Wide)> {
        (0..self.circuit.variables()).map(Var::new).map(move |var| {
            let literals = [var.positive(), var.negative()];
            let free = 1.0 - (stated(literals[0]) + stated(literals[1])).to_f64();
            let free = Wide::from(if free < ROUNDING { 0.0 } else { free });
            let [on, off] = literals.map(|lit| stated(lit) + free * self.shares[lit.index()]);
            (on / (on + off), off / (on + off))
        })
    }

    /// Draws a model, as the value of each variable.
    pub fn sample(&self, random: &mut impl Rng) -> Vec<bool> {
        let stated = self.circuit.path(|node, children| {
            let (mut point, mut chosen) = (random.random::<f64>(), Node::FALSE);
            for &child in children {
                if point >= 0.0 && !self.values[child.index()].is_zero() {
                    chosen = child;
                    point -= self.chance(node, child).to_f64();
                }
            }
            chosen
        });
        let mut model = vec![None; self.circuit.variables()];
        stated.into_iter().for_each(|lit| model[lit.var().index()] = Some(lit.is_positive()));
        let mut draw =
            |var: Var| random.random::<f64>() < self.shares[var.positive().index()].to_f64();
        (0..).zip(model).map(|(var, value)| value.unwrap_or_else(|| draw(Var::new(var)))).collect()
    }
}

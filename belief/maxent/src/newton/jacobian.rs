//! The derivatives of the logarithm of a sum of class shares, by passes over a circuit (Darwiche,
//! 2003).
//!
//! If each class has the weight exp(θ), then the derivative of log Σ aᵢ·share(i) by θⱼ is the share
//! of class j among the cells that the sum weighs, less its share among all cells. The two
//! distributions differ only in their choices at the OR gates above the classes of the sum, so only
//! those gates and what hangs from them are visited. Statistics about independent attributes
//! therefore cost little, and give exact zeros.

use std::collections::BTreeMap;

use worlds_base::Semiring;
use worlds_base::linalg::Field;
use worlds_counter::circuit::{Gate, Node};

use crate::cells::Cells;
use crate::number::Real;

pub struct Derivatives<'a, T: Real> {
    cells: &'a Cells,
    /// The weight of each gate.
    values: &'a [T],
    /// The gates that read each gate, and those that state each class.
    parents: Vec<Vec<Node>>,
    stating: Vec<Vec<Node>>,
    /// The gates, marks and edges that have been visited.
    pub operations: usize,
}

impl<'a, T: Real> Derivatives<'a, T> {
    pub fn new(cells: &'a Cells, values: &'a [T]) -> Self {
        let mut parents = vec![Vec::new(); values.len()];
        let mut stating = vec![Vec::new(); cells.classes];
        for node in cells.circuit.nodes() {
            let gate = cells.circuit.gate(node);
            gate.children().iter().for_each(|child| parents[child.index()].push(node));
            gate.literals().iter().for_each(|&class| stating[class].push(node));
        }
        Derivatives { cells, values, parents, stating, operations: 10 * cells.size() as usize }
    }

    /// The derivatives of log(above / below), as terms to be added up by class. Each side is a
    /// sum of positive multiples of the shares of classes.
    pub fn of_ratio(&mut self, [above, below]: &[Vec<(usize, T)>; 2]) -> Vec<(usize, T::Plain)> {
        let (mut flows, mut terms) = (BTreeMap::new(), Vec::new());
        self.tilt(above, |node, flow| add(&mut flows, node, &flow));
        self.tilt(below, |node, flow| add(&mut flows, node, &flow.negated()));
        while let Some((node, flow)) = flows.pop_last() {
            if flow.is_zero() {
                continue;
            }
            let gate = self.cells.circuit.gate(node);
            self.operations += 20 * (1 + gate.children().len());
            terms.extend(gate.literals().iter().map(|&class| (class, flow.clone())));
            for &child in gate.children() {
                match gate {
                    Gate::Or(_) => {
                        add(&mut flows, child, &flow.times(&self.chance(node, child).plain()));
                    }
                    Gate::And(..) => add(&mut flows, child, &flow),
                }
            }
        }
        terms
    }

    fn chance(&self, or: Node, child: Node) -> T {
        self.values[child.index()].over(&self.values[or.index()])
    }

    /// Reports how much more likely each branch of an OR becomes when cells are weighed by `sum`.
    fn tilt(&mut self, sum: &[(usize, T)], mut report: impl FnMut(Node, T::Plain)) {
        let circuit = &self.cells.circuit;
        // Upwards: the expected part of the sum that is stated at or below each gate.
        let (mut pending, mut expected) = (BTreeMap::new(), BTreeMap::new());
        for (class, coefficient) in sum {
            self.stating[*class].iter().for_each(|&node| add(&mut pending, node, coefficient));
        }
        while let Some((node, mean)) = pending.pop_first() {
            self.operations += 100 * self.parents[node.index()].len();
            for &parent in &self.parents[node.index()] {
                match circuit.gate(parent) {
                    Gate::Or(_) => {
                        add(&mut pending, parent, &mean.times(&self.chance(parent, node)))
                    }
                    Gate::And(..) => add(&mut pending, parent, &mean),
                }
            }
            expected.insert(node, mean);
        }
        // Downwards: the part of the whole sum that comes by way of each gate.
        let mut parts = BTreeMap::from([(circuit.root(), T::Plain::one())]);
        while let Some((node, part)) = parts.pop_last() {
            let gate = circuit.gate(node);
            self.operations += 10 * gate.children().len();
            for &child in gate.children() {
                let chance = matches!(gate, Gate::Or(_)).then(|| self.chance(node, child));
                let mut onward = T::Plain::zero();
                if let Some(mean) = expected.get(&child) {
                    let mean = chance.as_ref().map_or(mean.clone(), |chance| mean.times(chance));
                    onward = part.times(&mean.over(&expected[&node]).plain());
                    add(&mut parts, child, &onward);
                }
                if let Some(chance) = chance {
                    report(child, onward.minus(&part.times(&chance.plain())));
                }
            }
        }
    }
}

fn add<T: Real>(sums: &mut BTreeMap<Node, T>, node: Node, term: &T) {
    sums.entry(node).and_modify(|sum| sum.add_to(term)).or_insert_with(|| term.clone());
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use worlds_base::Budget;

    use super::*;
    use crate::number::MACHINE_BITS;
    use crate::prop::{Atom, Name, Props};

    #[test]
    fn the_derivatives_are_those_of_finite_differences() {
        let props = Props::new();
        let [p, q, r, s] = [0, 1, 2, 3].map(|pred| props.atom(Atom::Is(pred, Name::Member)));
        let classes = [props.all([p, q]), props.all([p, !q]), props.any([q, r]), r, s];
        let cells =
            Cells::compile(&props, props.any([p, !r]), &classes, &Budget::unlimited()).unwrap();
        let sides = [vec![(0, 0.25), (3, 2.0)], vec![(1, 0.75), (2, 1.0)]];
        let excess = |weights: &[f64]| {
            let shares = cells.shares(&cells.weigh(weights, MACHINE_BITS), MACHINE_BITS);
            let sum = |side: &[(usize, f64)]| side.iter().map(|t| t.1 * shares[t.0]).sum::<f64>();
            (sum(&sides[0]) / sum(&sides[1])).ln()
        };
        let weights = [0.5, 3.0, 1.5, 0.2, 7.0];
        let slopes =
            Derivatives::new(&cells, &cells.weigh(&weights, MACHINE_BITS)).of_ratio(&sides);
        for class in 0..classes.len() {
            let mut moved = weights;
            moved[class] *= 1.0 + 1e-6;
            let slope: f64 = slopes.iter().filter(|term| term.0 == class).map(|term| term.1).sum();
            assert!((slope - (excess(&moved) - excess(&weights)) / 1e-6).abs() < 1e-5, "{class}");
        }
        // The independent predicate is never visited.
        assert!(!slopes.iter().map(|term| term.0).contains(&4));
    }
}

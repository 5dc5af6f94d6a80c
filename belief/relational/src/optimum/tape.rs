//! Arithmetic expressions with exact first and second derivatives.
//!
//! Gradients are carried forwards, and are sparse. The Hessian of a weighted sum of nodes comes from
//! one backward pass (Griewank and Walther, 2008). A derivative is taken with respect to the relative
//! change of an unknown, so that unknowns of very different sizes are treated alike.

use std::ops::Range;

use itertools::Itertools;

/// An expression on a [`Tape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(usize);

enum Operation {
    Unknown(usize),
    Sum(f64, Vec<(f64, Node)>),
    Product(Node, Node),
    /// `-x ln x`.
    Entropy(Node),
    /// The value of a node, held constant during each step of the search.
    Held(Node),
    /// `a / (a + b)`, held constant likewise. It is 1 if both are 0.
    HeldShare(Node, Node),
}

/// A list of operations, each on earlier ones.
pub struct Tape {
    operations: Vec<Operation>,
    /// By node: its part of `dependencies`.
    spans: Vec<Range<usize>>,
    /// The unknowns that each node depends on.
    dependencies: Vec<usize>,
}

/// The value and the gradient of each node at some point.
#[derive(Default)]
pub struct Values {
    values: Vec<f64>,
    /// In step with [`Tape::dependencies`].
    gradients: Vec<f64>,
}

impl std::ops::Index<Node> for Values {
    type Output = f64;

    fn index(&self, node: Node) -> &f64 {
        &self.values[node.0]
    }
}

impl Tape {
    pub const ZERO: Node = Node(0);
    pub const ONE: Node = Node(1);

    /// A tape that has only the two constants and the unknowns.
    pub fn new(unknowns: usize) -> Self {
        let mut tape = Tape { operations: Vec::new(), spans: Vec::new(), dependencies: Vec::new() };
        for constant in [0.0, 1.0] {
            tape.push(Operation::Sum(constant, Vec::new()));
        }
        for unknown in 0..unknowns {
            tape.push(Operation::Unknown(unknown));
        }
        tape
    }

    pub fn unknown(&self, number: usize) -> Node {
        Node(2 + number)
    }

    pub fn sum(&mut self, terms: impl IntoIterator<Item = (f64, Node)>) -> Node {
        let terms = terms.into_iter().filter(|&(c, node)| c != 0.0 && node != Self::ZERO);
        match terms.collect_vec() {
            terms if terms.is_empty() => Self::ZERO,
            terms if terms.len() == 1 && terms[0].0 == 1.0 => terms[0].1,
            terms => self.push(Operation::Sum(0.0, terms)),
        }
    }

    /// The sum of some unknowns.
    pub fn total(&mut self, unknowns: impl Iterator<Item = usize>) -> Node {
        let terms = unknowns.map(|number| (1.0, self.unknown(number))).collect_vec();
        self.sum(terms)
    }

    pub fn product(&mut self, factors: impl IntoIterator<Item = Node>) -> Node {
        factors.into_iter().fold(Self::ONE, |a, b| match (a, b) {
            (Self::ZERO, _) | (_, Self::ZERO) => Self::ZERO,
            (Self::ONE, other) | (other, Self::ONE) => other,
            _ => self.push(Operation::Product(a, b)),
        })
    }

    pub fn entropy(&mut self, node: Node) -> Node {
        if node == Self::ONE { Self::ZERO } else { self.push(Operation::Entropy(node)) }
    }

    pub fn held(&mut self, node: Node) -> Node {
        if self.spans[node.0].is_empty() { node } else { self.push(Operation::Held(node)) }
    }

    pub fn held_share(&mut self, part: Node, rest: Node) -> Node {
        if rest == Self::ZERO { Self::ONE } else { self.push(Operation::HeldShare(part, rest)) }
    }

    fn push(&mut self, operation: Operation) -> Node {
        let inputs = match &operation {
            Operation::Sum(_, terms) => terms.iter().map(|term| term.1).collect(),
            Operation::Product(a, b) => vec![*a, *b],
            Operation::Entropy(a) => vec![*a],
            Operation::Unknown(_) | Operation::Held(_) | Operation::HeldShare(..) => Vec::new(),
        };
        let start = self.dependencies.len();
        let inherited =
            inputs.iter().flat_map(|input| &self.dependencies[self.spans[input.0].clone()]);
        let inherited = inherited.copied().sorted_unstable().dedup();
        self.dependencies.extend(inherited);
        if let Operation::Unknown(number) = operation {
            self.dependencies.push(number);
        }
        self.spans.push(start..self.dependencies.len());
        self.operations.push(operation);
        Node(self.operations.len() - 1)
    }

    /// About how many multiplications one gradient of every node takes.
    pub fn size(&self) -> usize {
        self.operations.len() + self.dependencies.len()
    }

    /// Computes every value. Unless `is_fresh`, the held nodes keep the values that they had.
    pub fn evaluate(&self, point: &[f64], is_fresh: bool, into: &mut Values) {
        let values = &mut into.values;
        values.resize(self.operations.len(), 0.0);
        for (node, operation) in self.operations.iter().enumerate() {
            values[node] = match *operation {
                Operation::Unknown(number) => point[number],
                Operation::Sum(constant, ref terms) => {
                    terms.iter().fold(constant, |sum, (c, term)| sum + c * values[term.0])
                }
                Operation::Product(a, b) => values[a.0] * values[b.0],
                Operation::Entropy(a) if values[a.0] > 0.0 => -values[a.0] * values[a.0].ln(),
                Operation::Entropy(_) => 0.0,
                Operation::Held(_) | Operation::HeldShare(..) if !is_fresh => values[node],
                Operation::Held(a) => values[a.0],
                Operation::HeldShare(_, b) if values[b.0] == 0.0 => 1.0,
                Operation::HeldShare(a, b) => values[a.0] / (values[a.0] + values[b.0]),
            };
        }
    }

    /// Calls `visit` with each input of a node, and the node's derivative with respect to it.
    fn inputs(&self, node: usize, values: &[f64], mut visit: impl FnMut(Node, f64)) {
        match self.operations[node] {
            Operation::Sum(_, ref terms) => terms.iter().for_each(|&(c, term)| visit(term, c)),
            Operation::Product(a, b) => {
                visit(a, values[b.0]);
                visit(b, values[a.0]);
            }
            Operation::Entropy(a) if values[a.0] > 0.0 => visit(a, -1.0 - values[a.0].ln()),
            _ => {}
        }
    }

    /// Computes every gradient, at the point that was last evaluated.
    pub fn differentiate(&self, unknowns: usize, at: &mut Values) {
        at.gradients.resize(self.dependencies.len(), 0.0);
        at.gradients[..unknowns].copy_from_slice(&at.values[2..2 + unknowns]);
        let mut dense = vec![0.0; unknowns];
        for (node, span) in self.spans.iter().enumerate().skip(2 + unknowns) {
            self.inputs(node, &at.values, |input, slope| {
                self.gradient(input, at).for_each(|(unknown, d)| dense[unknown] += slope * d);
            });
            for place in span.clone() {
                at.gradients[place] = std::mem::take(&mut dense[self.dependencies[place]]);
            }
        }
    }

    /// The unknowns that a node depends on, each with the derivative.
    pub fn gradient<'a>(
        &'a self,
        node: Node,
        at: &'a Values,
    ) -> impl Iterator<Item = (usize, f64)> + Clone {
        let span = self.spans[node.0].clone();
        self.dependencies[span.clone()].iter().copied().zip(at.gradients[span].iter().copied())
    }

    /// The gradient of a weighted sum of nodes with respect to so many unknowns, by one backward pass.
    pub fn slopes(&self, sum: &[(f64, Node)], at: &Values, unknowns: usize) -> Vec<f64> {
        let last = sum.iter().map(|term| term.1.0).fold(1 + unknowns, usize::max);
        let mut weights = vec![0.0; last + 1];
        sum.iter().for_each(|(weight, node)| weights[node.0] += weight);
        for node in (2 + unknowns..=last).rev() {
            let weight = weights[node];
            if weight != 0.0 {
                self.inputs(node, &at.values, |input, slope| weights[input.0] += weight * slope);
            }
        }
        (2..2 + unknowns).map(|node| weights[node] * at.values[node]).collect()
    }

    /// Adds the Hessian of a weighted sum of nodes to a square matrix with `size` rows.
    pub fn add_hessian(&self, sum: &[(f64, Node)], at: &Values, matrix: &mut [f64], size: usize) {
        let mut weights = vec![0.0; self.operations.len()];
        sum.iter().for_each(|(weight, node)| weights[node.0] += weight);
        let mut add_outer = |a, b, scale: f64| {
            for (row, x) in self.gradient(a, at).filter(|&(_, x)| x != 0.0) {
                let row = &mut matrix[row * size..][..size];
                self.gradient(b, at).for_each(|(column, y)| row[column] += scale * x * y);
            }
        };
        for node in (0..self.operations.len()).rev() {
            let weight = weights[node];
            match self.operations[node] {
                _ if weight == 0.0 => continue,
                Operation::Product(a, b) => {
                    add_outer(a, b, weight);
                    add_outer(b, a, weight);
                }
                Operation::Entropy(a) if at[a] > 0.0 => add_outer(a, a, -weight / at[a]),
                _ => {}
            }
            self.inputs(node, &at.values, |input, slope| weights[input.0] += weight * slope);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derivatives_match_finite_differences() {
        let mut tape = Tape::new(2);
        let (x, y) = (tape.unknown(0), tape.unknown(1));
        let sum = tape.sum([(2.0, x), (0.5, y)]);
        let entropy = tape.entropy(sum);
        let root = tape.product([entropy, x, y]);
        let (point, h) = ([0.3, 0.7], 1e-4);
        let moved = |dx: f64, dy: f64| {
            let mut values = Values::default();
            tape.evaluate(&[point[0] * (1.0 + dx), point[1] * (1.0 + dy)], true, &mut values);
            values[root]
        };
        let (mut at, mut hessian) = (Values::default(), [0.0; 4]);
        tape.evaluate(&point, true, &mut at);
        tape.differentiate(2, &mut at);
        tape.add_hessian(&[(1.0, root)], &at, &mut hessian, 2);
        let slope = (moved(h, 0.0) - moved(-h, 0.0)) / (2.0 * h);
        let twist = (moved(h, h) - moved(h, -h) - moved(-h, h) + moved(-h, -h)) / (4.0 * h * h);
        let bend = (moved(0.0, h) - 2.0 * moved(0.0, 0.0) + moved(0.0, -h)) / (h * h);
        let found =
            [tape.gradient(root, &at).next().unwrap().1, hessian[1], hessian[2], hessian[3]];
        for (found, expected) in found.into_iter().zip([slope, twist, twist, bend]) {
            assert!((found - expected).abs() < 1e-6, "{found} for {expected}");
        }
    }
}

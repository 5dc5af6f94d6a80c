//! Arithmetic expressions with exact first and second derivatives.
//!
//! A gradient takes one backward pass. A Hessian also needs the gradients of the factors of each product,
//! which are carried forwards, and are sparse (Griewank and Walther, 2008). A derivative is taken with
//! respect to the relative change of an unknown, so that unknowns of very different sizes are treated alike.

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
    /// By node: whether it depends on an unknown that is not held.
    varies: Vec<bool>,
    size: usize,
}

/// The value of each node at some point.
#[derive(Default)]
pub struct Values(Vec<f64>);

impl std::ops::Index<Node> for Values {
    type Output = f64;

    fn index(&self, node: Node) -> &f64 {
        &self.0[node.0]
    }
}

impl Tape {
    pub const ZERO: Node = Node(0);
    pub const ONE: Node = Node(1);

    /// A tape that has only the two constants and the unknowns.
    pub fn new(unknowns: usize) -> Self {
        let mut tape = Tape { operations: Vec::new(), varies: Vec::new(), size: 0 };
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
        if self.varies[node.0] { self.push(Operation::Held(node)) } else { node }
    }

    pub fn held_share(&mut self, part: Node, rest: Node) -> Node {
        if rest == Self::ZERO { Self::ONE } else { self.push(Operation::HeldShare(part, rest)) }
    }

    fn push(&mut self, operation: Operation) -> Node {
        let varies = |node: &Node| self.varies[node.0];
        let (inputs, varies) = match &operation {
            Operation::Unknown(_) => (0, true),
            Operation::Sum(_, terms) => (terms.len(), terms.iter().any(|term| varies(&term.1))),
            Operation::Product(a, b) => (2, varies(a) || varies(b)),
            Operation::Entropy(a) => (10, varies(a)),
            Operation::Held(_) | Operation::HeldShare(..) => (0, false),
        };
        self.size += 1 + inputs;
        self.varies.push(varies);
        self.operations.push(operation);
        Node(self.operations.len() - 1)
    }

    /// About how many multiplications one pass takes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Computes every value. Unless `is_fresh`, the held nodes keep the values that they had.
    pub fn evaluate(&self, point: &[f64], is_fresh: bool, into: &mut Values) {
        let values = &mut into.0;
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

    /// By node: the derivative of a weighted sum of nodes with respect to it.
    pub fn adjoints(&self, sum: &[(f64, Node)], at: &Values) -> Values {
        let mut weights = vec![0.0; self.operations.len()];
        sum.iter().for_each(|(weight, node)| weights[node.0] += weight);
        for node in (0..=sum.iter().map(|term| term.1.0).max().unwrap_or(0)).rev() {
            let weight = weights[node];
            if weight != 0.0 {
                self.inputs(node, &at.0, |input, slope| weights[input.0] += weight * slope);
            }
        }
        Values(weights)
    }

    /// The gradient of a weighted sum of nodes with respect to so many unknowns.
    pub fn gradient(&self, sum: &[(f64, Node)], at: &Values, unknowns: usize) -> Vec<f64> {
        let Values(weights) = self.adjoints(sum, at);
        (2..2 + unknowns).map(|node| weights[node] * at.0[node]).collect()
    }

    /// The Hessian of a weighted sum of nodes with respect to some of the unknowns, row by row. With it
    /// comes the number of multiplications that it took.
    pub fn hessian(&self, sum: &[(f64, Node)], at: &Values, among: &[usize]) -> (Vec<f64>, usize) {
        let Values(weights) = self.adjoints(sum, at);
        let nonlinear = self.operations.iter().zip(weights).filter_map(|pair| match pair {
            (_, 0.0) => None,
            (&Operation::Product(a, b), weight) => Some((a, b, weight)),
            (&Operation::Entropy(a), weight) if at[a] > 0.0 => Some((a, a, -weight / at[a] / 2.0)),
            _ => None,
        });
        let nonlinear =
            nonlinear.filter(|(a, b, _)| self.varies[a.0] && self.varies[b.0]).collect_vec();
        let gradients = self.gradients(nonlinear.iter().flat_map(|&(a, b, _)| [a, b]), at, among);
        let (size, mut work) = (among.len(), 4 * self.size + gradients.entries.len());
        let mut matrix = vec![0.0; size * size];
        for (a, b, weight) in nonlinear {
            let (mut short, mut long) = (gradients.of(a), gradients.of(b));
            if short.len() > long.len() {
                std::mem::swap(&mut short, &mut long);
            }
            work += short.len() * long.len();
            for &(row, x) in short {
                let row = &mut matrix[row * size..][..size];
                long.iter().for_each(|&(column, y)| row[column] += weight * x * y);
            }
        }
        for (i, j) in (0..size).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let entry = matrix[i * size + j] + matrix[j * size + i];
            (matrix[i * size + j], matrix[j * size + i]) = (entry, entry);
        }
        (matrix, work)
    }

    /// The gradients of the `wanted` nodes with respect to some of the unknowns.
    fn gradients(
        &self,
        wanted: impl Iterator<Item = Node>,
        at: &Values,
        among: &[usize],
    ) -> Gradients {
        let mut is_wanted = vec![false; self.operations.len()];
        wanted.for_each(|node| is_wanted[node.0] = true);
        for node in (0..self.operations.len()).rev() {
            if is_wanted[node] {
                self.inputs(node, &at.0, |input, _| is_wanted[input.0] = true);
            }
        }
        let mut found = Gradients { ends: vec![0], entries: Vec::new() };
        let (mut dense, mut touched) = (vec![None; among.len()], Vec::new());
        for (node, operation) in self.operations.iter().enumerate() {
            if let Operation::Unknown(number) = operation {
                found.entries.extend(among.binary_search(number).map(|place| (place, at.0[node])));
            } else if is_wanted[node] {
                self.inputs(node, &at.0, |input, slope| {
                    for &(place, derivative) in found.of(input) {
                        touched.extend(dense[place].is_none().then_some(place));
                        *dense[place].get_or_insert(0.0) += slope * derivative;
                    }
                });
                let own = touched.drain(..).filter_map(|place| Some((place, dense[place].take()?)));
                found.entries.extend(own);
            }
            found.ends.push(found.entries.len());
        }
        found
    }
}

/// A sparse vector for each node.
struct Gradients {
    ends: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Gradients {
    fn of(&self, Node(node): Node) -> &[(usize, f64)] {
        &self.entries[self.ends[node]..self.ends[node + 1]]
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
        let mut at = Values::default();
        tape.evaluate(&point, true, &mut at);
        let (hessian, _) = tape.hessian(&[(1.0, root)], &at, &[0, 1]);
        let slope = (moved(h, 0.0) - moved(-h, 0.0)) / (2.0 * h);
        let twist = (moved(h, h) - moved(h, -h) - moved(-h, h) + moved(-h, -h)) / (4.0 * h * h);
        let bend = (moved(0.0, h) - 2.0 * moved(0.0, 0.0) + moved(0.0, -h)) / (h * h);
        let found = [tape.gradient(&[(1.0, root)], &at, 2)[0], hessian[1], hessian[2], hessian[3]];
        for (found, expected) in found.into_iter().zip([slope, twist, twist, bend]) {
            assert!((found - expected).abs() < 1e-6, "{found} for {expected}");
        }
    }
}

//! Circuits in decision-DNNF, and what can be read off them in linear time.
//!
//! A circuit need not be smooth: the branches of an OR may mention different variables, and some
//! variables may occur nowhere. Evaluation makes up for that by scaling the two weights of each
//! variable to a sum of one, so that a missing variable is a factor of one.

mod builder;
mod check;
mod count;
mod distribution;
mod evaluate;

pub(crate) use builder::CircuitBuilder;
pub use check::Flaw;
pub use count::Weights;
pub use distribution::{Distribution, Real};

use crate::{Lit, Var};

/// A gate of a [`Circuit`]. Children come before their parents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);

impl Node {
    /// The OR of nothing.
    pub const FALSE: Node = Node(0);
    /// The AND of nothing.
    pub const TRUE: Node = Node(1);

    /// Its position among the nodes of its circuit.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a node computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate<'a> {
    /// The conjunction of literals and nodes, no two of which share a variable.
    And(&'a [Lit], &'a [Node]),
    /// The disjunction of nodes, no two of which share a model.
    Or(&'a [Node]),
}

impl<'a> Gate<'a> {
    /// The literals that it conjoins.
    #[inline]
    pub fn literals(self) -> &'a [Lit] {
        match self {
            Gate::And(literals, _) => literals,
            Gate::Or(_) => &[],
        }
    }

    /// The nodes that it reads.
    #[inline]
    pub fn children(self) -> &'a [Node] {
        let (Gate::And(_, children) | Gate::Or(children)) = self;
        children
    }
}

/// Where the literals and the children of a node end. They start where the previous node's end.
#[derive(Clone, Copy, Debug, Default)]
struct Extent {
    literals: u32,
    children: u32,
}

/// A formula as a deterministic, decomposable circuit. Only the root can be [`Node::FALSE`], so
/// every other node has a model.
#[derive(Clone, Debug)]
pub struct Circuit {
    variables: usize,
    /// One more than the nodes: entry `i + 1` belongs to node `i`.
    extents: Vec<Extent>,
    /// By node.
    is_or: Vec<bool>,
    literals: Vec<Lit>,
    children: Vec<Node>,
    root: Node,
}

impl Circuit {
    /// The number of variables that its models range over.
    pub fn variables(&self) -> usize {
        self.variables
    }

    /// The node that stands for the whole formula.
    pub fn root(&self) -> Node {
        self.root
    }

    /// Every node, children first. The two constants are always among them.
    pub fn nodes(
        &self,
    ) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator + Clone + use<> {
        (0..self.extents.len() as u32 - 1).map(Node)
    }

    /// The number of edges, to nodes and to literals.
    pub fn edges(&self) -> usize {
        self.literals.len() + self.children.len()
    }

    /// What a node computes.
    #[inline]
    pub fn gate(&self, node: Node) -> Gate<'_> {
        let (from, to) = (self.extents[node.index()], self.extents[node.index() + 1]);
        let children = &self.children[from.children as usize..to.children as usize];
        match self.is_or[node.index()] {
            true => Gate::Or(children),
            false => {
                Gate::And(&self.literals[from.literals as usize..to.literals as usize], children)
            }
        }
    }

    /// Every occurrence of a literal.
    pub fn literals(&self) -> &[Lit] {
        &self.literals
    }

    /// Whether some model makes all the assumptions true.
    pub fn is_satisfiable(&self, assumptions: &[Lit]) -> bool {
        let mut refuted = vec![false; 2 * self.variables];
        assumptions.iter().for_each(|&lit| refuted[(!lit).index()] = true);
        let mut holds = Vec::with_capacity(self.nodes().len());
        for node in self.nodes() {
            holds.push(match self.gate(node) {
                Gate::And(literals, children) => {
                    literals.iter().all(|lit| !refuted[lit.index()])
                        && children.iter().all(|child| holds[child.index()])
                }
                Gate::Or(children) => children.iter().any(|child| holds[child.index()]),
            });
        }
        holds[self.root.index()] && assumptions.iter().all(|lit| !refuted[lit.index()])
    }

    /// The same circuit over `variables` variables, in which variable `i` is called `names[i]`.
    pub(crate) fn renamed(mut self, names: &[Var], variables: usize) -> Circuit {
        let rename = |lit: &mut Lit| *lit = names[lit.var().index()].lit(lit.is_positive());
        self.literals.iter_mut().for_each(rename);
        Circuit { variables, ..self }
    }

    /// The variables that no literal mentions.
    pub(crate) fn unused_variables(&self) -> impl Iterator<Item = Var> + use<> {
        let mut used = vec![false; self.variables];
        self.literals.iter().for_each(|lit| used[lit.var().index()] = true);
        (0..self.variables).filter(move |&index| !used[index]).map(Var::new)
    }
}

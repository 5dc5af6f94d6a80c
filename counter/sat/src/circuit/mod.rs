//! Circuits in decision-DNNF, and what can be read off them in linear time (Darwiche and Marquis,
//! 2002). The parts of an AND share no variable, and the branches of an OR disagree on one.
//!
//! A circuit need not be smooth: the branches of an OR may mention different variables, and some
//! variables may occur nowhere. Evaluation makes up for that by scaling the two weights of each
//! variable to a sum of one, so that a missing variable is a factor of one.

mod best;
mod builder;
mod check;
mod count;
mod distribution;
mod enumerate;
mod passes;
mod smooth;

pub use best::Best;
pub(crate) use builder::CircuitBuilder;
pub use check::Flaw;
pub use distribution::Distribution;

use rustc_hash::FxHashSet;

pub use crate::weights::Weights;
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
#[derive(Debug, PartialEq, Eq)]
pub enum Gate<'a, L = Lit> {
    /// The conjunction of literals and nodes, no two of which share a variable.
    And(&'a [L], &'a [Node]),
    /// The disjunction of nodes, no two of which share a model.
    Or(&'a [Node]),
}

impl<L> Copy for Gate<'_, L> {}

impl<L> Clone for Gate<'_, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, L> Gate<'a, L> {
    /// The literals that it conjoins.
    #[inline]
    pub fn literals(self) -> &'a [L] {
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
/// every other node has a model. Its leaves are literals, unless [`Circuit::relabelled`] replaced them.
#[derive(Clone, Debug)]
pub struct Circuit<L = Lit> {
    variables: usize,
    /// One more than the nodes: entry `i + 1` belongs to node `i`.
    extents: Vec<Extent>,
    /// Indexed by node.
    is_or: Vec<bool>,
    literals: Vec<L>,
    children: Vec<Node>,
    root: Node,
}

impl<L> Circuit<L> {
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
    ) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator + Clone + use<L> {
        (0..self.extents.len() as u32 - 1).map(Node)
    }

    /// The number of ANDs and ORs, without the two constants.
    pub fn gates(&self) -> usize {
        self.nodes().len() - 2
    }

    /// The number of edges, to nodes and to literals.
    pub fn edges(&self) -> usize {
        self.literals.len() + self.children.len()
    }

    /// What a node computes.
    #[inline]
    pub fn gate(&self, node: Node) -> Gate<'_, L> {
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
    pub fn literals(&self) -> &[L] {
        &self.literals
    }

    /// The same nodes, with each literal replaced by any number of labels. A pass that cares about
    /// few of the literals is faster without the others.
    pub fn relabelled<I: IntoIterator>(self, mut labels: impl FnMut(&L) -> I) -> Circuit<I::Item> {
        let Circuit { variables, mut extents, is_or, literals: old, children, root } = self;
        let (mut literals, mut from) = (Vec::new(), 0);
        for extent in &mut extents {
            let to = extent.literals as usize;
            literals.extend(old[from..to].iter().flat_map(&mut labels));
            extent.literals = u32::try_from(literals.len()).expect("the labels can be numbered");
            from = to;
        }
        Circuit { variables, extents, is_or, literals, children, root }
    }
}

impl Circuit {
    /// Whether some model makes all the assumptions true.
    pub fn is_satisfiable(&self, assumptions: &[Lit]) -> bool {
        let assumed: FxHashSet<Lit> = assumptions.iter().copied().collect();
        assumed.iter().all(|&lit| !assumed.contains(&!lit))
            && self.satisfiable_nodes(assumptions)[self.root.index()]
    }

    /// For each node, whether it has a path that contradicts no assumption.
    fn satisfiable_nodes(&self, assumptions: &[Lit]) -> Vec<bool> {
        let mut refuted = vec![false; 2 * self.variables];
        assumptions.iter().for_each(|&lit| refuted[(!lit).index()] = true);
        let allowed = |_, literals: &[Lit]| literals.iter().all(|lit| !refuted[lit.index()]);
        self.values(false, allowed, |a, b| a && *b, |a, b| a || *b)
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

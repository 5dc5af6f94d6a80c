//! Circuits in decision-DNNF, and what can be read off them in linear time.
//!
//! A circuit need not be smooth: the branches of an OR may mention different variables, and some
//! variables may occur nowhere. Evaluation makes up for that by scaling the two weights of each
//! variable to a sum of one, so that a missing variable is a factor of one.

mod check;
mod count;
mod distribution;

pub use check::Flaw;
pub use count::Weights;
pub use distribution::{Distribution, Real};

use worlds_base::{Budget, Semiring, Stop};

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
    is_or: bool,
}

/// The most nodes, edges or literals that a circuit may hold.
const MAX_SIZE: usize = u32::MAX as usize;

/// The gates between two looks at the budget.
const GATES_PER_CHECK: usize = 1 << 10;

/// A formula as a deterministic, decomposable circuit. Only the root can be [`Node::FALSE`], so
/// every other node has a model.
#[derive(Clone, Debug)]
pub struct Circuit {
    variables: usize,
    /// One more than the nodes: entry `i + 1` belongs to node `i`.
    extents: Vec<Extent>,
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
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator + use<> {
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
        match to.is_or {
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

    /// The sum over the models of the product of their literals' weights, provided that the two
    /// weights of each variable add up to one. `weigh` gives the product of the weights of some
    /// literals. A value is dropped after its last use, so that large numbers take little memory.
    pub fn evaluate<S: Semiring>(
        &self,
        weigh: impl Fn(&[Lit]) -> S,
        budget: &Budget,
    ) -> Result<S, Stop> {
        let mut uses = vec![0u32; self.nodes().len()];
        self.children.iter().for_each(|child| uses[child.index()] += 1);
        let mut values: Vec<S> = Vec::with_capacity(uses.len());
        for node in self.nodes() {
            if node.index().is_multiple_of(GATES_PER_CHECK) {
                budget.check()?;
            }
            let gate = self.gate(node);
            let inputs = gate.children().iter().map(|child| &values[child.index()]);
            values.push(match gate {
                Gate::And(literals, [_] | [_, _]) => {
                    inputs.fold(weigh(literals), |product, input| product.times(input))
                }
                Gate::And(literals, _) => S::product_of(inputs.cloned()).times(&weigh(literals)),
                Gate::Or(_) => inputs.fold(S::zero(), |mut sum, input| {
                    sum.add_to(input);
                    sum
                }),
            });
            for child in gate.children() {
                uses[child.index()] -= 1;
                if uses[child.index()] == 0 {
                    values[child.index()] = S::zero();
                }
            }
        }
        Ok(values.swap_remove(self.root.index()))
    }

    /// The variables that no literal mentions.
    pub fn unused_variables(&self) -> impl Iterator<Item = Var> + use<> {
        let mut used = vec![false; self.variables];
        self.literals.iter().for_each(|lit| used[lit.var().index()] = true);
        (0..self.variables).filter(move |&index| !used[index]).map(Var::new)
    }
}

/// Builds a [`Circuit`] from the leaves up, and folds constants away. It trusts its caller to keep
/// the gates decomposable and deterministic; [`Circuit::check`] verifies that.
#[derive(Clone, Debug)]
pub struct CircuitBuilder(Circuit);

impl CircuitBuilder {
    /// A builder that holds the two constants.
    pub fn new(variables: usize) -> Self {
        let and = Extent::default();
        CircuitBuilder(Circuit {
            variables,
            extents: vec![and, Extent { is_or: true, ..and }, and],
            literals: Vec::new(),
            children: Vec::new(),
            root: Node::FALSE,
        })
    }

    /// The conjunction of literals and nodes.
    pub fn and(&mut self, literals: &[Lit], children: &[Node]) -> Node {
        if children.contains(&Node::FALSE) {
            return Node::FALSE;
        }
        self.0.literals.extend_from_slice(literals);
        self.0.children.extend(children.iter().filter(|&&child| child != Node::TRUE));
        self.close(false)
    }

    /// The disjunction of nodes.
    pub fn or(&mut self, children: &[Node]) -> Node {
        self.0.children.extend(children.iter().filter(|&&child| child != Node::FALSE));
        self.close(true)
    }

    /// Makes a node of what was pushed since the last one, unless it would add nothing.
    fn close(&mut self, is_or: bool) -> Node {
        let Circuit { extents, literals, children, .. } = &mut self.0;
        let last = extents[extents.len() - 1];
        if literals.len() == last.literals as usize {
            match children[last.children as usize..] {
                [] => return if is_or { Node::FALSE } else { Node::TRUE },
                [only] => {
                    children.pop();
                    return only;
                }
                _ => {}
            }
        }
        assert!(literals.len().max(children.len()).max(extents.len()) < MAX_SIZE);
        extents.push(Extent {
            literals: literals.len() as u32,
            children: children.len() as u32,
            is_or,
        });
        Node(extents.len() as u32 - 2)
    }

    /// Copies a circuit in, with its literals renamed, and returns its root.
    pub fn embed(&mut self, circuit: &Circuit, rename: impl Fn(Lit) -> Lit) -> Node {
        let mut copies: Vec<Node> = Vec::with_capacity(circuit.nodes().len());
        for node in circuit.nodes() {
            let gate = circuit.gate(node);
            self.0.literals.extend(gate.literals().iter().map(|&lit| rename(lit)));
            self.0.children.extend(gate.children().iter().map(|child| copies[child.index()]));
            copies.push(self.close(matches!(gate, Gate::Or(_))));
        }
        copies[circuit.root.index()]
    }

    /// The circuit of the nodes that `root` reaches.
    pub fn finish(self, root: Node) -> Circuit {
        self.finish_with(root, |_, _| ())
    }

    /// As [`CircuitBuilder::finish`], and tells `moved` the old and new name of each node kept.
    pub(crate) fn finish_with(self, root: Node, mut moved: impl FnMut(Node, Node)) -> Circuit {
        let mut circuit = self.0;
        let mut reached = vec![false; circuit.nodes().len()];
        reached[root.index()] = true;
        reached[..2].fill(true);
        for node in circuit.nodes().rev() {
            if reached[node.index()] {
                circuit.gate(node).children().iter().for_each(|c| reached[c.index()] = true);
            }
        }
        // Everything moves towards the front, so the arrays are compacted in place.
        let mut names = vec![Node::FALSE; reached.len()];
        let (mut from, mut end, mut kept) = (Extent::default(), Extent::default(), 0);
        for node in circuit.nodes() {
            let to = circuit.extents[node.index() + 1];
            if reached[node.index()] {
                let literals = from.literals as usize..to.literals as usize;
                circuit.literals.copy_within(literals, end.literals as usize);
                end.literals += to.literals - from.literals;
                for edge in from.children..to.children {
                    circuit.children[end.children as usize] =
                        names[circuit.children[edge as usize].index()];
                    end.children += 1;
                }
                names[node.index()] = Node(kept);
                moved(node, Node(kept));
                kept += 1;
                circuit.extents[kept as usize] = Extent { is_or: to.is_or, ..end };
            }
            from = to;
        }
        circuit.extents.truncate(kept as usize + 1);
        circuit.literals.truncate(end.literals as usize);
        circuit.children.truncate(end.children as usize);
        Circuit { root: names[root.index()], ..circuit }
    }
}

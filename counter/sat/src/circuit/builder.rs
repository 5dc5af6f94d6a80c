//! Building a circuit from the leaves up.

use worlds_base::Stop;

use super::{Circuit, Extent, Gate, Node};
use crate::Lit;

/// The most nodes, edges or literals that a circuit may hold.
const MAX_SIZE: usize = u32::MAX as usize;

/// Builds a [`Circuit`] from the leaves up, and folds constants away. It trusts its caller to keep
/// the gates decomposable and deterministic; [`Circuit::check`] verifies that.
#[derive(Clone, Debug)]
pub(crate) struct CircuitBuilder(Circuit);

impl Circuit {
    /// A builder that holds its nodes, under the same names.
    pub(crate) fn into_builder(self) -> CircuitBuilder {
        CircuitBuilder(self)
    }
}

impl CircuitBuilder {
    /// A builder that holds the two constants.
    pub(crate) fn new(variables: usize) -> Self {
        CircuitBuilder(Circuit {
            variables,
            extents: vec![Extent::default(); 3],
            is_or: vec![true, false],
            literals: Vec::new(),
            children: Vec::new(),
            root: Node::FALSE,
        })
    }

    /// What a node computes.
    pub(crate) fn gate(&self, node: Node) -> Gate<'_> {
        self.0.gate(node)
    }

    /// Fails unless gates with this many more edges can be numbered.
    pub(crate) fn check_capacity(&self, edges: usize) -> Result<(), Stop> {
        let Circuit { extents, literals, children, .. } = &self.0;
        let size = literals.len().max(children.len()).max(extents.len());
        if size + edges < MAX_SIZE { Ok(()) } else { Err(Stop::Memory) }
    }

    /// The conjunction of literals and nodes.
    pub(crate) fn and(&mut self, literals: &[Lit], children: &[Node]) -> Node {
        if children.contains(&Node::FALSE) {
            return Node::FALSE;
        }
        self.0.literals.extend_from_slice(literals);
        self.0.children.extend(children.iter().filter(|&&child| child != Node::TRUE));
        self.close(false)
    }

    /// The disjunction of nodes.
    pub(crate) fn or(&mut self, children: &[Node]) -> Node {
        self.0.children.extend(children.iter().filter(|&&child| child != Node::FALSE));
        self.close(true)
    }

    /// `high` if `lit` is true, and otherwise `low`.
    pub(crate) fn decision(&mut self, lit: Lit, high: Node, low: Node) -> Node {
        let branches = [self.and(&[lit], &[high]), self.and(&[!lit], &[low])];
        self.or(&branches)
    }

    /// Makes a node of what was pushed since the last one, unless it would add nothing.
    fn close(&mut self, is_or: bool) -> Node {
        let Circuit { extents, is_or: kinds, literals, children, .. } = &mut self.0;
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
        extents.push(Extent { literals: literals.len() as u32, children: children.len() as u32 });
        kinds.push(is_or);
        Node(extents.len() as u32 - 2)
    }

    /// Moves a circuit in, and returns its root.
    pub(crate) fn embed(&mut self, circuit: Circuit) -> Node {
        let Circuit { extents, is_or, literals, children, .. } = &mut self.0;
        let (last, shift) = (extents[extents.len() - 1], is_or.len() as u32 - 2);
        let moved = |node: Node| if node <= Node::TRUE { node } else { Node(node.0 + shift) };
        extents.extend(circuit.extents[3..].iter().map(|extent| Extent {
            literals: extent.literals + last.literals,
            children: extent.children + last.children,
        }));
        is_or.extend(&circuit.is_or[2..]);
        literals.extend(circuit.literals);
        children.extend(circuit.children.into_iter().map(moved));
        moved(circuit.root)
    }

    /// The circuit of the nodes that `root` reaches.
    pub(crate) fn finish(self, root: Node) -> Circuit {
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
                circuit.is_or[kept as usize] = circuit.is_or[node.index()];
                kept += 1;
                circuit.extents[kept as usize] = end;
            }
            from = to;
        }
        circuit.extents.truncate(kept as usize + 1);
        circuit.is_or.truncate(kept as usize);
        circuit.literals.truncate(end.literals as usize);
        circuit.children.truncate(end.children as usize);
        Circuit { root: names[root.index()], ..circuit }
    }
}

//! Smoothing: making the branches of every OR mention the same variables.
//!
//! A branch that lacks the variable `x` is conjoined with `x ∨ ¬x`. With the variables in the order
//! of a depth-first walk, those below a node form a few intervals. A balanced tree of conjunctions
//! over that order then fills any interval with a logarithmic number of edges (Shih, Van den Broeck,
//! Beame and Amarilli, 2019).

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use worlds_base::{Budget, Meter, Stop};

use super::{Circuit, CircuitBuilder, Gate, Node};
use crate::Var;

/// A set of places in the order of variables, as sorted intervals that do not touch.
type Scope = SmallVec<[Range<u32>; 2]>;

impl Circuit {
    /// The same function as a smooth circuit, whose root mentions all of `vars` unless it is false.
    pub fn smoothed(
        &self,
        vars: impl IntoIterator<Item = Var>,
        budget: &Budget,
    ) -> Result<Circuit, Stop> {
        let per_node = size_of::<(Scope, Node, u32)>() + 20;
        budget.reserve((self.nodes().len() * per_node + 4 * self.edges()) as u64)?;
        let (mut order, places) = self.walk_order();
        order.extend(vars.into_iter().filter(|var| places[var.index()] == u32::MAX));
        let everything = 0..order.len() as u32;
        let builder = CircuitBuilder::new(self.variables);
        let mut smoother = Smoother { builder, order, blocks: FxHashMap::default() };
        let mut unread = vec![0u32; self.nodes().len()];
        self.children.iter().for_each(|child| unread[child.index()] += 1);
        let (mut copies, mut scopes) = (Vec::<Node>::new(), Vec::<Scope>::new());
        let (mut parts, mut meter) = (Vec::new(), Meter::new(budget));
        for gate in self.nodes().map(|node| self.gate(node)) {
            parts.extend(gate.literals().iter().map(|l| places[l.var().index()]).map(|p| p..p + 1));
            gate.children().iter().for_each(|c| parts.extend(scopes[c.index()].iter().cloned()));
            meter.tick(50 + 20 * parts.len() as u64)?;
            smoother
                .builder
                .check_capacity(64 * parts.len() * gate.children().len().min(2) + parts.len())?;
            let scope = union(&mut parts);
            let copy = |child: &Node| match gate {
                Gate::And(..) => copies[child.index()],
                Gate::Or(_) => {
                    smoother.widen(copies[child.index()], &scopes[child.index()], &scope)
                }
            };
            let children: SmallVec<[Node; 8]> = gate.children().iter().map(copy).collect();
            copies.push(match gate {
                Gate::And(literals, _) => smoother.builder.and(literals, &children),
                Gate::Or(_) => smoother.builder.or(&children),
            });
            scopes.push(scope);
            for child in gate.children().iter().map(|child| child.index()) {
                unread[child] -= 1;
                if unread[child] == 0 {
                    scopes[child] = Scope::new();
                }
            }
        }
        let root = self.root.index();
        let root = smoother.widen(copies[root], &scopes[root], &[everything]);
        Ok(smoother.builder.finish(root))
    }
}

/// Drains `parts` into their union.
fn union(parts: &mut Vec<Range<u32>>) -> Scope {
    parts.sort_unstable_by_key(|part| part.start);
    let join = |a: Range<u32>, b: Range<u32>| match b.start <= a.end {
        true => Ok(a.start..a.end.max(b.end)),
        false => Err((a, b)),
    };
    parts.drain(..).coalesce(join).collect()
}

struct Smoother {
    builder: CircuitBuilder,
    order: Vec<Var>,
    /// The nodes made by [`Smoother::block`].
    blocks: FxHashMap<(u32, u32), Node>,
}

impl Smoother {
    /// The same function as `node`, over the variables of `wanted`, which include its `own`.
    fn widen(&mut self, node: Node, own: &[Range<u32>], wanted: &[Range<u32>]) -> Node {
        let (mut own, mut padding) = (own.iter().peekable(), Vec::new());
        for interval in wanted {
            let mut start = interval.start;
            while let Some(present) = own.next_if(|present| present.start < interval.end) {
                self.cover(start..present.start, &mut padding);
                start = present.end;
            }
            self.cover(start..interval.end, &mut padding);
        }
        // The literals of an AND are copied, so that a decision stays at the top of its branch.
        match self.builder.gate(node) {
            _ if padding.is_empty() => node,
            Gate::And(literals, children) => {
                let literals = literals.to_vec();
                self.builder.and(&literals, &[children, &padding].concat())
            }
            Gate::Or(_) => self.builder.and(&[], &[&[node], &padding[..]].concat()),
        }
    }

    /// Appends the fewest blocks that make up `gap`.
    fn cover(&mut self, mut gap: Range<u32>, blocks: &mut Vec<Node>) {
        while !gap.is_empty() {
            let length = 1 << gap.start.trailing_zeros().min(gap.len().ilog2());
            blocks.push(self.block(gap.start, length));
            gap.start += length;
        }
    }

    /// A node that always holds and mentions `length` variables, a power of two, from `start` on.
    fn block(&mut self, start: u32, length: u32) -> Node {
        if let Some(&known) = self.blocks.get(&(start, length)) {
            return known;
        }
        let node = if length == 1 {
            self.builder.decision(self.order[start as usize].positive(), Node::TRUE, Node::TRUE)
        } else {
            let halves = [start, start + length / 2].map(|start| self.block(start, length / 2));
            self.builder.and(&[], &halves)
        };
        self.blocks.insert((start, length), node);
        node
    }
}

//! Algebraic decision diagrams (Bahar and others, 1993): ordered, reduced and shared, with whole
//! numbers at the leaves. One whose leaves are 0 and 1 is a BDD (Bryant, 1986).

use std::hash::BuildHasher;
use std::mem::take;

use dashu::integer::IBig;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use worlds_base::{Meter, Semiring, Stop};

use super::node::{Diagram, Node};
use super::sift::Sifter;
use crate::ablation::Ablation;
use crate::tuning::{
    CACHED_DIAGRAM_NODES, DIAGRAM_SLOWDOWN, LEAST_DIAGRAM_NODES, SIFTED_NODES, SIFTING_PAUSE,
    STEPS_PER_DIAGRAM_NODE,
};

/// A way to combine two functions, value by value. Each is commutative.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Product,
    Sum,
    /// Only for BDDs.
    Or,
}

/// A call whose result is remembered: its operation, with the level that it eliminates if there is
/// one, and its two arguments.
type Call = (u32, Diagram, Diagram);

/// The diagrams over one order of the variables.
pub(super) struct Diagrams {
    /// A node comes after its branches.
    nodes: Vec<Node>,
    unique: HashTable<u32>,
    leaves: IndexSet<IBig, FxBuildHasher>,
    leaf_bytes: usize,
    /// Recent results. Each call has one slot, and takes it from any other.
    computed: Vec<(Call, Diagram)>,
    /// The results stored since `computed` was last emptied.
    stored: usize,
    /// The memory after the latest collection of garbage.
    live_bytes: usize,
    /// The next sifting waits until more nodes than this are live.
    sifted_above: usize,
    /// Work fails for want of memory above this.
    most_bytes: usize,
}

/// The memory of a node and of a leaf, in tables that are half full.
const NODE_BYTES: usize = 34;
const LEAF_BYTES: usize = 80;

/// No call has two zeros as arguments.
const NO_RESULT: (Call, Diagram) = ((0, Diagram::ZERO, Diagram::ZERO), Diagram::ZERO);

impl Diagrams {
    pub(super) fn new(most_bytes: usize) -> Self {
        Diagrams {
            nodes: Vec::new(),
            unique: HashTable::new(),
            leaves: [IBig::ZERO, IBig::ONE].into_iter().collect(),
            leaf_bytes: 0,
            computed: vec![NO_RESULT; LEAST_DIAGRAM_NODES],
            stored: 0,
            live_bytes: 0,
            sifted_above: 0,
            most_bytes,
        }
    }

    /// About the memory of the nodes and leaves.
    fn bytes(&self) -> usize {
        NODE_BYTES * self.nodes.len() + LEAF_BYTES * self.leaves.len() + self.leaf_bytes
    }

    pub(super) fn constant(&mut self, number: IBig) -> Diagram {
        let bytes = number.heap_bytes();
        let (place, is_new) = self.leaves.insert_full(number);
        self.leaf_bytes += if is_new { bytes } else { 0 };
        Diagram::leaf(place)
    }

    /// The value of a diagram that tests no variable.
    pub(super) fn value(&self, leaf: Diagram) -> &IBig {
        debug_assert!(leaf.is_leaf());
        &self.leaves[leaf.place()]
    }

    /// The function that is the first branch if the variable at `level` is false, and otherwise the
    /// second. They must test only higher levels.
    #[inline]
    pub(super) fn decision(&mut self, level: u32, branches: [Diagram; 2]) -> Diagram {
        if branches[0] == branches[1] {
            return branches[0];
        }
        let (node, nodes) = (Node { level, branches }, &mut self.nodes);
        let rehash = |&place: &u32| FxBuildHasher.hash_one(nodes[place as usize]);
        let is_same = |&place: &u32| nodes[place as usize] == node;
        match self.unique.entry(FxBuildHasher.hash_one(node), is_same, rehash) {
            Entry::Occupied(known) => Diagram::node(*known.get() as usize),
            Entry::Vacant(slot) => {
                nodes.push(node);
                slot.insert(nodes.len() as u32 - 1);
                Diagram::node(nodes.len() - 1)
            }
        }
    }

    /// The lowest level that either tests, and the branches of each there.
    #[inline]
    fn cofactors(&self, a: Diagram, b: Diagram) -> (u32, [Diagram; 2], [Diagram; 2]) {
        let top = |d: Diagram| match d.is_leaf() {
            true => Node { level: u32::MAX, branches: [d; 2] },
            false => self.nodes[d.place()],
        };
        let (top_a, top_b) = (top(a), top(b));
        let level = top_a.level.min(top_b.level);
        let branches = |top: Node, d| if top.level == level { top.branches } else { [d; 2] };
        (level, branches(top_a, a), branches(top_b, b))
    }

    #[inline]
    fn slot(&self, call: Call) -> usize {
        FxBuildHasher.hash_one(call) as usize & (self.computed.len() - 1)
    }

    /// The result of `call`, from the table or else from `compute`.
    #[inline]
    fn memoised(
        &mut self,
        call: Call,
        meter: &mut Meter,
        compute: impl FnOnce(&mut Self, &mut Meter) -> Result<Diagram, Stop>,
    ) -> Result<Diagram, Stop> {
        let (known, result) = self.computed[self.slot(call)];
        if known == call {
            return Ok(result);
        }
        let slowdown = (1 + self.nodes.len() / CACHED_DIAGRAM_NODES).min(DIAGRAM_SLOWDOWN);
        meter.tick(STEPS_PER_DIAGRAM_NODE * slowdown as u64)?;
        let result = compute(self, meter)?;
        self.stored += 1;
        if self.stored.is_multiple_of(LEAST_DIAGRAM_NODES) {
            self.grow()?;
        }
        let slot = self.slot(call);
        self.computed[slot] = (call, result);
        Ok(result)
    }

    /// Doubles the table of results once it has lost many, since a call that is forgotten too soon
    /// can make the work exponential.
    #[cold]
    fn grow(&mut self) -> Result<(), Stop> {
        if self.bytes() + size_of_val(&self.computed[..]) > self.most_bytes
            || self.nodes.len() + self.leaves.len() > Diagram::PLACES / 2
        {
            return Err(Stop::Memory);
        }
        let doubled = self.bytes() + 2 * size_of_val(&self.computed[..]);
        if self.stored > 2 * self.computed.len() && doubled < self.most_bytes {
            // Each result lands in both the slots that it may now have.
            self.computed.extend_from_within(..);
        }
        Ok(())
    }

    /// Combines two functions.
    pub(super) fn apply(
        &mut self,
        operation: Operation,
        a: Diagram,
        b: Diagram,
        meter: &mut Meter,
    ) -> Result<Diagram, Stop> {
        let (a, b) = (a.min(b), a.max(b));
        match (operation, a, b) {
            (Operation::Product, Diagram::ZERO, _) | (Operation::Product, _, Diagram::ZERO) => {
                return Ok(Diagram::ZERO);
            }
            (Operation::Product, Diagram::ONE, other)
            | (Operation::Product, other, Diagram::ONE)
            | (_, Diagram::ZERO, other)
            | (_, other, Diagram::ZERO) => return Ok(other),
            (Operation::Or, ..) if a == b || b == Diagram::ONE => return Ok(b),
            _ => {}
        }
        self.memoised((operation as u32, a, b), meter, |this, meter| {
            if a.is_leaf() {
                let (a, b) = (this.value(a), this.value(b));
                let words = |number: &IBig| number.heap_bytes() as u64 / 8;
                let (number, steps) = match operation {
                    Operation::Product => (a * b, words(a) * words(b) / 2),
                    _ => (a + b, 0),
                };
                meter.charge(STEPS_PER_DIAGRAM_NODE + steps + 6 * words(&number));
                return Ok(this.constant(number));
            }
            let (level, a, b) = this.cofactors(a, b);
            let low = this.apply(operation, a[0], b[0], meter)?;
            let high = this.apply(operation, a[1], b[1], meter)?;
            Ok(this.decision(level, [low, high]))
        })
    }

    /// Multiplies two functions, and combines the product's values for both values of the variable
    /// at `level` by `operation`. The part of the product above that level is never built.
    pub(super) fn eliminate(
        &mut self,
        (level, operation): (u32, Operation),
        a: Diagram,
        b: Diagram,
        meter: &mut Meter,
    ) -> Result<Diagram, Stop> {
        if a == Diagram::ZERO || b == Diagram::ZERO {
            return Ok(Diagram::ZERO);
        }
        let call = (4 * (level + 1) + operation as u32, a.min(b), a.max(b));
        self.memoised(call, meter, |this, meter| {
            let (top, a_at, b_at) = this.cofactors(a, b);
            if top < level {
                let low = this.eliminate((level, operation), a_at[0], b_at[0], meter)?;
                let high = this.eliminate((level, operation), a_at[1], b_at[1], meter)?;
                return Ok(this.decision(top, [low, high]));
            }
            let (a, b) = if top == level { (a_at, b_at) } else { ([a; 2], [b; 2]) };
            let low = this.apply(Operation::Product, a[0], b[0], meter)?;
            let high = this.apply(Operation::Product, a[1], b[1], meter)?;
            this.apply(operation, low, high, meter)
        })
    }

    /// Whether enough has been built since the last collection to pay for another, which also visits
    /// so many `variables`, or to fill half the memory that was then free.
    pub(super) fn has_garbage(&self, variables: usize) -> bool {
        let due = 3 * self.live_bytes + NODE_BYTES * (SIFTED_NODES.start() + variables / 4);
        self.bytes() > due.min(self.live_bytes.midpoint(self.most_bytes))
    }

    /// Frees all that `roots` do not reach, and gives the roots their new ids. If the diagrams have
    /// grown enough since they were last sifted, it also changes the `levels` of the variables.
    /// It fails if what is left nearly fills the memory.
    pub(super) fn tidy(
        &mut self,
        roots: &mut [&mut Diagram],
        levels: &mut [u32],
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        meter.charge(self.collect(roots) + 2 * levels.len() as u64);
        let before = self.nodes.len();
        if SIFTED_NODES.contains(&before)
            && before > self.sifted_above
            && !Ablation::Sifting.is_in_force()
        {
            self.reorder(roots, levels, meter);
            // An order that a whole sifting could not halve is likely to stay good.
            let after = self.nodes.len();
            let is_good = 2 * after >= before && meter.flush().is_ok();
            self.sifted_above = after * if is_good { SIFTING_PAUSE } else { 2 };
        }
        self.live_bytes = self.bytes();
        if self.live_bytes > self.most_bytes / 4 * 3 { Err(Stop::Memory) } else { Ok(()) }
    }

    /// Permutes the levels that are in use. There must be no garbage, and no remembered result.
    fn reorder(&mut self, roots: &mut [&mut Diagram], levels: &mut [u32], meter: &mut Meter) {
        let used = self.nodes.iter().map(|node| node.level).sorted_unstable().dedup().collect_vec();
        let mut nodes = take(&mut self.nodes);
        nodes.iter_mut().for_each(|n| n.level = used.partition_point(|&l| l < n.level) as u32);
        meter.charge(3 * STEPS_PER_DIAGRAM_NODE * nodes.len() as u64);
        let mut sifter =
            Sifter::new(nodes, &roots.iter().map(|root| **root).collect_vec(), used.len());
        sifter.sift(meter);

        self.unique.clear();
        let (mut ids, mut moved) = (vec![Diagram::ZERO; sifter.places()], vec![0; used.len()]);
        let renamed =
            |ids: &[Diagram], id: Diagram| if id.is_leaf() { id } else { ids[id.place()] };
        for ((var, layer), &level) in sifter.layers().zip(&used).rev() {
            moved[var] = level;
            for (branches, id) in layer {
                ids[id.place()] =
                    self.decision(level, branches.map(|branch| renamed(&ids, branch)));
            }
        }
        roots.iter_mut().for_each(|root| **root = renamed(&ids, **root));
        for level in levels {
            *level = used.binary_search(level).map_or(*level, |var| moved[var]);
        }
    }

    /// Frees all that `roots` do not reach, and returns the steps taken.
    fn collect(&mut self, roots: &mut [&mut Diagram]) -> u64 {
        let (nodes, leaves) = (take(&mut self.nodes), take(&mut self.leaves));
        // The new id of each node and leaf. Until then, one that is reached is marked with ONE.
        let mut ids = [nodes.len(), leaves.len()].map(|count| vec![Diagram::ZERO; count]);
        let at = |d: Diagram| (usize::from(d.is_leaf()), d.place());
        let mark = |ids: &mut [Vec<_>; 2], d| ids[at(d).0][at(d).1] = Diagram::ONE;
        roots.iter().for_each(|root| mark(&mut ids, **root));
        for (place, node) in nodes.iter().enumerate().rev() {
            if ids[0][place] == Diagram::ONE {
                node.branches.into_iter().for_each(|branch| mark(&mut ids, branch));
            }
        }
        let steps = LEAST_DIAGRAM_NODES + 4 * nodes.len() + 30 * leaves.len();
        *self = Diagrams { sifted_above: self.sifted_above, ..Diagrams::new(self.most_bytes) };
        for (id, number) in ids[1].iter_mut().zip(leaves).filter(|(id, _)| **id == Diagram::ONE) {
            *id = self.constant(number);
        }
        for (place, node) in nodes.iter().enumerate() {
            if ids[0][place] == Diagram::ONE {
                let branches = node.branches.map(|branch| ids[at(branch).0][at(branch).1]);
                ids[0][place] = self.decision(node.level, branches);
            }
        }
        roots.iter_mut().for_each(|root| **root = ids[at(**root).0][at(**root).1]);
        steps as u64 + STEPS_PER_DIAGRAM_NODE * self.nodes.len() as u64 / 2
    }
}

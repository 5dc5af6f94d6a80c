//! Verifying that a circuit is decomposable, and that its ORs are decisions.
//!
//! Each property has a linear test that settles most gates. The rest need the set of variables
//! below each node, or of literals that it implies. Those are computed for a block of variables at
//! a time, so that memory stays linear.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use worlds_base::{Budget, Stop};

use super::{Circuit, Gate, Node};
use crate::lists::Lists;
use crate::tuning::DECISION_LITERALS;
use crate::{Lit, Var};

/// Why a circuit is not a decision-DNNF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Two parts of this AND mention the variable.
    Shared(Node, Var),
    /// Two branches of this OR do not imply opposite literals.
    Undecided(Node),
}

/// A set of the variables of one block.
type Block = [u64; 4];
const BLOCK: usize = 256;
const EMPTY: Block = [0; 4];

#[inline]
fn union(a: Block, b: Block) -> Block {
    std::array::from_fn(|i| a[i] | b[i])
}

#[inline]
fn intersection(a: Block, b: Block) -> Block {
    std::array::from_fn(|i| a[i] & b[i])
}

/// The set that holds just `place`, if it lies in the block that begins at `start`.
#[inline]
fn single(place: usize, start: usize) -> Option<Block> {
    let bit = place.checked_sub(start).filter(|&bit| bit < BLOCK)?;
    Some(std::array::from_fn(|i| u64::from(i == bit / 64) << (bit % 64)))
}

impl Circuit {
    /// A flaw, if there is one.
    pub fn check(&self, budget: &Budget) -> Result<Option<Flaw>, Stop> {
        self.check_claims(|_| None, budget)
    }

    /// As [`Circuit::check`], where an OR may `claim` the variable that it decides.
    pub(crate) fn check_claims(
        &self,
        claim: impl Fn(Node) -> Option<Var>,
        budget: &Budget,
    ) -> Result<Option<Flaw>, Stop> {
        match self.find_shared(budget)? {
            None => self.find_undecided(claim, budget),
            flaw => Ok(flaw),
        }
    }

    /// The literals that the gate `first` states directly, and whose negations `second` states.
    fn decisions(&self, first: Node, second: Node) -> impl Iterator<Item = Lit> {
        // A decision is usually among the first literals of its branch. Looking at only those takes
        // constant time.
        let front = |node| self.gate(node).literals().iter().take(DECISION_LITERALS);
        front(first).copied().filter(move |&lit| front(second).contains(&!lit))
    }

    /// A literal that the gate `first` states directly and `second` denies, if there is any.
    pub(crate) fn decision(&self, first: Node, second: Node) -> Option<Lit> {
        self.decisions(first, second).next().or_else(|| {
            let denied = self.gate(second).literals().iter().map(|&lit| !lit);
            let denied: FxHashSet<Lit> = denied.collect();
            self.gate(first).literals().iter().copied().find(|lit| denied.contains(lit))
        })
    }

    /// The variables in the order in which a depth-first walk meets them, and the place of each.
    /// That gives the parts of most ANDs disjoint ranges, and most nodes short ones.
    pub(super) fn walk_order(&self) -> (Vec<Var>, Vec<u32>) {
        let (mut order, mut places) = (Vec::new(), vec![u32::MAX; self.variables]);
        let (mut pending, mut seen) = (vec![self.root], vec![false; self.nodes().len()]);
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut seen[node.index()], true) {
                continue;
            }
            for var in self.gate(node).literals().iter().map(|lit| lit.var()) {
                if places[var.index()] == u32::MAX {
                    places[var.index()] = order.len() as u32;
                    order.push(var);
                }
            }
            pending.extend(self.gate(node).children().iter().rev());
        }
        (order, places)
    }

    fn find_shared(&self, budget: &Budget) -> Result<Option<Flaw>, Stop> {
        let (order, places) = self.walk_order();
        budget.reserve((self.nodes().len() * size_of::<(u32, u32)>()) as u64)?;
        let mut ranges: Vec<(u32, u32)> = Vec::with_capacity(self.nodes().len());
        let mut doubtful = vec![false; order.len().div_ceil(BLOCK)];
        let mut parts = Vec::new();
        for node in self.nodes() {
            let gate = self.gate(node);
            parts.clear();
            parts.extend(
                gate.literals().iter().map(|l| places[l.var().index()]).map(|p| (p, p + 1)),
            );
            parts.extend(gate.children().iter().map(|child| ranges[child.index()]));
            // A constant has no variables, and must not stretch the range down to 0.
            parts.retain(|part| part.0 < part.1);
            parts.sort_unstable();
            let mut end = 0;
            for &(from, to) in &parts {
                if from < end && matches!(gate, Gate::And(..)) {
                    doubtful[from as usize / BLOCK..(to.min(end) as usize).div_ceil(BLOCK)]
                        .fill(true);
                }
                end = end.max(to);
            }
            ranges.push((parts.first().map_or(0, |part| part.0), end));
        }

        if !doubtful.contains(&true) {
            return Ok(None);
        }
        let shared = self.first_overlap(&places, &ranges, &doubtful, budget)?;
        Ok(shared.map(|(node, place)| Flaw::Shared(node, order[place])))
    }

    /// An AND whose parts share a variable of a `doubtful` block, and the place of that variable.
    /// Each block visits only the nodes whose `ranges` of places meet it.
    fn first_overlap(
        &self,
        places: &[u32],
        ranges: &[(u32, u32)],
        doubtful: &[bool],
        budget: &Budget,
    ) -> Result<Option<(Node, usize)>, Stop> {
        budget.reserve((ranges.len() * (size_of::<Block>() + 3 * size_of::<Node>())) as u64)?;
        let first_block = |node: Node| (ranges[node.index()].0 as usize / BLOCK, node);
        let entering = Lists::grouped(doubtful.len(), self.nodes().map(first_block));
        // A node's set is empty outside the blocks that it meets.
        let (mut below, mut active) = (vec![EMPTY; ranges.len()], Vec::<Node>::new());
        for (block, entering) in entering.iter().enumerate() {
            let (start, mut steps) = (block * BLOCK, 0);
            active = active.into_iter().merge(entering.iter().copied()).collect();
            for &node in if doubtful[block] { &active[..] } else { &[] } {
                let (gate, mut seen, mut twice) = (self.gate(node), EMPTY, EMPTY);
                let place = |lit: &Lit| places[lit.var().index()] as usize;
                let literals = gate.literals().iter().filter_map(|lit| single(place(lit), start));
                literals.chain(gate.children().iter().map(|c| below[c.index()])).for_each(|part| {
                    twice = union(twice, intersection(seen, part));
                    seen = union(seen, part);
                });
                if twice != EMPTY && matches!(gate, Gate::And(..)) {
                    let bit = (0..BLOCK).find(|bit| twice[bit / 64] >> (bit % 64) & 1 == 1);
                    return Ok(bit.map(|bit| (node, start + bit)));
                }
                below[node.index()] = seen;
                steps += 2 * (gate.literals().len() + gate.children().len());
            }
            budget.spend((steps + 2 * active.len()) as u64)?;
            active.retain(|node| {
                let stays = ranges[node.index()].1 as usize > start + BLOCK;
                if !stays {
                    below[node.index()] = EMPTY;
                }
                stays
            });
        }
        Ok(None)
    }

    fn find_undecided(
        &self,
        claim: impl Fn(Node) -> Option<Var>,
        budget: &Budget,
    ) -> Result<Option<Flaw>, Stop> {
        let mut open = Vec::new();
        for node in self.nodes() {
            let Gate::Or(children) = self.gate(node) else { continue };
            for (index, &first) in children.iter().enumerate() {
                let others = &children[index + 1..];
                let is_claimed = |lit: Lit| claim(node).is_none_or(|var| var == lit.var());
                let undecided =
                    others.iter().filter(|&&other| !self.decisions(first, other).any(is_claimed));
                open.extend(undecided.map(|&other| (node, first, other)));
                if others.len() > 1 {
                    budget.spend(20 * others.len() as u64)?;
                }
            }
        }
        if open.is_empty() {
            return Ok(None);
        }

        // For each node, the variables that it implies to be false, and to be true.
        budget.reserve((self.nodes().len() * size_of::<[Block; 2]>()) as u64)?;
        let mut implied = vec![[EMPTY; 2]; self.nodes().len()];
        // Only the blocks of the claimed variables are needed, unless some OR claims none.
        let claimed: Option<BTreeSet<_>> =
            open.iter().map(|pair| Some(claim(pair.0)?.index() / BLOCK * BLOCK)).collect();
        for start in claimed.unwrap_or_else(|| (0..self.variables).step_by(BLOCK).collect()) {
            budget.spend(4 * (implied.len() + self.edges() + open.len()) as u64)?;
            for node in self.nodes() {
                let gate = self.gate(node);
                let merge = if matches!(gate, Gate::Or(_)) { intersection } else { union };
                let inputs = gate.children().iter().map(|child| implied[child.index()]);
                let merged = inputs.reduce(|a, b| [merge(a[0], b[0]), merge(a[1], b[1])]);
                let mut sets = merged.unwrap_or([EMPTY; 2]);
                for lit in gate.literals() {
                    if let Some(var) = single(lit.var().index(), start) {
                        let set = &mut sets[usize::from(lit.is_positive())];
                        *set = union(*set, var);
                    }
                }
                implied[node.index()] = sets;
            }
            open.retain(|&(node, first, second)| {
                let (a, b) = (implied[first.index()], implied[second.index()]);
                let opposite = union(intersection(a[0], b[1]), intersection(a[1], b[0]));
                let claimed =
                    claim(node).map_or(opposite, |var| single(var.index(), start).unwrap_or(EMPTY));
                intersection(opposite, claimed) == EMPTY
            });
            if open.is_empty() {
                break;
            }
        }
        Ok(open.first().map(|&(node, ..)| Flaw::Undecided(node)))
    }
}

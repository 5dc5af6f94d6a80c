//! Draws one term of a sum, with the probability that is its share of the sum.

use rand::{Rng, RngExt};
use rustc_hash::FxHashMap;
use worlds_base::Wide;

use super::Evaluator;
use crate::Failure;
use crate::cells::recursion::Recursion;
use crate::sum::bounds::{Range, value};
use crate::sum::forms::Key;
use crate::sum::program::{BoundId, Node, NodeId};
use crate::tuning::MAX_PARTIAL_SUMS;

/// The sums of ranges of terms, by their node, its key and the ends of the range.
pub type PartialSums = FxHashMap<(NodeId, Key, [i64; 2]), Wide>;

impl Evaluator<'_, Wide> {
    /// The value of a node, at the present values of the variables.
    pub fn value(&mut self, id: NodeId) -> Result<Wide, Failure> {
        self.node(id)
    }

    /// N, and then the variables.
    pub fn variables(&mut self) -> &mut [i64] {
        &mut self.values
    }

    /// The sizes of the blocks of a recursion, and the caps on its counts.
    pub fn sizes_and_caps(
        &self,
        recursion: &Recursion,
        bounds: &[BoundId],
    ) -> Result<[Vec<i64>; 2], Failure> {
        let sizes = recursion.blocks.iter().map(|block| value(&block.0, &self.values));
        Ok([sizes.collect::<Result<_, _>>()?, self.solved.caps(recursion, bounds)])
    }

    /// How many members of a sum's class fall on the side that is not counted, and on the side
    /// that is. The sum must be positive. Its distribution is inverted by bisection, so that a long
    /// range is still added up as a window, or without its negligible terms.
    pub fn draw_term(
        &mut self,
        id: NodeId,
        known: &mut PartialSums,
        random: &mut impl Rng,
    ) -> Result<[i64; 2], Failure> {
        let Node::Sum(sum) = &self.program.nodes[id] else { unreachable!("a split makes a sum") };
        let range = self.solved.range(sum, &self.values)?;
        if range.low == range.high {
            return Ok([range.size - range.low, range.low]);
        }
        if known.len() > MAX_PARTIAL_SUMS {
            known.clear();
        }
        let key = self.program.dependencies[id].keys.at(&self.values);
        let mut terms = |low, high| -> Result<Wide, Failure> {
            let key = (id, key.clone(), [low, high]);
            if let Some(&total) = known.get(&key) {
                return Ok(total);
            }
            let outer = self.values[sum.variable.index()];
            let total = self.terms_in(id, sum, Range { low, high, ..range })?;
            self.values[sum.variable.index()] = outer;
            Ok(*known.entry(key).or_insert(total))
        };
        let total = terms(range.low, range.high)?;
        assert!(total > Wide::ZERO, "only a positive sum is drawn from");
        loop {
            let (mut low, mut high) = (range.low, range.high);
            let mut ticket = total * Wide::from(random.random::<f64>());
            while low < high {
                let middle = low.midpoint(high);
                match terms(low, middle)? {
                    lower if ticket < lower => high = middle,
                    lower => (low, ticket) = (middle + 1, ticket - lower),
                }
            }
            // Rounding can leave a ticket just past the last term that is not zero.
            if !terms(low, low)?.is_zero() {
                return Ok([range.size - low, low]);
            }
        }
    }
}

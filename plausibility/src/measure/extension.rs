//! The minimal decomposable extension of values given to single worlds.

use itertools::Itertools;
use worlds_base::Error;

use super::matching::embeds;
use super::preorder::Preorder;
use super::{Event, MAX_WORLDS, Measure, invalid, limit_size};

/// The measure that makes only the comparisons which DECOMP forces on it.
///
/// Its values are multisets of the worlds' values, written as lists of worlds. Joining two lists is
/// a total ⊕ that is commutative, associative, additive and monotonic.
#[derive(Clone, Debug)]
pub struct Extension {
    size: usize,
    /// On the worlds, then ⊥ and ⊤.
    order: Preorder,
}

impl Extension {
    /// From pairs `(a, b)` that say pl(a) ≤ pl(b), in which `size` is ⊥ and `size + 1` is ⊤.
    ///
    /// There is an extension just if some world has ⊤ or two worlds are above ⊥.
    pub fn new(size: usize, pairs: &[(usize, usize)]) -> Result<Self, Error> {
        limit_size(size, MAX_WORLDS, "a space")?;
        let (bottom, top) = (size, size + 1);
        let bounds = (0..size).flat_map(|world| [(bottom, world), (world, top)]);
        let order = Preorder::least(size + 2, bounds.chain(pairs.iter().copied()));
        if order.at_most(top, bottom) {
            return Err(invalid("these relations put the greatest value below the least"));
        }
        let positive = (0..size).filter(|&world| !order.at_most(world, bottom)).collect_vec();
        if positive.len() < 2 && !positive.iter().any(|&world| order.at_most(top, world)) {
            return Err(invalid(
                "no decomposable measure extends these values: some world must have the \
                        greatest value, or two must be above the least",
            ));
        }
        Ok(Extension { size, order })
    }

    /// Whether the sum of the values of the worlds in `a` is at most that for `b`. A world may be
    /// listed more than once.
    pub fn sum_at_most(&self, a: &[usize], b: &[usize]) -> bool {
        let fits = |worlds: Vec<usize>| {
            let positive = worlds.into_iter().filter(|&w| !self.order.at_most(w, self.size));
            embeds(&positive.collect_vec(), b, |v, w| self.order.at_most(v, w))
        };
        b.iter().any(|&world| self.order.at_most(self.size + 1, world))
            || fits(a.to_vec())
            || fits((0..self.size).collect())
    }
}

impl Measure for Extension {
    fn size(&self) -> usize {
        self.size
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.sum_at_most(&a.worlds().collect_vec(), &b.worlds().collect_vec())
    }
}

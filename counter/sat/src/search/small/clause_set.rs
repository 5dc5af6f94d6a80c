//! Sets of the clauses of a packed component, short enough to stay in registers.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

use crate::bits::{bit, members};

/// A set of at most `64 * W` clauses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ClauseSet<const W: usize>([u64; W]);

impl<const W: usize> ClauseSet<W> {
    pub(super) const NONE: Self = ClauseSet([0; W]);

    #[inline]
    pub(super) fn insert(&mut self, index: usize) {
        self.0[index / 64] |= bit(index);
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.0.into_iter().fold(0, u64::bitor) == 0
    }

    #[inline]
    pub(super) fn len(self) -> u32 {
        self.0.into_iter().map(u64::count_ones).sum()
    }

    /// Itself or the empty set, without a branch, which would often be mispredicted.
    #[inline]
    pub(super) fn only_if(self, condition: bool) -> Self {
        self & ClauseSet([u64::from(condition).wrapping_neg(); W])
    }

    #[inline]
    pub(super) fn members(self) -> impl Iterator<Item = usize> {
        (0..W).flat_map(move |word| members(word as u32, self.0[word]))
    }
}

impl<const W: usize> BitAnd for ClauseSet<W> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        ClauseSet(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const W: usize> BitOr for ClauseSet<W> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        ClauseSet(from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const W: usize> Not for ClauseSet<W> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        ClauseSet(self.0.map(u64::not))
    }
}

//! Sets of small numbers.

use smallvec::SmallVec;

/// A bit set. Sets of one capacity are ordered as strings of bits, so sorting brings together those
/// with a common prefix.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Bits(SmallVec<[u64; 2]>);

const FIRST: u64 = 1 << 63;

impl Bits {
    pub fn new(capacity: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut words = SmallVec::from_elem(0, capacity.div_ceil(64));
        let slice = &mut words[..];
        members.into_iter().for_each(|number| slice[number / 64] |= FIRST >> (number % 64));
        Bits(words)
    }

    #[inline]
    pub fn contains(&self, number: usize) -> bool {
        self.0[number / 64] & FIRST >> (number % 64) != 0
    }
}

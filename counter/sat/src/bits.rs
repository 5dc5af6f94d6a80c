//! Sparse bit sets: sorted lists of the words that are not zero.

/// The truth tables of six variables, each in one word.
pub(crate) const COLUMNS: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

/// One word of a set: its members from `64 * word` to `64 * word + 63`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk {
    pub(crate) word: u32,
    pub(crate) bits: u64,
}

impl Chunk {
    #[inline]
    pub(crate) fn members(self) -> Members {
        members(self.word, self.bits)
    }

    /// The members that are also in a dense set.
    #[inline]
    pub(crate) fn within(self, set: &[u64]) -> u64 {
        self.bits & set[self.word as usize]
    }
}

/// The members of one word, in increasing order.
#[derive(Clone)]
pub(crate) struct Members {
    base: usize,
    bits: u64,
}

#[inline]
pub(crate) fn members(word: u32, bits: u64) -> Members {
    Members { base: 64 * word as usize, bits }
}

impl Iterator for Members {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let member = (self.bits != 0).then(|| self.base + self.bits.trailing_zeros() as usize);
        self.bits &= self.bits.wrapping_sub(1);
        member
    }
}

/// The chunks of a set given in increasing order.
pub(crate) fn chunks(sorted: impl Iterator<Item = usize>) -> impl Iterator<Item = Chunk> {
    use itertools::Itertools;
    sorted.map(|member| Chunk { word: (member / 64) as u32, bits: bit(member) }).coalesce(|a, b| {
        if a.word == b.word { Ok(Chunk { bits: a.bits | b.bits, ..a }) } else { Err((a, b)) }
    })
}

/// A member's bit within its word.
#[inline]
pub(crate) fn bit(member: usize) -> u64 {
    1 << (member % 64)
}

#[inline]
pub(crate) fn contains(set: &[u64], member: usize) -> bool {
    set[member / 64] & bit(member) != 0
}

/// Whether a sparse set and a dense one share a member.
#[inline]
pub(crate) fn meets(chunks: &[Chunk], set: &[u64]) -> bool {
    chunks.iter().any(|chunk| chunk.within(set) != 0)
}

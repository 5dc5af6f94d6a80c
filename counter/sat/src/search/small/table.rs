//! Counting a formula over a few variables by its truth table, 256 assignments to a block.

use super::packed::Clause;
use crate::bits::{COLUMNS, members};

/// The values of a formula under all assignments to the variables of the first eight places.
type Block = [u64; 4];
const BLOCK_PLACES: usize = 8;

/// The assignments under which a literal or a clause is true. The first eight places select a bit
/// within a block, and the others select the block.
#[derive(Clone, Copy, Default)]
struct Pattern {
    within_block: Block,
    /// The bits of the index that matter.
    read: u32,
    /// Their values in the blocks where only `within_block` can make it true.
    falsifying: u32,
}

impl Pattern {
    /// The patterns of the positive and the negative literal of the variable at `place`.
    fn of_place(place: usize) -> [Pattern; 2] {
        if let Some(bit) = place.checked_sub(BLOCK_PLACES) {
            let read = 1 << bit;
            return [0, read].map(|falsifying| Pattern { within_block: [0; 4], read, falsifying });
        }
        let column: Block = std::array::from_fn(|word| match COLUMNS.get(place) {
            Some(&column) => column,
            None => (word as u64 >> (place - COLUMNS.len()) & 1).wrapping_neg(),
        });
        [column, column.map(|word| !word)]
            .map(|within_block| Pattern { within_block, ..Pattern::default() })
    }

    #[inline]
    fn or(self, other: &Pattern) -> Pattern {
        Pattern {
            within_block: std::array::from_fn(|i| self.within_block[i] | other.within_block[i]),
            read: self.read | other.read,
            falsifying: self.falsifying | other.falsifying,
        }
    }
}

#[inline]
fn intersect(block: &mut Block, other: &Block) {
    block.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
}

#[derive(Clone)]
pub(super) struct Table {
    /// The place of each variable of the formula in hand.
    places: [u8; 64],
    patterns: Box<[[Pattern; 2]; 32]>,
    blocks: Vec<Block>,
}

impl Table {
    pub(super) fn new() -> Self {
        let patterns = Box::new(std::array::from_fn(Pattern::of_place));
        Table { places: [0; 64], patterns, blocks: Vec::new() }
    }

    /// The number of assignments to the `shown` among `vars` that extend to a model of `clauses`,
    /// whose other literals are false. It adds its work to `steps`.
    #[inline]
    pub(super) fn count(
        &mut self,
        clauses: impl Iterator<Item = Clause>,
        vars: u64,
        shown: u64,
        steps: &mut u64,
    ) -> u64 {
        // Hidden variables take the last places, so that projecting them away folds the table.
        for (place, var) in members(0, vars & shown).chain(members(0, vars & !shown)).enumerate() {
            self.places[var % 64] = place as u8;
        }
        let blocks = 1 << (vars.count_ones() as usize).saturating_sub(BLOCK_PLACES);
        self.blocks.clear();
        self.blocks.resize(blocks, [u64::MAX; 4]);
        let mut everywhere = [u64::MAX; 4];
        for clause in clauses {
            let pattern =
                members(0, clause.vars & vars).fold(Pattern::default(), |pattern, var| {
                    let place = self.places[var % 64] as usize % 32;
                    pattern.or(&self.patterns[place][clause.sign(var)])
                });
            *steps += 10;
            if pattern.read == 0 {
                intersect(&mut everywhere, &pattern.within_block);
                continue;
            }
            let others = (blocks - 1) & !pattern.read as usize;
            let mut subset = others;
            loop {
                let block = &mut self.blocks[subset | pattern.falsifying as usize];
                intersect(block, &pattern.within_block);
                if subset == 0 {
                    break;
                }
                subset = (subset - 1) & others;
            }
            *steps += (blocks >> pattern.read.count_ones()) as u64;
        }
        *steps += 30 + 2 * blocks as u64;
        self.blocks.iter_mut().for_each(|block| intersect(block, &everywhere));
        projected_ones(self.blocks.as_flattened_mut(), (vars & shown).count_ones() as usize)
    }
}

/// How many assignments to the first `shown` places extend to a true entry of the table.
fn projected_ones(mut words: &mut [u64], shown: usize) -> u64 {
    while words.len() > 1 << shown.saturating_sub(COLUMNS.len()) {
        let (low, high) = words.split_at_mut(words.len() / 2);
        low.iter_mut().zip(high).for_each(|(low, high)| *low |= *high);
        words = low;
    }
    for (place, column) in COLUMNS.iter().enumerate().skip(shown) {
        words[0] = (words[0] | words[0] >> (1 << place)) & !column;
    }
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

//! Counting a small component by its truth table, 64 assignments to a word.

use super::component::{Component, Store};
use super::formula::IndexedFormula;
use crate::bits::{COLUMNS, contains, members};
use crate::tuning::TABLE_VARIABLES;
use crate::{Lit, Solver};

/// The assignments under which a literal or a clause is true. The first six variables select a bit
/// within a word, and the others select the word.
#[derive(Clone, Copy, Default)]
struct Pattern {
    within_word: u64,
    /// The bits of the index that matter.
    read: u32,
    /// Their values in the words where only `within_word` can make it true.
    falsifying: u32,
}

impl Pattern {
    #[inline]
    fn or(self, other: Pattern) -> Pattern {
        Pattern {
            within_word: self.within_word | other.within_word,
            read: self.read | other.read,
            falsifying: self.falsifying | other.falsifying,
        }
    }
}

#[derive(Clone)]
pub(super) struct Table {
    /// For each literal, its index in `patterns`: 0, which is never true, outside the component.
    slots: Vec<u8>,
    patterns: [Pattern; 64],
    words: Vec<u64>,
    pub(super) steps: u64,
}

impl Table {
    pub(super) fn new(formula: &IndexedFormula) -> Self {
        let mut patterns = [Pattern::default(); 64];
        for (place, pair) in patterns[2..].chunks_mut(2).enumerate() {
            if let Some(&column) = COLUMNS.get(place) {
                (pair[0].within_word, pair[1].within_word) = (column, !column);
            } else {
                let bit = 1 << (place - COLUMNS.len());
                (pair[0].read, pair[1].read, pair[1].falsifying) = (bit, bit, bit);
            }
        }
        Table { slots: vec![0; 2 * formula.variables()], patterns, words: Vec::new(), steps: 0 }
    }

    /// Whether the component is small, and has no marked variable and no inequality.
    #[inline]
    pub(super) fn fits(formula: &IndexedFormula, store: &Store, component: &Component) -> bool {
        component.size <= TABLE_VARIABLES
            && store.rows(component).last().is_none_or(|chunk| chunk.word < formula.linear)
            && store.vars(component).iter().all(|chunk| chunk.within(&formula.marked) == 0)
    }

    /// The number of assignments to the component's shown variables that extend to a model.
    pub(super) fn count(
        &mut self,
        (formula, solver): (&IndexedFormula, &Solver),
        store: &Store,
        component: &Component,
    ) -> u64 {
        let size = component.size as usize;
        // Hidden variables take the first places, so that their assignments lie side by side.
        let (mut hidden, mut shown) = (0, size);
        for var in store.each_var(component) {
            let place = if contains(&formula.shown, var.index()) {
                shown -= 1;
                shown
            } else {
                hidden += 1;
                hidden - 1
            };
            self.slots[var.positive().index()] = 2 * place as u8 + 2;
            self.slots[var.negative().index()] = 2 * place as u8 + 3;
        }
        self.words.clear();
        self.words.resize(1 << size.saturating_sub(6), u64::MAX);
        let mut everywhere = u64::MAX >> (64 - (1 << size.min(6)));
        for chunk in store.rows(component) {
            for row in members(chunk.word, chunk.active) {
                let patterns = formula.lits[row].iter().map(|&lit| self.pattern(lit));
                self.require(patterns.fold(Pattern::default(), Pattern::or), &mut everywhere);
            }
        }
        // Clearing each variable's slots once it is done meets each binary clause once.
        for var in store.each_var(component) {
            for lit in [var.positive(), var.negative()] {
                for &implied in solver.implications(lit) {
                    if self.slots[implied.index()] != 0 {
                        self.require(self.pattern(!lit).or(self.pattern(implied)), &mut everywhere);
                    }
                }
            }
            self.slots[var.positive().index()..][..2].fill(0);
        }
        self.steps += (15 * size + self.words.len()) as u64;
        self.tally(hidden, everywhere)
    }

    #[inline]
    fn pattern(&self, lit: Lit) -> Pattern {
        self.patterns[self.slots[lit.index()] as usize % 64]
    }

    #[inline]
    fn require(&mut self, clause: Pattern, everywhere: &mut u64) {
        self.steps += 8;
        if clause.read == 0 {
            *everywhere &= clause.within_word;
            return;
        }
        let others = (self.words.len() - 1) & !clause.read as usize;
        let mut subset = others;
        loop {
            self.words[subset | clause.falsifying as usize] &= clause.within_word;
            self.steps += 1;
            if subset == 0 {
                return;
            }
            subset = (subset - 1) & others;
        }
    }

    fn tally(&self, hidden: usize, everywhere: u64) -> u64 {
        if let Some(more) = hidden.checked_sub(6) {
            let groups = self.words.chunks(1 << more);
            return groups.filter(|group| group.iter().any(|w| w & everywhere != 0)).count() as u64;
        }
        let project = |word: u64, place: usize| (word | word >> (1 << place)) & !COLUMNS[place];
        let words = self.words.iter().map(|word| (0..hidden).fold(word & everywhere, project));
        words.map(|word| u64::from(word.count_ones())).sum()
    }
}

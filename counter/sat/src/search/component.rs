//! Components, and the stack that holds their variables, rows and cache keys.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::formula::IndexedFormula;
use crate::bits::{Chunk, chunks, members};
use crate::{Solver, Var};

/// One word of a component's rows, which are its constraints other than unit and binary clauses.
#[derive(Clone, Copy)]
pub(super) struct RowChunk {
    pub(super) word: u32,
    /// Those not yet satisfied.
    pub(super) active: u64,
    /// The active ones that have an assigned variable.
    pub(super) touched: u64,
}

/// The height of a [`Store`].
#[derive(Clone, Copy, Default)]
pub(super) struct Height {
    pub(super) vars: usize,
    pub(super) rows: usize,
}

/// Unassigned variables and the active rows over them, as a slice of a [`Store`].
#[derive(Clone, Copy, Default)]
pub(super) struct Component {
    pub(super) from: Height,
    pub(super) to: Height,
    /// How many variables it has.
    pub(super) size: u32,
    /// Whether it has a variable of [`IndexedFormula::relevant`].
    pub(super) relevant: bool,
    pub(super) key: Key,
}

/// A component, and where its clauses are found.
#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    pub(super) formula: &'a IndexedFormula,
    pub(super) solver: &'a Solver,
    pub(super) store: &'a Store,
    pub(super) component: &'a Component,
}

/// A slice of the stack of keys, and its hash.
#[derive(Clone, Copy, Default)]
pub(super) struct Key {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) hash: u64,
}

/// The components on the current path of the search.
#[derive(Clone, Default)]
pub(super) struct Store {
    pub(super) vars: Vec<Chunk>,
    pub(super) rows: Vec<RowChunk>,
    pub(super) keys: Vec<u8>,
}

impl Store {
    #[inline]
    pub(super) fn height(&self) -> Height {
        Height { vars: self.vars.len(), rows: self.rows.len() }
    }

    #[inline]
    pub(super) fn truncate(&mut self, height: Height) {
        self.vars.truncate(height.vars);
        self.rows.truncate(height.rows);
    }

    #[inline]
    pub(super) fn vars(&self, component: &Component) -> &[Chunk] {
        &self.vars[component.from.vars..component.to.vars]
    }

    #[inline]
    pub(super) fn rows(&self, component: &Component) -> &[RowChunk] {
        &self.rows[component.from.rows..component.to.rows]
    }

    #[inline]
    pub(super) fn key(&self, key: Key) -> &[u8] {
        &self.keys[key.from..key.to]
    }

    #[inline]
    pub(super) fn each_var(&self, component: &Component) -> impl Iterator<Item = Var> + Clone {
        self.vars(component).iter().flat_map(|chunk| chunk.members()).map(Var::new)
    }

    /// Makes a component of all that was pushed above `from`.
    #[inline]
    pub(super) fn seal(&self, from: Height, formula: &IndexedFormula) -> Component {
        let (mut size, mut relevant) = (0, 0);
        for chunk in &self.vars[from.vars..] {
            size += chunk.bits.count_ones();
            relevant |= chunk.within(&formula.relevant);
        }
        Component { from, to: self.height(), size, relevant: relevant != 0, key: Key::default() }
    }

    /// Pushes the whole formula.
    pub(super) fn push_all(&mut self, formula: &IndexedFormula) -> Component {
        let from = self.height();
        self.vars.extend(chunks(0..formula.variables()));
        let rows = chunks((0..formula.lits.len()).filter(|&row| !formula.lits[row].is_empty()));
        self.rows.extend(rows.map(|c| RowChunk { word: c.word, active: c.bits, touched: 0 }));
        self.seal(from, formula)
    }

    /// Pushes a component of another store, without its key.
    pub(super) fn push_copy(&mut self, other: &Store, component: &Component) -> Component {
        let from = self.height();
        self.vars.extend_from_slice(other.vars(component));
        self.rows.extend_from_slice(other.rows(component));
        Component { from, to: self.height(), key: Key::default(), ..*component }
    }

    /// Pushes the key of a component that has just been split off.
    ///
    /// The key is its variables, its touched rows, and the shortfall of each touched inequality.
    /// These fix the component exactly: its other rows are those with all their variables in it.
    pub(super) fn push_key(
        &mut self,
        of: &Component,
        formula: &IndexedFormula,
        solver: &Solver,
    ) -> Key {
        let Store { vars, rows, keys } = self;
        let from = keys.len();
        push_number(keys, (of.to.vars - of.from.vars) as u64);
        let mut previous = 0;
        for chunk in &vars[of.from.vars..of.to.vars] {
            push_word(keys, chunk.word - previous, chunk.bits);
            previous = chunk.word;
        }
        previous = 0;
        for chunk in rows[of.from.rows..of.to.rows].iter().filter(|chunk| chunk.touched != 0) {
            push_word(keys, chunk.word - previous, chunk.touched);
            previous = chunk.word;
            if let Some(word) = chunk.word.checked_sub(formula.linear) {
                for inequality in members(word, chunk.touched) {
                    push_number(keys, solver.shortfall(inequality) as u64);
                }
            }
        }
        let mut hasher = FxHasher::default();
        hasher.write(&keys[from..]);
        Key { from, to: keys.len(), hash: hasher.finish() }
    }
}

/// Writes a number with seven bits to a byte. The eighth bit says that more bytes follow.
#[inline]
fn push_number(key: &mut Vec<u8>, mut number: u64) {
    while number >= 128 {
        key.push(number as u8 | 128);
        number >>= 7;
    }
    key.push(number as u8);
}

/// Writes a word of a set: its distance from the previous word, a mask of its bytes that are not
/// zero, and then those bytes.
#[inline]
fn push_word(key: &mut Vec<u8>, gap: u32, bits: u64) {
    push_number(key, u64::from(gap));
    let start = key.len();
    key.extend_from_slice(&[0; 16]);
    let out = &mut key[start..start + 16];
    let (mut length, mut present) = (1, 0);
    for (place, byte) in bits.to_le_bytes().into_iter().enumerate() {
        out[length % 16] = byte;
        present |= u8::from(byte != 0) << place;
        length += usize::from(byte != 0);
    }
    out[0] = present;
    key.truncate(start + length);
}

//! The states of a sweep between two variables.
//!
//! Without hidden variables a state is one residue. With them it is the set of residues that their
//! values can leave, as in the subset construction (Rabin and Scott, 1959). Only the weakest of those
//! matter, so the set is kept as an antichain (De Wulf, Doyen, Henzinger and Raskin, 2006).

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::automaton::Automaton;
use crate::lists::Lists;

/// Stands for a state that has no model.
pub(super) const DEAD: u32 = u32::MAX;

/// Distinct states, numbered as they come.
#[derive(Default)]
pub(super) struct Layer {
    pub(super) states: Lists<u64>,
    numbers: HashTable<u32>,
}

impl Layer {
    pub(super) fn with_capacity(states: usize) -> Self {
        Layer { states: Lists::default(), numbers: HashTable::with_capacity(states) }
    }

    /// The number of the state with these residues.
    #[inline]
    pub(super) fn number(&mut self, residues: &[u64]) -> u32 {
        if residues.is_empty() {
            return DEAD;
        }
        let Layer { states, numbers } = self;
        let hash = |state: &[u64]| FxBuildHasher.hash_one(state);
        let is_same = |&number: &u32| states[number as usize].iter().eq(residues);
        match numbers.entry(hash(residues), is_same, |&number| hash(&states[number as usize])) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                states.push(residues.iter().copied());
                *place.insert(states.len() as u32 - 1).get()
            }
        }
    }
}

/// Sorts the residues, and drops each that another subsumes. Returns the steps taken.
pub(super) fn minimise(automaton: &Automaton, residues: &mut Vec<u64>) -> usize {
    let (mut kept, mut steps) = (Vec::with_capacity(residues.len()), 50);
    // A residue sorts after any that subsumes it.
    for residue in residues.chunks_exact(automaton.words).sorted_unstable() {
        steps += 30 + kept.len();
        if !kept.chunks_exact(automaton.words).any(|weak| automaton.subsumes(weak, residue)) {
            kept.extend_from_slice(residue);
        }
    }
    *residues = kept;
    steps
}

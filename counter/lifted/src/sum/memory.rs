//! What an evaluation remembers, and how its threads share that.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::forms::Key;
use super::{NodeId, Program};
use crate::number::Number;

/// The most bytes for any one store.
const MAX_ROOM: u64 = 1 << 29;

/// The values of nodes, under their keys. When it is full, the largest table goes.
pub struct Known<T> {
    /// For each node, its table and the bytes in that.
    tables: Vec<(FxHashMap<Key, T>, u64)>,
    bytes: u64,
    room: u64,
}

impl<T: Number> Known<T> {
    fn new(room: u64) -> Self {
        Known { tables: Vec::new(), bytes: 0, room: room.min(MAX_ROOM) }
    }

    #[inline]
    pub fn get(&self, id: NodeId, key: &Key) -> Option<&T> {
        self.tables.get(id)?.0.get(key)
    }

    pub fn insert(&mut self, id: NodeId, key: Key, value: T) {
        if self.bytes > self.room {
            let largest = self.tables.iter_mut().max_by_key(|table| table.1);
            self.bytes -= largest.map_or(0, |table| std::mem::take(table).1);
        }
        let bytes = (2 * size_of::<(Key, T)>() + 8 * value.words()) as u64;
        self.tables.resize_with(self.tables.len().max(id + 1), Default::default);
        self.tables[id].0.insert(key, value);
        self.tables[id].1 += bytes;
        self.bytes += bytes;
    }

    pub fn forget_tolerances(&mut self, program: &Program) {
        for (table, traits) in self.tables.iter_mut().zip(&program.traits) {
            self.bytes -= if traits.uses_tolerance { std::mem::take(table).1 } else { 0 };
        }
    }
}

/// What one thread remembers. Any thread can work at any desk.
pub struct Desk<T: Number> {
    pub known: Known<T>,
    pub tables: T::Tables,
}

impl<T: Number> Desk<T> {
    pub fn new(room: u64) -> Self {
        Desk { known: Known::new(room / 2), tables: T::tables(room / 2) }
    }
}

/// What the threads of an evaluation have in common.
pub struct Team<T: Number> {
    /// A desk for each thread that has no work.
    idle: Mutex<Vec<Desk<T>>>,
    /// The values that were slow to find.
    dear: Mutex<Known<T>>,
}

impl<T: Number> Team<T> {
    pub fn new(helpers: usize, room: u64) -> Self {
        let desks = (0..helpers).map(|_| Desk::new(room / 2 / helpers as u64));
        Team { idle: Mutex::new(desks.collect()), dear: Mutex::new(Known::new(room / 2)) }
    }

    pub fn idle(&self) -> MutexGuard<'_, Vec<Desk<T>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn dear(&self) -> MutexGuard<'_, Known<T>> {
        self.dear.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

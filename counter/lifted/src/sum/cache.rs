//! The values that an evaluation caches, and how its threads share them.

use std::sync::{Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use super::forms::Key;
use super::program::{NodeId, Program};
use crate::number::Number;
use crate::tuning::MAX_CACHE_BYTES;

/// The values of nodes, under their keys. When it is full, the table of the node with most bytes is
/// dropped.
pub struct Cache<T> {
    /// For each node, its table and the bytes in that.
    tables: Vec<(FxHashMap<Key, T>, u64)>,
    bytes: u64,
    capacity: u64,
}

impl<T: Number> Cache<T> {
    fn new(capacity: u64) -> Self {
        Cache { tables: Vec::new(), bytes: 0, capacity: capacity.min(MAX_CACHE_BYTES) }
    }

    #[inline]
    pub fn get(&self, id: NodeId, key: &Key) -> Option<&T> {
        self.tables.get(id)?.0.get(key)
    }

    pub fn insert(&mut self, id: NodeId, key: Key, value: T) {
        if self.bytes > self.capacity {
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
        for (table, dependencies) in self.tables.iter_mut().zip(&program.dependencies) {
            self.bytes -= if dependencies.uses_tolerance { std::mem::take(table).1 } else { 0 };
        }
    }
}

/// The caches that one thread works with. They pass from thread to thread.
pub struct Workspace<T: Number> {
    pub cache: Cache<T>,
    pub tables: T::Tables,
}

impl<T: Number> Workspace<T> {
    pub fn new(capacity: u64) -> Self {
        Workspace { cache: Cache::new(capacity / 2), tables: T::tables(capacity / 2) }
    }
}

/// What the threads of an evaluation have in common.
pub struct Pool<T: Number> {
    /// A workspace for each thread that has no work.
    spare: Mutex<Vec<Workspace<T>>>,
    /// The values that were slow to find.
    shared: Mutex<Cache<T>>,
}

impl<T: Number> Pool<T> {
    pub fn new(helpers: usize, capacity: u64) -> Self {
        let workspaces = (0..helpers).map(|_| Workspace::new(capacity / 2 / helpers as u64));
        Pool {
            spare: Mutex::new(workspaces.collect()),
            shared: Mutex::new(Cache::new(capacity / 2)),
        }
    }

    pub fn spare(&self) -> MutexGuard<'_, Vec<Workspace<T>>> {
        worlds_base::lock(&self.spare)
    }

    pub fn shared(&self) -> MutexGuard<'_, Cache<T>> {
        worlds_base::lock(&self.shared)
    }
}

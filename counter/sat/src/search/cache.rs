//! The component cache (Sang, Bacchus, Beame, Kautz and Pitassi, 2004): the values of finished
//! components, found by their exact keys, within a bound on memory.
//!
//! Every entry is true of its component whatever surrounds it, so threads and successive calls may
//! share one cache. Each shard has two generations: when the young one is full the old one is
//! dropped, and an old entry that is used again becomes young.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use hashbrown::HashTable;

use crate::tuning::CACHE_SHARDS;

/// Keeps the offsets of a generation's keys within 32 bits.
const MAX_GENERATION: usize = 1 << 31;

struct Entry<V> {
    hash: u32,
    start: u32,
    length: u32,
    /// The memory that the value holds elsewhere.
    bytes: u32,
    /// `None` if the component has no model.
    value: Option<V>,
}

struct Generation<V> {
    table: HashTable<Entry<V>>,
    keys: Vec<u8>,
    bytes: usize,
}

#[repr(align(128))]
struct Shard<V>(Mutex<[Generation<V>; 2]>);

impl<V> Shard<V> {
    #[inline]
    fn lock(&self) -> MutexGuard<'_, [Generation<V>; 2]> {
        worlds_base::lock(&self.0)
    }
}

pub(super) struct Cache<V> {
    shards: Vec<Shard<V>>,
    generation_bytes: AtomicUsize,
}

/// Spreads the half of a hash that entries keep over the bits that the table reads.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<V> Default for Generation<V> {
    fn default() -> Self {
        Generation { table: HashTable::new(), keys: Vec::new(), bytes: 0 }
    }
}

impl<V> Generation<V> {
    #[inline]
    fn find(&self, hash: u32, key: &[u8]) -> Option<&Entry<V>> {
        self.table.find(spread(hash), |entry| {
            entry.hash == hash && self.keys[entry.start as usize..][..entry.length as usize] == *key
        })
    }
}

impl<V: Clone> Cache<V> {
    pub(super) fn new(bytes: usize) -> Self {
        let shards = (0..CACHE_SHARDS).map(|_| Shard(Mutex::default())).collect();
        let cache = Cache { shards, generation_bytes: AtomicUsize::new(0) };
        cache.set_bound(bytes);
        cache
    }

    /// Changes the bound on memory, and drops the generations that no longer fit.
    pub(super) fn set_bound(&self, bytes: usize) {
        let limit = (bytes / CACHE_SHARDS / 2).min(MAX_GENERATION);
        self.generation_bytes.store(limit, Relaxed);
        for shard in &self.shards {
            for generation in shard.lock().iter_mut().filter(|held| held.bytes > limit) {
                *generation = Generation::default();
            }
        }
    }

    #[cfg(test)]
    pub(super) fn bytes(&self) -> usize {
        let held = |shard: &Shard<V>| shard.lock().iter().map(|held| held.bytes).sum::<usize>();
        self.shards.iter().map(held).sum()
    }

    #[inline]
    pub(super) fn get(&self, hash: u64, key: &[u8]) -> Option<Option<V>> {
        let mut shard = self.shard(hash);
        if let Some(entry) = shard[0].find(hash as u32, key) {
            return Some(entry.value.clone());
        }
        let entry = shard[1].find(hash as u32, key)?;
        let (value, bytes) = (entry.value.clone(), entry.bytes as usize);
        self.add(&mut shard, hash as u32, key, value.clone(), bytes);
        Some(value)
    }

    /// Records a value that holds `bytes` of memory outside itself.
    #[inline]
    pub(super) fn insert(&self, hash: u64, key: &[u8], value: Option<V>, bytes: usize) {
        self.add(&mut self.shard(hash), hash as u32, key, value, bytes);
    }

    #[inline]
    fn shard(&self, hash: u64) -> MutexGuard<'_, [Generation<V>; 2]> {
        self.shards[(hash >> 40) as usize % CACHE_SHARDS].lock()
    }

    fn add(
        &self,
        shard: &mut [Generation<V>; 2],
        hash: u32,
        key: &[u8],
        value: Option<V>,
        bytes: usize,
    ) {
        // A table that has just doubled is less than half full.
        let cost = key.len() + bytes + 2 * size_of::<Entry<V>>();
        let limit = self.generation_bytes.load(Relaxed);
        if cost > limit {
            return;
        }
        if shard[0].bytes + cost > limit {
            shard[1] = std::mem::take(&mut shard[0]);
        }
        let young = &mut shard[0];
        let (start, length) = (young.keys.len() as u32, key.len() as u32);
        young.keys.extend_from_slice(key);
        young.bytes += cost;
        let entry = Entry { hash, start, length, bytes: bytes as u32, value };
        young.table.insert_unique(spread(hash), entry, |entry| spread(entry.hash));
    }
}

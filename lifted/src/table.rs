//! Numbering and grouping.

use std::hash::Hash;
use std::ops::Deref;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

/// Distinct values, numbered in order of arrival.
#[derive(Clone, Debug)]
pub struct Table<T> {
    values: Vec<T>,
    indices: FxHashMap<T, usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { values: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn intern(&mut self, value: T) -> usize {
        *self.indices.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }

    pub fn find(&self, value: &T) -> Option<usize> {
        self.indices.get(value).copied()
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values
    }
}

/// Groups `items` so that no two groups share a key. Both levels keep the order of the input.
pub fn connected<T, K: Eq + Hash, Keys: IntoIterator<Item = K>>(
    items: Vec<T>,
    mut keys: impl FnMut(&T) -> Keys,
) -> Vec<Vec<T>> {
    let (mut sets, mut first) = (UnionFind::new(items.len()), FxHashMap::default());
    for (index, item) in items.iter().enumerate() {
        for key in keys(item) {
            sets.union(*first.entry(key).or_insert(index), index);
        }
    }
    let (mut roots, mut groups) = (Table::default(), Vec::new());
    for (index, item) in items.into_iter().enumerate() {
        let group = roots.intern(sets.find_mut(index));
        groups.resize_with(roots.len(), Vec::new);
        groups[group].push(item);
    }
    groups
}

//! Numbering and grouping.

use std::hash::Hash;
use std::ops::Deref;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_language::independent_groups;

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
    keys: impl FnMut(&T) -> Keys,
) -> Vec<Vec<T>> {
    let groups = independent_groups(items.iter().map(keys));
    let mut items = items.into_iter().map(Some).collect_vec();
    let take = |group: Vec<usize>| group.into_iter().filter_map(|i| items[i].take()).collect();
    groups.into_iter().map(take).collect()
}

//! Splitting formulas into parts that share no symbol.

use std::hash::Hash;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

/// Groups items, given the keys of each, such as its symbols, so that no key occurs in two groups.
/// Each group lists its items in order, and the groups are in the order of their first items.
pub fn independent_groups(
    items: impl IntoIterator<Item: IntoIterator<Item: Hash + Eq>, IntoIter: ExactSizeIterator>,
) -> Vec<Vec<usize>> {
    let items = items.into_iter();
    let mut classes = UnionFind::<usize>::new(items.len());
    let mut first_user = FxHashMap::default();
    for (item, keys) in items.enumerate() {
        for key in keys {
            classes.union(item, *first_user.entry(key).or_insert(item));
        }
    }
    let mut groups = Vec::<Vec<usize>>::new();
    let mut group_of = FxHashMap::default();
    for (item, class) in classes.into_labeling().into_iter().enumerate() {
        let group = *group_of.entry(class).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group].push(item);
    }
    groups
}

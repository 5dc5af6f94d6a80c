//! Splitting formulas into parts that share no symbol.

use std::collections::BTreeSet;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::Symbol;

/// Groups items, given the symbols of each, so that no symbol occurs in two groups. Each group
/// lists its items in order, and the groups are in the order of their first items.
pub fn independent_groups(symbols: &[BTreeSet<Symbol>]) -> Vec<Vec<usize>> {
    let mut classes = UnionFind::<usize>::new(symbols.len());
    let mut first_user = FxHashMap::default();
    for (item, symbols) in symbols.iter().enumerate() {
        for symbol in symbols {
            classes.union(item, *first_user.entry(symbol).or_insert(item));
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

//! Grouping items by what they share.

use std::collections::BTreeSet;
use std::hash::Hash;

use itertools::Itertools;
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

/// What connects one item to others.
pub(super) struct Links<T> {
    /// Items that share one of these belong together.
    pub ties: Vec<T>,
    /// Groups may share these, so long as that closes no cycle.
    pub joints: Vec<usize>,
}

/// The items, in groups that share no tie and lie on no cycle of joints.
pub(super) fn dependent_groups<T: Clone + Hash + Eq>(links: &[Links<T>]) -> Vec<Vec<usize>> {
    let tied = independent_groups(links.iter().map(|links| links.ties.clone()));
    let (mut numbers, mut edges) = (FxHashMap::default(), Vec::new());
    for (group, items) in tied.iter().enumerate() {
        for joint in items.iter().flat_map(|&item| &links[item].joints).unique() {
            let next = tied.len() + numbers.len();
            edges.push([group, *numbers.entry(joint).or_insert(next)]);
        }
    }
    let mut cyclic = vec![BTreeSet::new(); tied.len()];
    for [group, joint] in without_trees(&edges, tied.len() + numbers.len()) {
        cyclic[group].insert(joint);
    }
    let items =
        |groups: Vec<usize>| groups.iter().flat_map(|&g| &tied[g]).copied().sorted().collect();
    independent_groups(&cyclic).into_iter().map(items).collect()
}

/// The edges that remain once vertices of degree 1 have been removed, over and over.
fn without_trees(edges: &[[usize; 2]], vertices: usize) -> impl Iterator<Item = [usize; 2]> {
    // Of a vertex with one neighbour left, the exclusive or of its neighbours is that neighbour.
    let (mut degree, mut neighbours) = (vec![0usize; vertices], vec![0; vertices]);
    for &[a, b] in edges {
        for (from, to) in [(a, b), (b, a)] {
            degree[from] += 1;
            neighbours[from] ^= to;
        }
    }
    for mut leaf in 0..vertices {
        while degree[leaf] == 1 {
            let next = neighbours[leaf];
            degree[leaf] = 0;
            degree[next] -= 1;
            neighbours[next] ^= leaf;
            leaf = next;
        }
    }
    edges.iter().copied().filter(move |edge| edge.iter().all(|&vertex| degree[vertex] > 0))
}

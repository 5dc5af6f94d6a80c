//! Comparing multisets.

use petgraph::algo::maximum_matching;
use petgraph::graph::UnGraph;

/// Whether each member of `small` can be given its own member of `large` that is at least as great.
pub fn embeds<T: Copy>(small: &[T], large: &[T], at_most: impl Fn(T, T) -> bool) -> bool {
    let pairs = itertools::iproduct!(0..small.len(), 0..large.len());
    let edges = pairs.filter(|&(i, j)| at_most(small[i], large[j]));
    let graph = UnGraph::<(), (), usize>::from_edges(edges.map(|(i, j)| (i, small.len() + j)));
    maximum_matching(&graph).len() == small.len()
}

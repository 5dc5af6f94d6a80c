//! The order in which elements are divided by their atoms. It is the reverse of a minimum-degree
//! elimination order, so that what is left always depends on only a few of the atoms before it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::Reason;
use crate::normal_form::logic::{Logic, Relation};

/// The relations that one formula joins, and the weight of that edge. Hard formulas weigh double,
/// so that their atoms go first and force many others.
pub type Edge = (BTreeSet<Relation>, usize);

/// Eliminates a relation of least degree, again and again. A degree counts a neighbour once for each
/// edge that joins them.
pub fn ranks(
    edges: impl IntoIterator<Item = Edge>,
    logic: &mut Logic,
) -> Result<BTreeMap<Relation, usize>, Reason> {
    let mut graph = Graph::default();
    edges.into_iter().collect::<BTreeSet<_>>().into_iter().for_each(|edge| graph.add(edge));
    let mut ranks = BTreeMap::new();
    while let Some((_, relation)) = graph.queue.pop_last() {
        let edges = graph.vertices.remove(&relation).unwrap_or_default().1;
        let mut merged = (BTreeSet::new(), 1);
        for index in edges {
            let (members, weight) = std::mem::take(&mut graph.edges[index]);
            for &member in members.iter().filter(|&&member| member != relation) {
                graph.change(member, |degree| degree - weight * (members.len() - 1));
                merged.0.insert(member);
            }
            merged.1 = merged.1.max(weight);
        }
        logic.spend(2 * merged.0.len())?;
        graph.add(merged);
        ranks.insert(relation, graph.vertices.len());
    }
    Ok(ranks)
}

#[derive(Default)]
struct Graph {
    /// Those that have been merged are empty.
    edges: Vec<Edge>,
    /// The degree and the edges of each relation that is left.
    vertices: BTreeMap<Relation, (usize, Vec<usize>)>,
    queue: BTreeSet<(Reverse<usize>, Relation)>,
}

impl Graph {
    fn change(&mut self, relation: Relation, to: impl Fn(usize) -> usize) -> &mut Vec<usize> {
        let (degree, edges) = self.vertices.entry(relation).or_default();
        self.queue.remove(&(Reverse(*degree), relation));
        *degree = to(*degree);
        self.queue.insert((Reverse(*degree), relation));
        edges
    }

    fn add(&mut self, (members, weight): Edge) {
        let index = self.edges.len();
        for &member in &members {
            self.change(member, |degree| degree + weight * (members.len() - 1)).push(index);
        }
        self.edges.push((members, weight));
    }
}

//! The tree decomposition that an elimination order gives (its elimination tree).

use std::mem::take;

use worlds_base::{Meter, Stop};

use super::graph::Graph;
use crate::lists::Lists;

/// A forest of bags of vertices. Each edge of the graph lies within a bag, and the bags that hold any
/// one vertex are connected.
pub(super) struct TreeDecomposition {
    pub bags: Lists<u32>,
    /// For each bag, the bags next to it.
    pub adjacent: Lists<usize>,
}

impl TreeDecomposition {
    /// Each vertex of `order` gets a bag, with the neighbours that it has when it is eliminated. The
    /// bag's parent is that of the first of them to go. Once the bags hold `limit` vertices in all,
    /// the rest of the graph is one bag.
    pub fn new(
        graph: &Graph,
        order: &[u32],
        limit: usize,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let mut ranks = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&vertex, rank)| ranks[vertex as usize] = rank);
        // For each rank, the ranks of the neighbours that its children have passed on to it.
        let mut inherited: Vec<Vec<u32>> = vec![Vec::new(); order.len()];
        let (mut bags, mut links) = (Lists::<u32>::default(), Vec::new());
        for (rank, &vertex) in order.iter().enumerate() {
            if bags.items().len() > limit {
                bags.push(order[rank..].iter().copied());
                break;
            }
            let mut later = take(&mut inherited[rank]);
            let own = graph[vertex as usize].iter().map(|&near| ranks[near as usize]);
            later.extend(own.filter(|&near| near as usize > rank));
            meter.tick(100 + 10 * later.len() as u64)?;
            later.sort();
            later.dedup();
            if let Some((&parent, rest)) = later.split_first() {
                links.push((rank, parent as usize));
                inherited[parent as usize].extend(rest);
            }
            let mut bag: Vec<u32> = later.iter().map(|&rank| order[rank as usize]).collect();
            bag.push(vertex);
            bag.sort_unstable();
            bags.push(bag);
        }
        let links = links.iter().map(|&(child, parent)| (child, parent.min(bags.len() - 1)));
        let adjacent = Lists::grouped(bags.len(), links.flat_map(|(a, b)| [(a, b), (b, a)]));
        Ok(TreeDecomposition { bags, adjacent })
    }

    /// One less than the size of the largest bag.
    pub fn width(&self) -> u32 {
        self.bags.iter().map(|bag| bag.len() as u32 - 1).max().unwrap_or(0)
    }

    /// The logarithm of a guess at the size of the search. Propagation and satisfied clauses leave
    /// far fewer than `2^k` cases for a bag of `k` variables, so it counts `2^(k/2)`.
    pub fn cost(&self) -> f64 {
        let widest = f64::from(self.width()) / 2.0;
        let cases = self.bags.iter().map(|bag| (bag.len() as f64 / 2.0 - widest).exp2());
        widest + cases.sum::<f64>().log2()
    }
}

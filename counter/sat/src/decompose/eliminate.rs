//! Elimination orders: greedy min-fill (Rose, 1972) and nested dissection (George, 1973).
//!
//! To eliminate a vertex is to make its neighbours a clique and remove it. The edges that this adds
//! are its *fill*. Both orders start greedily. Dissection takes over at the first vertex that is not
//! safe to eliminate, and min-fill hands over to it only if it runs out of steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use feral_metis::{CscPattern, MetisOptions, metis_order_full};
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use worlds_base::{Meter, Stop};

use super::graph::Graph;
use crate::bits::{Chunk, bit, chunks, members};
use crate::tuning::{DISSECTION_LEAF, STEPS_PER_DISSECTED_EDGE, STEPS_PER_DISSECTED_VERTEX};

/// How to order the vertices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heuristic {
    MinFill,
    Dissection,
}

/// What is left of a graph as its vertices are eliminated.
#[derive(Clone)]
pub(super) struct Elimination {
    vertices: Vec<Vertex>,
    /// The vertices that are gone, in order.
    order: Vec<u32>,
    /// The vertices whose fill has changed since they were last queued.
    changed: Vec<u32>,
}

#[derive(Clone, Default)]
struct Vertex {
    /// Its neighbours, sorted by word.
    near: Vec<Chunk>,
    degree: u64,
    /// The edges between its neighbours.
    triangles: u64,
    is_changed: bool,
    is_gone: bool,
}

impl Vertex {
    fn fill(&self) -> u64 {
        self.degree * self.degree.saturating_sub(1) / 2 - self.triangles
    }

    fn neighbours(&self) -> impl Iterator<Item = usize> {
        self.near.iter().flat_map(|chunk| chunk.members())
    }

    fn word(&self, word: u32) -> u64 {
        self.near.binary_search_by_key(&word, |c| c.word).map_or(0, |at| self.near[at].bits)
    }

    /// Adds a neighbour that is absent, or removes one that is present.
    fn toggle(&mut self, other: usize) {
        let (word, bits) = ((other / 64) as u32, bit(other));
        match self.near.binary_search_by_key(&word, |chunk| chunk.word) {
            Ok(at) if self.near[at].bits == bits => _ = self.near.remove(at),
            Ok(at) => self.near[at].bits ^= bits,
            Err(at) => self.near.insert(at, Chunk { word, bits }),
        }
    }

    /// The neighbours that two vertices share, and the steps that it takes to find them.
    fn shared<'a>(&'a self, other: &'a Vertex) -> (impl Iterator<Item = Chunk>, u64) {
        let (few, many) =
            if self.near.len() <= other.near.len() { (self, other) } else { (other, self) };
        let both = |chunk: &Chunk| Chunk { bits: chunk.bits & many.word(chunk.word), ..*chunk };
        (few.near.iter().map(both), 10 + 5 * few.near.len() as u64)
    }
}

impl Elimination {
    pub fn new(graph: &Graph, meter: &mut Meter) -> Result<Self, Stop> {
        let vertex = |near: &[u32]| Vertex {
            near: chunks(near.iter().map(|&other| other as usize)).collect(),
            degree: near.len() as u64,
            is_changed: true,
            ..Vertex::default()
        };
        let mut vertices = graph.iter().map(vertex).collect_vec();
        for (a, near) in graph.iter().enumerate() {
            for b in near.iter().map(|&b| b as usize).take_while(|&b| b < a) {
                let (shared, steps) = vertices[a].shared(&vertices[b]);
                let shared = shared.map(|chunk| u64::from(chunk.bits.count_ones())).sum::<u64>();
                [a, b].into_iter().for_each(|end| vertices[end].triangles += shared);
                meter.tick(steps)?;
            }
        }
        // Each triangle at a vertex was seen from both of its edges there.
        vertices.iter_mut().for_each(|vertex| vertex.triangles /= 2);
        Ok(Elimination { vertices, order: Vec::new(), changed: (0..graph.len() as u32).collect() })
    }

    /// An order of all the vertices. The greedy part gets `steps`, and `seed` breaks ties.
    pub fn order(
        mut self,
        heuristic: Heuristic,
        seed: u64,
        steps: u64,
        meter: &mut Meter,
    ) -> Result<Vec<u32>, Stop> {
        let mut random = SmallRng::seed_from_u64(seed);
        let ties: Vec<u32> = self.vertices.iter().map(|_| random.random()).collect();
        let (mut queue, deadline) = (BinaryHeap::new(), meter.total() + steps);
        while meter.total() < deadline {
            meter.tick(40 * self.changed.len() as u64)?;
            for index in self.changed.drain(..) {
                let vertex = &mut self.vertices[index as usize];
                vertex.is_changed = false;
                queue.push(Reverse((vertex.fill(), vertex.degree, ties[index as usize], index)));
            }
            let Some(Reverse((fill, degree, _, index))) = queue.pop() else { break };
            let vertex = &self.vertices[index as usize];
            if vertex.is_gone || (fill, degree) != (vertex.fill(), vertex.degree) {
                continue;
            }
            // Eliminating a vertex without fill, or with two neighbours, cannot raise the width.
            if heuristic == Heuristic::Dissection && fill > 0 && degree > 2 {
                break;
            }
            self.eliminate(index as usize, meter)?;
        }
        self.dissect(seed, meter)
    }

    fn touch(&mut self, index: usize) -> &mut Vertex {
        let vertex = &mut self.vertices[index];
        if !std::mem::replace(&mut vertex.is_changed, true) {
            self.changed.push(index as u32);
        }
        vertex
    }

    fn eliminate(&mut self, index: usize, meter: &mut Meter) -> Result<(), Stop> {
        let (near, mut shared) = (self.vertices[index].near.clone(), Vec::new());
        let neighbours = self.vertices[index].neighbours().collect_vec();
        for &a in &neighbours {
            if self.vertices[index].fill() == 0 {
                break;
            }
            meter.tick(5 * near.len() as u64)?;
            for chunk in &near {
                let strangers =
                    members(chunk.word, chunk.bits & !self.vertices[a].word(chunk.word));
                strangers
                    .filter(|&b| b > a)
                    .for_each(|b| meter.charge(self.connect(a, b, &mut shared)));
            }
        }
        for &other in &neighbours {
            let vertex = self.touch(other);
            vertex.toggle(index);
            vertex.degree -= 1;
            vertex.triangles -= neighbours.len() as u64 - 1;
        }
        self.vertices[index] = Vertex { is_gone: true, ..Vertex::default() };
        self.order.push(index as u32);
        meter.tick(100 + 15 * neighbours.len() as u64)
    }

    /// Adds an edge, which closes a triangle with each shared neighbour. Returns the steps taken.
    fn connect(&mut self, a: usize, b: usize, buffer: &mut Vec<usize>) -> u64 {
        let (chunks, steps) = self.vertices[a].shared(&self.vertices[b]);
        buffer.clear();
        chunks.for_each(|chunk| buffer.extend(chunk.members()));
        buffer.iter().for_each(|&third| self.touch(third).triangles += 1);
        for (end, other) in [(a, b), (b, a)] {
            let vertex = self.touch(end);
            vertex.toggle(other);
            vertex.degree += 1;
            vertex.triangles += buffer.len() as u64;
        }
        steps + 30 + 2 * buffer.len() as u64
    }

    /// Completes the order by multilevel nested dissection (Karypis and Kumar, 1998).
    fn dissect(mut self, seed: u64, meter: &mut Meter) -> Result<Vec<u32>, Stop> {
        let left = self.vertices.iter().positions(|vertex| !vertex.is_gone).collect_vec();
        let mut places = vec![0; self.vertices.len()];
        left.iter().zip(0..).for_each(|(&vertex, place)| places[vertex] = place);
        let (mut starts, mut neighbours) = (vec![0], Vec::new());
        for vertex in left.iter().map(|&vertex| take(&mut self.vertices[vertex])) {
            neighbours.extend(vertex.neighbours().map(|other| places[other]));
            starts.push(i32::try_from(neighbours.len()).map_err(|_| Stop::Memory)?);
        }
        let levels = u64::from((left.len() / DISSECTION_LEAF as usize + 1).ilog2()) + 1;
        let edges = neighbours.len() / 2;
        let level = STEPS_PER_DISSECTED_EDGE * edges + STEPS_PER_DISSECTED_VERTEX * left.len();
        meter.tick(levels * level as u64)?;
        let pattern =
            CscPattern::new(left.len(), &starts, &neighbours).expect("the lists are sorted");
        let options =
            MetisOptions { seed, nd_to_amd_switch: DISSECTION_LEAF, ..MetisOptions::default() };
        // The graph is valid, so only its size can be refused.
        let (order, ..) = metis_order_full(&pattern, &options).map_err(|_| Stop::Memory)?;
        self.order.extend(order.into_iter().map(|place| left[place as usize] as u32));
        Ok(self.order)
    }
}

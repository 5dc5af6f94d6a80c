//! Canonical forms of sets of marked atoms, by individualisation and refinement.
//!
//! A form is the whole structure, relabelled, so equal forms prove isomorphism. Hashes only steer
//! the refinement. The general libraries do not fit: nauty's bindings need libclang, and both they
//! and `canonical-form` allocate a graph for each structure, of which we have millions of tiny ones.

use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

use super::group::{Group, Point, transpose};

/// A set of small numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Bits(SmallVec<[u64; 2]>);

impl Bits {
    pub fn new(capacity: usize) -> Self {
        Bits(SmallVec::from_elem(0, capacity.div_ceil(64)))
    }

    pub fn insert(&mut self, number: usize) {
        self.0[number / 64] |= 1 << (number % 64);
    }

    pub fn contains(&self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 == 1
    }
}

/// An atom with a mark.
#[derive(Clone, Copy)]
pub(crate) struct Fact {
    pub atom: u32,
    pub mark: u32,
}

/// An ordered partition of the points.
#[derive(Clone, Default)]
struct Partition {
    order: Vec<Point>,
    /// For each point, where its cell starts in `order`.
    cell: Vec<Point>,
}

impl Partition {
    fn end(&self, start: usize) -> usize {
        let same = |&&point: &&Point| self.cell[point as usize] as usize == start;
        start + 1 + self.order[start + 1..].iter().take_while(same).count()
    }
}

/// Past this many nodes the search settles for the best form so far. That can miss a merge, but
/// cannot make a wrong one.
const NODES: usize = 10_000;

pub(crate) struct Canoniser<'a> {
    group: &'a Group,
    marks: usize,
    /// The partition at each depth of the search. The first holds the group's orbits.
    partitions: Vec<Partition>,
    colours: Vec<u64>,
    given: Bits,
    path: Vec<Point>,
    nodes: usize,
    automorphisms: Vec<Vec<Point>>,
    best: Option<Bits>,
    best_path: Vec<Point>,
    /// Where the canonical relabelling takes each point.
    pub labels: Vec<Point>,
    /// About the nanoseconds spent so far.
    pub work: u64,
}

fn mix(hash: u64, value: u32) -> u64 {
    let product = (hash ^ u64::from(value)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

impl<'a> Canoniser<'a> {
    /// For the subgroup that `swaps` generate, and facts whose marks are below `marks`.
    pub fn new(group: &'a Group, swaps: &[bool], marks: usize) -> Self {
        let order: Vec<_> = (0..swaps.len() as Point).collect();
        let mut cell = order.clone();
        (1..cell.len()).filter(|&p| swaps[p - 1]).for_each(|p| cell[p] = cell[p - 1]);
        Canoniser {
            group,
            marks,
            partitions: vec![Partition { order, cell }],
            colours: vec![0; swaps.len()],
            given: Bits::default(),
            path: Vec::new(),
            nodes: 0,
            automorphisms: Vec::new(),
            best: None,
            best_path: Vec::new(),
            labels: Vec::new(),
            work: 0,
        }
    }

    /// The least relabelling of `facts` that the search reaches. It is the same for isomorphic ones.
    pub fn form(&mut self, facts: &[Fact]) -> Bits {
        self.given = Bits::new(self.marks * self.group.shapes.len());
        facts
            .iter()
            .for_each(|f| self.given.insert(f.atom as usize * self.marks + f.mark as usize));
        self.automorphisms.clear();
        self.nodes = 0;
        self.search(facts);
        self.best.take().expect("a search reaches a leaf")
    }

    fn place(&self, fact: Fact, map: impl Fn(Point) -> Point) -> usize {
        self.group.image(fact.atom as usize, map) * self.marks + fact.mark as usize
    }

    /// Searches below `path`, and returns the depth at which to go on.
    fn search(&mut self, facts: &[Fact]) -> usize {
        let depth = self.path.len();
        self.nodes += 1;
        self.partitions.resize_with(self.partitions.len().max(depth + 2), Partition::default);
        let mut partition = std::mem::take(&mut self.partitions[depth + 1]);
        partition.order.clone_from(&self.partitions[depth].order);
        partition.cell.clone_from(&self.partitions[depth].cell);
        if let Some(&chosen) = self.path.last() {
            let start = partition.cell[chosen as usize] as usize;
            let end = partition.end(start);
            partition.order[start..end].sort_unstable_by_key(|&point| point != chosen);
            let rest = &partition.order[start + 1..end];
            rest.iter().for_each(|&point| partition.cell[point as usize] += 1);
        }
        self.refine(facts, &mut partition);
        let target = self.target(facts, &mut partition);
        self.partitions[depth + 1] = partition;
        let Some((start, end)) = target else { return self.leaf(facts) };
        for next in start..end {
            if next > start && (self.nodes > NODES || self.is_repeat(start, next)) {
                continue;
            }
            self.path.push(self.partitions[depth + 1].order[next]);
            let resume = self.search(facts);
            self.path.pop();
            if resume < depth {
                return resume;
            }
        }
        depth
    }

    /// Splits cells until the points of each meet the other cells alike.
    fn refine(&mut self, facts: &[Fact], partition: &mut Partition) {
        let points = partition.order.len();
        loop {
            self.work += 6 * (facts.len() + points) as u64;
            self.colours.fill(0);
            for fact in facts {
                let shape = &self.group.shapes[fact.atom as usize];
                let seed = mix(u64::from(fact.mark + 1) << 32, shape.relation);
                let mut hash =
                    shape.points.iter().fold(seed, |h, &p| mix(h, partition.cell[p as usize]));
                for &point in &shape.points {
                    let colour = &mut self.colours[point as usize];
                    *colour = colour.wrapping_add(hash);
                    hash = hash.rotate_left(23);
                }
            }
            let (mut start, mut split, mut discrete) = (0, false, true);
            while start < points {
                let end = partition.end(start);
                let colour = |point: Point| self.colours[point as usize];
                partition.order[start..end].sort_unstable_by_key(|&point| colour(point));
                for place in start + 1..end {
                    let (before, point) = (partition.order[place - 1], partition.order[place]);
                    let alike = colour(before) == colour(point);
                    partition.cell[point as usize] =
                        if alike { partition.cell[before as usize] } else { place as Point };
                    (split, discrete) = (split || !alike, discrete && !alike);
                }
                start = end;
            }
            if discrete || !split {
                return;
            }
        }
    }

    /// The smallest cell to branch on. A cell of twins, whose order cannot matter, is split at once.
    fn target(&mut self, facts: &[Fact], partition: &mut Partition) -> Option<(usize, usize)> {
        let (mut start, mut target) = (0, None::<(usize, usize)>);
        while start < partition.order.len() {
            let end = partition.end(start);
            if end - start > 1 && self.are_twins(facts, &partition.order[start..end]) {
                (start..end).for_each(|i| partition.cell[partition.order[i] as usize] = i as Point);
            } else if end - start > 1 && target.is_none_or(|(from, to)| end - start < to - from) {
                target = Some((start, end));
            }
            start = end;
        }
        target
    }

    /// A transposition and a cycle generate every permutation of a cell.
    fn are_twins(&mut self, facts: &[Fact], cell: &[Point]) -> bool {
        self.work += 4 * facts.len() as u64;
        let swap = |point| transpose(point, cell[0], cell[1]);
        if !facts.iter().all(|&fact| self.given.contains(self.place(fact, swap))) {
            return false;
        }
        if cell.len() == 2 {
            return true;
        }
        self.colours.iter_mut().zip(0..).for_each(|(image, point)| *image = point);
        (0..cell.len())
            .for_each(|i| self.colours[cell[i] as usize] = cell[(i + 1) % cell.len()].into());
        let cycle = |point: Point| self.colours[point as usize] as Point;
        facts.iter().all(|&fact| self.given.contains(self.place(fact, cycle)))
    }

    /// Whether an automorphism that fixes the path takes an earlier branch to this one.
    fn is_repeat(&mut self, start: usize, next: usize) -> bool {
        let order = &self.partitions[self.path.len() + 1].order;
        let fixes = |map: &&Vec<Point>| self.path.iter().all(|&point| map[point as usize] == point);
        let mut orbits = None;
        for map in self.automorphisms.iter().filter(fixes) {
            self.work += 5 * order.len() as u64;
            let orbits = orbits.get_or_insert_with(|| UnionFind::new(order.len()));
            for &point in order {
                orbits.union(point, map[point as usize]);
            }
        }
        orbits
            .is_some_and(|orbits| order[start..next].iter().any(|&p| orbits.equiv(p, order[next])))
    }

    fn leaf(&mut self, facts: &[Fact]) -> usize {
        self.work += 50 + 4 * facts.len() as u64 + self.given.0.len() as u64;
        let Partition { order, cell } = &self.partitions[self.path.len() + 1];
        let mut form = Bits::new(self.marks * self.group.shapes.len());
        facts.iter().for_each(|&fact| form.insert(self.place(fact, |point| cell[point as usize])));
        if self.best.as_ref() == Some(&form) {
            // The branch where the two paths part mirrors one that is finished.
            self.automorphisms
                .push(self.labels.iter().map(|&label| order[label as usize]).collect());
            return self.path.iter().zip(&self.best_path).take_while(|(a, b)| a == b).count();
        }
        if self.best.as_ref().is_none_or(|best| form < *best) {
            self.best = Some(form);
            self.labels.clone_from(cell);
            self.best_path.clone_from(&self.path);
        }
        self.path.len()
    }
}

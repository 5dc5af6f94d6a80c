//! The permutations that map the worlds of a subtheory to its worlds, and how they move atoms.

use smallvec::SmallVec;
use worlds_counter::Var;
use worlds_ground::{Atoms, Subtheory};
use worlds_language::Symbol;

use super::positions::PositionClasses;

/// An element as seen by one class of positions: `class * n + element`.
pub(crate) type Point = u32;

/// An atom as a tuple of points.
pub(crate) struct PointTuple {
    /// Its index in [`Atoms::symbols`].
    pub symbol: u32,
    /// The atom's number is this, plus its points read as digits in base N.
    offset: u32,
    pub points: SmallVec<[Point; 4]>,
}

/// The product, over the classes of positions, of all permutations of the unpinned elements.
pub(crate) struct Group {
    pub n: usize,
    pub atoms: Vec<PointTuple>,
    /// Whether each point may change places with the next. These transpositions generate the group.
    pub swaps: Vec<bool>,
}

impl Group {
    pub fn new(subtheory: &Subtheory, atoms: &Atoms) -> Self {
        let (n, classes) = (subtheory.n, PositionClasses::infer(subtheory));
        let mut free = vec![n; classes.count];
        for (&name, &element) in &subtheory.pins {
            let class = classes.of(Symbol::Const(name), 0);
            free[class] = free[class].min(element);
        }
        let swaps = free.iter().flat_map(|&free| (0..n).map(move |e| e + 1 < free)).collect();
        let mut group = Group { n, atoms: Vec::with_capacity(atoms.count()), swaps };
        for (index, of) in atoms.symbols.iter().enumerate() {
            let starts: Vec<_> =
                (0..of.positions()).map(|i| classes.of(of.symbol, i) * n).collect();
            for atom in of.atoms.clone() {
                let tuple = atoms.decode(atom).1;
                let points = tuple.iter().zip(&starts).map(|(e, start)| (start + e) as Point);
                let mut tuple =
                    PointTuple { symbol: index as u32, offset: 0, points: points.collect() };
                tuple.offset = (atom as u32).wrapping_sub(group.number(&tuple, |point| point));
                group.atoms.push(tuple);
            }
        }
        group
    }

    fn number(&self, tuple: &PointTuple, map: impl Fn(Point) -> Point) -> u32 {
        let digit =
            |number: u32, &point| number.wrapping_mul(self.n as u32).wrapping_add(map(point));
        tuple.points.iter().fold(0, digit).wrapping_add(tuple.offset)
    }

    /// The atom that a permutation in the group takes `atom` to.
    pub fn image(&self, atom: usize, map: impl Fn(Point) -> Point) -> usize {
        self.number(&self.atoms[atom], map) as usize
    }

    /// For each point, whether one of `atoms` names it.
    pub fn touched(&self, atoms: &[Var]) -> Vec<bool> {
        let mut touched = vec![false; self.swaps.len()];
        let points = atoms.iter().flat_map(|atom| &self.atoms[atom.index()].points);
        points.for_each(|&point| touched[point as usize] = true);
        touched
    }

    /// [`Group::swaps`] for the permutations that also map the set `atoms` to itself.
    pub fn stabiliser(&self, atoms: &[Var]) -> Vec<bool> {
        let mut inside = vec![false; self.atoms.len()];
        atoms.iter().for_each(|atom| inside[atom.index()] = true);
        let mut swaps = self.swaps.clone();
        for atom in atoms.iter().map(|atom| atom.index()) {
            for &point in &self.atoms[atom].points {
                for low in point.saturating_sub(1)..=point {
                    let swap = &mut swaps[low as usize];
                    *swap = *swap && inside[self.image(atom, |p| transpose(p, low, low + 1))];
                }
            }
        }
        swaps
    }
}

pub(crate) fn transpose(point: Point, a: Point, b: Point) -> Point {
    match point {
        _ if point == a => b,
        _ if point == b => a,
        _ => point,
    }
}

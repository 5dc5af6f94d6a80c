//! The permutations that map the worlds of a task to its worlds, and how they move atoms.

use smallvec::SmallVec;
use worlds_counter::Var;
use worlds_language::Symbol;

use super::sorts::Sorts;
use crate::atoms::Atoms;
use crate::task::Task;

/// An element of a sort: `sort * n + element`.
pub(crate) type Point = u32;

/// An atom as the group sees it.
pub(crate) struct Shape {
    /// Its index in [`Atoms::relations`].
    pub relation: u32,
    /// Its number is this, plus its points read as digits in base N.
    offset: u32,
    pub points: SmallVec<[Point; 4]>,
}

/// For each sort, all permutations of the elements that no constant is pinned to.
pub(crate) struct Group {
    pub n: usize,
    pub shapes: Vec<Shape>,
    /// Whether each point may change places with the next.
    pub swaps: Vec<bool>,
}

impl Group {
    pub fn new(task: &Task, atoms: &Atoms) -> Self {
        let (n, sorts) = (task.n, Sorts::infer(task));
        let mut free = vec![n; sorts.count];
        for (&name, &element) in &task.pins {
            let sort = sorts.of(Symbol::Const(name), 0);
            free[sort] = free[sort].min(element);
        }
        let swaps = free.iter().flat_map(|&free| (0..n).map(move |e| e + 1 < free)).collect();
        let mut group = Group { n, shapes: Vec::with_capacity(atoms.count()), swaps };
        for (index, relation) in atoms.relations.iter().enumerate() {
            let starts: Vec<_> =
                (0..relation.positions()).map(|i| sorts.of(relation.symbol, i) * n).collect();
            for atom in relation.atoms.clone() {
                let tuple = atoms.decode(atom).1;
                let points = tuple.iter().zip(&starts).map(|(e, start)| (start + e) as Point);
                let mut shape =
                    Shape { relation: index as u32, offset: 0, points: points.collect() };
                shape.offset = (atom as u32).wrapping_sub(group.number(&shape, |point| point));
                group.shapes.push(shape);
            }
        }
        group
    }

    fn number(&self, shape: &Shape, map: impl Fn(Point) -> Point) -> u32 {
        let digit =
            |number: u32, &point| number.wrapping_mul(self.n as u32).wrapping_add(map(point));
        shape.points.iter().fold(0, digit).wrapping_add(shape.offset)
    }

    /// The atom that a permutation, which keeps sorts, takes `atom` to.
    pub fn image(&self, atom: usize, map: impl Fn(Point) -> Point) -> usize {
        self.number(&self.shapes[atom], map) as usize
    }

    /// For each point, whether one of `atoms` names it.
    pub fn touched(&self, atoms: &[Var]) -> Vec<bool> {
        let mut touched = vec![false; self.swaps.len()];
        let points = atoms.iter().flat_map(|atom| &self.shapes[atom.index()].points);
        points.for_each(|&point| touched[point as usize] = true);
        touched
    }

    /// [`Group::swaps`] for the permutations that also map the set `atoms` to itself.
    pub fn stabiliser(&self, atoms: &[Var]) -> Vec<bool> {
        let mut inside = vec![false; self.shapes.len()];
        atoms.iter().for_each(|atom| inside[atom.index()] = true);
        let mut swaps = self.swaps.clone();
        for atom in atoms.iter().map(|atom| atom.index()) {
            for &point in &self.shapes[atom].points {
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

//! Moves in which two elements trade places, but only in a part of the world.
//!
//! Whatever that part satisfies by itself stays true, be it an order, a partition or a bijection.
//! Such a move has a Hastings ratio of 1, provided that it picks the same atoms, or their images, in
//! the world that it leads to.

use itertools::Itertools;
use worlds_language::Sort;

use super::walker::Walker;
use crate::network::table::{BitTable, Kind, Tuple};
use crate::tuning::{MOVE_STEPS, READ_STEPS};

/// Two elements of one sort.
#[derive(Clone, Copy)]
pub struct Transposition(pub Sort, pub usize, pub usize);

impl Transposition {
    pub fn of(self, sort: Sort, element: usize) -> usize {
        let Transposition(own, a, b) = self;
        if sort == own && (element == a || element == b) { a + b - element } else { element }
    }

    fn image(self, table: &BitTable, tuple: &[usize]) -> Tuple {
        table.sorts.iter().zip(tuple).map(|(&sort, &element)| self.of(sort, element)).collect()
    }
}

impl Walker<'_, '_> {
    pub(super) fn transpose(&mut self, sort: Sort, tables: &[usize]) -> Option<f64> {
        let network = self.state.network;
        let [a, b] = [(); 2].map(|()| self.random.below(network.sizes[sort.0]));
        let mut atoms = Vec::new();
        for index in self.some_of(tables) {
            let table = &network.tables[index];
            if table.kind == Kind::Function {
                atoms.extend((0..table.rows()).map(|row| (index, table.tuple(row, 0))));
            } else {
                for axis in (0..table.sorts.len()).filter(|&axis| table.sorts[axis] == sort) {
                    atoms.extend(table.through(axis, a).map(|tuple| (index, tuple)));
                }
            }
        }
        self.permute(Transposition(sort, a, b), atoms)
    }

    /// Gives a unary function a new value at one element. In some of the `relations`, each atom
    /// that links the element to the old value trades truth values with the one for the new value.
    pub(super) fn redirect(&mut self, function: usize, relations: &[usize]) -> Option<f64> {
        let tables = &self.state.network.tables;
        let BitTable { sorts, sizes, .. } = &tables[function];
        let [element, new] = [0, 1].map(|axis| self.random.below(sizes[axis]));
        let old = self.state.cell_value(function, element);
        let swap = Transposition(sorts[1], old, new);
        (swap.of(sorts[0], element) == element).then_some(())?;
        let mut atoms = Vec::new();
        for index in self.some_of(relations) {
            let table = &tables[index];
            let axes = |sort| table.sorts.iter().positions(move |&it| it == sort);
            for [own, other] in axes(sorts[0]).cartesian_product(axes(sorts[1])).map(<[_; 2]>::from)
            {
                let places = table.sizes.iter().enumerate().map(|(axis, &size)| match axis {
                    _ if axis == own => element..element + 1,
                    _ if axis == other => old..old + 1,
                    _ => 0..size,
                });
                let tuples = places.multi_cartesian_product().filter(|_| own != other);
                atoms.extend(tuples.map(|tuple| (index, Tuple::from_vec(tuple))));
            }
        }
        self.state.steps += 2 * MOVE_STEPS * (1 + atoms.len() as u64);
        self.point(function, &[element, new])?;
        self.permute(swap, atoms)
    }

    /// Makes each of some atoms trade values with its image. For a function, the arguments of an atom
    /// are what counts, and the value is transposed too.
    pub(super) fn permute(
        &mut self,
        swap: Transposition,
        atoms: Vec<(usize, Tuple)>,
    ) -> Option<f64> {
        let tables = &self.state.network.tables;
        self.state.steps += 4 * READ_STEPS * atoms.len() as u64;
        let mut wanted = Vec::new();
        for (index, tuple) in atoms {
            let table = &tables[index];
            for mut source in [swap.image(table, &tuple), tuple] {
                if table.kind == Kind::Function {
                    source[table.last_axis()] = self.state.value(index, &source);
                }
                let (image, value) = (swap.image(table, &source), self.state.holds(index, &source));
                if self.state.holds(index, &image) != value {
                    wanted.push((index, image, value));
                }
            }
        }
        for (index, tuple, value) in wanted {
            match tables[index].kind {
                Kind::Function => self.point(index, &tuple)?,
                _ => self.set(index, &tuple, value)?,
            }
        }
        Some(0.0)
    }
}

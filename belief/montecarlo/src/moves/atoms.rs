//! Moves that change a few atoms.
//!
//! An atom is drawn by its value first, and then from a random word of its table. A sparse relation
//! thus loses a tuple as often as it gains one, as in the tie/no-tie proposal of Morris, Handcock and
//! Hunter (2008), and no list of tuples has to be kept.

use std::sync::LazyLock;

use super::walker::Walker;
use crate::network::table::{Kind, Tuple, select_in_word};

/// The logarithm of each number of bits that a word can hold.
static LOGARITHMS: LazyLock<[f64; 65]> = LazyLock::new(|| std::array::from_fn(|k| (k as f64).ln()));

impl Walker<'_, '_> {
    /// The atoms of a word that have this value and may change.
    #[inline]
    fn options(&self, word: usize, value: bool) -> u64 {
        let bits = self.state.bits[word];
        (if value { bits } else { !bits }) & self.state.network.sites[word]
    }

    /// Draws an atom with this value. It comes with the logarithm of the number that it was among.
    #[inline]
    fn draw(&mut self, table: usize, value: bool) -> Option<(Tuple, f64)> {
        let table = &self.state.network.tables[table];
        let length = table.row_words(table.last_axis());
        let (row, index) = (self.random.below(table.rows()), self.random.below(length));
        let first = table.layouts[table.last_axis()].start;
        let options = self.options(first + row * length + index, value);
        let count = Some(options.count_ones() as usize).filter(|&count| count > 0)?;
        let column = 64 * index + select_in_word(options, self.random.below(count));
        Some((table.tuple(row, column), LOGARITHMS[count]))
    }

    /// What [`Walker::draw`] would give with an atom that now has this value.
    #[inline]
    fn rivals(&self, table: usize, tuple: &[usize], value: bool) -> f64 {
        let table = &self.state.network.tables[table];
        let (word, _) = table.place(tuple, table.last_axis());
        LOGARITHMS[self.options(word, value).count_ones() as usize]
    }

    /// Negates an atom, provided that it has this value and may change.
    #[inline]
    pub(super) fn turn(&mut self, table: usize, tuple: &[usize], from: bool) -> Option<()> {
        let can =
            self.state.holds(table, tuple) == from && self.state.network.is_site(table, tuple);
        can.then(|| self.state.flip(table, tuple))
    }

    /// Gives an atom a value. It fails if the atom has the other and may not change.
    pub(super) fn set(&mut self, table: usize, tuple: &[usize], value: bool) -> Option<()> {
        if self.state.holds(table, tuple) == value {
            Some(())
        } else {
            self.turn(table, tuple, !value)
        }
    }

    /// Gives a function the value that ends `tuple`. It fails if it has another that may not change.
    pub(super) fn point(&mut self, table: usize, tuple: &[usize]) -> Option<()> {
        let can = self.state.network.is_site(table, tuple) || self.state.holds(table, tuple);
        can.then(|| self.state.assign(table, tuple))
    }

    #[inline]
    pub(super) fn toggle(&mut self, table: usize) -> Option<f64> {
        let value = self.random.coin();
        let (tuple, there) = self.draw(table, value)?;
        self.state.flip(table, &tuple);
        Some(there - self.rivals(table, &tuple, !value))
    }

    pub(super) fn shift(&mut self, table: usize) -> Option<f64> {
        let value = self.random.coin();
        let (from, there) = self.draw(table, value)?;
        let (sizes, mut to) = (&self.state.network.tables[table].sizes, from.clone());
        let axis = self.random.below(sizes.len() + 1);
        for axis in if axis < sizes.len() { axis..axis + 1 } else { 0..axis } {
            to[axis] = self.random.below(sizes[axis]);
        }
        self.turn(table, &to, !value)?;
        self.state.flip(table, &from);
        Some(there - self.rivals(table, &to, value))
    }

    pub(super) fn switch(&mut self, table: usize) -> Option<f64> {
        let value = self.random.coin();
        let ((a, first), (b, second)) = (self.draw(table, value)?, self.draw(table, value)?);
        let (mut c, mut d, last) = (a.clone(), b.clone(), a.len() - 1);
        (c[last], d[last]) = (b[last], a[last]);
        if self.state.holds(table, &c) == value || self.state.holds(table, &d) == value {
            return None;
        }
        for (tuple, from) in [(&c, !value), (&d, !value), (&a, value), (&b, value)] {
            self.turn(table, tuple, from)?;
        }
        Some(first + second - self.rivals(table, &c, value) - self.rivals(table, &d, value))
    }

    pub(super) fn together(&mut self, table: usize, partners: &[usize]) -> Option<f64> {
        let (value, tables) = (self.random.coin(), &self.state.network.tables);
        let (tuple, there) = self.draw(table, value)?;
        self.state.flip(table, &tuple);
        loop {
            let (partner, mut other) = (self.random.pick(partners), tuple.clone());
            if tables[partner].sorts != tables[table].sorts
                || tables[partner].is_square() && self.random.coin()
            {
                other.reverse();
            }
            self.turn(partner, &other, self.state.holds(partner, &other))?;
            if self.random.below(3) > 0 {
                break;
            }
        }
        (self.state.holds(table, &tuple) != value)
            .then(|| there - self.rivals(table, &tuple, !value))
    }

    /// Any tuple of a table.
    fn any_tuple(&mut self, table: usize) -> Tuple {
        self.state.network.tables[table].sizes.iter().map(|&size| self.random.below(size)).collect()
    }

    pub(super) fn assign(&mut self, table: usize) -> Option<f64> {
        let tuple = self.any_tuple(table);
        self.point(table, &tuple).map(|()| 0.0)
    }

    /// Gives an element a value under a unary function, or a truth value in a class or on a diagonal.
    pub(super) fn set_cell_value(
        &mut self,
        index: usize,
        element: usize,
        value: usize,
    ) -> Option<()> {
        let table = &self.state.network.tables[index];
        match table.kind {
            Kind::Function => self.point(index, &[element, value]),
            _ => self.set(index, &[element; 2][..table.sizes.len()], value == 1),
        }
    }

    pub(super) fn trade(&mut self, table: usize) -> Option<f64> {
        let (mut a, mut b) = (self.any_tuple(table), self.any_tuple(table));
        let last = a.len() - 1;
        (a[last], b[last]) = (self.state.value(table, &b), self.state.value(table, &a));
        self.point(table, &a)?;
        self.point(table, &b).map(|()| 0.0)
    }

    pub(super) fn negate(&mut self, tables: &[usize]) -> Option<f64> {
        for index in self.some_of(tables) {
            let (network, table) = (self.state.network, &self.state.network.tables[index]);
            for tuple in table.atoms().filter(|it| network.is_site(index, it)) {
                self.state.flip(index, &tuple);
            }
        }
        Some(0.0)
    }
}

//! Relations as bit sets. All the tables of a world lie in one array of words.

use smallvec::SmallVec;
use worlds_language::Sort;

/// The elements of one atom.
pub type Tuple = SmallVec<[usize; 4]>;

/// A set of elements of one sort, as bits.
pub type Elements = SmallVec<[u64; 16]>;

/// Where the bits of a table come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A predicate, whose atoms the moves choose.
    Predicate,
    /// The graph of a function, with the value last. Between moves, each row has one bit.
    Function,
    /// A formula about the other tables.
    Derived,
    /// A predicate that its definition has replaced everywhere. It has no bits.
    Unused,
}

/// A relation. One with no arguments is held as a unary relation over one element.
#[derive(Clone, Debug)]
pub struct BitTable {
    pub kind: Kind,
    /// The sort of each argument.
    pub sorts: Vec<Sort>,
    /// The number of elements along each axis. There is at least one axis.
    pub sizes: Vec<usize>,
    /// Whether `R(a, b)` and `R(b, a)` are one atom.
    pub is_symmetric: bool,
    /// Whether `R(a, a)` is always false.
    pub is_irreflexive: bool,
    /// For each axis, a copy of the table whose rows run along it.
    pub layouts: Vec<Layout>,
}

/// Where the rows of one copy of a table start.
#[derive(Clone, Debug)]
pub struct Layout {
    pub start: usize,
    /// The words between neighbouring rows along each axis, and 0 for the axis of the bits.
    pub strides: Tuple,
}

impl Layout {
    /// The first word of the row through `tuple`.
    #[inline]
    pub fn row(&self, tuple: &[usize]) -> usize {
        self.start + tuple.iter().zip(&self.strides).map(|(a, b)| a * b).sum::<usize>()
    }
}

impl BitTable {
    pub fn new(kind: Kind, sorts: Vec<Sort>, size_of: &[usize]) -> Self {
        let sizes = sorts.iter().map(|sort| size_of[sort.0]);
        let sizes = if sorts.is_empty() { vec![1] } else { sizes.collect() };
        let layouts = Vec::new();
        BitTable { kind, sorts, sizes, is_symmetric: false, is_irreflexive: false, layouts }
    }

    /// Whether moves may change it.
    pub fn is_base(&self) -> bool {
        matches!(self.kind, Kind::Predicate | Kind::Function)
    }

    /// Whether it is a binary relation within one sort, and so has a diagonal.
    pub fn is_square(&self) -> bool {
        matches!(self.sorts[..], [a, b] if a == b)
    }

    pub fn last_axis(&self) -> usize {
        self.sizes.len() - 1
    }

    /// The words of a row along `axis`.
    pub fn row_words(&self, axis: usize) -> usize {
        self.sizes[axis].div_ceil(64)
    }

    /// The number of rows along the last axis. For a function, these are its tuples of arguments.
    pub fn rows(&self) -> usize {
        self.sizes[..self.last_axis()].iter().product()
    }

    /// The words of the copy along the last axis, whose rows are in lexicographic order.
    pub fn words(&self) -> std::ops::Range<usize> {
        let axis = self.last_axis();
        let start = self.layouts[axis].start;
        start..start + self.rows() * self.row_words(axis)
    }

    /// The tuple at `column` in the row with this number, along the last axis.
    #[inline]
    pub fn tuple(&self, row: usize, column: usize) -> Tuple {
        let mut tuple = Tuple::from_elem(column, self.sizes.len());
        self.locate(row, &mut tuple);
        tuple
    }

    /// Moves a tuple to the row with this number, and keeps its column.
    #[inline]
    pub fn locate(&self, mut row: usize, tuple: &mut [usize]) {
        for axis in (1..self.last_axis()).rev() {
            (tuple[axis], row) = (row % self.sizes[axis], row / self.sizes[axis]);
        }
        if self.sizes.len() > 1 {
            tuple[0] = row;
        }
    }

    /// Every tuple, in lexicographic order.
    pub fn tuples(&self) -> impl Iterator<Item = Tuple> {
        let columns = self.sizes[self.last_axis()];
        (0..self.rows())
            .flat_map(move |row| (0..columns).map(move |column| self.tuple(row, column)))
    }

    /// One tuple for each atom.
    pub fn atoms(&self) -> impl Iterator<Item = Tuple> {
        self.tuples().filter(|tuple| !self.is_symmetric || tuple[0] <= tuple[1])
    }

    /// The tuples that have `element` on this axis.
    pub fn through(&self, axis: usize, element: usize) -> impl Iterator<Item = Tuple> {
        let count = self.sizes.iter().product::<usize>() / self.sizes[axis];
        (0..count).map(move |mut rest| {
            let mut tuple = Tuple::from_elem(element, self.sizes.len());
            for other in (0..self.sizes.len()).filter(|&other| other != axis) {
                (tuple[other], rest) = (rest % self.sizes[other], rest / self.sizes[other]);
            }
            tuple
        })
    }

    /// The word and the bit of an atom, in the copy along `axis`.
    #[inline]
    pub fn place(&self, tuple: &[usize], axis: usize) -> (usize, u64) {
        (self.layouts[axis].row(tuple) + tuple[axis] / 64, 1 << (tuple[axis] % 64))
    }

    /// Whether an atom is set in `bits`.
    #[inline]
    pub fn holds(&self, bits: &[u64], tuple: &[usize]) -> bool {
        let (word, bit) = self.place(tuple, self.last_axis());
        bits[word] & bit != 0
    }

    /// Sets or clears an atom in every copy.
    #[inline]
    pub fn write(&self, bits: &mut [u64], tuple: &[usize], value: bool) {
        for axis in 0..self.sizes.len() {
            let (word, bit) = self.place(tuple, axis);
            bits[word] = if value { bits[word] | bit } else { bits[word] & !bit };
        }
    }

    /// The row through `tuple` along `axis`.
    #[inline]
    pub fn row<'a>(&self, bits: &'a [u64], tuple: &[usize], axis: usize) -> &'a [u64] {
        &bits[self.layouts[axis].row(tuple)..][..self.row_words(axis)]
    }

    /// About the words that all its copies take. It is a float, so that it cannot overflow.
    pub fn footprint(&self) -> f64 {
        let tuples: f64 = self.sizes.iter().map(|&size| size as f64).product();
        let copy = |axis| tuples / self.sizes[axis] as f64 * self.row_words(axis) as f64;
        if self.kind == Kind::Unused { 0.0 } else { (0..self.sizes.len()).map(copy).sum() }
    }

    /// Places its copies from the word `end` on, and moves `end` past them. The two copies of a
    /// symmetric relation are the same words.
    pub fn allocate(&mut self, end: &mut usize) {
        let first = *end;
        for axis in 0..self.sizes.len() {
            let (mut strides, mut words) = (Tuple::from_elem(0, self.sizes.len()), 0);
            if self.kind != Kind::Unused {
                words = self.row_words(axis);
            }
            for other in (0..self.sizes.len()).rev().filter(|&other| other != axis) {
                (strides[other], words) = (words, words * self.sizes[other]);
            }
            let start = if self.is_symmetric { first } else { *end };
            self.layouts.push(Layout { start, strides });
            *end = start + words;
        }
    }
}

/// The bits of word `index` that lie within a row of `size` elements.
#[inline]
pub fn within(size: usize, index: usize) -> u64 {
    if size >= 64 * (index + 1) { u64::MAX } else { (1 << (size % 64)) - 1 }
}

/// All the elements of a sort of this size.
#[inline]
pub fn all_elements(size: usize) -> Elements {
    (0..size.div_ceil(64)).map(|index| within(size, index)).collect()
}

/// The mask whose exclusive or with a row leaves the elements at which it has this value.
#[inline]
pub fn inversion(value: bool) -> u64 {
    if value { 0 } else { u64::MAX }
}

/// The places of the set bits of a word, from the lowest.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

/// The number of set bits in some words.
#[inline]
pub fn population(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// The place of the set bit that has `rank` others before it.
pub fn select(words: &[u64], mut rank: usize) -> Option<usize> {
    for (index, &word) in words.iter().enumerate() {
        match rank.checked_sub(word.count_ones() as usize) {
            Some(rest) => rank = rest,
            None => return Some(64 * index + select_in_word(word, rank)),
        }
    }
    None
}

/// As [`select`], in a word that has more than `rank` set bits.
#[inline]
pub fn select_in_word(word: u64, rank: usize) -> usize {
    const BYTES: u64 = 0x0101_0101_0101_0101;
    // Each byte of `sums` counts the set bits up to its own end (Vigna, 2008).
    let pairs = word - (word >> 1 & (0x55 * BYTES));
    let nibbles = (pairs & (0x33 * BYTES)) + (pairs >> 2 & (0x33 * BYTES));
    let sums = ((nibbles + (nibbles >> 4)) & (0x0F * BYTES)).wrapping_mul(BYTES);
    let is_past = !(((rank as u64 * BYTES) | (0x80 * BYTES)) - sums) & (0x80 * BYTES);
    let start = is_past.trailing_zeros() - 7;
    let before = (sums << 8 >> start & 0xFF) as usize;
    let rest = (before..rank).fold(word >> start, |rest, _| rest & (rest - 1));
    (start + rest.trailing_zeros()) as usize
}

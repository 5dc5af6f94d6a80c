//! The numbering of ground atoms.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use smallvec::SmallVec;
use worlds_language::{Sort, Symbol, Vocabulary};

/// A few elements, each numbered from 0 within its sort.
pub type Tuple = SmallVec<[usize; 4]>;

/// The atoms of one symbol. A function or a constant is one-hot: it has an atom for each value, and
/// that value is the last element of the atom's tuple.
#[derive(Clone, Debug)]
pub struct SymbolAtoms {
    /// The symbol.
    pub symbol: Symbol,
    /// How many arguments it takes.
    pub arity: usize,
    /// The size of the sort at each position of a tuple.
    pub sizes: Tuple,
    /// The numbers of its atoms, in the lexicographic order of their tuples.
    pub atoms: Range<usize>,
    /// If only some tuples have an atom, those tuples, in order. The others are false.
    pub(crate) listed: Option<Vec<Tuple>>,
}

impl SymbolAtoms {
    /// Whether the symbol is a function or a constant.
    pub fn is_one_hot(&self) -> bool {
        !matches!(self.symbol, Symbol::Pred(_))
    }

    /// The atom of a tuple, if it has one.
    pub(crate) fn find(&self, tuple: &[usize]) -> Option<usize> {
        let place = match &self.listed {
            Some(tuples) => tuples.binary_search_by(|other| other[..].cmp(tuple)).ok()?,
            None => self.sizes.iter().zip(tuple).fold(0, |row, (size, it)| row * size + it),
        };
        Some(self.atoms.start + place)
    }
}

/// The sort at each position of a symbol's atoms: those of its arguments, then that of any value.
pub fn position_sorts(vocabulary: &Vocabulary, symbol: Symbol) -> impl Iterator<Item = Sort> {
    let signature = &vocabulary[symbol];
    let value = (!matches!(symbol, Symbol::Pred(_))).then_some(signature.result);
    signature.arguments.iter().copied().chain(value)
}

/// The ground atoms of some symbols. Atom `i` is variable `i` of every problem. A member of a
/// listed sort is the same element in every world, so it has no atoms.
#[derive(Clone, Debug)]
pub struct Atoms {
    /// The size of the open sorts.
    pub n: usize,
    /// The atoms of each symbol, in the order of their numbers.
    pub symbols: Vec<SymbolAtoms>,
    /// The place of each symbol in that list.
    places: BTreeMap<Symbol, usize>,
}

impl Atoms {
    /// Numbers the atoms of `symbols`. The caller has checked that they are not too many.
    pub(crate) fn new(
        vocabulary: &Vocabulary,
        symbols: impl IntoIterator<Item = Symbol>,
        n: usize,
    ) -> Self {
        Atoms::listing(vocabulary, symbols, BTreeMap::new(), n)
    }

    /// As [`Atoms::new`], but some symbols have atoms only at the tuples that are `listed`, in order.
    pub(crate) fn listing(
        vocabulary: &Vocabulary,
        symbols: impl IntoIterator<Item = Symbol>,
        mut listed: BTreeMap<Symbol, Vec<Tuple>>,
        n: usize,
    ) -> Self {
        let mut atoms = Atoms { n, symbols: Vec::new(), places: BTreeMap::new() };
        for symbol in symbols.into_iter().filter(|&symbol| vocabulary[symbol].member.is_none()) {
            let sorts = position_sorts(vocabulary, symbol);
            let sizes: Tuple = sorts.map(|sort| vocabulary.size(sort, n)).collect();
            let (start, arity) = (atoms.count(), vocabulary[symbol].arity);
            let listed = listed.remove(&symbol);
            let end = start + listed.as_ref().map_or_else(|| sizes.iter().product(), Vec::len);
            atoms.places.insert(symbol, atoms.symbols.len());
            atoms.symbols.push(SymbolAtoms { symbol, arity, sizes, atoms: start..end, listed });
        }
        atoms
    }

    /// How many atoms there are.
    pub fn count(&self) -> usize {
        self.symbols.last().map_or(0, |of| of.atoms.end)
    }

    pub(crate) fn of(&self, symbol: Symbol) -> &SymbolAtoms {
        &self.symbols[self.places[&symbol]]
    }

    /// The atom of `symbol` whose elements are all 0.
    pub(crate) fn first(&self, symbol: Symbol) -> usize {
        self.of(symbol).atoms.start
    }

    /// The symbol of an atom, and its tuple.
    pub fn decode(&self, atom: usize) -> (&SymbolAtoms, Tuple) {
        let of = &self.symbols[self.symbols.partition_point(|r| r.atoms.end <= atom)];
        let mut rest = atom - of.atoms.start;
        if let Some(tuples) = &of.listed {
            return (of, tuples[rest].clone());
        }
        let mut tuple = of.sizes.clone();
        for (element, size) in tuple.iter_mut().zip(&of.sizes).rev() {
            (rest, *element) = (rest / size, rest % size);
        }
        (of, tuple)
    }

    /// An atom as people write it: `Likes(1, 2)`, `Fred = 2`, `blood(1) = AB`. Elements are
    /// numbered from 1 within their sort, and listed members are called by their names.
    pub fn name(&self, vocabulary: &Vocabulary, atom: usize) -> String {
        let (of, tuple) = self.decode(atom);
        let elements = position_sorts(vocabulary, of.symbol).zip(tuple);
        let mut elements = elements.map(|(sort, element)| vocabulary.element_name(sort, element));
        let mut name = vocabulary[of.symbol].name.clone();
        if of.arity > 0 {
            name += &format!("({})", elements.by_ref().take(of.arity).format(", "));
        }
        elements.for_each(|value| name += &format!(" = {value}"));
        name
    }

    /// Whether an atom is of the file's own symbols, and not one that stands for a soft rule.
    pub(crate) fn is_written(&self, vocabulary: &Vocabulary, atom: usize) -> bool {
        !vocabulary[self.decode(atom).0.symbol].is_hidden()
    }
}

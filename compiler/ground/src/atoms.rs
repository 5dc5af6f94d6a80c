//! The numbering of ground atoms.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use smallvec::SmallVec;
use worlds_language::{Symbol, Vocabulary};

/// A few elements of the domain, numbered from 0.
pub type Tuple = SmallVec<[usize; 4]>;

/// The atoms of one symbol. A function or a constant is one-hot: it has an atom for each value, and
/// that value is the last element of the atom's tuple.
#[derive(Clone, Debug)]
pub struct SymbolAtoms {
    /// The symbol.
    pub symbol: Symbol,
    /// How many arguments it takes.
    pub arity: usize,
    /// The numbers of its atoms, in the lexicographic order of their tuples.
    pub atoms: Range<usize>,
}

impl SymbolAtoms {
    /// Whether the symbol is a function or a constant.
    pub fn is_one_hot(&self) -> bool {
        !matches!(self.symbol, Symbol::Pred(_))
    }

    /// How many elements an atom names.
    pub fn positions(&self) -> usize {
        self.arity + usize::from(self.is_one_hot())
    }
}

/// The ground atoms of some symbols over a domain. Atom `i` is variable `i` of every problem.
#[derive(Clone, Debug)]
pub struct Atoms {
    pub(crate) n: usize,
    /// The atoms of each symbol, in the order of their numbers.
    pub symbols: Vec<SymbolAtoms>,
    first: BTreeMap<Symbol, usize>,
}

impl Atoms {
    /// Numbers the atoms of `symbols`. The caller has checked that they are not too many.
    pub(crate) fn new(
        vocabulary: &Vocabulary,
        symbols: impl IntoIterator<Item = Symbol>,
        n: usize,
    ) -> Self {
        let mut atoms = Atoms { n, symbols: Vec::new(), first: BTreeMap::new() };
        for symbol in symbols {
            let start = atoms.count();
            let mut of = SymbolAtoms { symbol, arity: vocabulary[symbol].arity, atoms: 0..0 };
            of.atoms = start..start + n.pow(of.positions() as u32);
            atoms.first.insert(symbol, start);
            atoms.symbols.push(of);
        }
        atoms
    }

    /// How many atoms there are.
    pub fn count(&self) -> usize {
        self.symbols.last().map_or(0, |of| of.atoms.end)
    }

    /// The atom of `symbol` whose elements are all 0.
    pub(crate) fn first(&self, symbol: Symbol) -> usize {
        self.first[&symbol]
    }

    /// The symbol of an atom, and its tuple.
    pub fn decode(&self, atom: usize) -> (&SymbolAtoms, Tuple) {
        let of = &self.symbols[self.symbols.partition_point(|r| r.atoms.end <= atom)];
        let mut rest = atom - of.atoms.start;
        let mut tuple = Tuple::from_elem(0, of.positions());
        for element in tuple.iter_mut().rev() {
            (rest, *element) = (rest / self.n, rest % self.n);
        }
        (of, tuple)
    }

    /// An atom as people write it, with elements from 1: `Likes(1, 2)`, `Fred = 2`, `f(1) = 3`.
    pub fn name(&self, vocabulary: &Vocabulary, atom: usize) -> String {
        let (of, tuple) = self.decode(atom);
        let (arguments, value) = tuple.split_at(of.arity);
        let mut name = vocabulary[of.symbol].name.clone();
        if !arguments.is_empty() {
            name += &format!("({})", arguments.iter().map(|element| element + 1).format(", "));
        }
        value.iter().for_each(|element| name += &format!(" = {}", element + 1));
        name
    }
}

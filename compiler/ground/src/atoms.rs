//! The numbering of ground atoms.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use smallvec::SmallVec;
use worlds_language::{Symbol, Vocabulary};

/// A few elements of the domain, numbered from 0.
pub(crate) type Tuple = SmallVec<[usize; 4]>;

/// The atoms of one symbol. A function or constant is one-hot: its value is a last position.
#[derive(Clone, Debug)]
pub(crate) struct Relation {
    pub symbol: Symbol,
    pub arity: usize,
    /// In the lexicographic order of their tuples.
    pub atoms: Range<usize>,
}

impl Relation {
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
    pub(crate) relations: Vec<Relation>,
    first: BTreeMap<Symbol, usize>,
}

impl Atoms {
    /// The caller has checked their [`Size`](crate::size::Size).
    pub(crate) fn new(
        vocabulary: &Vocabulary,
        symbols: impl IntoIterator<Item = Symbol>,
        n: usize,
    ) -> Self {
        let mut atoms = Atoms { n, relations: Vec::new(), first: BTreeMap::new() };
        for symbol in symbols {
            let start = atoms.count();
            let mut relation = Relation { symbol, arity: vocabulary[symbol].arity, atoms: 0..0 };
            relation.atoms = start..start + n.pow(relation.positions() as u32);
            atoms.first.insert(symbol, start);
            atoms.relations.push(relation);
        }
        atoms
    }

    /// How many atoms there are.
    pub fn count(&self) -> usize {
        self.relations.last().map_or(0, |relation| relation.atoms.end)
    }

    /// The atom of `symbol` whose elements are all 0.
    pub(crate) fn first(&self, symbol: Symbol) -> usize {
        self.first[&symbol]
    }

    /// The relation of an atom, and its elements.
    pub(crate) fn decode(&self, atom: usize) -> (&Relation, Tuple) {
        let relation = &self.relations[self.relations.partition_point(|r| r.atoms.end <= atom)];
        let mut rest = atom - relation.atoms.start;
        let mut tuple = Tuple::from_elem(0, relation.positions());
        for element in tuple.iter_mut().rev() {
            (rest, *element) = (rest / self.n, rest % self.n);
        }
        (relation, tuple)
    }

    /// An atom as people write it, with elements from 1: `Likes(1, 2)`, `Fred = 2`, `f(1) = 3`.
    pub fn name(&self, vocabulary: &Vocabulary, atom: usize) -> String {
        let (relation, tuple) = self.decode(atom);
        let (arguments, value) = tuple.split_at(relation.arity);
        let mut name = vocabulary[relation.symbol].name.clone();
        if !arguments.is_empty() {
            name += &format!("({})", arguments.iter().map(|element| element + 1).format(", "));
        }
        value.iter().for_each(|element| name += &format!(" = {}", element + 1));
        name
    }
}

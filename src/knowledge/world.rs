//! One world of a knowledge base, as its true atoms or as a table for each symbol.
//!
//! Only the true atoms are kept, since a large network has few among very many.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use worlds_ground::{Atoms, SymbolAtoms, number_atoms, position_sorts};
use worlds_language::text::unquoted;
use worlds_language::{Elements, Sort, Vocabulary};

/// A world of a knowledge base.
#[derive(Clone)]
pub struct World {
    atoms: Arc<(Atoms, Vocabulary)>,
    /// The numbers of the true atoms, in order.
    truths: Vec<usize>,
}

/// What one symbol means in a [`World`]: a table with a row for each of its true atoms, in
/// lexicographic order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interpretation {
    /// The name of the symbol, without any quotation marks.
    pub symbol: String,
    /// For each column, the index of its sort among the [`World::domains`].
    pub sorts: Vec<usize>,
    /// Whether it is a function or a constant, whose value follows its arguments as a last column.
    pub is_function: bool,
    /// The number of rows. A proposition has no column, and one row if it is true.
    pub rows: usize,
    /// The elements, numbered from 0 within their sorts.
    pub columns: Vec<Vec<usize>>,
}

/// The elements of one sort.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    /// This many, which atoms show by their numbers from 1.
    Numbered(usize),
    /// These members, without any quotation marks.
    Listed(Vec<String>),
}

impl World {
    pub(crate) fn new(atoms: Arc<(Atoms, Vocabulary)>, truths: Vec<usize>) -> Self {
        World { atoms, truths }
    }

    /// Converts the evaluator's worlds of one size, which then share the names of their atoms.
    pub(crate) fn namer(vocabulary: Vocabulary) -> impl FnMut(&worlds_language::World) -> World {
        let mut shared = None;
        move |world| {
            let (atoms, truths) = number_atoms(&vocabulary, world);
            let shared = shared.get_or_insert_with(|| Arc::new((atoms, vocabulary.clone())));
            World::new(Arc::clone(shared), truths)
        }
    }

    /// The atoms that are true, such as `Friends(1, 2)` or `Bob = 3`.
    pub fn atoms(&self) -> Vec<String> {
        let (atoms, vocabulary) = &*self.atoms;
        let truths = self.written().flat_map(|(_, truths)| truths);
        truths.map(|&atom| atoms.name(vocabulary, atom)).collect()
    }

    /// The elements of each sort. A file with no `sort` line has one.
    pub fn domains(&self) -> Vec<Domain> {
        let (atoms, vocabulary) = &*self.atoms;
        let domain = |(sort, size)| match vocabulary.elements(Sort(sort)) {
            Elements::Listed(members) => {
                Domain::Listed(members.iter().map(|it| unquoted(it)).collect())
            }
            _ => Domain::Numbered(size),
        };
        vocabulary.sizes(atoms.n).into_iter().enumerate().map(domain).collect()
    }

    /// The meaning of each symbol, other than a listed member.
    pub fn interpretations(&self) -> impl Iterator<Item = Interpretation> {
        let (atoms, vocabulary) = &*self.atoms;
        self.written().map(|(of, truths)| {
            let sorts = position_sorts(vocabulary, of.symbol).map(|sort| sort.0).collect_vec();
            let mut columns = vec![Vec::new(); sorts.len()];
            for &atom in truths {
                columns.iter_mut().zip(atoms.decode(atom).1).for_each(|(it, x)| it.push(x));
            }
            let symbol = unquoted(&vocabulary[of.symbol].name);
            let (is_function, rows) = (of.is_one_hot(), truths.len());
            Interpretation { symbol, sorts, is_function, rows, columns }
        })
    }

    /// The file's own symbols, with their true atoms. The others stand for soft rules.
    fn written(&self) -> impl Iterator<Item = (&SymbolAtoms, &[usize])> {
        let (atoms, vocabulary) = &*self.atoms;
        let place = |first| self.truths.partition_point(|&atom| atom < first);
        let own = atoms.symbols.iter().filter(|of| !vocabulary[of.symbol].is_hidden());
        own.map(move |of| (of, &self.truths[place(of.atoms.start)..place(of.atoms.end)]))
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.atoms()).finish()
    }
}

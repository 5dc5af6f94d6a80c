//! A piece of a theory to be counted, and its parts that share no symbol.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use worlds_compiler::{Formula, Symbol, Theory};

use crate::atoms::Atoms;
use crate::grounder::Pins;
use crate::size::{Measure, Size};

/// Conjuncts of a theory's statements and queries, over only the symbols that they mention.
#[derive(Clone)]
pub(crate) struct Task<'a> {
    pub theory: &'a Theory,
    pub n: usize,
    pub known: Vec<&'a Formula>,
    /// By the number of the query.
    pub asked: BTreeMap<usize, Vec<&'a Formula>>,
    pub pins: Pins,
}

fn flatten<'a>(formula: &'a Formula, conjuncts: &mut Vec<&'a Formula>) {
    match formula {
        Formula::And(parts) => parts.iter().for_each(|part| flatten(part, conjuncts)),
        _ => conjuncts.push(formula),
    }
}

impl<'a> Task<'a> {
    /// The knowledge base, with no query.
    pub fn new(theory: &'a Theory, n: usize) -> Self {
        let mut known = Vec::new();
        theory.statements.iter().for_each(|statement| flatten(&statement.formula, &mut known));
        Task { theory, n, known, asked: BTreeMap::new(), pins: Pins::new() }
    }

    /// The knowledge base, with all its queries.
    pub fn with_queries(theory: &'a Theory, n: usize) -> Self {
        let mut task = Task::new(theory, n);
        for (index, query) in theory.queries.iter().enumerate() {
            flatten(&query.formula, task.asked.entry(index).or_default());
        }
        task
    }

    pub fn formulas(&self) -> impl Iterator<Item = &'a Formula> {
        self.known.iter().chain(self.asked.values().flatten()).copied()
    }

    fn is_open(&self, symbol: Symbol) -> bool {
        !matches!(symbol, Symbol::Const(name) if self.pins.contains_key(&name))
    }

    /// The symbols that a world has still to interpret.
    pub fn symbols(&self) -> BTreeSet<Symbol> {
        self.formulas().flat_map(Formula::symbols).filter(|&symbol| self.is_open(symbol)).collect()
    }

    pub fn atoms(&self) -> Atoms {
        Atoms::new(&self.theory.vocabulary, self.symbols(), self.n)
    }

    /// The size of its grounding over `symbols`.
    pub fn size(&self, symbols: impl IntoIterator<Item = Symbol>) -> Size {
        let measure = Measure { n: self.n as f64, pins: &self.pins };
        let atoms = symbols.into_iter().map(|s| measure.symbol(&self.theory.vocabulary, s));
        atoms.chain(self.formulas().map(|formula| measure.closed(formula))).sum()
    }

    /// Tasks whose counts multiply to this one's. Pinned constants tie nothing together.
    pub fn parts(&self) -> Vec<Task<'a>> {
        let known = self.known.iter().map(|&formula| (None, formula));
        let asked = self.asked.iter().flat_map(|(&q, all)| all.iter().map(move |&f| (Some(q), f)));
        let conjuncts = known.chain(asked).map(|(q, f)| (q, f, f.symbols())).collect_vec();
        let mut classes = UnionFind::<usize>::new(conjuncts.len());
        let mut first_use = BTreeMap::new();
        for (index, (.., symbols)) in conjuncts.iter().enumerate() {
            let open = symbols.iter().copied().filter(|&symbol| self.is_open(symbol)).collect_vec();
            // Conjuncts with no open symbol share a part.
            for key in open.iter().copied().map(Some).chain(open.is_empty().then_some(None)) {
                classes.union(index, *first_use.entry(key).or_insert(index));
            }
        }
        let mut parts = BTreeMap::new();
        for (index, (query, formula, symbols)) in conjuncts.into_iter().enumerate() {
            let part = parts.entry(classes.find_mut(index)).or_insert_with(|| Task {
                known: Vec::new(),
                asked: BTreeMap::new(),
                pins: Pins::new(),
                ..*self
            });
            query.map_or(&mut part.known, |q| part.asked.entry(q).or_default()).push(formula);
            part.pins.extend(symbols.into_iter().filter_map(|symbol| match symbol {
                Symbol::Const(name) => Some((name, *self.pins.get(&name)?)),
                _ => None,
            }));
        }
        parts.into_values().collect()
    }
}

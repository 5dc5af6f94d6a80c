//! A theory as a product of smaller ones, at every size.
//!
//! Parts that share no symbol multiply. They may also share one constant, the hub: by symmetry,
//! each part has 1/N of its worlds for each element that the hub could name.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Diagnostic, Error};
use worlds_language::{
    Counts, Formula, Restriction, Signature, Statement, Symbol, Theory, independent_groups,
};

use crate::precision::Precision;

/// A theory's independent parts.
pub struct Factors {
    pub parts: Vec<Part>,
    /// The symbols that no formula mentions.
    free: Vec<Symbol>,
    /// How many more parts than one mention the hub: the product is to be divided by N that often.
    shared: usize,
}

pub struct Part {
    pub restriction: Restriction,
    /// For each of its queries, the query of the whole theory that it is a conjunct of.
    queries: Vec<usize>,
    /// The first part that differs from this one only in the names of its symbols and tolerances.
    pub twin: usize,
}

impl Factors {
    pub fn new(theory: &Theory) -> Factors {
        let theory = &with_conjuncts_apart(theory);
        let asked = theory.queries.iter().enumerate();
        let conjuncts = asked.flat_map(|(i, q)| q.formula.conjuncts().iter().map(move |c| (i, c)));
        let conjuncts = conjuncts.collect_vec();
        let formulas =
            theory.statements.iter().map(|s| &s.formula).chain(conjuncts.iter().map(|c| c.1));
        let mut symbols = formulas.map(Formula::symbols).collect_vec();
        let used: BTreeSet<Symbol> = symbols.iter().flatten().copied().collect();
        let hub = hub(&symbols);
        symbols.iter_mut().for_each(|symbols| symbols.retain(|&symbol| Some(symbol) != hub));

        let part = |items: Vec<usize>| {
            let known = theory.statements.len();
            let (statements, asked) = items.split_at(items.partition_point(|&i| i < known));
            let by_query =
                asked.iter().map(|&i| conjuncts[i - known]).chunk_by(|&(query, _)| query);
            let (queries, formulas) = by_query
                .into_iter()
                .map(|(query, conjuncts)| {
                    let formula = Formula::all(conjuncts.map(|(_, conjunct)| conjunct.clone()));
                    (query, Statement::new(formula, theory.queries[query].span.clone()))
                })
                .unzip();
            Part { restriction: theory.restrict(statements, formulas), queries, twin: 0 }
        };
        let mut parts = independent_groups(&symbols).into_iter().map(part).collect_vec();
        let mut first = FxHashMap::default();
        let shapes = parts.iter().map(|part| shape(&part.restriction.theory)).enumerate();
        let twins = shapes.map(|(index, shape)| *first.entry(shape).or_insert(index)).collect_vec();
        drop(first);
        parts.iter_mut().zip(twins).for_each(|(part, twin)| part.twin = twin);
        let has_hub = |part: &&Part| hub.is_some_and(|hub| part.restriction.symbols.contains(&hub));
        Factors {
            shared: parts.iter().filter(has_hub).count().saturating_sub(1),
            free: theory.vocabulary.symbols().filter(|symbol| !used.contains(symbol)).collect(),
            parts,
        }
    }

    /// The interpretations of the symbols that no formula mentions.
    pub fn free_factor<T: Precision>(
        &self,
        theory: &Theory,
        n: usize,
        budget: &Budget,
    ) -> Result<T, Error> {
        let factors = self.free.iter().map(|&symbol| {
            let choices = theory.choices(symbol, n);
            let Signature { name, arity, .. } = &theory.vocabulary[symbol];
            let tuples = (n as u64).checked_pow(*arity as u32).filter(|&t| T::can_raise(&choices, t, budget));
            let too_large = || Diagnostic::new(format!(
                "at N = {n}, the number of interpretations of `{name}` is too large to write down"
            ));
            Ok(T::exactly(choices).power(tuples.ok_or_else(too_large)?))
        });
        Ok(T::product_of(factors.collect::<Result<Vec<T>, Error>>()?.into_iter()))
    }

    /// The counts of the whole theory, from those of its parts.
    pub fn product<T: Precision>(
        &self,
        n: usize,
        free: &T,
        parts: &[Counts<T>],
        queries: usize,
    ) -> Counts<T> {
        let total = T::product_of(parts.iter().map(|part| part.kb.clone()).chain([free.clone()]));
        let kb = total.over(&T::exactly(n.into()).power(self.shared as u64));
        let mut queries = vec![kb.clone(); queries];
        for (part, counts) in self.parts.iter().zip(parts).filter(|_| !kb.is_zero()) {
            for (&query, worlds) in part.queries.iter().zip(&counts.queries) {
                queries[query] = queries[query].over(&counts.kb).times(worlds);
            }
        }
        Counts { kb, queries }
    }
}

/// All that the counts of a theory depend on, if its formulas mention every symbol.
fn shape(theory: &Theory) -> impl Eq + Hash {
    let formulas = [&theory.statements, &theory.queries]
        .map(|statements| statements.iter().map(|s| &s.formula).collect_vec());
    (formulas, &theory.weights)
}

fn with_conjuncts_apart(theory: &Theory) -> Theory {
    let apart = theory.statements.iter().flat_map(|Statement { formula, span, defines_order }| {
        let conjuncts = formula.conjuncts().iter().cloned();
        conjuncts.map(|formula| Statement {
            formula,
            span: span.clone(),
            defines_order: *defines_order,
        })
    });
    Theory { statements: apart.collect(), ..theory.clone() }
}

/// The constant that joins the most groups of formulas which share nothing but constants.
fn hub(symbols: &[BTreeSet<Symbol>]) -> Option<Symbol> {
    let is_constant = |symbol: &Symbol| matches!(symbol, Symbol::Const(_));
    let others = symbols.iter().map(|set| set.iter().copied().filter(|s| !is_constant(s)));
    let mut joined = BTreeMap::<Symbol, usize>::new();
    for group in independent_groups(others) {
        for &constant in group.iter().flat_map(|&i| &symbols[i]).filter(|s| is_constant(s)).unique()
        {
            *joined.entry(constant).or_default() += 1;
        }
    }
    joined.into_iter().max_by_key(|&(_, groups)| groups).map(|(constant, _)| constant)
}

//! The counts of a theory as products of the counts of smaller ones.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::claims::Claims;
use super::groups::dependent_groups;
use crate::syntax::constants;
use crate::{Const, Formula, Restriction, Sort, Statement, Symbol, Theory, Vocabulary};

/// A theory as a product. Its number of worlds is that of each factor, times the interpretations of
/// each free symbol, times the [`Factorisation::correction`]. The belief in a query is the product
/// of the beliefs in its conjuncts, each within its own factor.
pub struct Factorisation {
    /// The independent parts.
    pub factors: Vec<Factor>,
    /// The symbols that no formula mentions.
    pub free: Vec<Symbol>,
    /// The `distinct` lists that factors may share. Each factor keeps only its own constants apart.
    pub lists: Vec<Vec<Const>>,
    /// For a sort and a number k, the power of (size - k) in the correction.
    exponents: BTreeMap<(Sort, usize), i64>,
}

/// One independent part of a theory.
pub struct Factor {
    /// Its statements, and its share of each query that has one.
    pub restriction: Restriction,
    /// For each of its queries, the query of the whole theory that it is a conjunct of.
    pub queries: Vec<usize>,
    /// The first factor that differs from this one only in the names of its symbols and tolerances.
    pub twin: usize,
}

impl Factorisation {
    /// Splits the statements and the queries of `theory`.
    pub fn new(theory: &Theory) -> Self {
        let claims = Claims::new(theory);
        let queries = theory.queries.iter().enumerate();
        let asked = queries
            .flat_map(|(i, q)| q.formula.conjuncts().iter().map(move |c| (i, c)))
            .collect_vec();
        let formulas = claims.ordinary().chain(asked.iter().map(|&(_, conjunct)| conjunct));
        let links = formulas.map(|formula| claims.links(formula)).collect_vec();
        let known = claims.theory.statements.len();
        let factor = |items: Vec<usize>| {
            let (own, conjuncts) = items.split_at(items.partition_point(|&i| i < known));
            let by_query =
                conjuncts.iter().map(|&i| asked[i - known]).chunk_by(|&(query, _)| query);
            let (queries, shares) = by_query
                .into_iter()
                .map(|(query, conjuncts)| {
                    let share = Formula::all(conjuncts.map(|(_, conjunct)| conjunct.clone()));
                    (query, Statement::new(share, theory.queries[query].span.clone()))
                })
                .unzip();
            Factor { restriction: claims.restrict(own, shares).0, queries, twin: 0 }
        };
        let mut factors = dependent_groups(&links).into_iter().map(factor).collect_vec();

        let twins = {
            let mut first = FxHashMap::default();
            let outlines = factors.iter().map(|factor| outline(&factor.restriction.theory));
            outlines
                .enumerate()
                .map(|(i, outline)| *first.entry(outline).or_insert(i))
                .collect_vec()
        };
        factors.iter_mut().zip(twins).for_each(|(factor, twin)| factor.twin = twin);

        // A joint of k constants has size × (size - 1) × … × (size - k + 1) placements. They are
        // counted once for the whole theory, and taken out of each factor, which counts its own.
        let used: BTreeSet<Symbol> = theory.formulas().flat_map(Formula::symbols).collect();
        let mut exponents = BTreeMap::new();
        for (symbols, sign) in
            factors.iter().map(|f| (&f.restriction.symbols, -1)).chain([(&used, 1)])
        {
            let joints = constants(symbols).filter_map(|name| Some(claims.joint(&name)?[0]));
            for (Const(first), names) in joints.counts() {
                let sort = theory.vocabulary.constants[first].result;
                (0..names).for_each(|k| *exponents.entry((sort, k)).or_default() += sign);
            }
        }
        let free = theory.vocabulary.symbols().filter(|symbol| !used.contains(symbol)).collect();
        Factorisation { factors, free, lists: claims.lists().collect(), exponents }
    }

    /// What makes up for the constants that several factors count, at size `n`, as bases and their
    /// exponents. If a sort is too small for a `distinct` list, it is just 0 to the power of 1.
    pub fn correction(&self, vocabulary: &Vocabulary, n: usize) -> Vec<(usize, i64)> {
        let powers = self
            .exponents
            .iter()
            .map(|(&(sort, k), &exponent)| (vocabulary.size(sort, n).saturating_sub(k), exponent));
        if powers.clone().any(|(base, _)| base == 0) {
            return vec![(0, 1)];
        }
        powers.filter(|&(_, exponent)| exponent != 0).collect()
    }
}

/// All that the counts of a factor depend on.
fn outline(theory: &Theory) -> impl Eq + Hash {
    let signatures = theory.vocabulary.symbols().map(|symbol| &theory.vocabulary[symbol]);
    let signatures = signatures.map(|s| (&s.arguments, s.result, s.member)).collect_vec();
    (theory.formulas().collect_vec(), theory.statements.len(), signatures, &theory.weights)
}

//! The counts of a theory, from those of its independent factors.

use std::collections::BTreeMap;

use dashu::base::BitTest;
use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, Semiring};
use worlds_language::{Counts, Factorisation, Theory};
use worlds_lifted::Number;

/// What multiplies the counts of the factors: the interpretations of the symbols that no formula
/// mentions, and the correction for constants that several factors count.
pub fn common_factor<T: Number>(
    theory: &Theory,
    factorisation: &Factorisation,
    n: usize,
    budget: &Budget,
) -> Result<T::Value, Error> {
    let most_bits = if T::IS_EXACT { budget.memory() } else { 1 << 50 };
    let mut powers = Vec::new();
    for &symbol in &factorisation.free {
        let (above, below) = theory.choices(symbol, n).into_parts();
        let bits = (above.bit_len() + below.bit_len()) as u64;
        let tuples = theory.vocabulary.tuples(symbol, n);
        let Some(tuples) = tuples.filter(|tuples| tuples.saturating_mul(bits) < most_bits) else {
            let name = &theory.vocabulary[symbol].name;
            return Err(Error::TooLarge(Diagnostic::new(format!(
                "at N = {n}, the number of interpretations of `{name}` is too large to write down"
            ))));
        };
        powers.extend([(above, tuples as i64), (below.into(), -(tuples as i64))]);
    }
    let correction = factorisation.correction(&theory.vocabulary, n).into_iter();
    powers.extend(correction.map(|(base, exponent)| (IBig::from(base), exponent)));
    let power = |(base, exponent): &(IBig, i64)| T::constant(base, *exponent);
    Ok(T::product_of(powers.iter().map(power)).into_value())
}

/// The counts of some factors together. A query that is not listed says nothing about them.
struct Product<T> {
    kb: T,
    queries: BTreeMap<usize, T>,
}

impl<T: Semiring> Product<T> {
    fn with(&self, query: usize) -> &T {
        self.queries.get(&query).unwrap_or(&self.kb)
    }

    fn times(self, other: Self) -> Self {
        let asked = self.queries.keys().merge(other.queries.keys()).dedup();
        let queries = asked.map(|&q| (q, self.with(q).times(other.with(q)))).collect();
        Product { kb: self.kb.times(&other.kb), queries }
    }
}

/// The counts of a theory with so many `queries`, given those of each factor. They are multiplied
/// as a balanced tree, so a query costs a few products, however many factors there are.
pub fn multiply<T: Semiring>(
    factorisation: &Factorisation,
    counts: Vec<Counts<T>>,
    common: &T,
    queries: usize,
) -> Counts<T> {
    let leaves = factorisation.factors.iter().zip(counts).map(|(factor, counts)| Product {
        kb: counts.kb,
        queries: factor.queries.iter().copied().zip(counts.queries).collect(),
    });
    let common = Product { kb: common.clone(), queries: BTreeMap::new() };
    let whole = leaves.tree_reduce(Product::times).into_iter().fold(common, Product::times);
    Counts { queries: (0..queries).map(|query| whole.with(query).clone()).collect(), kb: whole.kb }
}

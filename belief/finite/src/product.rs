//! The counts of a theory, from those of its independent factors.

use worlds_base::{Budget, Diagnostic, Error, Semiring};
use worlds_language::{Counts, Factorisation, Theory};

use crate::arithmetic::Arithmetic;

/// For each setting, the counts of `theory`, given those of each of its factors at that setting.
pub fn multiply<T: Semiring>(
    arithmetic: &Arithmetic<T>,
    (theory, factorisation): (&Theory, &Factorisation),
    n: usize,
    by_setting: &[Vec<Counts<T>>],
    budget: &Budget,
) -> Result<Vec<Counts<T>>, Error> {
    let Arithmetic { power, divide, .. } = arithmetic;
    let too_large = |what: &str| {
        let message = format!("at N = {n}, the number of {what} is too large to write down");
        Error::TooLarge(Diagnostic::new(message))
    };
    let (mut above, mut below) = (Vec::new(), Vec::new());
    for &symbol in &factorisation.free {
        let tuples = theory.vocabulary.tuples(symbol, n);
        let ways = tuples.and_then(|tuples| power(&theory.choices(symbol, n), tuples, budget));
        let name = &theory.vocabulary[symbol].name;
        above.push(ways.ok_or_else(|| too_large(&format!("interpretations of `{name}`")))?);
    }
    for (base, exponent) in factorisation.correction(&theory.vocabulary, n) {
        let ways = power(&base.into(), exponent.unsigned_abs(), budget);
        let side = if exponent > 0 { &mut above } else { &mut below };
        side.push(ways.ok_or_else(|| too_large("ways to name the constants"))?);
    }
    let [above, below] = [above, below].map(|side| T::product_of(side.into_iter()));
    let whole = |factors: &Vec<Counts<T>>| {
        let worlds = factors.iter().map(|factor| factor.kb.clone()).chain([above.clone()]);
        let kb = divide(&T::product_of(worlds), &below);
        // A query keeps, of each factor that it mentions, only the worlds where its conjunct holds.
        let mut queries = vec![kb.clone(); theory.queries.len()];
        for (factor, counts) in factorisation.factors.iter().zip(factors).filter(|_| !kb.is_zero())
        {
            for (&query, worlds) in factor.queries.iter().zip(&counts.queries) {
                queries[query] = divide(&queries[query], &counts.kb).times(worlds);
            }
        }
        Counts { kb, queries }
    };
    Ok(by_setting.iter().map(whole).collect())
}

//! Counting by enumeration: the engine that tries every world. The others are tested against it.

use dashu::rational::RBig;
use worlds_base::{Budget, Diagnostic, Error};

use crate::tuning::{MAX_BITS, MAX_SIZE, STEPS_PER_WORLD};
use crate::{Counts, Symbol, Theory, Tolerances, World};

/// The counts at size `n` for each setting of the tolerances, by evaluating in every world.
pub fn enumerate(
    theory: &Theory,
    n: usize,
    settings: &[Tolerances],
    budget: &Budget,
) -> Result<Vec<Counts>, Error> {
    let bits = theory.vocabulary.bits(n);
    if bits > MAX_BITS {
        let message = format!(
            "at N = {n} there are 2^{bits:.0} worlds, and enumeration stops at 2^{MAX_BITS}"
        );
        return Err(Error::TooLarge(
            Diagnostic::new(message).help("use a smaller size, or another engine"),
        ));
    }
    // A function into a sort of one element adds no world, but its table still has to be held.
    let vocabulary = &theory.vocabulary;
    let is_long = |&symbol: &Symbol| {
        vocabulary.tuples(symbol, n).is_none_or(|tuples| tuples > MAX_SIZE as u64)
    };
    if let Some(symbol) = vocabulary.symbols().find(is_long) {
        let message =
            format!("at N = {n}, `{}` has too many tuples to enumerate", vocabulary[symbol].name);
        return Err(Error::TooLarge(Diagnostic::new(message)));
    }
    let zero = Counts { kb: RBig::ZERO, queries: vec![RBig::ZERO; theory.queries.len()] };
    let mut totals = vec![zero; settings.len()];
    let mut world = World::first(&theory.vocabulary, n);
    loop {
        for (counts, tau) in totals.iter_mut().zip(settings) {
            budget.spend(STEPS_PER_WORLD)?;
            if theory.statements.iter().all(|known| world.satisfies(&known.formula, tau)) {
                let weight = weight(theory, &world);
                for (count, query) in counts.queries.iter_mut().zip(&theory.queries) {
                    if world.satisfies(&query.formula, tau) {
                        *count += &weight;
                    }
                }
                counts.kb += weight;
            }
        }
        if !world.advance() {
            return Ok(totals);
        }
    }
}

fn weight(theory: &Theory, world: &World) -> RBig {
    let factors = theory.weights.iter().flat_map(|(pred, if_true, if_false)| {
        world.predicates[pred.0].iter().map(move |&atom| if atom { if_true } else { if_false })
    });
    factors.fold(RBig::ONE, |product, factor| product * factor)
}

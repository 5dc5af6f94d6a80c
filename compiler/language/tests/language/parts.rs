use dashu::rational::RBig;
use worlds_language::{Counts, Factorisation, Parts, Theory};
use worlds_testing::{Profile, seeds};

use crate::counts;

fn product_of_factors(theory: &Theory, n: usize) -> Counts {
    let split = Factorisation::new(theory);
    let mut kb = RBig::ONE;
    let mut beliefs = vec![RBig::ONE; theory.queries.len()];
    for factor in &split.factors {
        let own = counts(&split.factors[factor.twin].restriction.theory, n);
        for (&query, worlds) in
            factor.queries.iter().zip(&own.queries).filter(|_| !own.kb.is_zero())
        {
            beliefs[query] *= worlds / &own.kb;
        }
        kb *= own.kb;
    }
    for &symbol in &split.free {
        kb *= theory.choices(symbol, n).pow(theory.vocabulary.tuples(symbol, n).unwrap() as _);
    }
    for (base, exponent) in split.correction(&theory.vocabulary, n) {
        let power = RBig::from(base).pow(exponent.unsigned_abs() as _);
        kb = if exponent < 0 { kb / power } else { kb * power };
    }
    Counts { queries: beliefs.into_iter().map(|belief| belief * &kb).collect(), kb }
}

/// Each query has the same belief in its own part as in the whole.
fn check_parts(theory: &Theory, n: usize, whole: &Counts, text: &str) {
    let parts = Parts::new(theory);
    for (query, worlds) in theory.queries.iter().zip(&whole.queries).filter(|_| !whole.kb.is_zero())
    {
        let components = &parts.groups(&[&query.formula])[0].components;
        let own = counts(&parts.restrict(components, vec![query.clone()]).0.theory, n);
        assert_eq!(&own.queries[0] / own.kb, worlds / &whole.kb, "{text}");
    }
}

fn check(text: &str, n: usize) {
    let theory = Theory::from_text(text).unwrap();
    let whole = counts(&theory, n);
    assert_eq!(product_of_factors(&theory, n), whole, "{text}");
    check_parts(&theory, n, &whole, text);
}

#[test]
fn parts_that_are_joined_in_a_forest_multiply() {
    for (text, factors) in [
        ("P(A) or P(B)\nQ(B) -> Q(C)\nS(C)\nquery P(A) and S(C)", 3),
        ("P(A) or P(B)\nQ(A) -> Q(B)\nquery P(A)", 1),
        ("P(A) or P(B)\nQ(A) -> Q(B) or Q(C)\ndistinct A, B, C\nquery P(A) and Q(C)", 2),
        ("distinct A, B\ndistinct B, C\nP(A)\nquery P(C)", 1),
        ("sort S = {A, B}\ndeclare C: S\nP(C) and not P(A)\nQ(C) and not Q(A)\nquery C = A", 1),
        ("sort S = {A, B}\nP(A) or P(B)\nQ(A) or Q(B)\nquery P(A) and Q(B)", 2),
        ("sort S\nsort T = 2\ndeclare A: S, B: T, C: T\nP(A)\nQ(B)\nR(A, C)\ndistinct all", 3),
        ("forall x (P(x) and not Q(x))", 2),
    ] {
        assert_eq!(
            Factorisation::new(&Theory::from_text(text).unwrap()).factors.len(),
            factors,
            "{text}"
        );
        (1..=3).for_each(|n| check(text, n));
    }
}

#[test]
fn random_theories_are_the_products_of_their_parts() {
    for seed in seeds(300) {
        let n = 1 + seed as usize % 3;
        check(&Profile { depth: 1, ..Profile::random(seed, n, 9.0) }.text(seed), n);
        check(&Profile { depth: 1, ..Profile::random_sorted(seed, n, 9.0) }.text(seed), n);
    }
}

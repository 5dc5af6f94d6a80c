//! Domain recursion stays cheap when it meets constants and nested functions.

use dashu::integer::UBig;
use worlds_base::Budget;
use worlds_language::{Theory, Tolerances, enumerate};
use worlds_lifted::LiftedCounter;

/// The counts of a knowledge base and its queries at size `n`, within a fixed amount of work, once
/// they are seen to match enumeration at small sizes.
fn counts(text: &str, n: usize) -> Vec<UBig> {
    let theory = Theory::from_text(text).unwrap();
    let (counter, settings) = (LiftedCounter::new(&theory).unwrap(), [Tolerances::default()]);
    for n in 1..=3 {
        let budget = Budget::unlimited();
        let expected = enumerate(&theory, n, &settings, &budget).unwrap();
        assert_eq!(counter.count(n, &settings, &budget).unwrap(), expected, "N = {n}\n{text}");
    }
    let budget = Budget::unlimited().with_steps(300_000_000);
    let counts = counter.count(n, &settings, &budget).expect(text).remove(0);
    let all = [counts.kb].into_iter().chain(counts.queries);
    all.map(|count| count.try_into().unwrap()).collect()
}

fn involutions(n: usize) -> UBig {
    (1..n).fold((UBig::ONE, UBig::ONE), |(before, last), k| (last.clone(), last + before * k)).1
}

#[test]
fn the_relations_of_constants_cap_a_recursion() {
    let pairing = "forall x exists! y M(x, y)\nforall x, y (M(x, y) -> M(y, x))";
    let all = involutions(200) * 200u8;
    assert_eq!(counts(&format!("{pairing}\nquery M(A, B)"), 200), [&all * 200u8, all]);
    let couples = "forall x, y (M(x, y) -> (W(x) <-> not W(y)))\nM(A, B)\nquery W(A)";
    let half = (101..=200u8).map(UBig::from).product::<UBig>() * 100u8;
    assert_eq!(counts(&format!("{pairing}\n{couples}"), 200), [&half * 2u8, half]);
}

#[test]
fn a_nested_function_needs_no_witness() {
    assert_eq!(counts("forall x f(f(x)) = x", 200), [involutions(200)]);
    assert_eq!(counts("forall x g(f(x)) = x", 40), [(1..=40u8).map(UBig::from).product::<UBig>()]);
    counts("forall x P(f(f(x)))\nquery forall x f(x) = f(A)\nquery forall x P(f(A))", 4);
    counts("forall x f(x) = g(x)\nquery forall x P(g(x))", 4);
}

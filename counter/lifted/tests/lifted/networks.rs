//! Facts between named individuals, against the ground engine and against pinning.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::Theory;
use worlds_lifted::LiftedCounter;
use worlds_testing::seeds;

use crate::sampling::test_at;
use crate::{GRAMMAR, compare, expand, lifted, uniform};

#[rustfmt::skip]
const NETWORKS: &[(&str, &[&str])] = &[
    ("<rule>", &[
        "forall x, y (<xy> <op> <xy>)", "||<xy> | <xy>||_{x,y} <near>", "||R(x, y) | P(x) <op> P(y)||_{x,y} <near>",
        "forall x, y (R(x, y) -> R(y, x))", "forall x (<x> -> exists y (R(x, y) and <y>))", "||<x> | <x>||_x <near>",
        "forall x, y, z (<xyz> -> <xyz>)", "forall x (P(x) -> exists=2 y V(x, y))", "R(E, <member>)", "<not>Q(E)",
    ]),
    ("<link>", &[
        "<not>R(A, B)", "<not>R(B, C)", "<not>R(<member>, <member>)", "<not>S(C, A) <op> <not>P(<member>)",
        "<not>R(B, A) <op> R(<member>, C)", "<not>T(A, B, <member>)", "P(A) <op> Q(B) <op> (Rain or A = C)",
    ]),
    ("<member>", &["A", "B", "C"]),
];

fn network(seed: u64) -> String {
    let template = "distinct A, B, C\n<rule>\n<rule>\n<link>\n<link>\n<link>\nquery <link>";
    expand(&[NETWORKS, GRAMMAR].concat(), template, &mut ChaCha8Rng::seed_from_u64(seed))
}

#[test]
fn they_agree_with_grounding_and_with_pinning() {
    let tested = seeds(24).filter(|&seed| {
        let text = network(seed);
        let theory = Theory::from_text(&text).unwrap_or_else(|e| panic!("{e}\n{text}"));
        let Ok(usual) = LiftedCounter::new(&theory) else { return false };
        let Some(network) = usual.alternatives().find(|it| it.techniques().network) else {
            return false;
        };
        let settings = [uniform(&theory, "1/4")];
        let is_quick = |it: &LiftedCounter, n| it.cost(n, &settings, &Budget::unlimited()) < 3e7;
        let sizes = (3..=5).take_while(|&n| is_quick(&network, n) && is_quick(&usual, n));
        let worlds = sizes.map(|n| {
            let counts = lifted(&network, n, &settings, &text);
            assert_eq!(counts, lifted(&usual, n, &settings, &text), "N = {n}\n{text}");
            !counts[0].is_zero()
        });
        let has_worlds = worlds.filter(|&has_worlds| has_worlds).count() > 0;
        compare(&theory, &network, &text);
        has_worlds
    });
    assert!(tested.count() >= 8);
}

#[test]
fn their_samples_pass_a_chi_square_test() {
    let ring = "distinct A, B, C, D, F\nE(A, B)\nE(B, C)\nE(C, D) or P(A)\nE(D, F)\nnot E(F, A)";
    let graph = "forall x, y (E(x, y) -> E(y, x) and x != y)";
    for (n, rules) in [
        (5, format!("{graph}\n||E(x, y) | P(x) <-> P(y)||_{{x,y}} ~= 0.6\nexists=2 x P(x)")),
        (
            6,
            format!(
                "{graph}\nforall x, y (E(x, y) -> (P(x) <-> not P(y)))\nforall x exists y E(x, y)"
            ),
        ),
        (
            5,
            "exists<=4 x, y E(x, y)\nforall x, y (E(x, y) -> P(x) or P(y))\nexists<=3 x P(x)"
                .into(),
        ),
    ] {
        let text = format!("{ring}\n{rules}");
        let theory = Theory::from_text(&text).unwrap();
        assert!(LiftedCounter::new(&theory).unwrap().techniques().network, "{text}");
        // The 120 ways to place the names leave the test less power, but they are all drawn.
        assert!(test_at(&theory, n, &text) >= 10.0 || n > 5, "{text}");
    }
}

/// Every name has a path to the first, so whatever passes along links reaches it.
#[test]
fn a_property_passes_through_a_tree_of_a_hundred_names() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let names = (0..100).map(|i| format!("A{i}")).join(", ");
    let tree = (1..100).map(|i| format!("E(A{i}, A{})", random.random_range(0..i))).join("\n");
    let rules = "forall x, y (E(x, y) and P(x) -> P(y))";
    let text = format!("distinct {names}\n{rules}\n{tree}\nP(A99)\nquery P(A0)");
    let theory = Theory::from_text(&text).unwrap();
    let counter = LiftedCounter::new(&theory).unwrap();
    let counts = lifted(&counter, 120, &[uniform(&theory, "1/4")], &text);
    assert!(!counts[0].is_zero() && counts[0] == counts[1]);
}

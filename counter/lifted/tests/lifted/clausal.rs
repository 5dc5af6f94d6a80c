//! Rules about three or more elements, against the ground engine and closed forms.

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_language::{Theory, Tolerances};
use worlds_lifted::LiftedCounter;
use worlds_testing::seeds;

use crate::{GRAMMAR, compare, compare_alternatives, expand, lifted};

#[rustfmt::skip]
const RULES: &[(&str, &[&str])] = &[
    ("<rule>", &[
        "forall x, y, z (<left> <op> <right>)", "forall x, y, z (<left> or <right> or <rest>)",
        "forall x, y, z (<left> and <right> -> <rest>)", "forall x, y <some> z (<right> <op> <rest>)",
        "forall x, y (<left> -> <some> z (<right> <op> <rest>))", "<some> y forall x, z (<left> or <right>)",
        "forall x, y, z (R(x, y) and R(z, y) -> x = z or <rest>)", "forall x, y, z, w (R(x, y) or S(z, w))",
        "forall x, y (P(g(x, y)) <op> <left>)",
    ]),
    ("<beside>", &[
        "", "", "<fact>", "||P(x)||_x <near>", "forall x <some> y <left>", "forall x, y (<left> -> <y>)",
        "<q> x Q(x)", "<not>R(A, B)",
    ]),
    ("<left>", &["<not>R(x, y)", "<not>R(x, y)", "<not>R(y, x)", "(R(x, y) and <not>P(x))"]),
    ("<right>", &["<not>S(y, z)", "<not>S(y, z)", "<not>S(z, y)", "<not>R(z, y)"]),
    ("<rest>", &["<not>T(x, y, z)", "<not>P(y)", "<not>Q(z)", "<not>P(x)", "x = z", "Rain"]),
    ("<some>", &["exists", "exists", "exists!", "exists<=1"]),
];

#[test]
fn they_agree_with_grounding() {
    let tested = seeds(40).filter(|&seed| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let rules = "<rule>\n".repeat(random.random_range(1..=2));
        let template = format!("{rules}<beside>\nquery <fact>");
        let text = expand(&[RULES, GRAMMAR].concat(), &template, &mut random);
        let theory = Theory::from_text(&text).unwrap_or_else(|e| panic!("{e}\n{text}"));
        let Ok(counter) = LiftedCounter::new(&theory) else { return false };
        let largest = compare(&theory, &counter, &text);
        if seed % 8 == 0 {
            compare_alternatives(&theory, &counter, &text);
        }
        largest >= 3 && counter.techniques().knowledge_compilation
    });
    assert!(tested.count() >= 8);
}

#[test]
fn they_give_closed_forms_at_a_large_size() {
    let n = 40;
    let power = |base: usize, exponent| IBig::from(base).pow(exponent);
    let choose = |k: usize| (0..k).fold(UBig::ONE, |ways, i| ways * (n - i) / (i + 1));
    // With k false atoms of R, and l of S, about one y, k l atoms of T must be true.
    let sides = (0..=n).flat_map(|k| (0..=n).map(move |l| (k, l)));
    let row: UBig = sides.map(|(k, l)| (choose(k) * choose(l)) << (n * n - k * l)).sum();
    for (text, expected) in [
        ("forall x, y, z (R(x, y) or S(y, z))", (power(2, n + 1) - IBig::ONE).pow(n)),
        ("forall x, y, z (R(x, y) or S(y, z) or T(x, y, z))", IBig::from(row).pow(n)),
        ("forall x, y exists z T(x, y, z)", (power(2, n) - IBig::ONE).pow(n * n)),
        ("forall x, y exists! z T(x, y, z)", power(n, n * n)),
        ("forall x, y g(x, y) != x", power(n - 1, n * n)),
        ("forall x, y, z, w (R(x, y) or S(z, w))", power(2, n * n + 1) - IBig::ONE),
    ] {
        let counter = LiftedCounter::new(&Theory::from_text(text).unwrap());
        let counter = counter.unwrap_or_else(|obstacle| panic!("{obstacle}\n{text}"));
        let count = lifted(&counter, n, &[Tolerances::default()], text).remove(0);
        assert!(count == RBig::from(expected), "{text}");
    }
}

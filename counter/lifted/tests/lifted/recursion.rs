//! Domain recursion stays cheap when it meets constants and nested functions.

use dashu::integer::UBig;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::{Theory, Tolerances, enumerate};
use worlds_lifted::LiftedCounter;
use worlds_testing::seeds;

use crate::{GRAMMAR, compare, compare_alternatives, expand, lifted, uniform};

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
fn at_most_one_is_recognised_in_every_spelling() {
    let factorial = |n: usize| (1..=n).map(UBig::from).product::<UBig>();
    let total = "forall x exists y P(x, y)\nforall y exists x P(x, y)";
    for functional in [
        "forall x, y, z: P(x, y) and P(x, z) -> y = z",
        "forall y forall x forall z (z != y -> not P(x, z) or not P(x, y))",
        "not exists z, x, y (P(x, y) and y != z and P(x, z))",
        "forall x, y (P(x, y) -> forall z (P(x, z) -> z = y))",
        "forall x, y (P(x, y) -> not exists z (P(x, z) and z != y))",
        "forall x, y, z (P(x, y) -> (P(x, z) <-> y = z))",
    ] {
        let text = format!("{total}\n{functional}\nforall x, y, z: P(x, z) and P(y, z) -> x = y");
        assert_eq!(counts(&text, 200), [factorial(200)], "{text}");
    }
    let bijections = format!(
        "{total}\nforall x, y, z ((P(x, y) and P(x, z) -> y = z) and (P(y, x) and P(z, x) -> y = z))"
    );
    assert_eq!(counts(&bijections, 500), [factorial(500)]);
    for both in [
        "forall x, y, z, w (P(x, y) and P(z, w) -> (x = z <-> y = w))",
        "forall x, y, z (P(x, y) and P(x, z) or P(y, x) and P(z, x) -> y = z)",
        "forall x, y, z, w (P(x, y) and P(z, w) and (x = z or y = w) -> x = z and y = w)",
    ] {
        assert_eq!(counts(&format!("{total}\n{both}"), 500), [factorial(500)], "{both}");
    }
    for injective in [
        "forall x, y (f(x) = f(y) <-> x = y)",
        "forall x, y not (f(y) = f(x) and x != y)",
        "forall x forall y (x != y -> f(x) != f(y))\nforall y exists x f(x) = y",
    ] {
        assert_eq!(counts(injective, 200), [factorial(200)], "{injective}");
    }
}

#[test]
fn clauses_that_resemble_at_most_one_keep_their_meaning() {
    let mut lifted = 0;
    for seed in seeds(120) {
        #[rustfmt::skip]
        let grammar: &[(&str, &[&str])] = &[
            ("<clause>", &[
                "forall x, y, z (R(x, y) and R(x, z) <more> <op> <same>)", "exists x, y, z (R(x, y) and <not>R(x, z) <more> and <same>)",
                "forall x (P(x) <op> forall y, z (R(y, x) and R(z, x) <more> -> <same>))", "forall y, z (<not>f(y) = f(z) <more> <op> <same>)",
                "forall x, y (R(x, y) <op> forall z (R(x, z) <more> -> <same>) or exists z <not>P(z))",
                "forall x, y, z, w (R(y, x) and R(z, w) <more> -> (<not>x = w <op> <same>))",
                "forall x, y, z ((R(x, y) and R(x, z) or R(y, x) and <not>R(z, x)) <more> -> <same>)",
            ]),
            ("<more>", &["", "", "and P(y)", "and P(y) and P(z)", "and (P(y) <-> P(z))", "and y != A and A != z"]),
            ("<same>", &["y = z", "z = y", "y != z"]),
            ("<op>", &["->", "->", "<->", "or"]),
            ("<not>", &["", "", "not "]),
        ];
        let text = expand(grammar, "<clause>", &mut ChaCha8Rng::seed_from_u64(seed));
        let (theory, budget) = (Theory::from_text(&text).unwrap(), Budget::unlimited());
        if let Ok(counter) = LiftedCounter::within(&theory, &budget.with_steps(10_000_000)) {
            let settings = [Tolerances::default()];
            let expected = enumerate(&theory, 3, &settings, &budget).unwrap();
            assert_eq!(counter.count(3, &settings, &budget).unwrap(), expected, "{text}");
            lifted += 1;
        }
    }
    assert!(lifted >= 50, "{lifted}");
}

#[test]
fn a_nested_function_needs_no_witness() {
    assert_eq!(counts("forall x f(f(x)) = x", 200), [involutions(200)]);
    assert_eq!(counts("forall x g(f(x)) = x", 40), [(1..=40u8).map(UBig::from).product::<UBig>()]);
    counts("forall x P(f(f(x)))\nquery forall x f(x) = f(A)\nquery forall x P(f(A))", 4);
    counts("forall x f(x) = g(x)\nquery forall x P(g(x))", 4);
}

#[test]
fn pairs_are_settled_once_for_all_the_counts_that_they_leave_alone() {
    #[rustfmt::skip]
    let graphs: &[(&str, &[&str])] = &[
        ("<graph>", &[
            "forall x, y (R(x, y) -> R(y, x))\nforall x <degree> y R(x, y)",
            "forall x <degree> y R(x, y)\nforall y <degree> x R(x, y)",
        ]),
        ("<degree>", &["exists!", "exists=2", "exists<=1", "exists"]),
        ("<counted>", &["", "||P(y) | R(x, y) and P(x)||_{x,y} <near>", "||R(x, y) and P(x)||_{x,y} <near>"]),
        ("<apart>", &["||P(x)||_x <near>", "R(A, B)", "exists>=2 x P(x)", "forall x, y (P(x) and R(y, y) -> Q(x))"]),
    ];
    let tested = seeds(24).filter(|&seed| {
        let (grammar, template) =
            ([graphs, GRAMMAR].concat(), "<graph>\n<counted>\n<apart>\nquery P(A)");
        let text = expand(&grammar, template, &mut ChaCha8Rng::seed_from_u64(seed));
        let theory = Theory::from_text(&text).unwrap();
        let counter = LiftedCounter::new(&theory).unwrap_or_else(|e| panic!("{e}\n{text}"));
        if seed % 4 == 0 {
            compare_alternatives(&theory, &counter, &text);
        }
        compare(&theory, &counter, &text) >= 3 && counter.techniques().domain_recursion
    });
    assert!(tested.count() >= 8);
}

#[test]
fn named_neighbours_in_a_coloured_cubic_graph_take_little_work() {
    let text = "forall x, y (N(x, y) -> N(y, x) and x != y)\nforall x exists=3 y N(x, y)
        ||Red(x)||_x ~= 0.5\n||Red(y) | N(x, y) and Red(x)||_{x,y} ~= 0.8
        Red(A) and N(A, B) and N(B, C) and A != C";
    let theory = Theory::from_text(text).unwrap();
    let (counter, settings) = (LiftedCounter::new(&theory).unwrap(), [uniform(&theory, "1/20")]);
    assert_eq!(lifted(&counter, 12, &settings, text), [2_172_399_490_800u64.into()]);
    assert!(counter.count(16, &settings, &Budget::unlimited().with_steps(300_000_000)).is_ok());
}

#[test]
fn cells_that_exclude_each_other_narrow_the_sums() {
    let mixed = "forall x exists y B(x, y)\nforall x exists y not B(x, y)
        forall y exists x B(x, y)\nforall y exists x not B(x, y)";
    assert!(counts(mixed, 100)[0] < UBig::ONE << 10_000);
    // Either no element is in U, or all the others are fixed points.
    let permutations = "forall x exists! y B(x, y)\nforall y exists! x B(x, y)";
    let text = format!("{permutations}\nforall x, y (B(x, x) or U(x) or not U(y))");
    let arrangements = (0..100usize).map(|k| (k + 1..=100).map(UBig::from).product::<UBig>());
    let all = (1..=100u8).map(UBig::from).product::<UBig>();
    assert_eq!(counts(&text, 100), [arrangements.sum::<UBig>() + all]);
}

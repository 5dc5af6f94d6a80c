//! Functions, degrees and proportions of rows whose atoms statistics also count, and long lists of alternatives.

use dashu::integer::UBig;
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::{Theory, Tolerances};
use worlds_lifted::{LiftedCounter, LiftedSampler, Reason};
use worlds_testing::seeds;

use crate::{GRAMMAR, compare, compare_alternatives, expand, lifted, model, uniform};

#[rustfmt::skip]
const ROWS: &[(&str, &[&str])] = &[
    ("<row>", &[
        "forall x <few> y <edge>", "forall x (<x> -> <few> y <edge>)", "forall x (P(x) <-> <few> y <edge>)",
        "forall x exists! y R(x, y)\nforall x (<x> <op> <q> y <edge>)", "||R(x, f(x)) | <x>||_x <near>",
        "forall x exists<=1 y, z T(x, y, z)\n||T(x, y, z) | <y>||_{x,y,z} <near>",
    ]),
    ("<counted>", &["||<edge> | <y>||_{x,y} <near>", "||<y> | <edge> and <x>||_{x,y} <near>", "<q> x, y <edge>"]),
    ("<edge>", &["R(x, y)", "(R(x, y) and <y>)", "(R(x, y) <op> S(x, y))", "(not R(x, y) and x != y)"]),
    ("<long>", &[
        "forall x (P(x) <-> <share>)", "forall x (<x> -> <share>)", "||<share> | <x>||_x <near>", "<q> x (<share> <op> <share>)",
        "forall x (Q(x) <-> ||R(y, x)||_y <near>)", "forall x (<share> <op> <q> y <edge>)",
        "forall x (P(x) <-> ||T(x, y, z) | <y>||_{y,z} <near>)\n||T(x, y, z)||_{x,y,z} <near>",
        "forall x (<x> <-> exists<=7 y, z T(x, y, z))\n||T(x, y, z) | <x>||_{x,y,z} <near>",
    ]),
    ("<share>", &["(||R(x, y)||_y <near>)", "(||<edge> | <y>||_y <near>)", "(||<y> | R(x, y)||_y <near>)"]),
    ("<named>", &["", "", "<tie>", "R(A, B) and R(C, B)", "<counted>", "forall x, y (R(x, y) -> <x> or <y>)"]),
    ("<few>", &["exists!", "exists=2", "exists<=1", "exists>=2"]),
];

#[test]
fn they_agree_with_grounding() {
    let tested = seeds(30).filter(|&seed| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let text = expand(&[ROWS, GRAMMAR].concat(), "<row>\n<counted>\nquery <fact>", &mut random);
        let theory = Theory::from_text(&text).unwrap_or_else(|e| panic!("{e}\n{text}"));
        let counter = LiftedCounter::new(&theory).unwrap_or_else(|e| panic!("{e}\n{text}"));
        let largest = compare(&theory, &counter, &text);
        if seed % 6 == 0 {
            compare_alternatives(&theory, &counter, &text);
        }
        largest >= 3 && !counter.techniques().domain_recursion
    });
    assert!(tested.count() >= 10);
}

#[test]
fn rows_of_any_length_agree_with_grounding() {
    let tested = seeds(24).filter(|&seed| {
        let (grammar, template) =
            ([ROWS, GRAMMAR].concat(), "<long>\n<counted>\n<named>\nquery <fact>");
        let text = expand(&grammar, template, &mut ChaCha8Rng::seed_from_u64(seed));
        let theory = Theory::from_text(&text).unwrap_or_else(|e| panic!("{e}\n{text}"));
        let counter = match LiftedCounter::new(&theory) {
            Err(obstacle) if obstacle.reason == Reason::WorkLimit => return false,
            other => other.unwrap_or_else(|e| panic!("{e}\n{text}")),
        };
        if seed % 8 == 0 {
            compare_alternatives(&theory, &counter, &text);
        }
        compare(&theory, &counter, &text) >= 3
    });
    assert!(tested.count() >= 6);
}

#[test]
fn long_rows_of_both_kinds_add_up_to_all_the_relations() {
    let text = "forall x (P(x) <-> ||R(y, x)||_y >= 0.2)\n||R(x, y)||_{x,y} = 0.1\nquery forall x not P(x)";
    let theory = Theory::from_text(text).unwrap();
    let (counter, settings) = (LiftedCounter::new(&theory).unwrap(), [Tolerances::default()]);
    assert!(counter.cost(100, &settings, &Budget::unlimited()) < 1e10);
    let choose = |n: usize, k: usize| (0..k).fold(UBig::ONE, |ways, i| ways * (n - i) / (i + 1));
    // The ways for the columns so far to have each number of pairs, with fewer than 6 in any one.
    let mut short = vec![UBig::ONE];
    for _ in 0..30 {
        let ways = |all: usize| {
            (0..6.min(all + 1)).filter_map(|k| Some(short.get(all - k)? * choose(30, k))).sum()
        };
        short = (0..=90).map(ways).collect();
    }
    assert_eq!(
        lifted(&counter, 30, &settings, text),
        [choose(900, 90).into(), short[90].clone().into()]
    );
}

#[test]
fn the_sampler_leaves_row_polynomials_to_grounding() {
    let theory =
        Theory::from_text("forall x ||R(x, y)||_y >= 0.2\n||R(x, y)||_{x,y} = 0.5").unwrap();
    let sampler = LiftedSampler::new(&theory, 4, &Tolerances::default(), &Budget::unlimited());
    assert_eq!(sampler.err().map(|obstacle| obstacle.reason), Some(Reason::CoupledCounts));
}

#[test]
fn a_function_with_a_statistic_over_its_graph_takes_few_terms() {
    let text = "||P(x)||_x = 0.5\n||P(y) | f(x) = y||_{x,y} = 0.25";
    let theory = Theory::from_text(text).unwrap();
    let (counter, settings) = (LiftedCounter::new(&theory).unwrap(), [uniform(&theory, "1/20")]);
    assert!(counter.cost(1000, &settings, &Budget::unlimited()) < 1e8);
    let choose = |k: usize| (0..k).fold(UBig::ONE, |ways, i| ways * (1000 - i) / (i + 1));
    let expected = choose(500) * choose(250) * UBig::from(500u32).pow(1000);
    assert!(lifted(&counter, 1000, &settings, text)[0] == expected.into());
}

#[test]
fn exactly_one_of_many_predicates_is_one_formula() {
    let names = (0..150).map(|i| format!("P{i}")).join(", ");
    let theory = model(&format!("ExactlyOne[{names}]\nv = 5\n3 1 P7")).theory;
    let counter = LiftedCounter::within(&theory, &Budget::unlimited().with_steps(200_000_000));
    let count = lifted(&counter.unwrap(), 20, &[Tolerances::default()], &names).remove(0);
    assert_eq!(count, UBig::from(152u8).pow(20).into());
}

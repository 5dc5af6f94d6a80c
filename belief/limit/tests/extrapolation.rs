//! Extrapolation against limits that another method proves.
//!
//! `docs/benchmarks.md` shows how to run the published study, which has more cases and more time.

use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::Theory;
use worlds_limit::{Basis, Limit, Method, Options, Verdict, limits};
use worlds_testing::seeds;

fn limit(text: &str, method: Method, effort: Duration) -> Limit {
    let options = Options { method, effort, ..Options::default() };
    let theory = Theory::from_text(text).unwrap();
    limits(&theory, &options, &Budget::unlimited()).unwrap().limits.remove(0)
}

/// Shapes of knowledge base. `?` is a number, and `A`, `B` and `C` before a bracket are literals.
const SHAPES: &[&str] = &[
    "||A(x)||_x ~= ?\nquery A(Ann) and A(Bob)",
    "||A(x) | B(x)||_x ~= ?\nB(Ann)\nquery A(Ann)",
    "||A(x) | B(x)||_x ~= ?\nA(Ann)\nquery B(Ann)",
    "||A(x) | B(x)||_x <~ ?\nquery A(Ann)",
    "? <~ ||A(x) or B(x)||_x\nquery B(Ann)",
    "||A(x) | B(x)||_x ~= ?\n||B(x)||_x ~= ?\nquery A(Ann)",
    "||A(x) | B(x)||_x ~=_1 ?\n||A(x)||_x ~=_1 ?\nB(Ann) or A(Ann)\nquery B(Ann)",
    "||A(x)||_x ~= ? or ||A(x)||_x ~= ?\nquery A(Ann)",
    "||A(x)||_x >= ?\nforall x (B(x) -> A(x))\nquery B(Ann)",
    "||A(x)||_x - ||B(x)||_x ~= ?\nquery A(Ann)",
    "A(x) ~> B(x)\nquery B(Ann)",
    "A(x) ~> B(x)\nnot B(Ann)\nquery A(Ann)",
    "A(x) ~> B(x)\nC(x) ~> not B(x)\nforall x (C(x) -> A(x))\nC(Ann)\nquery B(Ann)",
    "||C(x) | A(x)||_x ~= ?\n||C(x) | B(x)||_x ~= ?\nA(Ann) and B(Ann)\nquery C(Ann)",
    "exists<=3 x (A(x) and B(x))\n||A(x)||_x ~= ?\nquery B(Ann)",
    "exists=4 x A(x)\n||B(x)||_x ~= ?\nA(Ann) and A(Bob)\nquery Ann = Bob or B(Ann)",
    "forall x (A(x) or B(x) or C(x))\nexists x not A(x)\nA(Ann) or C(Bob)\nquery A(Ann)",
    "||R(x, y)||_{x,y} ~= ?\nquery R(Ann, Bob)",
    "||R(x, y) | A(x)||_{x,y} ~= ?\nA(Ann)\nquery R(Ann, Bob)",
    "forall x, y (R(x, y) -> not R(y, x))\nR(Ann, Bob) or A(Ann)\nquery A(Ann)",
];

fn knowledge_base(seed: u64) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut text = SHAPES[seed as usize % SHAPES.len()].to_owned();
    for (letter, name) in [("A(", "P("), ("B(", "Q("), ("C(", "S(")] {
        text = text.replace(letter, &format!("{}{name}", ["", "not "].choose(&mut rng).unwrap()));
    }
    while text.contains('?') {
        let percent = if rng.random_bool(0.7) {
            5 * rng.random_range(1..20)
        } else {
            rng.random_range(1..100)
        };
        text = text.replacen('?', &format!("{percent}%"), 1);
    }
    text
}

#[test]
fn coverage_of_the_intervals() {
    check_coverage(0, seeds(SHAPES.len() as u64).count(), Duration::from_millis(300));
}

#[test]
#[ignore = "takes minutes"]
fn published_coverage() {
    check_coverage(1000, 200, Duration::from_secs(2));
}

fn check_coverage(first_seed: u64, cases: usize, effort: Duration) {
    let proved = (first_seed..).map(knowledge_base).filter_map(|text| {
        let truth = limit(&text, Method::Auto, effort);
        let is_proved =
            truth.verdict == Verdict::Value && truth.basis != Some(Basis::Extrapolation);
        is_proved.then(|| (text, truth.estimate.unwrap()))
    });
    let (mut widths, mut wrong) = (Vec::new(), 0);
    for (text, truth) in proved.take(cases) {
        let estimate = limit(&text, Method::Extrapolate, effort);
        let (lower, upper) = (estimate.lower.unwrap(), estimate.upper.unwrap());
        widths.extend((estimate.verdict == Verdict::Value).then_some(upper - lower));
        let holds =
            estimate.verdict == Verdict::Value && (lower - 1e-8..=upper + 1e-8).contains(&truth);
        if !holds {
            println!(
                "{text:?} tends to {truth}: {:?} {lower} to {upper} {:?}",
                estimate.verdict, estimate.notes
            );
            wrong += usize::from(estimate.verdict != Verdict::Unknown);
        }
    }
    widths.sort_by(f64::total_cmp);
    println!(
        "{cases} cases: {} values, {wrong} wrong, median width {:.4}",
        widths.len(),
        widths[widths.len() / 2]
    );
    assert!(100 * wrong <= cases && 2 * widths.len() > cases);
}

#[test]
fn slow_convergence_is_never_a_confident_wrong_answer() {
    let rare: String = (0..50).map(|i| format!(" and P{i}(x)")).collect();
    let rare = format!("forall x, y (W(x, y) -> S(x))\nquery exists x (S(x){rare})");
    for (text, truth) in [
        (rare.as_str(), 1.0),
        ("exists<=100000 x P(x)\nquery P(Ann)", 0.0),
        ("||P(x)||_x ~= 0.00001 or ||P(x)||_x ~= 0.99998\nquery P(Ann)", 1.0),
        ("||P(x)||_x ~=_1 0.3 or ||P(x)||_x ~=_1 0.699\nquery P(Ann)", 0.699),
        (
            "exists<=3 x (A(x) and B(x) and C(x) and D(x) and E(x) and F(x) and G(x) and H(x) and I(x) and J(x))\nB(Ann) and C(Ann) and D(Ann) and E(Ann) and F(Ann) and G(Ann) and H(Ann) and I(Ann) and J(Ann)\nquery A(Ann)",
            0.0,
        ),
        (
            "forall x not L(x, x)\nforall x, y, z (L(x, y) and L(y, z) -> L(x, z))\nquery L(Ann, Bob)",
            0.1875,
        ),
    ] {
        let limit = limit(text, Method::Extrapolate, Duration::from_millis(500));
        assert!(matches!(limit.verdict, Verdict::Value | Verdict::Unknown), "{text}: {limit:?}");
        assert!(
            limit.lower <= Some(truth + 1e-8) && limit.upper >= Some(truth - 1e-8),
            "{text}: {limit:?}"
        );
    }
}

#[test]
fn conflicting_defaults_get_no_value() {
    let limit = limit(
        include_str!("../../../examples/paper/nixon-conflict.kb"),
        Method::Extrapolate,
        Duration::from_secs(2),
    );
    assert!(matches!(limit.verdict, Verdict::ToleranceDependent | Verdict::Unknown), "{limit:?}");
}

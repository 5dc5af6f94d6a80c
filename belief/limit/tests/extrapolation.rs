//! Extrapolation, forced as the only method, against limits that are known.

use std::collections::HashSet;
use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::{Pred, Theory};
use worlds_limit::{Limit, Method, Options, Verdict, limits};
use worlds_testing::seeds;

/// The limit of the first query of a theory whose statements are separated by semicolons.
fn limit(text: &str, method: Method, milliseconds: u64) -> Limit {
    let options =
        Options { method, effort: Duration::from_millis(milliseconds), ..Options::default() };
    let theory = Theory::from_text(&text.replace(';', "\n")).unwrap();
    limits(&theory, &options, &Budget::unlimited()).unwrap().limits.remove(0)
}

/// Whether a limit is a value whose interval holds `truth`, and has some width.
fn covers(limit: &Limit, truth: f64) -> bool {
    limit.verdict == Verdict::Value
        && limit.lower < limit.upper
        && limit.lower <= Some(truth + 1e-8)
        && limit.upper >= Some(truth - 1e-8)
}

/// Shapes of knowledge base. `?` is a number, and `A`, `B` and `C` before a bracket are literals.
const SHAPES: &[&str] = &[
    "||A(x)||_x ~= ?; query A(Ann) and A(Bob)",
    "||A(x) | B(x)||_x ~= ?; B(Ann); query A(Ann)",
    "||A(x) | B(x)||_x ~= ?; A(Ann); query B(Ann)",
    "||A(x) | B(x)||_x <~ ?; query A(Ann)",
    "? <~ ||A(x) or B(x)||_x; query B(Ann)",
    "||A(x) | B(x)||_x ~= ?; ||B(x)||_x ~= ?; query A(Ann)",
    "||A(x) | B(x)||_x ~=_1 ?; ||A(x)||_x ~=_1 ?; B(Ann) or A(Ann); query B(Ann)",
    "||A(x)||_x ~= ? or ||A(x)||_x ~= ?; query A(Ann)",
    "||A(x)||_x >= ?; forall x (B(x) -> A(x)); query B(Ann)",
    "||A(x)||_x - ||B(x)||_x ~= ?; query A(Ann)",
    "A(x) ~> B(x); query B(Ann)",
    "A(x) ~> B(x); not B(Ann); query A(Ann)",
    "A(x) ~> B(x); C(x) ~> not B(x); forall x (C(x) -> A(x)); C(Ann); query B(Ann)",
    "||C(x) | A(x)||_x ~= ?; ||C(x) | B(x)||_x ~= ?; A(Ann) and B(Ann); query C(Ann)",
    "exists<=3 x (A(x) and B(x)); ||A(x)||_x ~= ?; query B(Ann)",
    "exists=4 x A(x); ||B(x)||_x ~= ?; A(Ann) and A(Bob); query Ann = Bob or B(Ann)",
    "forall x (A(x) or B(x) or C(x)); exists x not A(x); A(Ann) or C(Bob); query A(Ann)",
    "||R(x, y)||_{x,y} ~= ?; query R(Ann, Bob)",
    "||R(x, y) | A(x)||_{x,y} ~= ?; A(Ann); query R(Ann, Bob)",
    "forall x, y (R(x, y) -> not R(y, x)); R(Ann, Bob) or A(Ann); query A(Ann)",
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
fn intervals_hold_the_limits_that_other_methods_prove() {
    let (mut cases, mut values) = (0, 0);
    for text in seeds(SHAPES.len() as u64).map(knowledge_base) {
        let truth = limit(&text, Method::Auto, 300);
        let Some(truth) = truth.estimate.filter(|_| truth.proved) else { continue };
        let estimate = limit(&text, Method::Extrapolate, 500);
        assert!(
            estimate.verdict == Verdict::Unknown || covers(&estimate, truth),
            "{text}: {estimate:?}"
        );
        cases += 1;
        values += usize::from(estimate.verdict == Verdict::Value);
    }
    assert!(3 * values > cases, "{values} values in {cases} cases");
}

#[test]
fn ordinary_limits_get_sharp_estimates() {
    let e = std::f64::consts::E;
    for (text, truth) in [
        ("query exists x f(x) = x", 1.0 - 1.0 / e),
        ("forall x, y (f(x) = f(y) -> x = y); query exists! x f(x) = x", 1.0 / e),
        ("forall x, y (Writes(x, y) -> Sender(x)); query Sender(Ann)", 1.0),
        ("||Hep(x) | Jaun(x)||_x ~= 0.8; Jaun(Eric); query Hep(Eric)", 0.8),
        ("||P(x)||_x <~ 0.8; query P(A)", 0.5),
        ("||P(x)||_x > 0.7; query P(A)", 0.7),
        ("||P(x)||_x ~= 0.2; query ||P(x) or Q(x)||_x < 0.8", 1.0),
        ("||P(x)||_x ~= 0.2; ||Q(x)||_x ~= 0.7; query P(A) and Q(A)", 0.14),
        (
            "sort T; sort Hue = {Red, Green, Blue}; declare hue(T): Hue; query hue(A) = Red",
            1.0 / 3.0,
        ),
    ] {
        let limit = limit(text, Method::Extrapolate, 2000);
        assert!(covers(&limit, truth), "{text}: {limit:?}");
        assert!((limit.estimate.unwrap() - truth).abs() < 0.005, "{text}: {limit:?}");
    }
}

#[test]
fn weights_and_fixed_tolerances_are_kept() {
    let mut theory = Theory::from_text("||Q(x)||_x ~= 0.8\nquery P(A) and Q(A)").unwrap();
    theory.weights.push((Pred(1), 3.into(), 1.into()));
    let options = Options { tau: vec![Some("1/10".parse().unwrap())], ..Options::default() };
    let found = limits(&theory, &options, &Budget::unlimited()).unwrap().limits.remove(0);
    assert!(covers(&found, 0.75 * 0.7), "{found:?}");
}

#[test]
fn a_period_is_found() {
    let couples = "forall x, y (S(x, y) -> S(y, x)); forall x exists! y S(x, y)";
    let text = format!("{couples}; exists<=1 x S(x, x); query exists x S(x, x)");
    let found = limit(&text, Method::Extrapolate, 2000);
    assert_eq!(
        (found.verdict, found.lower, found.upper),
        (Verdict::Oscillates, Some(0.0), Some(1.0))
    );
    let found = limit(
        &format!("{couples}; forall x not S(x, x); query S(A, B)"),
        Method::Extrapolate,
        2000,
    );
    assert!(covers(&found, 0.0) && found.notes[0].contains("division by 2"), "{found:?}");
}

/// Each knowledge base must get its true limit or `unknown`. `None` stands for a limit that does not
/// exist, so that any value is wrong.
fn assert_honest(cases: &[(&str, Option<f64>)]) {
    for &(text, truth) in cases {
        let limit = limit(text, Method::Extrapolate, 1000);
        let is_right = truth.map_or(limit.verdict != Verdict::Value, |truth| covers(&limit, truth));
        assert!(limit.verdict == Verdict::Unknown || is_right, "{text}: {limit:?}");
    }
}

#[test]
fn a_comparison_that_has_yet_to_bind_gives_no_wrong_value() {
    assert_honest(&[
        ("||Likes(x, y) | Cat(x)||_{x,y} ~= 0.55; query Cat(A)", Some(0.0)),
        ("||Likes(x, y) | Cat(x)||_{x,y} >= 0.5001; query Cat(A)", Some(0.0)),
        ("||R(x, y) and S(x, y) | Cat(x)||_{x,y} <~ 0.249; query Cat(A)", Some(0.0)),
        ("query ||exists y f(y) = x||_x ~= 0.6", Some(0.0)),
        ("query ||P(x) and Q(x)||_x <~ 0.2499", Some(0.0)),
        ("forall x (P(x) <-> ||R(y, x)||_y > 0.51); query exists x P(x)", Some(0.0)),
        ("forall x (P(x) -> ||R(x, y)||_y ~= 0.51); query P(A)", Some(0.0)),
        ("||P(x)||_x ~=_1 0.3 or ||P(x)||_x ~=_1 0.699; query P(A)", Some(0.699)),
        ("P(A); not (||x = A | P(x)||_x ~= 0); query exists>=1000 x P(x)", Some(1.0)),
    ]);
}

#[test]
fn a_long_period_gives_no_wrong_value() {
    let costly = "not T -> forall x, y W(x, y); query T";
    let teams =
        "forall x (T and L(x) -> exists=18 y R(x, y)); forall x, y (R(x, y) -> L(x) and not L(y))
        forall y (T and not L(y) -> exists! x R(x, y))";
    assert_honest(&[
        (&format!("T -> ||P(x)||_x = 1/7 and ||Q(x) | P(x)||_x = 1/7; {costly}"), None),
        (
            &format!(
                "1/7 <= ||P(x) | T||_x <= 1/7; 1/7 <= ||Q(x) | P(x) and T||_x <= 1/7; T -> exists x P(x); {costly}"
            ),
            None,
        ),
        (&format!("{teams}; forall x, y (not T -> not R(x, y)); {costly}"), None),
    ]);
}

#[test]
fn slow_convergence_gives_no_wrong_value() {
    let rare = (0..20).map(|i| format!("P{i}(x)")).collect::<Vec<_>>().join(" and ");
    assert_honest(&[
        ("query ||P(x) <-> P(y)||_{x,y} > 0.5", Some(1.0)),
        (&format!("query A = B or exists x ({rare})"), Some(1.0)),
        ("exists<=100000 x P(x); query P(A)", Some(0.0)),
        ("||P(x)||_x ~= 0; query exists<=5000 x P(x)", Some(0.0)),
        ("||P(x)||_x ~= 0; exists=30 x S(x); query ||S(x) | P(x) or S(x)||_x ~= 0", Some(1.0)),
        // An idempotent map fixes a share of about 1 / log N, and an involution one of 1/√N.
        ("forall x f(f(x)) = f(x); query f(A) = A", Some(0.0)),
        ("forall x f(f(x)) = x; query Q(A) or exists>=40 x f(x) = x", Some(1.0)),
        ("exists=30 x S(x); A = B or forall x (S(x) -> Q(x)); query A = B and R(A)", Some(0.0)),
        (
            "forall x not L(x, x); forall x, y, z (L(x, y) and L(y, z) -> L(x, z)); query L(A, B)",
            Some(0.1875),
        ),
    ]);
}

/// The blocks of a random partition grow like log N, so the belief falls like 1 / log N.
#[test]
fn a_logarithmic_drift_is_not_taken_for_rounding() {
    let text = "forall x R(x, x); forall x, y (R(x, y) -> R(y, x));
        forall x, y, z (R(x, y) and R(y, z) -> R(x, z)); R(A, B); query A = B";
    let found = limit(text, Method::Extrapolate, 10_000);
    assert!(found.verdict == Verdict::Unknown || covers(&found, 0.0), "{found:?}");
}

#[test]
fn what_only_smaller_tolerances_show_gives_no_wrong_value() {
    let rivals = "exists=30 x S(x); P(A) or forall x (S(x) -> Q(x)); query P(A)";
    assert_honest(&[
        (&format!("||P(x)||_x ~= 0; {rivals}"), Some(0.0)),
        (&format!("||P(x)||_x ~= 0; P(B); {rivals}"), Some(0.0)),
        (&format!("||P(x)||_x ~= 0; ||Q(x)||_x ~= 0; {rivals}"), None),
        ("||P(x)||_x ~= 0; ||Q(x)||_x ~= 0; query ||P(x) | P(x) or Q(x)||_x ~= 0.37", None),
        ("||P(x)||_x ~= 0; ||Q(x)||_x ~= 0; query ||P(x) | P(x) or Q(x)||_x > 0.9", None),
        ("Q(x) ~> P(x); R(x) ~> not P(x); Q(N) and R(N); query P(N)", None),
    ]);
}

/// Three steps of a random mapping cannot be lifted. The belief falls like 1/N.
#[test]
fn a_theory_that_cannot_be_lifted_is_sampled() {
    let found =
        limit("forall x f(f(f(x))) != x; query f(f(f(f(A)))) = A", Method::Extrapolate, 5000);
    assert!(covers(&found, 0.0) && found.explanation[0].contains("Monte Carlo"), "{found:?}");
}

/// Nearly all large worlds have such an element, but few of those that are sampled.
#[test]
fn sampling_gives_only_a_trend_for_an_event_that_has_yet_to_appear() {
    let event = "exists x exists>=4 y (f(y) = x and exists>=3 z f(z) = y)";
    for rest in [format!("query {event}"), format!("P <-> Q or {event}; query P")] {
        let found = limit(&format!("forall x f(f(f(x))) != x; {rest}"), Method::Extrapolate, 1500);
        assert!(found.notes[0].contains("nor any estimates"), "{found:?}");
        assert!(found.notes[1].contains(") at N = "), "{found:?}");
    }
}

#[test]
fn an_event_that_sampling_never_sees_is_not_taken_for_impossible() {
    let text = "forall x f(f(f(x))) != x; query f(f(f(A))) = A";
    let found = limit(text, Method::Extrapolate, 5000);
    assert!(found.notes[0].contains("too rare for Monte Carlo"), "{found:?}");
}

#[test]
fn a_refusal_gives_its_reason_and_the_trend() {
    let found =
        limit("forall x (P(x) -> ||R(x, y)||_y ~= 0.51); query P(A)", Method::Extrapolate, 1000);
    assert!(found.notes[0].contains("inside another formula"), "{found:?}");
    assert!(found.notes[1].starts_with("The trend at τ = 1/20 is"), "{found:?}");
}

type ClosedForm = fn(f64, i32) -> f64;

/// Shapes whose limit has a closed form in a share p and a small count k. They were written after the
/// method, and none was run while it was tuned. `P` stands for p, and `K` for k.
const HELD_OUT: &[(&str, ClosedForm)] = &[
    // The fixed points of a random map or permutation are Poisson with mean 1, and so are the
    // preimages of a point.
    ("query exists=K x g(x) = x", |_, k| poisson(1.0, k)),
    ("query exists<=K x g(x) = Ann", |_, k| (0..=k).map(|i| poisson(1.0, i)).sum()),
    ("forall y exists! x g(x) = y; query exists=K x (g(x) = x and U(x))", |_, k| poisson(0.5, k)),
    ("||U(x)||_x ~= P; query exists x (U(x) and g(x) = x)", |p, _| 1.0 - (-p).exp()),
    ("||U(x)||_x ~= P; query U(g(Ann))", |p, _| p),
    ("exists<=K x g(x) = x; query forall x g(x) != x", |_, k| {
        poisson(1.0, 0) / (0..=k).map(|i| poisson(1.0, i)).sum::<f64>()
    }),
    ("forall x exists=K y E(x, y); query forall x not E(x, x)", |_, k| poisson(k.into(), 0)),
    ("forall x exists=K y E(x, y); query exists y E(y, Ann)", |_, k| 1.0 - poisson(k.into(), 0)),
    ("forall x (U(x) -> g(x) != x); query exists x g(x) = x", |_, _| 1.0 - poisson(0.5, 0)),
    ("forall x (U(x) <-> not U(g(x))); query U(Ann)", |_, _| 0.5),
    // A class of fixed size is a sample from the population.
    ("exists=K x V(x); ||U(x)||_x ~= P; query forall x (V(x) -> U(x))", |p, k| p.powi(k)),
    ("exists=K x V(x); V(Ann) and V(Bob); query Ann = Bob", |_, k| 1.0 / f64::from(k)),
    ("||U(x)||_x ~= P; U(Ann) or U(Bob); query U(Ann)", |p, _| 1.0 / (2.0 - p)),
    ("||U(x) <-> V(x)||_x ~= P; V(Ann); query U(Ann)", |p, _| p),
    ("||U(x) and V(x)||_x ~= P; query U(Ann)", |p, _| p + (1.0 - p) / 3.0),
    ("||U(x) or V(x) or W(x)||_x <= P; query U(Ann)", |p, _| p.min(0.875) * 4.0 / 7.0),
    ("||U(x) and U(y)||_{x,y} ~= P; query U(Ann)", |p, _| p.sqrt()),
    ("||E(x, y) and E(y, x)||_{x,y} ~= P; query E(Ann, Bob)", |p, _| p + (1.0 - p) / 3.0),
    ("forall x, y (E(x, y) -> E(y, x)); ||E(x, y)||_{x,y} >~ P; query E(Ann, Bob)", |p, _| {
        p.max(0.5)
    }),
    ("||E(x, y) | U(x) and U(y)||_{x,y} ~= P; query U(Ann)", |_, _| 0.0),
    ("||E(x, Bob)||_x ~= P; query E(Ann, Bob) and E(Bob, Ann)", |p, _| p / 2.0),
    ("forall x, y (E(x, y) -> U(x) or U(y)); query U(Ann) and E(Ann, Bob)", |_, _| 0.5),
    ("U(x) ~> V(x); query U(Ann)", |_, _| 1.0 / 3.0),
    ("query ||U(x) | V(x) or U(x)||_x > P", |p, _| f64::from(p < 2.0 / 3.0)),
    ("query ||exists y (g(y) = x and U(y))||_x <~ P", |p, _| f64::from(p > 1.0 - poisson(0.5, 0))),
];

fn poisson(mean: f64, count: i32) -> f64 {
    (1..=count).fold((-mean).exp(), |chance, i| chance * mean / f64::from(i))
}

/// The figure in `docs/benchmarks.md`.
#[test]
#[ignore = "takes minutes"]
fn published_coverage() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let (mut cases, mut widths, mut wrong) = (HashSet::new(), Vec::new(), 0);
    for (shape, truth) in HELD_OUT.iter().cycle().take(4 * HELD_OUT.len()) {
        let percent =
            *[10, 15, 20, 27, 35, 40, 48, 60, 63, 70, 80, 90].choose(&mut random).unwrap();
        let count = random.random_range(1..=4);
        let text = shape.replace('P', &format!("{percent}%")).replace('K', &count.to_string());
        if !cases.insert(text.clone()) {
            continue;
        }
        let (found, truth) =
            (limit(&text, Method::Extrapolate, 2000), truth(f64::from(percent) / 100.0, count));
        if covers(&found, truth) {
            widths.push(found.upper.unwrap() - found.lower.unwrap());
        } else {
            println!("{text} tends to {truth}: {found:?}");
            wrong += usize::from(found.verdict != Verdict::Unknown);
        }
    }
    widths.sort_by(f64::total_cmp);
    let (cases, right, median) = (cases.len(), widths.len(), widths[widths.len() / 2]);
    println!(
        "{cases} cases: {right} right, {wrong} wrong, the rest unknown; median width {median:.4}"
    );
    assert!(wrong == 0 && 2 * right > cases);
}

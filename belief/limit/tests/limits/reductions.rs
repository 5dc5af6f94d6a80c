//! Limits that maximum entropy reaches by way of tangents or a projection, against exact counts and
//! a search of the simplex.

use std::time::Duration;

use dashu::rational::RBig;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_finite::{Engine, Engines};
use worlds_language::Tolerances;
use worlds_limit::{Basis, Limit, Method, Options, Verdict};
use worlds_testing::seeds;

use super::{theory, try_limits};

/// The limit at a fixed tolerance, with too little time for extrapolation to answer instead.
fn limit_at(text: &str, method: Method, tau: &RBig) -> Limit {
    let theory = theory(text);
    let tau = vec![Some(tau.clone()); theory.tolerances.len()];
    let options = Options { method, tau, effort: Duration::from_secs(1), ..Options::default() };
    try_limits(&theory, &options).unwrap().remove(0)
}

/// Proportions, each with the cells of its members and of its class. P is the low bit of a cell.
const PROPORTIONS: [(&str, &[usize], &[usize]); 7] = [
    ("||P(x)||_x", &[1, 3], &[0, 1, 2, 3]),
    ("||Q(x)||_x", &[2, 3], &[0, 1, 2, 3]),
    ("||P(x) and Q(x)||_x", &[3], &[0, 1, 2, 3]),
    ("||P(x) | Q(x)||_x", &[3], &[2, 3]),
    ("||P(x) | not Q(x)||_x", &[1], &[0, 1]),
    ("||Q(x) | P(x)||_x", &[3], &[1, 3]),
    ("||not Q(x) | not P(x)||_x", &[0], &[0, 2]),
];

fn entropy(cells: &[f64; 4]) -> f64 {
    cells.iter().map(|share| -share * share.ln()).sum()
}

#[test]
fn products_have_the_peak_that_a_search_of_the_simplex_finds() {
    const GRID: u32 = 60;
    let (tau, mut compared) = (RBig::ONE / RBig::from(40u8), 0);
    for seed in seeds(40) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let [a, b, c, d] = PROPORTIONS.sample_array(&mut random).unwrap();
        let factor = f64::from(random.random_range(2..30)) / 10.0;
        let value = f64::from(random.random_range(1..10)) / 10.0;
        let (is_product, is_known) = (random.random_bool(0.5), random.random_bool(0.5));
        let mut text = format!("{} ~= {factor} * {}", a.0, b.0);
        text.extend(is_product.then(|| format!(" * {}", c.0)));
        text.extend(is_known.then(|| format!("; {} ~= {value}", d.0)));
        let holds = |cells: &[f64; 4]| {
            let sum = |some: &[usize]| some.iter().map(|&cell| cells[cell]).sum::<f64>();
            let [a, b, c, d] = [a, b, c, d].map(|(_, members, class)| sum(members) / sum(class));
            (a - factor * b * if is_product { c } else { 1.0 }).abs() <= 0.025 + 1e-6
                && (!is_known || (d - value).abs() <= 0.025 + 1e-6)
        };
        let belief = |query: &str| {
            limit_at(&format!("{text}; query {query}"), Method::Maxent, &tau).estimate
        };
        let cells = ["not P(A) and not Q(A)", "P(A) and not Q(A)", "not P(A) and Q(A)"].map(belief);
        let [Some(first), Some(second), Some(third)] = cells else { continue };
        let found = [first, second, third, 1.0 - first - second - third];
        let cuts = (1..GRID).map(|cut| f64::from(cut) / f64::from(GRID)).array_combinations();
        let grid = cuts.map(|[x, y, z]| [x, y - x, z - y, 1.0 - z]).filter(holds);
        let best = grid.map(|cells| entropy(&cells)).fold(0.0, f64::max);
        assert!(holds(&found) && entropy(&found) > best - 1e-5, "{text}: {found:?}, {best}");
        compared += 1;
    }
    assert!(compared > 25, "{compared}");
}

#[test]
fn relations_on_one_tuple_have_the_limits_of_their_unary_twins() {
    let (symmetric, nixon) = (
        "forall x, y (not F(x, x) and (F(x, y) -> F(y, x))); ||F(x, y)||_{x,y} ~= 0.1",
        "L(x, y, z) ~>_1 M(x, y, z); B(x, y, z) ~>_2 not M(x, y, z); L(A, C, D); B(A, C, D)",
    );
    for (statements, query, value) in [
        ("0.6 <~ ||C(x, y) | P(x, y)||_{x,y} <~ 0.8; P(A, B)", "C(A, B)", Some(0.6)),
        ("O(x, y) ~> K(x, y); not K(A, B)", "O(A, B)", Some(0.0)),
        ("O(x, y) ~> K(x, y); not K(A, B)", "O(B, A)", Some(1.0 / 3.0)),
        ("O(x, C) ~> K(x); not K(f(A))", "O(f(A), C) or O(f(A), D)", Some(0.5)),
        (symmetric, "F(A, B) and F(C, B) and F(B, A)", Some(0.01)),
        (nixon, "M(A, C, D)", None),
        (&format!("{nixon}; tolerance 1 << 2"), "M(A, C, D)", Some(1.0)),
    ] {
        let text = format!("{statements}; query {query}");
        let limit = try_limits(&theory(&text), &Options::default()).unwrap().remove(0);
        assert_eq!(limit.basis, Some(Basis::MaximumEntropy), "{text}");
        match value {
            Some(value) => assert!((limit.estimate.unwrap() - value).abs() < 1e-6, "{text}"),
            None => assert_eq!(limit.verdict, Verdict::ToleranceDependent),
        }
    }
}

#[test]
fn listed_names_differ_unless_a_finite_class_has_room_for_others() {
    let list = (1..=14).map(|i| format!("x = A{i}")).join(" or ");
    let options = Options { effort: Duration::from_secs(2), ..Options::default() };
    let limit = |rest: &str| {
        let text =
            format!("exists! x W(x); forall x (W(x) -> T(x)); {}", rest.replace("LIST", &list));
        try_limits(&theory(&text), &options).unwrap().remove(0)
    };
    for arrow in ["->", "<->"] {
        let limit = limit(&format!("forall x (T(x) {arrow} LIST); query W(A1)"));
        assert_eq!(limit.basis, Some(Basis::MaximumEntropy));
        assert!((limit.estimate.unwrap() - 1.0 / 14.0).abs() < 1e-8, "{limit:?}");
    }
    // Each name is any one of the twenty.
    let limit = limit("forall x (LIST -> T(x)); exists=20 x T(x); query A1 = A2");
    assert!(limit.lower <= Some(0.05 + 1e-8) && limit.upper >= Some(0.05 - 1e-8), "{limit:?}");
}

#[test]
fn two_slices_of_one_relation_are_not_taken_to_be_independent() {
    // The two constants coincide, so the belief is 0.1 and not 0.01.
    let text = "||R(x, B)||_x ~= 0.1; ||R(x, C)||_x ~= 0.1; query R(A, B) and R(A, C)";
    let options = Options { effort: Duration::from_millis(200), ..Options::default() };
    let limit = try_limits(&theory(text), &options).unwrap().remove(0);
    assert!(limit.lower <= Some(0.1) && limit.upper >= Some(0.1), "{limit:?}");
}

#[test]
fn exact_counts_approach_the_limit_of_a_projection() {
    let atoms = ["R(x, y)", "R(y, x)", "S(x, y)", "not R(x, y)", "not S(x, y)", "not R(y, x)"];
    let (tau, mut compared) = (RBig::ONE / RBig::from(10u8), 0);
    for seed in seeds(80) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let [a, b, c, d, e, f] = [(); 6].map(|()| *atoms.choose(&mut random).unwrap());
        let named = |atom: &str| atom.replace('x', "A").replace('y', "B");
        let guard = ["", "x = y or "].choose(&mut random).unwrap();
        let text = format!(
            "||{a} | {b}||_{{x,y}} ~= 0.{}; forall x, y ({guard}{c} or {d}); {}; query {}",
            random.random_range(1..10),
            named(e),
            named(f)
        );
        let theory = theory(&text);
        let (setting, n) = ([Tolerances::uniform(&theory, &tau)], 16);
        let engines = Engines::new(&theory, Engine::Lifted);
        let limit = limit_at(&text, Method::Auto, &tau);
        if limit.basis != Some(Basis::MaximumEntropy) {
            continue;
        }
        let budget = Budget::unlimited().with_steps(100_000_000);
        let Ok(counts) = engines.estimate(n, &setting, &budget) else { continue };
        let counted = (counts[0].queries[0] / counts[0].kb).to_f64();
        // The two constants coincide in about one world in N.
        assert!((counted - limit.estimate.unwrap()).abs() < 2.0 / n as f64, "{text}: {counted}");
        compared += 1;
    }
    assert!(compared > 10, "{compared}");
}

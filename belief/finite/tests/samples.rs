//! Worlds that are put together from the samples of their parts.

use itertools::Itertools;
use worlds_finite::{Budget, Engine, Engines, Theory, Tolerances, sample};
use worlds_testing::{Profile, seeds};

const DRAWS: usize = 2000;

/// Pearson's test over all the worlds of size `n`. It says whether they were enough to matter, and
/// few enough for it to have power.
fn is_tested(theory: &Theory, n: usize, text: &str) -> bool {
    let (theory, budget) =
        (theory.with(theory.statements.clone(), Vec::new()), Budget::unlimited());
    let tau = Tolerances::uniform(&theory, &"1/4".parse().unwrap());
    let counts =
        Engines::new(&theory, Engine::Ground).estimate(n, std::slice::from_ref(&tau), &budget);
    let worlds = counts.unwrap()[0].kb.to_f64();
    let has_power = worlds <= (DRAWS * DRAWS / 50) as f64;
    let count = if has_power { DRAWS } else { 10 };
    let Some(drawn) = sample(&theory, &Engine::Auto, (n, &tau), count, 1, &budget).unwrap() else {
        assert_eq!(worlds, 0.0, "{text}");
        return false;
    };
    let seen = drawn.iter().counts();
    for world in seen.keys() {
        assert!(theory.formulas().all(|formula| world.satisfies(formula, &tau)), "{text}");
    }
    let squares: usize = seen.values().map(|times| times * times).sum();
    let excess = squares as f64 * worlds / DRAWS as f64 - DRAWS as f64 - (worlds - 1.0);
    assert!(!has_power || excess < 5.0 * (2.0 * worlds).sqrt() + 12.0, "{excess}\n{text}");
    has_power && worlds >= 10.0
}

#[test]
fn parts_that_share_constants_pass_a_chi_square_test() {
    let transitive = "forall x, y, z (R(x, y) and R(y, z) -> R(x, z))";
    for text in [
        "||P(x)||_x ~= 0.3\nP(A)\n||Q(x)||_x ~= 0.6\nnot Q(A)\nexists! x S(x)\nS(B) or Q(B)",
        "distinct A, B, C\nP(A)\nexists<=2 x P(x)\nnot Q(B)\nexists x Q(x)",
        "distinct A, B\nP(A) and not P(B)\nQ(B)\nforall x f(f(x)) = x\nf(A) != A",
        &format!("{transitive}\nR(A, B) and not R(B, A)\nexists! x P(x)\nnot P(B)"),
        "sort Side = {L, R}\nsort Hand\ndeclare side(Hand): Side\nside(A) = L\nP(A)\nQ(L) or Q(R)",
    ] {
        assert!(is_tested(&Theory::from_text(text).unwrap(), 3, text), "{text}");
    }
}

#[test]
fn random_theories_pass_a_chi_square_test() {
    let tested = seeds(24).filter(|&seed| {
        let profile = if seed % 2 == 0 { Profile::random } else { Profile::random_sorted };
        let (text, theory) = profile(seed, 2, 12.0).theory(seed);
        is_tested(&theory, 2, &text)
    });
    assert!(tested.count() >= 5);
}

#[test]
fn a_world_depends_on_the_seed_and_not_on_how_many_follow() {
    let text = "distinct A, B, C\n||P(x)||_x ~= 0.3\nP(A)\nforall x exists! y R(x, y)\nR(B, B)";
    let theory = Theory::from_text(text).unwrap();
    let tau = Tolerances::uniform(&theory, &"1/20".parse().unwrap());
    let first = |count, seed| {
        let worlds =
            sample(&theory, &Engine::Lifted, (40, &tau), count, seed, &Budget::unlimited());
        worlds.unwrap().unwrap().remove(0)
    };
    assert_eq!(first(1, 7), first(5, 7));
    assert_ne!(first(1, 7), first(1, 8));
}

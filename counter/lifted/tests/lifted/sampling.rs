//! Lifted samples, against exact counts at small sizes and the evaluator at large ones.

use dashu::rational::RBig;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Wide};
use worlds_language::{Theory, Tolerances, World};
use worlds_lifted::{LiftedCounter, LiftedSampler};
use worlds_testing::{Profile, seeds};

use crate::{GRAMMAR, expand, knowledge_base, model, uniform};

const DRAWS: usize = 1500;

fn draw(
    theory: &Theory,
    n: usize,
    tau: &Tolerances,
    count: usize,
    text: &str,
) -> Option<Vec<World>> {
    let (budget, random) = (Budget::unlimited(), ChaCha8Rng::seed_from_u64(n as u64));
    let sampler =
        LiftedSampler::new(theory, n, tau, &budget).unwrap_or_else(|e| panic!("{e}\n{text}"));
    let worlds =
        sampler.sample(count, random, &budget).unwrap_or_else(|e| panic!("{e}\n{text}"))?;
    for world in worlds.iter().unique() {
        let mut statements = theory.statements.iter();
        assert!(statements.all(|it| world.satisfies(&it.formula, tau)), "{world:?}\n{text}");
    }
    Some(worlds)
}

/// The total weight of the worlds, once each weight of an atom has been raised to `power`.
fn total(theory: &Theory, n: usize, tau: &Tolerances, power: isize) -> f64 {
    let mut theory = theory.with(theory.statements.clone(), Vec::new());
    let raise = |weight: &mut RBig| *weight = weight.pow(if weight.is_zero() { 1 } else { power });
    theory.weights.iter_mut().for_each(|(_, yes, no)| [yes, no].into_iter().for_each(raise));
    let counts = LiftedCounter::new(&theory).unwrap().estimate(
        n,
        std::slice::from_ref(tau),
        &Budget::unlimited(),
    );
    counts.unwrap()[0].kb.to_f64()
}

/// Pearson's test over all the worlds of size `n`. Those that are never drawn enter only through
/// their number, and the variance is the exact one (Haldane 1937), so most may be unseen. It returns
/// the number of worlds, which is 0 if they are too many for the test to have any power.
pub fn test_at(theory: &Theory, n: usize, text: &str) -> f64 {
    let (tau, draws) = (&uniform(theory, "1/4"), DRAWS as f64);
    let [inverse, worlds, weight] = [-1, 0, 1].map(|power| total(theory, n, tau, power));
    let has_power = worlds <= draws * draws / 50.0;
    let Some(drawn) = draw(theory, n, tau, if has_power { DRAWS } else { 20 }, text) else {
        assert_eq!(worlds, 0.0, "N = {n}\n{text}");
        return 0.0;
    };
    let chance = |world: &World| {
        let atoms = theory.weights.iter().flat_map(|(pred, yes, no)| {
            world.predicates[pred.0]
                .iter()
                .map(move |&truth| Wide::from(if truth { yes } else { no }).to_f64())
        });
        atoms.product::<f64>() / weight
    };
    let seen = drawn.iter().counts().into_iter();
    let statistic =
        seen.map(|(world, times)| (times * times) as f64 / (draws * chance(world))).sum::<f64>()
            - draws;
    let variance =
        2.0 * (worlds - 1.0) + (inverse * weight - worlds * worlds - 2.0 * worlds + 2.0) / draws;
    let excess = statistic - (worlds - 1.0);
    let is_plausible = excess < 5.0 * variance.max(0.0).sqrt() + 12.0;
    assert!(is_plausible || !has_power, "N = {n}: {statistic} for {worlds} worlds\n{text}");
    if has_power { worlds } else { 0.0 }
}

/// Tests the sizes from 1 up while they are quick, and says whether one had at least ten worlds.
fn test(theory: &Theory, most: usize, text: &str) -> bool {
    let tau = uniform(theory, "1/4");
    let is_quick = |&n: &usize| {
        LiftedSampler::new(theory, n, &tau, &Budget::unlimited()).is_ok_and(|it| it.cost() < 2e7)
    };
    (1..=most).take_while(is_quick).map(|n| test_at(theory, n, text)).fold(0.0, f64::max) >= 10.0
}

#[test]
fn every_kind_that_lifts_passes_a_chi_square_test() {
    let kinds = [
        "<unary>",
        "<pairs>",
        "<tuples>",
        "<local>",
        "<names>",
        "<matched>",
        "<classes>",
        "<sets>",
    ];
    for kind in kinds {
        let tested = seeds(5).filter(|&seed| {
            let text = knowledge_base(kind, &mut ChaCha8Rng::seed_from_u64(seed));
            let text = text.lines().filter(|line| !line.starts_with("query")).join("\n");
            test(&Theory::from_text(&text).unwrap(), 4, &text)
        });
        assert!(tested.count() >= 1, "{kind}");
    }
}

#[test]
fn weights_and_orders_pass_a_chi_square_test() {
    let tested = seeds(12).filter(|&seed| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let sentence = vec!["<wfomc>"; random.random_range(1..=2)].join(" & ");
        let all = r"\forall X: (P(X) | Q(X) | R(X,X) | ~S(X,X))";
        let few = r"\forall X: (\forall Y: (S(X,Y) <-> R(Y,X) & P(X)))";
        let text = format!(
            "{sentence} & {all} & {few}\nv = 5\n<weight> P\n<weight> R\n<size>\n<evidence>"
        );
        let text = expand(GRAMMAR, &text, &mut random).replace("\n-", "\n");
        test(&model(&text).theory, 4, &text)
    });
    assert!(tested.count() >= 4);
}

#[test]
fn random_theories_with_sorts_pass_a_chi_square_test() {
    let tested = seeds(30).filter(|&seed| {
        let profile = if seed % 3 == 0 { Profile::random } else { Profile::random_sorted };
        let (text, theory) = Profile { variables: 2, ..profile(seed, 2, 12.0) }.theory(seed);
        test(&theory, 3, &text)
    });
    assert!(tested.count() >= 8);
}

#[test]
fn each_technique_passes_a_chi_square_test() {
    let graph = "forall x, y (E(x, y) -> E(y, x) and x != y)";
    let any = (0..8).map(|i| format!("W(A{i})")).join(" or ");
    let birthdays = (0..8).array_combinations().map(|[i, j]| format!("A{i} = A{j}")).join(" or ");
    let couples = (0..4).map(|i| format!("R(A{i}, B{i})")).join("\n");
    let defaults = (0..9).map(|i| format!("||P{i}(x) | B(x)||_x <= 0.5")).join("\n");
    for (n, text) in [
        (5, format!("{graph}\nforall x exists y E(x, y)")),
        (8, format!("{graph}\nforall x exists y E(x, y)\nexists<=8 x, y E(x, y)")),
        (7, format!("{graph}\nforall x exists=2 y E(x, y)")),
        (4, format!("{graph}\nforall x (P(x) <-> exists y (E(x, y) and Q(y)))\nP(A)")),
        (
            5,
            format!(
                "{graph}\n||E(x, y) | P(x) <-> P(y)||_{{x,y}} ~= 0.5\n||P(x)||_x ~= 0.4\nE(A, B)\ndistinct A, B, C\nP(C)\nexists<=4 x, y E(x, y)"
            ),
        ),
        (6, "forall x f(x) != x\nforall x, y (f(x) = f(y) -> x = y)".into()),
        (4, "||P(x) | P(f(x))||_x ~= 0.7\nnot P(f(A))".into()),
        (3, "forall x, y, z (T(x, y, z) -> T(y, z, x))\n||T(x, y, z)||_{x,y,z} ~= 0.1".into()),
        (2, any),
        (2, birthdays),
        (2, format!("{couples}\nP(A0) and not P(B1)\nforall x, y (P(x) and R(x, y) -> P(y))")),
        (
            2,
            format!(
                "exists x B(x)\nforall x (B(x) -> not P0(x) and (P1(x) or P2(x)))\n{defaults}\nforall x (B(x) or P3(x) and P4(x) and P5(x))"
            ),
        ),
        (3, "forall x (T(x) <-> x = A or x = B or x = C or x = D or x = E or x = F)".into()),
        (4, (0..6).map(|i| format!("||P(x) | Q(x)||_x = {i}/6")).join(" or ")),
    ] {
        assert!(test_at(&Theory::from_text(&text).unwrap(), n, &text) >= 10.0, "{text}");
    }
}

#[test]
fn the_evaluator_accepts_large_worlds() {
    let graph = "forall x, y (E(x, y) -> E(y, x) and x != y)";
    let defaults = (0..20).map(|i| format!("Bird(x) ~> P{i}(x)")).join("\n");
    for (n, text) in [
        (
            300,
            format!(
                "{graph}\n||L(x)||_x ~= 0.5\n||E(x, y) | L(x) <-> L(y)||_{{x,y}} ~= 0.2\nE(A, B) and not L(A)"
            ),
        ),
        (200, format!("{graph}\nforall x exists y E(x, y)")),
        (60, format!("{graph}\nforall x exists=3 y E(x, y)")),
        (200, "forall x, y (f(x) = f(y) -> x = y)".into()),
        (200, "||C(x)||_x ~= 0.1\n||C(x) | C(mother(x))||_x ~= 0.5".into()),
        (200, "forall x (Hub(x) <-> ||R(x, y)||_y >= 0.6)\n||Hub(x)||_x ~= 0.2".into()),
        (2000, format!("{defaults}\nBird(Tweety) and not P3(Tweety)")),
    ] {
        let theory = Theory::from_text(&text).unwrap();
        let worlds = draw(&theory, n, &uniform(&theory, "1/20"), 2, &text).unwrap();
        assert_ne!(worlds[0], worlds[1], "{text}");
    }
}

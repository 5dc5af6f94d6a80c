//! Sorted theories, against enumeration, grounding and their guarded forms.

use std::collections::BTreeMap;

use dashu::integer::UBig;
use dashu::rational::RBig;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;
use worlds_language::{Theory, enumerate};
use worlds_lifted::{LiftedCounter, Reason};
use worlds_testing::{Profile, seeds};

use crate::statistics::pascal;
use crate::{compare, compare_alternatives, expand, flat, lifted, uniform};

fn compiled(text: &str) -> (Theory, LiftedCounter) {
    let theory = Theory::from_text(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let counter = LiftedCounter::new(&theory).unwrap_or_else(|error| panic!("{error}\n{text}"));
    (theory, counter)
}

#[test]
fn random_sorted_theories_are_often_lifted_and_agree_with_enumeration() {
    let (mut tried, mut satisfiable) = (0, 0);
    for seed in seeds(150) {
        let n = 1 + seed as usize % 3;
        let (text, theory) = Profile::random_sorted(seed, n, 11.0).theory(seed);
        tried += 1;
        let budget = Budget::unlimited().with_steps(20_000_000);
        let Ok(counter) = LiftedCounter::within(&theory, &budget) else { continue };
        let settings = [uniform(&theory, "1/4")];
        let expected = flat(enumerate(&theory, n, &settings, &Budget::unlimited()).unwrap());
        assert_eq!(lifted(&counter, n, &settings, &text), expected, "N = {n}\n{text}");
        satisfiable += usize::from(!expected[0].is_zero());
    }
    assert!(3 * satisfiable >= tried, "{satisfiable} of {tried}");
}

/// Statements about people (x, z), films (f, g) and a listed sort, for each technique of the engine.
#[rustfmt::skip]
const GRAMMAR: &[(&str, &[&str])] = &[
    ("<statement>", &[
        "||<xf> | <x> and <f>||_{x,f} <near>", "||<x> | <x>||_x <near>", "||<f>||_f <near> <op> ||<x>||_x <near>",
        "forall x in Person, f in Film (<xf> <op> <xf>)", "forall x (<x> -> <q> f in Film <xf>)",
        "forall f <q> x L(x, f)\nforall x <q> f L(x, f)", "forall f in Film (<f> or <q> x in Person <xf>)",
        "forall x ||L(x, f) | <f>||_f <near>", "<q> x, z, f (Y(x) and Y(z) and H(f))", "forall x (H(best(x)) <op> <x>)",
        "forall x, z (best(x) = best(z) -> x = z)", "forall f exists x best(x) = f", "||T(x, f, z) | <f>||_{x,f,z} <near>",
        "forall x, z (K(x, z) -> K(z, x))\nforall x <q> z K(x, z)", "||kind(f) = U | <f>||_f <near>",
        "forall x, f (L(x, f) -> Wants(x, kind(f)))", "forall x <q> k Wants(x, k)", "<fact>", "<fact>",
        "forall f (H(f) -> f = C or f = D)", "distinct A, B\ndistinct C, D", "Y(A) or Y(B) or H(C) or H(D)",
    ]),
    ("<xf>", &["<not>L(x, f)", "L(x, f)", "(L(x, f) and <f>)", "(<x> <op> <f>)", "(L(x, f) or <x>)"]),
    ("<x>", &["<not>Y(x)", "Y(x)", "(Y(x) or x = A)", "L(x, C)"]),
    ("<f>", &["<not>H(f)", "H(f)", "(H(f) or f != C)"]),
    ("<fact>", &["<not>L(A, C)", "<not>Y(B)", "Y(A) and H(C) and not H(D)", "<not>C = D", "Wants(A, V)", "Y(A) <op> H(D)"]),
    ("<q>", &["exists", "exists", "exists!", "exists=2", "exists<=1", "exists>=2"]),
    ("<near>", &["~= 0.5", "~= 1", "<~ 0.2", ">= 1/3"]),
    ("<op>", &["or", "->", "<->"]),
    ("<not>", &["", "not "]),
];

#[test]
fn every_technique_agrees_with_grounding_across_sorts() {
    let mut reached = BTreeMap::<&str, u64>::new();
    for seed in seeds(40) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let films = ["", "= 1", "= 2", "= 3", "= {C, D}", "= {C, D, E}"].choose(random).unwrap();
        let statements = "<statement>\n".repeat(random.random_range(1..=3));
        let body = expand(GRAMMAR, &format!("{statements}query <fact>"), random);
        let signatures = [
            ("L(", "L(Person, Film)"),
            ("Y(", "Y(Person)"),
            ("H(", "H(Film)"),
            ("K(", "K(Person, Person)"),
            ("T(", "T(Person, Film, Person)"),
            ("Wants(", "Wants(Person, Kind)"),
            ("best(", "best(Person): Film"),
            ("kind(", "kind(Film): Kind"),
            ("A", "A: Person"),
            ("B", "B: Person"),
            ("C", if films.contains('{') { "" } else { "C: Film" }),
            ("D", if films.contains('{') { "" } else { "D: Film" }),
        ];
        let used = signatures.iter().filter(|(mark, line)| body.contains(mark) && !line.is_empty());
        let declared: String = used.map(|(_, line)| format!("declare {line}\n")).collect();
        let text =
            format!("sort Person\nsort Film {films}\nsort Kind = {{U, V}}\n{declared}{body}");
        let theory = Theory::from_text(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let budget = Budget::unlimited().with_steps(30_000_000);
        let Ok(counter) = LiftedCounter::within(&theory, &budget) else { continue };
        let (used, has_worlds) = (counter.techniques(), compare(&theory, &counter, &text) >= 2);
        if budget.steps_spent() < 1_000_000 {
            compare_alternatives(&theory, &counter, &text);
        }
        for (technique, is_used) in [
            ("pair tables", used.pair_tables),
            ("local counts", used.local_counts),
            ("Skolemisation", used.skolemisation),
            ("domain recursion", used.domain_recursion),
            ("attributes", body.contains("kind(")),
        ] {
            *reached.entry(technique).or_default() += u64::from(is_used && has_worlds);
        }
    }
    assert!(reached.values().all(|&times| times >= 1), "{reached:?}");
}

#[test]
fn every_way_to_count_names_agrees_with_grounding_across_sorts() {
    #[rustfmt::skip]
    let grammar: &[(&str, &[&str])] = &[
        ("<statement>", &[
            "Y(A0) and Y(A1) and not Y(A2)", "H(C0) and <not>H(C1) and H(C2)", "distinct A0, A1", "distinct C0, C1, C2",
            "distinct C1, C3", "forall x (Y(x) <op> x = A0 or x = A1 or x = A2)", "forall f (H(f) <op> f = C0 or f = C3)",
            "Y(A0) or Y(A1) or Y(A2) or H(C0) or H(C1)", "Y(A0) <-> H(C0) <-> Y(A1) <-> H(C1)", "<not>C0 = C3",
            "L(A0, C0) and L(A0, C1) and L(A0, C2)", "||Y(x)||_x <= ||H(f)||_f", "||L(x, f) | Y(x) and H(f)||_{x,f} ~= 0.5",
        ]),
        ("<op>", &["->", "<->"]),
        ("<not>", &["", "not "]),
    ];
    let (mut images, mut tables) = (0, 0);
    for seed in seeds(12) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let films = ["", "= 1", "= 3", "= {C0, C1, C2}"][seed as usize % 4];
        let names = if films.contains('{') { "" } else { "C0: Film, C1: Film, C2: Film," };
        let text = format!(
            "sort Person\nsort Film {films}\ndeclare Y(Person), H(Film), L(Person, Film)
             declare A0: Person, A1: Person, A2: Person, {names} C3: Film\n{}",
            expand(grammar, &format!("{}query Y(A2)", "<statement>\n".repeat(3)), random)
        );
        let (theory, counter) = compiled(&text);
        let has_worlds = compare(&theory, &counter, &text) >= 2;
        compare_alternatives(&theory, &counter, &text);
        for used in counter.alternatives().map(|other| other.techniques()).filter(|_| has_worlds) {
            images += u32::from(used.images);
            tables += u32::from(used.name_table);
        }
    }
    assert!(images >= 2 && tables >= 2, "{images} {tables}");
}

#[test]
fn thirty_attributes_of_one_class_are_independent_sums() {
    let attribute = |i| format!("declare a{i}(Person): Level\n||a{i}(x) = A | Ill(x)||_x = 1/2\n");
    let text = format!(
        "sort Person\nsort Level = {{A, B, C, D, E}}\n{}",
        (0..30).map(attribute).collect::<String>()
    );
    let (theory, n, budget) =
        (Theory::from_text(&text).unwrap(), 60, Budget::unlimited().with_steps(100_000_000));
    let counter = LiftedCounter::within(&theory, &budget).unwrap();
    let binomial = pascal(n);
    let each = |half: usize| {
        &binomial[2 * half][half] * UBig::from(4u8).pow(half) * UBig::from(5u8).pow(n - 2 * half)
    };
    let expected: UBig = (0..=n / 2).map(|half| &binomial[n][2 * half] * each(half).pow(30)).sum();
    assert_eq!(counter.count(n, &[uniform(&theory, "0")], &budget).unwrap()[0].kb, expected.into());
}

#[test]
fn too_many_tuples_are_refused() {
    let text = "sort S = 100000000\ndeclare T(S, S, S, S, S)\nforall x T(x, x, x, x, x)";
    let obstacle = LiftedCounter::new(&Theory::from_text(text).unwrap()).unwrap_err();
    assert_eq!(obstacle.reason, Reason::ManyTuples);
}

#[test]
fn closed_forms_at_unequal_sizes() {
    let (n, films) = (60usize, 45usize);
    let falling = |n: usize, k: usize| (0..k).map(|i| UBig::from(n - i)).product::<UBig>();
    let power = |base: usize, exponent| UBig::from(base).pow(exponent);
    let people = (0..30).map(|i| format!("M{i}")).collect::<Vec<_>>().join(", ");
    for (text, expected) in [
        ("declare star(Film): Person\nforall f, g (star(f) = star(g) -> f = g)", falling(n, films)),
        (
            "declare L(Person, Film)\nforall f exists! x L(x, f)\nforall x exists<=1 f L(x, f)",
            falling(n, films),
        ),
        ("declare L(Person, Film)\nforall x exists f L(x, f)", (power(2, films) - 1u8).pow(n)),
        (
            "sort Stars = {One, Two, Three}\ndeclare rating(Person, Film): Stars\nforall x, f rating(x, f) != Two",
            power(2, n * films),
        ),
        (
            "sort Slot = 2\ndeclare slot(Film): Slot, Clash(Film, Film)\nforall f, g (Clash(f, g) <-> slot(f) != slot(g))",
            power(2, films),
        ),
        (
            &format!(
                "sort Club = {{{people}}}\ndeclare K(Club, Club)\nforall a, b (K(a, b) -> K(b, a))\nK(M0, M7)"
            ),
            power(2, 464),
        ),
    ] {
        let text = format!("sort Person\nsort Film = {films}\n{text}");
        let (theory, counter) = compiled(&text);
        assert_eq!(
            lifted(&counter, n, &[uniform(&theory, "0")], &text),
            [expected.into()],
            "{text}"
        );
    }
}

#[test]
fn a_sorted_theory_is_no_dearer_than_its_guarded_form() {
    let statistics = |user: &str, film: &str| {
        format!(
            "||Teen(u) | {user}||_u ~= 0.3\n||Horror(f) | {film}||_f ~= 0.2
             ||Likes(u, f) | Teen(u) and Horror(f)||_{{u,f}} ~= 0.4
             ||Likes(u, f) | {user} and not Teen(u) and Horror(f)||_{{u,f}} ~= 0.1"
        )
    };
    let sorts = "sort User = 60\nsort Film = 20\ndeclare Likes(User, Film)";
    let guards = "exists=60 x User(x)\nforall u, f (Likes(u, f) -> User(u) and not User(f))
                  forall x ((Teen(x) -> User(x)) and (Horror(x) -> not User(x)))";
    let [sorted, guarded] = [
        format!("{sorts}\n{}", statistics("true", "true")),
        format!("{guards}\n{}", statistics("User(u)", "not User(f)")),
    ]
    .map(|text| {
        let ((theory, counter), budget) =
            (compiled(&text), Budget::unlimited().with_steps(u64::MAX));
        let count = counter.count(80, &[uniform(&theory, "1/20")], &budget).unwrap().remove(0).kb;
        (count, budget.steps_spent())
    });
    let ways_to_divide: RBig =
        (1..=20u8).map(|k| RBig::from(60 + k) / RBig::from(k)).fold(RBig::ONE, |a, b| a * b);
    assert_eq!(sorted.0 * ways_to_divide, guarded.0);
    assert!(sorted.1 <= guarded.1, "{} {}", sorted.1, guarded.1);
}

/// Two attributes and four statistics, with some facts about named viewers and films.
fn recommender(viewers: usize, films: usize, statistics: &str) -> String {
    format!(
        "sort Viewer = {viewers}\nsort Film = {films}\ndeclare Likes(Viewer, Film)
         ||Young(v)||_v ~= 0.4\n||Action(f)||_f ~= 0.3\n{statistics}
         Likes(Ann, Heat) and Action(Heat) and Likes(Ann, Drive) and Action(Speed)
         query Young(Ann)\nquery Action(Drive)\nquery Likes(Ann, Speed)"
    )
}

const DISJOINT: &str = "||Likes(v, f) | Young(v) and Action(f)||_{v,f} ~= 0.4
                        ||Likes(v, f) | not Young(v) and Action(f)||_{v,f} ~= 0.1";
const NESTED: &str =
    "||Likes(v, f)||_{v,f} ~= 0.2\n||Likes(v, f) | Young(v) and Action(f)||_{v,f} ~= 0.7";

#[test]
fn a_hundred_thousand_viewers_and_a_thousand_films_take_under_a_second_of_steps() {
    // Each share settles at the end of its tolerance that allows the most worlds, and Bayes' rule
    // gives the belief there. In the first case 45% are young and 25% are action films, which 45% of
    // the young like and 15% of the others. Half of the other films are liked.
    for (statistics, young) in [(DISJOINT, 0.7436), (NESTED, 0.7151)] {
        let (theory, counter) = compiled(&recommender(100_000, 1000, statistics));
        let budget = Budget::unlimited().with_steps(1_000_000_000);
        let counts = counter.estimate(1, &[uniform(&theory, "1/20")], &budget).unwrap().remove(0);
        let belief = (counts.queries[0] / counts.kb).to_f64();
        assert!((belief - young).abs() < 0.001, "{belief}");
    }
}

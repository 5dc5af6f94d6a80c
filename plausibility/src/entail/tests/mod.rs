//! The five systems against their definitions, by enumeration of the worlds of random bases.

mod entropy;
mod files;
mod listed;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Source};

use super::*;
use listed::Listed;

fn read(base: &str, queries: &str) -> (Base, Vec<Conditional>) {
    let text = format!("signature a conditionals base{{{base}}}");
    let mut base = Base::parse(&Source::new("base.cl", text), &mut Vec::new()).unwrap();
    let queries = base.parse_queries(&Source::new("base.clq", queries), &mut Vec::new()).unwrap();
    (base, queries)
}

fn random_formula(rng: &mut ChaCha8Rng, atoms: usize, size: usize) -> String {
    if size <= 1 {
        return match rng.random_range(0..60) {
            0 => "Top".to_owned(),
            k => {
                format!("{}{}", ["", "!"][k % 2], (b'a' + rng.random_range(0..atoms) as u8) as char)
            }
        };
    }
    let (left, operator) = (rng.random_range(1..size), [",", ";"][rng.random_range(0..2)]);
    let [left, right] = [left, size - left].map(|size| random_formula(rng, atoms, size));
    format!("({left}{operator}{right})")
}

fn random_conditionals(rng: &mut ChaCha8Rng, atoms: usize, count: usize) -> String {
    let mut side = |most| {
        let size = rng.random_range(1..=most);
        random_formula(rng, atoms, size)
    };
    (0..count).map(|_| format!("({}|{})", side(2), side(3))).join(",")
}

#[test]
fn the_systems_follow_their_definitions_and_inclusions() {
    let (budget, mut patterns) = (Budget::unlimited(), Vec::new());
    for seed in worlds_testing::seeds(500) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let atoms = rng.random_range(2..=8);
        let count = rng.random_range(0..=atoms + 4);
        let text = random_conditionals(rng, atoms, count);
        let (base, queries) = read(&text, &random_conditionals(rng, atoms, 6));
        let (listed, reasoner) = (Listed::new(&base), Reasoner::new(&base, &budget).unwrap());
        let layers = reasoner.layers();
        assert_eq!((&layers.finite, &layers.hard), (&listed.layers, &listed.hard), "{text}");
        let is_clash = matches!(layers.consistency, Consistency::Inconsistent(_));
        assert_eq!(is_clash, listed.worlds.is_empty(), "{text}");
        if let Consistency::Inconsistent(clash) = &layers.consistency {
            let is_met = |without: Option<usize>| {
                let kept = clash.iter().filter(|&&c| Some(c) != without);
                let conditionals = kept.map(|&c| base.conditionals[c].clone()).collect();
                !Listed::new(&Base { conditionals, ..base.clone() }).worlds.is_empty()
            };
            assert!(!is_met(None) && clash.iter().all(|&c| is_met(Some(c))), "{text}");
        }
        for query in &queries {
            let [p, z, lex, w, c] = std::array::from_fn(|i| {
                let (system, place) = (System::ALL[i], format!("{text} asked {}", query.text));
                let answer = reasoner.ask(query, system, &budget).unwrap();
                assert_eq!(
                    answer.entailed,
                    Some(listed.entails(query, system)),
                    "{system:?} {place}"
                );
                listed.check(query, &answer.evidence);
                answer.entailed
            });
            assert!(p <= z && z <= w && w <= lex && p <= c && c <= w, "{text}");
            patterns.push([p, z, lex, w, c]);
        }
    }
    assert_eq!(patterns.iter().unique().count(), 7, "every pattern that the inclusions allow");
}

#[test]
fn a_clash_is_minimal() {
    let (base, _) = read("(c|b),(a|Top),(d|c),(b|a),(!c|Top),(!d|c,e)", "");
    let reasoner = Reasoner::new(&base, &Budget::unlimited()).unwrap();
    assert_eq!(reasoner.layers().consistency, Consistency::Inconsistent(vec![0, 1, 3, 4]));
}

#[test]
fn the_edge_cases_follow_the_definitions() {
    let lex_tie = "(w;b|x,p,(!b,!f;b,f,!w))";
    for (base, query, system, entailed) in [
        ("(Bottom|a),(d|c)", "(c|a)", System::C, true),
        ("(f|b),(b|p),(!f|p),(w|x)", lex_tie, System::Lex, true),
        ("(b|Top)", "(b|Top)", System::W, true),
        ("(a|a),(c|b)", "(!c|b)", System::C, false),
        ("", "(a|a,b)", System::Z, true),
        ("", "(a|b)", System::Z, false),
        ("(p|q),(p|q),(!p|r)", "(p|q,r)", System::Lex, true),
        ("(p|q),(!p|r)", "(p|q,r)", System::Lex, false),
    ] {
        let ((base, queries), budget) = (read(base, query), Budget::unlimited());
        let answer = Reasoner::new(&base, &budget).unwrap().ask(&queries[0], system, &budget);
        assert_eq!(answer.unwrap().entailed, Some(entailed), "{query}");
    }
}

#[test]
fn independent_conflicts_do_not_multiply_the_work() {
    let diamonds = (0..30).map(|i| format!("(p{i}|q{i}),(!p{i}|r{i})")).join(",");
    let both = (0..30).map(|i| format!("q{i},r{i}")).join(",");
    let (base, queries) = read(&format!("(f|b),{diamonds}"), &format!("(f|b,{both})"));
    let budget = Budget::unlimited().with_steps(2_000_000_000);
    let reasoner = Reasoner::new(&base, &budget).unwrap();
    for system in [System::Lex, System::C, System::W] {
        assert_eq!(
            reasoner.ask(&queries[0], system, &budget).ok().and_then(|a| a.entailed),
            Some(true),
            "{system:?}"
        );
    }
}

#[test]
fn large_bases_take_work_in_proportion() {
    let class = |k: usize, parent: usize, is_flying: bool| {
        format!("(c{parent}|c{k}),({}f|c{k})", if is_flying { "" } else { "!" })
    };
    let tree = (1..2000).map(|k| class(k, k / 8, k.ilog(8) % 2 == 0)).join(",");
    let ladder = (1..2000).map(|k| class(k, k - 1, k % 2 == 1)).join(",");
    let chain = (0..4000).map(|k| format!("(c{}|c{k})", k + 1)).join(",");
    let clash = format!("(c0|Top),{chain},(!c4000|Top)");
    for (list, layers, queries, expected) in [
        (&tree, 4, "(f|c64,c0),(f|c9)", [true, false]),
        (&ladder, 1999, "(f|c3,c2),(f|c4)", [true, false]),
        (&chain, 1, "(c4000|c0),(c3990|c3999)", [true, false]),
        (&clash, 0, "(f|c1),(!f|c1)", [true, true]),
    ] {
        // A call on the whole base for each conditional would take 800 million steps or more.
        let ((base, queries), budget) =
            (read(list, queries), Budget::unlimited().with_steps(1 << 27));
        let reasoner = Reasoner::new(&base, &budget).unwrap();
        assert_eq!(reasoner.layers().finite.len(), layers);
        for (system, (query, expected)) in
            System::ALL[1..].iter().cartesian_product(queries.iter().zip(expected))
        {
            let answer = reasoner.ask(query, *system, &budget).unwrap();
            assert_eq!(answer.entailed, Some(expected), "{system:?} {}", query.text);
        }
    }
}

#[test]
fn a_hard_call_of_the_solver_heeds_the_budget() {
    let homes =
        (0..13).map(|p| format!("({}|Top)", (0..12).map(|h| format!("p{p}h{h}")).join(";")));
    let pairs = (0..13).array_combinations().cartesian_product(0..12);
    let apart = pairs.map(|([p, q], h)| format!("(!p{p}h{h}|p{q}h{h})"));
    let (pigeons, _) = read(&homes.chain(apart).join(","), "");
    let outcome = Reasoner::new(&pigeons, &Budget::unlimited().with_steps(2_000_000));
    assert!(matches!(outcome, Err(Error::Stopped(Stop::Steps))));
}

//! The five systems against their definitions, by enumeration of the worlds of random bases.

use std::collections::BTreeMap;

use dashu::integer::UBig;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Source};

use super::c::simplex::{Inequality, Tableau};
use super::*;

pub fn read(base: &str, queries: &str) -> (Base, Vec<Conditional>) {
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

pub fn random_conditionals(rng: &mut ChaCha8Rng, atoms: usize, count: usize) -> String {
    let mut side = |most| {
        let size = rng.random_range(1..=most);
        random_formula(rng, atoms, size)
    };
    (0..count).map(|_| format!("({}|{})", side(2), side(3))).join(",")
}

/// A base with its worlds listed, and the definitions spelled out on them.
pub struct Listed<'a> {
    base: &'a Base,
    layers: Vec<Vec<usize>>,
    hard: Vec<usize>,
    /// The feasible ones.
    worlds: Vec<World>,
}

impl<'a> Listed<'a> {
    pub fn new(base: &'a Base) -> Self {
        let all = 0..base.conditionals.len();
        let world = |bits: usize| {
            let atoms = (0..base.atoms.len()).map(|i| bits >> i & 1 == 1).collect_vec();
            let falsified =
                all.clone().filter(|&c| base.conditionals[c].verdict(|a| atoms[a]) == Some(false));
            World { falsified: falsified.collect(), atoms }
        };
        let mut worlds = (0..1 << base.atoms.len()).map(world).collect_vec();
        let (mut layers, mut hard) = (Vec::new(), all.collect_vec());
        loop {
            let obedient = worlds.iter().filter(|w| !hard.iter().any(|&c| w.falsifies(c)));
            let obedient = obedient.collect_vec();
            let is_tolerated = |c: &mut usize| {
                obedient.iter().any(|w| base.conditionals[*c].verdict(|a| w.atoms[a]) == Some(true))
            };
            match hard.extract_if(.., is_tolerated).collect_vec() {
                layer if layer.is_empty() => break,
                layer => layers.push(layer),
            }
        }
        worlds.retain(|world| !hard.iter().any(|&c| world.falsifies(c)));
        Listed { base, layers, hard, worlds }
    }

    /// The worlds that verify and that falsify.
    pub fn sides(&self, conditional: &Conditional) -> [Vec<&World>; 2] {
        let side = |world: &World| conditional.verdict(|atom| world.atoms[atom]);
        [true, false].map(|on| self.worlds.iter().filter(|world| side(world) == Some(on)).collect())
    }

    pub fn accepts<R: Ord>(&self, conditional: &Conditional, rank: impl Fn(&World) -> R) -> bool {
        match self.sides(conditional).map(|side| side.into_iter().map(&rank).min()) {
            [_, None] => true,
            [None, _] => false,
            [verifying, falsifying] => verifying < falsifying,
        }
    }

    /// What a world falsifies in each layer, highest first.
    fn parts(&self, world: &World) -> Vec<Vec<usize>> {
        let part =
            |layer: &Vec<usize>| layer.iter().copied().filter(|&c| world.falsifies(c)).collect();
        self.layers.iter().rev().map(part).collect()
    }

    fn beats(&self, better: &World, worse: &World) -> bool {
        let mut parts = self.parts(better).into_iter().zip(self.parts(worse));
        parts.find(|(a, b)| a != b).is_some_and(|(a, b)| a.iter().all(|c| b.contains(c)))
    }

    fn entails(&self, query: &Conditional, system: System) -> bool {
        let [verifying, falsifying] = self.sides(query);
        match system {
            System::P => {
                let mut enlarged = self.base.clone();
                enlarged.conditionals.push(query.opposite());
                Listed::new(&enlarged).sides(query).iter().all(Vec::is_empty)
            }
            System::Z => {
                self.accepts(query, |w| self.parts(w).iter().skip_while(|p| p.is_empty()).count())
            }
            System::Lex => {
                self.accepts(query, |w| self.parts(w).iter().map(Vec::len).collect_vec())
            }
            System::W => falsifying.iter().all(|u| verifying.iter().any(|v| self.beats(v, u))),
            _ => {
                let soft =
                    self.layers.iter().flatten().map(|&c| self.sides(&self.base.conditionals[c]));
                let mut demands = soft.map(|[v, f]| (minimal(&v), minimal(&f), true)).collect_vec();
                demands.push((minimal(&falsifying), minimal(&verifying), false));
                !self.can_meet(&demands, &mut Vec::new())
            }
        }
    }

    /// Whether some impacts put, for each demand, one of its first sets below all of its second.
    fn can_meet(&self, demands: &[(Sets, Sets, bool)], system: &mut Vec<Inequality>) -> bool {
        let mut tableau = Tableau::new(self.base.conditionals.len());
        system.iter().for_each(|inequality| tableau.add(inequality));
        if tableau.solve(&Budget::unlimited()).unwrap().is_err() {
            return false;
        }
        let Some(((low, high, strict), rest)) = demands.split_last() else { return true };
        let before = system.len();
        low.iter().any(|small| {
            system.truncate(before);
            let below = |large: &Vec<usize>| Inequality {
                small: small.clone(),
                large: large.clone(),
                strict: *strict,
            };
            system.extend(high.iter().map(below));
            self.can_meet(rest, system)
        })
    }

    fn check(&self, query: &Conditional, evidence: &Evidence) {
        let [verifying, falsifying] = self.sides(query);
        match evidence {
            Evidence::Ranks { verifying: v, falsifying: u }
            | Evidence::Profiles { verifying: v, falsifying: u } => {
                assert!(verifying.contains(&v) && falsifying.contains(&u));
            }
            Evidence::NeverVerified(u) | Evidence::Tolerated(u) => assert!(falsifying.contains(&u)),
            Evidence::Unbeaten(u) => {
                assert!(falsifying.contains(&u) && !verifying.iter().any(|v| self.beats(v, u)));
            }
            Evidence::Beaten(pairs) => {
                assert!(pairs.iter().all(|(v, u)| verifying.contains(&v) && self.beats(v, u)));
            }
            Evidence::Impacts { impacts, falsifying: u } => {
                let mut impacts: BTreeMap<usize, UBig> = impacts.iter().cloned().collect();
                for layer in &self.layers {
                    let heavy = impacts.values().sum::<UBig>() + UBig::ONE;
                    layer.iter().for_each(|&c| _ = impacts.entry(c).or_insert(heavy.clone()));
                }
                let rank = |w: &World| w.falsified.iter().map(|c| &impacts[c]).sum::<UBig>();
                assert!(self.base.conditionals.iter().all(|c| self.accepts(c, rank)));
                assert!(falsifying.contains(&u) && verifying.iter().all(|v| rank(u) <= rank(v)));
            }
            _ => {}
        }
    }
}

type Sets = Vec<Vec<usize>>;

fn minimal(worlds: &[&World]) -> Sets {
    let mut sets: Sets = Vec::new();
    for world in worlds.iter().sorted_by_key(|world| world.falsified.len()) {
        if !sets.iter().any(|set| set.iter().all(|&c| world.falsifies(c))) {
            sets.push(world.falsified.clone());
        }
    }
    sets
}

#[test]
fn the_systems_follow_their_definitions_and_inclusions() {
    let cases = crate::cases(1500);
    let (budget, mut patterns) = (Budget::unlimited(), Vec::new());
    for seed in 0..cases {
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

/// The ranks of the rule of Goldszmidt, Morris and Pearl, if the base is minimal-core.
fn core_impacts(listed: &Listed) -> Option<Vec<usize>> {
    let conditionals = &listed.base.conditionals;
    let is_core = |c| listed.worlds.iter().any(|world| world.falsified == [c]);
    if !listed.hard.is_empty() || !(0..conditionals.len()).all(is_core) {
        return None;
    }
    let mut impacts = vec![0; conditionals.len()];
    loop {
        let rank = |world: &&World| world.falsified.iter().map(|&c| impacts[c]).sum::<usize>();
        let least =
            conditionals.iter().map(|c| 1 + listed.sides(c)[0].iter().map(rank).min().unwrap());
        let next = least.collect_vec();
        if next == impacts {
            return Some(impacts);
        }
        impacts = next;
    }
}

#[test]
fn maximum_entropy_follows_the_ranking_rule_on_minimal_core_bases() {
    let cases = crate::cases(100);
    let (rng, budget) = (&mut ChaCha8Rng::seed_from_u64(0), Budget::unlimited());
    let mut tried = 0;
    while tried < cases {
        let count = rng.random_range(2..6);
        let text = random_conditionals(rng, 5, count);
        let (base, queries) = read(&text, &random_conditionals(rng, 5, 4));
        let listed = Listed::new(&base);
        let Some(impacts) = core_impacts(&listed).filter(|_| listed.layers.len() > 1) else {
            continue;
        };
        let reasoner = Reasoner::new(&base, &budget).unwrap();
        let compare = |i: usize, answer: Answer| {
            let rank = |world: &World| world.falsified.iter().map(|&c| impacts[c]).sum::<usize>();
            let expected = Some(listed.accepts(&queries[i], rank));
            assert_eq!(answer.entailed, expected, "{text} asked {}: {answer:?}", queries[i].text);
        };
        reasoner
            .ask_all(&queries, System::MaxEnt, Duration::from_secs(10), &budget, compare)
            .unwrap();
        tried += 1;
    }
}

#[test]
fn maximum_entropy_agrees_with_the_limit_engine_on_any_base() {
    let (budget, mut by_bounds) = (Budget::unlimited(), 0);
    for seed in 0..crate::cases(150) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (atoms, count) = (rng.random_range(3..=6), rng.random_range(2..=8));
        let text = random_conditionals(rng, atoms, count);
        let (base, queries) = read(&text, &random_conditionals(rng, atoms, 8));
        let (listed, reasoner) = (Listed::new(&base), Reasoner::new(&base, &budget).unwrap());
        let is_open = |query: &&Conditional| !listed.sides(query).iter().any(Vec::is_empty);
        let queries = queries.iter().filter(is_open).collect_vec();
        let solved = maxent::engine::answers(&reasoner, &queries, &Options::default(), &budget);
        for (query, solved) in queries.into_iter().zip(solved.unwrap()) {
            let answer = reasoner.ask(query, System::MaxEnt, &budget).unwrap();
            let agree = solved.entailed.is_none() || solved.entailed == answer.entailed;
            assert!(agree, "{text} asked {}: {answer:?} against {solved:?}", query.text);
            let is_bounded =
                matches!(answer.evidence, Evidence::Dominant(_) | Evidence::Undominated(_));
            by_bounds += usize::from(is_bounded && solved.entailed.is_some());
        }
    }
    assert!(by_bounds > 50, "{by_bounds}");
}

#[test]
fn a_tiny_share_of_exceptions_is_not_none() {
    let any = (0..40).map(|i| format!("x{i}")).join(";");
    let (base, queries) = read("(f|b),(b|p),(!f|p)", &format!("({any}|Top),({any}|p,f)"));
    let budget = Budget::unlimited();
    for query in &queries {
        let answer = Reasoner::new(&base, &budget).unwrap().ask(query, System::MaxEnt, &budget);
        assert_eq!(answer.unwrap().entailed, Some(false), "{}", query.text);
    }
}

#[test]
fn files_read_the_same_however_they_are_saved() {
    let clean = "signature\nb,é\n\nconditionals\nbirds{\n(!é;b,b|Top), // so\n(b|é)\n}\n";
    let texts = |text: &str| {
        let base = Base::parse(&Source::new("a.cl", text), &mut Vec::new()).unwrap();
        (base.atoms, base.conditionals.into_iter().map(|c| (c.text, c.consequent)).collect_vec())
    };
    let symbols = clean.replace("!é;b,b|Top", "¬é ∨ b\u{a0}∧ /* | */ b | ⊤");
    let decomposed = clean.replace("(b|é)", "(b|e\u{301})");
    let more = format!("\u{feff}{clean}conditionals\nother{{(b|b)}}\nstray");
    for text in [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), symbols, decomposed, more]
    {
        assert_eq!(texts(&text), texts(clean), "{text}");
    }
}

#[test]
fn mistakes_are_named_with_their_place() {
    let deep = format!("({}", "(".repeat(5000));
    for (signature, list, cause) in [
        ("a,a", "", "lists `a` twice"),
        ("a,Top", "", "is a constant"),
        ("a b", "", "expected `,` or `conditionals`"),
        ("a", "(a|a) (a|a)", "expected `,` or `}`"),
        ("a", "(a|a),", "no conditional follows"),
        ("a", "(a)", "if A, then normally B"),
        ("a", "(a & a|a)", "found `&`"),
        ("a", "% note", "starts with `//`"),
        ("a", "/* note", "no `*/`"),
        ("a", &deep, "limit of 200"),
    ] {
        let text = format!("signature\n{signature}\nconditionals\nb{{\n{list}\n}}");
        let shown =
            Base::parse(&Source::new("a.cl", text), &mut Vec::new()).unwrap_err().to_string();
        assert!(shown.contains(cause) && shown.contains("a.cl:"), "{shown}");
    }
}

#[test]
fn damaged_files_are_read_or_refused() {
    let text = "signature\nb,é // x\nconditionals\nn{(!é;(b,b)|Top), /* y */ (b|¬é)}";
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let outcomes = (0..5000).map(|_| {
        let source = Source::new("a.cl", crate::space::tests::mutated(text, rng));
        let outcome = Base::parse(&source, &mut Vec::new());
        outcome.map_err(|error| assert!(error.to_string().contains("a.cl:"))).is_ok()
    });
    assert_eq!(outcomes.unique().count(), 2);
}

//! The ground engine against enumeration, against its own exports, and against known counts.

use std::collections::HashMap;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::number::parse_rational;
use worlds_base::{Budget, Error, Source, Stop};
use worlds_counter::encoding::Encoding;
use worlds_counter::formats::{Reading, Syntax, read, write};
use worlds_counter::{Solver, Var};
use worlds_ground::{Grounding, grounding, true_atoms, with_named_elements};
use worlds_language::{
    Counts, Elements, Formula, Model, Pred, Quantity, Theory, Tolerances, World, enumerate,
};
use worlds_symmetric::{Route, Share, count, find_world, sample, split};
use worlds_testing::{Profile, example, seeds, table};

const VIEWERS: &str = "sort Person\nsort Film = 2\ndeclare Likes(Person, Film)\n";
const GROUPS: &str = "sort Person\nsort Blood = {A, B, O}\ndeclare blood(Person): Blood\n";

fn theory(text: &str) -> Theory {
    Theory::from_text(text).unwrap()
}

fn case(name: &str) -> Theory {
    theory(&std::fs::read_to_string(example(name)).unwrap())
}

fn settings(theory: &Theory, taus: &[&str]) -> Vec<Tolerances> {
    taus.iter().map(|tau| Tolerances::uniform(theory, &parse_rational(tau).unwrap())).collect()
}

/// The counts at τ = 1/4.
fn counted(theory: &Theory, n: usize) -> Counts {
    count(theory, n, &settings(theory, &["1/4"]), &Budget::unlimited()).unwrap().remove(0)
}

/// A small random theory. Some have what only `.wfomcs` files can say: weights and remainders.
fn small(seed: u64) -> (String, Theory, usize) {
    let n = [2, 3, 1, 3, 4][seed as usize % 5];
    let (text, mut theory) = Profile::random(seed, n, 10.0).theory(seed);
    let number = |k: u64| RBig::from(k % 7) / RBig::from(3u8) - RBig::ONE / RBig::from(3u8);
    if seed.is_multiple_of(3) && !theory.vocabulary.predicates.is_empty() {
        theory.weights.push((Pred(0), number(seed), number(seed / 7)));
    }
    for statement in theory.statements.iter_mut().filter(|_| seed.is_multiple_of(2)) {
        statement.formula.rewrite(&mut |formula| {
            if let Formula::Counting(quantity, ..) = formula {
                let modulus = 1 + seed / 2 % 4;
                *quantity = Quantity::Modulo { remainder: seed / 8 % modulus, modulus };
            }
        });
    }
    (format!("seed {seed}, N = {n}\n{text}"), theory, n)
}

/// A small random theory over several sorts, which may be open, numbered or listed.
fn small_sorted(seed: u64) -> (String, Theory, usize) {
    let n = [2, 3, 1, 4][seed as usize % 4];
    let (text, theory) = Profile::random_sorted(seed, n, 10.0).theory(seed);
    (format!("seed {seed}, N = {n}\n{text}"), theory, n)
}

/// So many small theories of each kind, with their seeds.
fn theories(each: u64) -> impl Iterator<Item = (u64, (String, Theory, usize))> {
    seeds(each).flat_map(|seed| [(seed, small(seed)), (seed, small_sorted(seed))])
}

#[test]
fn counts_agree_with_enumeration() {
    let (budget, mut inhabited) = (Budget::unlimited(), 0);
    for (seed, (text, theory, n)) in theories(160) {
        let mut settings = settings(&theory, &["0", "1/4", "1/2", "1/4"]);
        settings[3].0.iter_mut().step_by(2).for_each(|tau| *tau = RBig::ONE / RBig::from(10u8));
        let expected = enumerate(&theory, n, &settings, &budget).unwrap();
        assert_eq!(count(&theory, n, &settings, &budget).unwrap(), expected, "{text}");
        for backend in 0..3 {
            let route = Route {
                order: seed as usize / 5,
                layers: 3 * backend + seed as usize % 4,
                backend,
            };
            let routed = route.count(&theory, n, &settings, &budget).unwrap();
            assert_eq!(routed.counts, expected, "{route:?}, {text}");
        }
        inhabited += u64::from(!expected[1].kb.is_zero());
    }
    assert!(inhabited > seeds(160).end, "only {inhabited} theories had a world");
}

#[test]
fn every_export_has_one_model_for_each_world_with_its_weight() {
    let budget = Budget::unlimited();
    for (seed, (text, theory, n)) in theories(120) {
        let tau = settings(&theory, &["1/4"]);
        let expected = enumerate(&theory, n, &tau, &budget).unwrap().remove(0);
        let query = theory.queries.first().map(|query| &query.formula);
        let problem = grounding(&theory, n, &tau[0], query, &budget).unwrap().problem;
        let encoding = [Encoding::Diagram, Encoding::Totalizer, Encoding::Adder][seed as usize % 3];
        for (syntax, name) in
            [(Syntax::Cnf, "a.cnf"), (Syntax::Knf, "a.knf"), (Syntax::Opb, "a.opb")]
        {
            let mut file = Vec::new();
            write(&problem, syntax, encoding, [""; 0], &mut file, &budget).unwrap();
            let source = Source::new(name, String::from_utf8(file).unwrap());
            let problem = read(&source, &Reading::default(), &budget).unwrap().problem;
            let models = worlds_counter::count(&problem, &budget).unwrap().value;
            assert_eq!(&models, expected.queries.first().unwrap_or(&expected.kb), "{name}, {text}");
        }
    }
}

/// Too many worlds to enumerate, so the count without layers is the reference.
#[test]
fn symmetry_never_changes_a_count() {
    for sorts in [
        vec![],
        vec![Elements::Open, Elements::Numbered(3)],
        vec![Elements::Open, Elements::Listed(["M0".into(), "M1".into(), "M2".into()].into())],
    ] {
        compare_orders(&sorts);
    }
}

fn compare_orders(sorts: &[Elements]) {
    let (mut compared, mut merged) = (0, 0);
    for seed in seeds(36) {
        let (n, predicates, functions) = match seed % 4 {
            0 => (4, vec![2], vec![]),
            1 => (4, vec![1, 1], vec![1]),
            2 => (3, vec![1], vec![2]),
            _ => (3, vec![2, 1], vec![1]),
        };
        let (constants, sorts) = (seed as usize / 4 % 3, sorts.to_vec());
        let profile =
            Profile { predicates, functions, constants, sorts, ..Profile::random(seed, n, 0.0) };
        let (text, theory) = profile.theory(seed);
        let settings = settings(&theory, &["1/4"]);
        let budget = || Budget::unlimited().with_steps(30_000_000);
        let plain = Route { order: 0, layers: 0, backend: 0 };
        let Ok(plain) = plain.count(&theory, n, &settings, &budget()) else { continue };
        assert_eq!(plain.merged, 0);
        for order in 0..4 {
            let route = Route { order, layers: 2 + (seed as usize + order) % 5, backend: order };
            let Ok(routed) = route.count(&theory, n, &settings, &budget()) else { continue };
            assert_eq!(routed.counts, plain.counts, "{route:?}, N = {n}\n{text}");
            (compared, merged) = (compared + 1, merged + routed.merged.min(1));
        }
    }
    // Listed members leave less to merge.
    let rarity = if sorts.is_empty() { 2 } else { 4 };
    assert!(
        compared > seeds(100).end && rarity * merged > compared,
        "{merged} of {compared} merged"
    );
}

/// Run to the end, the layers leave exactly one structure of each isomorphism class.
#[test]
fn canonical_forms_are_exact() {
    let graph = "forall x not E(x, x)\nforall x, y (E(x, y) -> E(y, x))";
    for (theory, n, classes) in [
        (theory(graph), 7, 1044),
        (case("posets"), 6, 318),
        (case("triangle-free"), 8, 410),
        (case("semigroups"), 3, 24),
        (case("latin-squares"), 4, 2),
        (theory("forall x (f(f(f(x))) = f(f(f(x))))\nforall x (f(x) = x or f(x) != x)"), 6, 130),
    ] {
        let route = Route { order: 0, layers: usize::MAX, backend: 1 };
        let routed = route.count(&theory, n, &[Tolerances::default()], &Budget::unlimited());
        assert_eq!(routed.unwrap().structures, classes, "{}", theory.statements[0].text());
    }
}

#[test]
fn the_small_rows_of_the_finite_table() {
    let rows = table("finite.tsv").into_iter().filter(|row| row[1].parse::<usize>().unwrap() <= 6);
    for ((name, n, tau), rows) in
        rows.into_group_map_by(|r| (r[0].clone(), r[1].clone(), r[2].clone()))
    {
        let theory = case(&name);
        let counts =
            count(&theory, n.parse().unwrap(), &settings(&theory, &[&tau]), &Budget::unlimited());
        let Counts { kb, queries } = counts.unwrap().remove(0);
        let counts = [kb].into_iter().chain(queries).collect_vec();
        for row in rows {
            assert_eq!(counts[row[3].parse::<usize>().unwrap()].to_string(), row[4], "{row:?}");
        }
    }
}

#[test]
fn the_small_rows_of_the_sequences() {
    for row in table("sequences.tsv") {
        let largest = match row[0].as_str() {
            "structures/semigroups" => 4,
            "structures/latin-squares" | "structures/transitive" => 6,
            "structures/posets" => 7,
            _ => 9,
        };
        let n = row[1].parse().unwrap();
        if n <= largest {
            assert_eq!(counted(&case(&row[0]), n).kb.to_string(), row[2], "{row:?}");
        }
    }
}

#[test]
fn loops_do_not_split_the_classes_of_transitive_relations() {
    let budget = Budget::unlimited().with_steps(400_000_000);
    let counts = count(&case("transitive"), 8, &[Tolerances::default()], &budget).unwrap();
    assert_eq!(counts[0].kb, 122_207_703_623u64.into());
}

#[test]
fn long_chains_of_propositions_take_linear_work() {
    const LENGTH: usize = 5000;
    let all = dashu::integer::UBig::ONE << LENGTH;
    for (connective, expected) in [(" -> ", &all - 1u8), (" <-> ", &all / 2u8)] {
        let chain = theory(&(0..LENGTH).map(|index| format!("P{index}")).join(connective));
        let budget = Budget::unlimited().with_steps(30_000 * LENGTH as u64);
        let counts = count(&chain, 3, &[Tolerances::default()], &budget).unwrap();
        assert_eq!(counts[0].kb, expected.into());
    }
}

#[test]
fn thirty_names_do_not_explode() {
    let names = || (0..30).map(|i| format!("C{i}"));
    let facts = names().map(|name| format!("P({name})\n")).join("");
    // With k of 4 elements in P, each name has k choices.
    let choices =
        [4u64, 6, 4, 1].iter().zip(1u128..).map(|(&ways, k)| u128::from(ways) * k.pow(30));
    assert_eq!(counted(&theory(&facts), 4).kb, choices.sum::<u128>().into());
    let apart = theory(&format!("{facts}distinct {}", names().join(", ")));
    assert_eq!(counted(&apart, 31).kb, (2 * (2..=31).product::<u128>()).into());
    assert_eq!(counted(&apart, 29).kb, RBig::ZERO);
}

#[test]
fn deep_nesting_does_not_explode() {
    // At N = 2, each level says that some element is P, whether as a body or as a condition.
    let nest = |level: fn(usize, String) -> String| {
        theory(&(0..40).fold("exists y P(y)".to_owned(), |inner, i| level(i, inner)))
    };
    for theory in [
        nest(|i, inner| format!("||P(x{i}) and {inner}||_x{i} > 0")),
        nest(|i, inner| format!("||P(x{i}) | {inner}||_x{i} > 0")),
    ] {
        assert_eq!(counted(&theory, 2).kb, 3.into());
    }
}

#[test]
fn shares_add_up() {
    let budget = Budget::unlimited();
    let named = [("posets", 6), ("hierarchy", 5), ("latin-squares", 5), ("elephant", 4)];
    let named = named.map(|(name, n)| (name.to_owned(), case(name), n));
    for (index, (text, theory, n)) in
        named.into_iter().chain(theories(16).map(|(_, case)| case)).enumerate()
    {
        let (settings, of) = (settings(&theory, &["1/4"]), 2 + index % 4);
        let share = |index: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1 + index % 2).build().unwrap();
            pool.install(|| {
                split(&theory, n, &settings, Share { index, of }, &budget).unwrap().remove(0)
            })
        };
        let shares = (0..of).map(share).collect_vec();
        let sum =
            |of: &dyn Fn(&Counts) -> &RBig| shares.iter().fold(RBig::ZERO, |sum, s| sum + of(s));
        let queries = (0..theory.queries.len()).map(|q| sum(&|share| &share.queries[q])).collect();
        assert_eq!(Counts { kb: sum(&|share| &share.kb), queries }, counted(&theory, n), "{text}");
        assert!(index >= 2 || shares.iter().all(|share| !share.kb.is_zero()), "{text}");
    }
}

#[test]
fn found_and_sampled_worlds_satisfy_the_knowledge_base() {
    let budget = Budget::unlimited();
    for (seed, (text, mut theory, n)) in theories(150) {
        theory.weights.clear();
        let tau = settings(&theory, &["1/4"]).remove(0);
        let found = find_world(&theory, n, &tau, &budget).unwrap();
        let sampled = sample(&theory, n, &tau, 3, seed, &budget).unwrap();
        let inhabited = !counted(&theory, n).kb.is_zero();
        assert_eq!((found.is_some(), sampled.is_some()), (inhabited, inhabited), "{text}");
        for world in found.iter().chain(sampled.iter().flatten()) {
            assert!(theory.statements.iter().all(|s| world.satisfies(&s.formula, &tau)), "{text}");
        }
    }
}

fn draw(theory: &Theory, n: usize, samples: usize, seed: u64) -> Vec<World> {
    let tau = settings(theory, &["1/4"]).remove(0);
    sample(theory, n, &tau, samples, seed, &Budget::unlimited()).unwrap().unwrap()
}

#[test]
fn samples_are_uniform() {
    for (theory, n) in [
        (case("posets"), 4),
        (case("hierarchy"), 3),
        (case("latin-squares"), 3),
        (case("semigroups"), 3),
        (case("smokers"), 4),
        (case("hepatitis"), 4),
        (case("tall-parent"), 2),
        (theory("||R(x, y) | x != y||_{x,y} ~= 0.3\nforall x exists y R(x, y)"), 3),
        (theory("P(A) or f(B) = A\nquery Q"), 2),
        (theory(&format!("{VIEWERS}forall p exists f Likes(p, f)\nLikes(Ann, Alien)")), 3),
        (theory(&format!("{GROUPS}exists p blood(p) = A\nblood(Ann) != Rare\nRare != B")), 3),
        (theory(&format!("{GROUPS}exists=1 p blood(p) = B\nblood(Ann) != Rare")), 3),
        (theory(&format!("{GROUPS}forall b exists<=2 p (blood(p) = b)\nquery Rare = O")), 3),
        (theory("sort S = {A, B, C}\ndeclare R(S, S)\nforall x exists! y R(x, y)\nnot R(C, C)"), 1),
    ] {
        let worlds: usize = counted(&theory, n).kb.to_string().parse().unwrap();
        let seen: HashMap<_, _> = draw(&theory, n, 30 * worlds, 1).into_iter().counts();
        assert_eq!(seen.len(), worlds);
        // Pearson's statistic has this mean, and twice it as variance.
        let freedom = (worlds - 1) as f64;
        let pearson: f64 = seen.values().map(|&seen| (seen as f64 - 30.0).powi(2) / 30.0).sum();
        assert!((pearson - freedom).abs() < 4.0 * (2.0 * freedom).sqrt(), "{pearson} for {worlds}");
    }
}

#[test]
fn samples_follow_weights() {
    // Atoms are true with odds 1 to 4, so worlds with 1 and with 2 weigh in as N·4 to C(N, 2).
    for (text, n, share) in
        [("exists x P(x)", 2, 1.0 / 9.0), ("0.35 <~ ||P(x)||_x <~ 0", 8, 28.0 / 60.0)]
    {
        let mut theory = theory(text);
        theory.weights.push((Pred(0), RBig::ONE / RBig::from(2u8), RBig::from(2u8)));
        let has_two =
            |world: &&World| world.predicates[0].iter().filter(|&&atom| atom).count() == 2;
        let seen = draw(&theory, n, 9000, 1).iter().filter(has_two).count() as f64 / 9000.0;
        assert!((seen - share).abs() < 0.02, "{text}: {seen}");
    }
}

#[test]
fn samples_depend_on_the_seed_and_not_on_threads() {
    let theory = case("hierarchy");
    let with = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| draw(&theory, 6, 5, seed))
    };
    assert_eq!(with(1, 7), with(3, 7));
    assert_ne!(with(1, 7), with(1, 8));
}

#[test]
fn a_world_is_written_as_its_true_atoms() {
    let theory = theory("Rain and Likes(Fred, f(Fred))");
    let predicates = vec![vec![true], vec![false, true, false, false]];
    let (functions, constants) = (vec![vec![1, 0]], vec![1]);
    let world = World { predicates, functions, constants, ..World::first(&theory.vocabulary, 2) };
    let atoms = ["Rain", "Likes(1, 2)", "f(1) = 2", "f(2) = 1", "Fred = 2"];
    assert_eq!(true_atoms(&theory.vocabulary, &world), atoms);
}

#[test]
fn a_job_too_large_is_refused_and_one_too_long_is_stopped() {
    let (posets, tau) = (case("posets"), [Tolerances::default()]);
    let refused = count(&posets, 100_000, &tau, &Budget::unlimited()).unwrap_err();
    assert!(
        matches!(&refused, Error::TooLarge(why) if why.message.contains("1.0e10 atoms")),
        "{refused}"
    );
    let stopped = count(&posets, 20, &tau, &Budget::unlimited().with_steps(20_000_000));
    assert!(matches!(stopped, Err(Error::Stopped(Stop::Steps))));
}

#[test]
fn a_grounding_that_is_too_large_blames_its_largest_statement() {
    let theory = theory("exists x P(x)\nforall x, y, z (R(x, y) and R(y, z) -> P(z))\nP(A)");
    let refused = count(&theory, 5000, &[Tolerances::default()], &Budget::unlimited()).unwrap_err();
    assert_eq!(refused.refusal().unwrap().span.as_ref().unwrap().line(), 2, "{refused}");
}

#[test]
fn atoms_range_over_their_sorts_and_name_listed_members() {
    let theory =
        theory(&format!("{GROUPS}sort Film = 1\ndeclare Likes(Person, Film)\nblood(Ann) = O"));
    let atoms =
        grounding(&theory, 2, &Tolerances::default(), None, &Budget::unlimited()).unwrap().atoms;
    assert_eq!(
        (0..atoms.count()).map(|atom| atoms.name(&theory.vocabulary, atom)).join("; "),
        "Likes(1, 1); Likes(2, 1); blood(1) = A; blood(1) = B; blood(1) = O; \
         blood(2) = A; blood(2) = B; blood(2) = O; Ann = 1; Ann = 2"
    );
}

#[test]
fn a_model_of_a_grounding_is_a_world() {
    let budget = Budget::unlimited();
    for (_, (text, theory, n)) in theories(60) {
        let (tau, vocabulary) = (settings(&theory, &["1/4"]).remove(0), &theory.vocabulary);
        let Grounding { problem, atoms } = grounding(&theory, n, &tau, None, &budget).unwrap();
        let mut solver = Solver::within(&problem, &budget).unwrap();
        if solver.solve(&[], u64::MAX, &budget).unwrap() == Some(true) {
            let is_true = |atom| solver.phase(Var::new(atom));
            let world = atoms.world(vocabulary, is_true);
            assert!(theory.statements.iter().all(|s| world.satisfies(&s.formula, &tau)), "{text}");
            let truths = (0..atoms.count()).filter(|&atom| is_true(atom));
            let names = truths.map(|atom| atoms.name(vocabulary, atom)).collect_vec();
            assert_eq!(true_atoms(vocabulary, &world), names);
        }
    }
}

/// The guarded form has one domain, and a predicate `U` for the first sort.
#[test]
fn sorts_take_no_more_work_than_guards() {
    for (users, items, sorted, guarded) in [
        (
            6,
            4,
            "forall u, v, f, g (R(u, f) and R(u, g) and R(v, f) -> R(v, g) or u = v)",
            "forall u, v, f, g (R(u, f) and R(u, g) and R(v, f) -> R(v, g) or u = v)",
        ),
        (
            8,
            4,
            "forall u exists=2 f R(u, f)\nforall f exists=4 u R(u, f)",
            "forall u (U(u) -> exists=2 f R(u, f))\nforall f (U(f) or exists=4 u R(u, f))",
        ),
        (
            3,
            7,
            "||R(u, f)||_{u,f} ~= 0.3\nforall u, v exists f (R(u, f) and R(v, f))",
            "||R(u, f) | U(u) and not U(f)||_{u,f} ~= 0.3
             forall u, v (U(u) and U(v) -> exists f (R(u, f) and R(v, f)))",
        ),
    ] {
        let run = |text: String, n| {
            let (theory, budget) = (theory(&text), Budget::unlimited().with_steps(u64::MAX));
            let counts = count(&theory, n, &settings(&theory, &["1/10"]), &budget).unwrap();
            (counts[0].kb.clone(), budget.steps_spent())
        };
        let native = run(format!("sort S\nsort T = {items}\ndeclare R(S, T)\n{sorted}"), users);
        let guards = format!("exists={users} x U(x)\nforall u, f (R(u, f) -> U(u) and not U(f))");
        let encoded = run(format!("{guards}\n{guarded}"), users + items);
        let choices = (1..=items).fold(1, |ways, k| ways * (users + k) / k);
        assert_eq!(native.0 * RBig::from(choices), encoded.0, "{sorted}");
        assert!(native.1 <= encoded.1, "{} steps against {}: {sorted}", native.1, encoded.1);
    }
}

#[test]
fn a_weighted_file_is_grounded_and_sampled_with_its_names_in_place() {
    let text = "\\forall X: (\\forall Y: (S(X) & F(X, Y) -> S(Y)))\nv = {ann, bob, cy}\n3 1 S\n1 2 F\nS(ann)";
    let model = Model::parse(&Source::new("a.wfomcs", text)).unwrap();
    let (budget, tau) = (Budget::unlimited(), Tolerances::default());
    let theory = with_named_elements(&model, &budget).unwrap();
    // With k smokers, k(3 - k) friendships are false and weigh 2, and the others weigh 1 + 2.
    let weight = |k: u32| 3u64.pow(k) * 2u64.pow(k * (3 - k)) * 3u64.pow(9 - k * (3 - k));
    let total = weight(1) + 2 * weight(2) + weight(3);
    let problem = grounding(&theory, 3, &tau, None, &budget).unwrap().problem;
    assert_eq!(worlds_counter::count(&problem, &budget).unwrap().value, total.into());
    let worlds = draw(&theory, 3, 4000, 1);
    let has_ann = |world| true_atoms(&theory.vocabulary, world).contains(&"S(ann)".to_owned());
    assert!(worlds.iter().all(has_ann));
    let all_smoke = worlds.iter().filter(|world| world.predicates[0] == [true; 3]).count();
    assert!((all_smoke as f64 / 4000.0 - weight(3) as f64 / total as f64).abs() < 0.025);
}

/// Each world is drawn in proportion to its weight, as enumeration gives it.
#[test]
fn samples_of_random_weighted_theories_match_enumeration() {
    let mut compared = 0;
    for seed in seeds(60) {
        let (text, mut theory) = Profile::random(seed, 2, 7.0).theory(seed);
        if theory.vocabulary.predicates.is_empty() {
            continue;
        }
        theory.weights.push((Pred(0), RBig::from(1 + seed % 3), RBig::from(3u8) / RBig::from(2u8)));
        let (tau, budget) = (settings(&theory, &["1/4"]), Budget::unlimited());
        let Counts { kb, queries } = enumerate(&theory, 2, &tau, &budget).unwrap().remove(0);
        let Some(worlds) = sample(&theory, 2, &tau[0], 1000, seed, &budget).unwrap() else {
            assert!(kb.is_zero(), "{text}");
            continue;
        };
        for (query, weight) in theory.queries.iter().zip(queries) {
            let expected = (weight / &kb).to_f64().value();
            let seen =
                worlds.iter().filter(|world| world.satisfies(&query.formula, &tau[0])).count();
            let deviation = (1000.0 * expected * (1.0 - expected)).sqrt();
            assert!((seen as f64 - 1000.0 * expected).abs() <= 5.0 * deviation, "{seen}: {text}");
            compared += u64::from(deviation > 0.0);
        }
    }
    assert!(compared > seeds(10).end, "{compared}");
}

#[test]
fn a_huge_domain_with_no_atoms_is_split_and_too_many_samples_are_refused() {
    let (apart, tau, n) = (theory("A != B"), [Tolerances::default()], 1_000_000_000);
    let budget = Budget::unlimited().with_memory(1 << 30);
    let share =
        |index| split(&apart, n, &tau, Share { index, of: 2 }, &budget).unwrap().remove(0).kb;
    assert_eq!(share(0) + share(1), (n * (n - 1)).into());
    let refused = sample(&theory("P(A)"), 1000, &tau[0], 10_000_000, 1, &budget);
    assert!(matches!(refused, Err(Error::TooLarge(_))));
}

#[test]
fn the_members_that_no_statement_mentions_keep_their_symmetry() {
    let listed = theory(
        "sort S = {A, B, C, D, E, F, G, H}\ndeclare R(S, S)
         forall x, y, z (R(x, y) and R(y, z) -> R(x, z))\nR(A, C)",
    );
    let named = theory("distinct A, C\nforall x, y, z (R(x, y) and R(y, z) -> R(x, z))\nR(A, C)");
    let budget = Budget::unlimited().with_steps(200_000_000);
    let counts = count(&listed, 1, &[Tolerances::default()], &budget).unwrap();
    assert_eq!(&counts[0].kb * RBig::from(8 * 7), counted(&named, 8).kb);
}

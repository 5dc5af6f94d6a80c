//! Maximum entropy, against the published rule and against the limit engine.

use super::*;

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
    let cases = worlds_testing::seeds(60).end;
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
    for seed in worlds_testing::seeds(100) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (atoms, count) = (rng.random_range(3..=6), rng.random_range(2..=8));
        let text = random_conditionals(rng, atoms, count);
        let (base, queries) = read(&text, &random_conditionals(rng, atoms, 8));
        let (listed, reasoner) = (Listed::new(&base), Reasoner::new(&base, &budget).unwrap());
        let is_open = |query: &&Conditional| !listed.sides(query).iter().any(Vec::is_empty);
        let queries = queries.iter().filter(is_open).collect_vec();
        let solved =
            maxent::distribution::answers(&reasoner, &queries, &Options::default(), &budget);
        for (query, solved) in queries.into_iter().zip(solved.unwrap()) {
            let answer = reasoner.ask(query, System::MaxEnt, &budget).unwrap();
            let agree = solved.entailed.is_none() || solved.entailed == answer.entailed;
            assert!(agree, "{text} asked {}: {answer:?} against {solved:?}", query.text);
            let is_bounded =
                matches!(answer.evidence, Evidence::Dominant(_) | Evidence::Undominated(_));
            by_bounds += usize::from(is_bounded && solved.entailed.is_some());
        }
    }
    assert!(by_bounds > 20, "{by_bounds}");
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

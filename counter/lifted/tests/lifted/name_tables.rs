//! Many constants, alone or in couples, which may name the same elements.

use super::*;

#[rustfmt::skip]
const WARD: &[(&str, &[&str])] = &[
    ("<statement>", &[
        "||<P>(x) | <P>(x)||_x ~= 0.6", "||<P>(x) and <P>(x)||_x <= ||<P>(x)||_x", "<P>(x) ~> <P>(x)",
        "forall x (<P>(x) or <P>(x) or <P>(x))", "forall x, y (<P>(x) and R(x, y) -> <P>(y))",
        "distinct A0, A1", "forall x (<P>(x) -> exists y (R(x, y) and <P>(y)))",
    ]),
    ("<facts>", &["<P>(@)", "<P>(@) and <P>(@)", "<P>(@) or <P>(@)", "<P>(@) <-> <P>(@)"]),
    ("<P>", &["P", "Q", "H", "not P", "not Q", "not H"]),
];

#[test]
fn tables_of_a_dozen_names_agree_with_grounding_and_with_plain_sums() {
    let mut tables = 0;
    for seed in seeds(24) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let statements = expand(WARD, "||H(x) | P(x)||_x ~= 0.5\n<statement>\n<statement>", random);
        let kinds = (0..5).map(|_| expand(WARD, "<facts>", random)).collect_vec();
        let facts =
            (0..12).map(|name| kinds[name % 5].replace('@', &format!("A{name}"))).join("\n");
        let text = format!("{statements}\n{facts}\nquery H(A3)");
        let theory = Theory::from_text(&text).unwrap();
        let counter = LiftedCounter::new(&theory).unwrap();
        let Some(tabulated) = counter.alternatives().find(|it| it.techniques().name_table) else {
            continue;
        };
        let settings = [uniform(&theory, "1/4")];
        let ground = worlds_symmetric::count(&theory, 2, &settings, &Budget::unlimited()).unwrap();
        assert_eq!(lifted(&tabulated, 2, &settings, &text), flat(ground), "{text}");
        let plain = lifted(&counter, 7, &settings, &text);
        assert_eq!(lifted(&tabulated, 7, &settings, &text), plain, "{text}");
        tables += u32::from(!plain[0].is_zero() && !counter.techniques().name_table);
    }
    assert!(tables >= 6, "{tables}");
}

/// Given the cells of the elements, each name chooses freely among those that fit its facts.
#[test]
fn a_table_of_thirty_names_agrees_with_enumeration_of_the_cells() {
    type Test = fn(bool, bool) -> bool;
    let kinds: [(&str, Test); 5] = [
        ("P(@)", |p, _| p),
        ("not Q(@)", |_, q| !q),
        ("P(@) and Q(@)", |p, q| p && q),
        ("P(@) or Q(@)", |p, q| p || q),
        ("P(@) <-> Q(@)", |p, q| p == q),
    ];
    let facts = (0..30).map(|name| kinds[name % 5].0.replace('@', &format!("A{name}"))).join("\n");
    let text = format!("||Q(x) | P(x)||_x = 1/2\n{facts}");
    let theory = Theory::from_text(&text).unwrap();
    let worlds = |cells: Vec<(bool, bool)>| {
        let fitting = |test: Test| cells.iter().filter(|it| test(it.0, it.1)).count();
        let holds = 2 * fitting(|p, q| p && q) == fitting(|p, _| p);
        let choices = kinds.iter().map(|kind| RBig::from(fitting(kind.1).pow(6)));
        choices.fold(RBig::from(u8::from(holds)), |product, ways| product * ways)
    };
    let cells = [false, true].into_iter().cartesian_product([false, true]);
    let all = std::iter::repeat_n(cells, 6).multi_cartesian_product();
    let expected = all.map(worlds).fold(RBig::ZERO, |sum, worlds| sum + worlds);
    let counter = LiftedCounter::new(&theory).unwrap();
    let tabulated = counter.alternatives().find(|it| it.techniques().name_table).unwrap();
    assert_eq!(lifted(&tabulated, 6, &[uniform(&theory, "0")], &text), [expected]);
}

#[rustfmt::skip]
const VILLAGE: &[(&str, &[&str])] = &[
    ("<rule>", &[
        "||<P>(x) | <P>(x)||_x ~= 0.6", "forall x, y (<P>(x) and R(x, y) -> <P>(y))",
        "forall x, y (R(x, y) -> R(y, x))", "forall x not R(x, x)", "||R(x, y) | <P>(x)||_{x,y} ~= 0.4",
        "forall x (<P>(x) -> exists y R(x, y))", "forall x (<P>(x) <-> exists=1 y S(x, y))",
        "forall x (<P>(x) or R(x, x))", "<P>(x) ~> R(x, Hub)", "forall x exists<=1 y R(x, y)",
        "distinct D0, D1\n<P>(D0)\nnot <P>(D1)", "(exists x <P>(x)) <-> ||<P>(x)||_x ~= 0.5",
    ]),
    ("<party>", &[
        "<couple>", "<couple>\n<P>(@a)", "<couple>\n<P>(@b) and <P>(@a)", "<P>(@a)\n<P>(@b) or R(@b, @b)",
        "R(Hub, @a)\n<P>(@a)", "T(@a, @b, @c)\n<P>(@c)", "exists y (S(@a, y) and <P>(y))",
        "<P>(@a) <-> <P>(Hub)",
    ]),
    ("<couple>", &[
        "R(@a, @b)", "R(@b, @a)", "not R(@a, @b)", "R(@a, @b) and not R(@b, @a)", "<P>(@a) or <P>(@b)",
        "R(@a, @b) or @a = @b", "S(@a, @b)",
    ]),
    ("<P>", &["P", "Q", "not P", "not Q"]),
];

/// Every way to compile a theory is held against the others, the tables among them.
#[test]
fn couples_and_hubs_agree_with_grounding() {
    let mut tables = 0;
    for seed in seeds(16) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let kinds = [(); 2].map(|()| expand(VILLAGE, "<party>", random));
        let parties = (0..10).map(|party| kinds[party % 2].replace('@', &format!("A{party}")));
        let rules = expand(VILLAGE, "<rule>\n<rule>", random);
        let text = format!("{rules}\n{}\nquery P(A0a)", parties.format("\n"));
        let theory = Theory::from_text(&text).unwrap();
        let Ok(counter) = LiftedCounter::new(&theory) else { continue };
        compare(&theory, &counter, &text);
        if let Some(other) = counter.alternatives().find(|it| it.techniques().name_table) {
            tables += u32::from(compare(&theory, &other, &text) >= 2);
            let settings = [uniform(&theory, "1/4")];
            if counter.cost(5, &settings, &Budget::unlimited()) < 2e7 {
                let plain = lifted(&counter, 5, &settings, &text);
                assert_eq!(lifted(&other, 5, &settings, &text), plain, "{text}");
            }
        }
    }
    assert!(tables >= 6, "{tables}");
}

/// With k smokers, N² - k(N - k) friendships are possible, and each couple picks one of those that hold.
#[test]
fn fifteen_couples_agree_with_a_closed_form() {
    let couples = (0..15).map(|i| format!("Friend(A{i}, B{i})")).join("\n");
    let text = format!("forall x, y (Smokes(x) and Friend(x, y) -> Smokes(y))\n{couples}");
    let theory = Theory::from_text(&text).unwrap();
    let choose = |n: usize, k: usize| {
        (0..k).fold(RBig::ONE, |ways, i| ways * RBig::from(n - i) / RBig::from(i + 1))
    };
    let n = 7;
    let terms = (0..=n).flat_map(|k| {
        let possible = n * n - k * (n - k);
        (0..=possible).map(move |e| choose(n, k) * choose(possible, e) * RBig::from(e).pow(15))
    });
    let expected = [terms.fold(RBig::ZERO, |sum, term| sum + term)];
    let counter = LiftedCounter::new(&theory).unwrap();
    let tabulated = counter.alternatives().find(|it| it.techniques().name_table).unwrap();
    for counter in [counter, tabulated] {
        assert_eq!(lifted(&counter, n, &[Tolerances::default()], &text), expected);
    }
}

/// Without a table, each kind of fact about a hub would need a sum, and these are too many.
#[test]
fn a_hub_may_be_related_to_names_with_many_kinds_of_facts() {
    let literals = ["P(@)", "not P(@)", "Q(@)", "not Q(@)", "P(@) or Q(@)"];
    let facts = literals.iter().cartesian_product(["R(Hub, @)", "R(@, Hub)"]).enumerate();
    let facts =
        facts.map(|(i, (own, link))| format!("{own}\n{link}").replace('@', &format!("A{i}")));
    let text = format!("||Q(x) | P(x)||_x ~= 0.5\n{}\nquery P(Hub)", facts.format("\n"));
    let theory = Theory::from_text(&text).unwrap();
    let counter = LiftedCounter::new(&theory).unwrap();
    assert!(counter.techniques().name_table && compare(&theory, &counter, &text) >= 2);
}

#[test]
fn a_count_that_loose_names_put_out_of_reach_suggests_distinct() {
    let statistics = (0..6).map(|i| format!("||P{i}(x) | P{}(x)||_x ~= 0.6", (i + 1) % 6));
    let facts = (0..30).map(|i| format!("P{}(A{i}) and not P{}(A{i})", i % 6, (i + 1 + i / 6) % 6));
    let theory = Theory::from_text(&statistics.chain(facts).join("\n")).unwrap();
    let counter = LiftedCounter::new(&theory).unwrap();
    let refusal = counter.count(1000, &[uniform(&theory, "1/10")], &Budget::unlimited());
    let Err(Error::TooLarge(why)) = refusal else { panic!("{refusal:?}") };
    assert!(format!("{why:?}").contains("after `distinct`"), "{why:?}");
}

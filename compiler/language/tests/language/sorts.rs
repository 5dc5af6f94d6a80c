use dashu::rational::RBig;
use worlds_base::{Budget, Error};
use worlds_language::{Additions, enumerate};

use crate::{counts, knowledge, read, read_with};

#[test]
fn each_sort_is_a_domain_of_its_own() {
    for (text, expected) in [
        ("sort S; sort T = 2; declare R(S, T)", 64u32),
        ("sort S; sort T = {A, B}; declare f(S): T, C: S", 24),
        ("sort T = {A, B}; P(A); A != B", 2),
        ("sort S; sort T = 2; declare f(T): S; forall s exists t f(t) = s", 0),
        ("sort S; sort T = 2; forall s in S exists=1 t in T R(s, t)", 8),
        ("sort S; sort T = 4; ||R(s, t)||_{s in S, t in T} = 1/12", 12),
        ("sort S; sort T = {A, B}; declare C: S, D: S, E: T, F: T; distinct all", 12),
        ("sort S; sort T = 2; forall x, y in T R(x, y)", 1),
        ("sort S; sort T = 2; declare R(S, T); forall x, y in T R(x, y)", 1),
        ("sort S; sort T = 2; declare P(S), Q(T); (exists x P(x)) and (exists x Q(x))", 21),
        ("P(A); declare A: T; sort T = size; let size = 2", 4),
        ("sort S; P(A)", 12),
    ] {
        assert_eq!(counts(&knowledge(text).theory, 3).kb, RBig::from(expected), "{text}");
    }
}

#[test]
fn one_world_that_is_too_large_to_hold_is_not_enumerated() {
    let theory = knowledge("sort S; sort T = 1; declare f(S, S, S): T").theory;
    assert!(matches!(
        enumerate(&theory, 100_000, &[], &Budget::unlimited()),
        Err(Error::TooLarge(_))
    ));
}

#[test]
fn signatures_are_inferred() {
    let text = "sort Person; sort Blood = {A, O}; Gives(mother(Ann), O); forall p in Person: blood(p) = A or mother(p) = p";
    let vocabulary = knowledge(text).theory.vocabulary;
    let shown: Vec<_> = vocabulary.symbols().map(|symbol| vocabulary.declaration(symbol)).collect();
    let expected = "Gives(Person, Blood), mother(Person): Person, blood(Person): Blood, A: Blood, O: Blood, Ann: Person";
    assert_eq!(shown.join(", "), expected);
}

#[test]
fn errors_point_at_the_places_that_disagree() {
    for (text, expected) in [
        (
            "declare Likes(S, T), Ann: S; Likes(Ann, Ann)",
            &["4:12", "3:27", "3:18", "`declare Likes(S, T)`"][..],
        ),
        (
            "declare P(S), Q(T); forall x (P(x) -> Q(x))",
            &["4:21", "4:13", "`x` has the sort `T` here"],
        ),
        ("declare P(S), Q(T); P(x) ~> Q(x)", &["4:11", "4:3"]),
        ("declare P(S), Q(T), A: S; query P(x) | Q(x)", &["4:16", "4:9"]),
        ("declare A: S, B: T; A = B", &["4:1", "3:12", "3:18"]),
        ("declare A: S, B: T; distinct A, B", &["4:13"]),
        ("forall x in S P(x); declare P(T)", &["4:11", "3:17"]),
        (
            "declare K(S), G(T); forall p, q in S: O(p) -> K(q); forall f, g in T: O(f) -> G(g)",
            &["5:16", "`f` has the sort `T` here, but `S`"],
        ),
        ("Ulcer(Ann)", &["3:1", "`declare Ulcer(S)`"]),
        ("exists x, y x != y", &["3:8", "`x in S`"]),
        ("declare P(Tt)", &["3:11", "`T`?"]),
        ("sort S", &["3:6", "1:1"]),
        ("sort U = 0", &["3:10", "from 1"]),
        ("sort U = {A, A}", &["3:14", "3:11"]),
        ("sort U = {red}", &["`Red`"]),
        ("sort U = {1}", &["`N1`"]),
        ("forall x (S(x) -> P(x))", &["3:11", "`forall x in S`"]),
        ("forall x:S (P(x))", &["3:9", "`x in S`"]),
        ("declare A, B: S; P(A)", &["4:3", "its own sort"]),
    ] {
        let Err(error) = read(&format!("sort S; sort T = 2; {text}")) else { panic!("{text}") };
        let shown = error.to_string();
        assert!(expected.iter().all(|part| shown.contains(part)), "{shown}");
    }
}

#[test]
fn a_misspelt_member_is_pointed_out_and_a_declared_name_is_not() {
    let text = "sort S; sort Colour = {Green, Red}; declare Ann: S, Old(S); hair(Ann) = Gren; query Old(Ann) | hair(Ann) = Red";
    let warnings = knowledge(text).strangers();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("did you mean `Green`?"));
}

#[test]
fn distinct_with_one_constant_is_doubted() {
    let warnings = knowledge("P(A) and P(B); distinct ALL").warnings();
    assert!(warnings.iter().any(|warning| warning.to_string().contains("`distinct all`")));
}

#[test]
fn a_caller_may_change_numbers_and_sizes() {
    let text = "let k = 1; let size = 2 * k; sort S = size; sort T = {A}; exists=k x in S P(x)";
    let set = |name: &str| {
        read_with(
            text,
            &Additions { parameters: vec![(name.into(), 2u8.into())], ..Additions::default() },
        )
    };
    let mut changed = set("k").unwrap();
    assert_eq!(changed.parameters[1], ("size".into(), 4u8.into()));
    assert_eq!(counts(&changed.theory, 1).kb, RBig::from(6u8));
    assert!(set("sise").is_err_and(|error| error.to_string().contains("`size`?")));

    let vocabulary = &mut changed.theory.vocabulary;
    assert!(
        [("T", 2), ("U", 2), ("S", 0)]
            .iter()
            .all(|(sort, size)| vocabulary.resize(sort, *size).is_err())
    );
    vocabulary.resize("S", 5).unwrap();
    assert_eq!(counts(&changed.theory, 1).kb, RBig::from(10u8));
}

#[test]
fn the_sorted_examples_are_read_without_a_warning() {
    let folder = std::path::Path::new(&worlds_testing::example("blood")).with_file_name("");
    let texts = std::fs::read_dir(folder)
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let examples: Vec<_> = texts.map(|text| knowledge(&text.replace(';', ","))).collect();
    assert!(examples.len() >= 10);
    for example in examples {
        assert!(!example.theory.vocabulary.sorts.is_empty() && !example.questions.is_empty());
        assert!(example.warnings().is_empty(), "{}", example.warnings()[0]);
    }
}

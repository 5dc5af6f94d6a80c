use std::f64::consts::E;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Diagnostic, Source};

use crate::{AlchemyOptions, Model, ModelOptions, Question, Tolerances, enumerate};

/// A semicolon stands for a line end.
fn source(name: &str, text: &str) -> Source {
    Source::new(name, text.replace(';', "\n"))
}

fn asking(evidence: &str, queries: &[&str]) -> ModelOptions {
    let evidence = vec![source("a.db", evidence)];
    ModelOptions {
        queries: queries.iter().map(ToString::to_string).collect(),
        alchemy: AlchemyOptions { evidence, ..AlchemyOptions::default() },
        ..ModelOptions::default()
    }
}

fn read(text: &str, options: &ModelOptions) -> Result<Model, Diagnostic> {
    Model::read(&source("a.mln", text), options)
}

/// The partition function, and then the probability of each row, by enumeration.
fn answers(text: &str, options: &ModelOptions) -> Vec<f64> {
    let mut model = read(text, options).unwrap_or_else(|error| panic!("{error}"));
    model.theory.queries = model.questions.iter().filter_map(Question::outright).collect();
    let settings = [Tolerances::default()];
    let counts = enumerate(&model.theory, 1, &settings, &Budget::unlimited()).unwrap().remove(0);
    let shares = counts.queries.iter().map(|count| count / &counts.kb);
    [counts.kb.clone()].into_iter().chain(shares).map(|it| it.to_f64().value()).collect()
}

#[track_caller]
fn assert_answers(text: &str, options: &ModelOptions, expected: &[f64]) {
    let found = answers(text, options);
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-12 * b.abs();
    assert!(found.iter().zip_eq(expected).all(is_near), "{text}: {found:?}, not {expected:?}");
}

#[test]
fn files_mean_what_they_say() {
    for (text, expected) in [
        ("a = {1,...,2};b = {1, ..., 3};p(a, b);p(x, y) ^ p(x, z) => y=z.", 16.0),
        ("p(a, b!);a = {A, B};b = {A,;B, C}", 9.0),
        ("p(a, b?);a = {A, B};b = {A, B, C}", 16.0),
        ("p(a!, b!);a = {A, B};b = {A, B, C}", 6.0),
        ("a = {A, B};p(a);q(a);EXIST y p(y) => q(x).", 13.0),
        ("a = {A, B};p(a, a);forall x exist y p(x, y) ^ !(x = y).", 4.0),
        ("a = {A, B};p(a, a);p(v, w) v v = w.", 4.0),
        ("a = {A, B};p(a);EXIST v p(v).", 3.0),
        ("a = {A, B};p(a);p(x) v x =/= A.", 2.0),
        ("a;b;c;a => b => c.", 5.0),
        ("a;b;c;a ^ b v;c. /* so ; on */ // and on", 5.0),
        ("a;b;c;a <= b ^ c.", 7.0),
        ("a;b;c;a, !b => c.", 7.0),
        ("a;b;!!a <=> !b. a.", 1.0),
        ("p(s);p(s);p(\"New York\") v p(2nd-best') v p(-1).", 7.0),
        ("s = 3 {A};p(s) 2.5 -1;p(A).", 2.5 * 1.5 * 1.5),
        ("s = {A, B};p(s, s);p(x, y), x != y.", 4.0),
        ("s = {A, B};p(s, s);1 p(x, y), x != y", 4.0 * (1.0 + E).powi(2)),
        ("s = {A, B};p(s);1. EXIST x p(x)", 1.0 + 3.0 * E),
        ("s = {A, B};p(s);-1e0 [p(x)]", (1.0 + 1.0 / E).powi(2)),
        ("a;log(0.5) a;-log(1/3) !a", 3.5),
        ("a;logx(0) a;a.", (-100f64).exp()),
        ("s = {A, B};*p(s);q(s);q(x) => p(x).", 1.0),
        ("s = {A, B};*p(s);q(s);q(x) => p(x).;p(A).", 2.0),
        ("s = {A, B};p(s);[forall x p(x)] v [!p(A)].", 3.0),
        ("s = {A, B};p(s);#fixweight;@1 p(+x)", (1.0 + E).powi(2)),
        ("a;b;log(2) *a ^ b;log(3) *a ^ !*b", 18.0),
        ("s = {a, b.n.01};p(s);p(?x) v ?x = a.", 2.0),
        ("s = {a, b};p(s);?x = a v p(?x).", 2.0),
        ("s = {a, b};p(s);0 ?x != a => p(?x);[?x = a] v p(?x).", 2.0),
        ("p(s) 2.5 1.0;s = {A}", 3.5),
        ("s = {a, b};p(s);q;!EXIST ?y (p(?y)) v q.", 5.0),
    ] {
        assert_answers(text, &ModelOptions::default(), &[expected]);
    }
}

#[test]
fn a_predicate_with_evidence_is_closed_except_where_it_is_queried() {
    let text = "s = {A, B, C};p(s);q(s);p(x) => q(x).";
    assert_answers(text, &asking("p(A)", &["q"]), &[4.0, 1.0, 0.5, 0.5]);
    assert_answers(text, &asking("p(A);?p(B)", &["q(x)"]), &[6.0, 1.0, 2.0 / 3.0, 0.5]);
    assert_answers(text, &asking("p(A)", &["p(B)"]), &[6.0, 1.0 / 3.0]);
    assert_answers(text, &asking("1 p(A);0 p(C)", &["p"]), &[6.0, 1.0, 1.0 / 3.0, 0.0]);
    assert_answers(text, &asking("p(D)", &[]), &[8.0]);
    let mut options = asking("p(A)", &[]);
    options.alchemy.open.push("p".into());
    assert_answers(text, &options, &[9.0]);
    assert!(read(text, &options).unwrap().notes.is_empty());
    options.alchemy.closed.push("q".into());
    assert_answers(text, &options, &[0.0]);
    assert!(read(text, &options).unwrap().notes[0].ends_with(": q."));
}

#[test]
fn a_query_that_quantifies_over_unnamed_members_of_a_closed_predicate_is_refused() {
    let (text, mut options) = ("s = 3 {A};f(s, s)", asking("f(A, A)", &["FORALL y f(A, y)"]));
    let error = read(text, &options).unwrap_err();
    assert!(error.to_string().contains("unnamed members"), "{error}");
    options.alchemy.open.push("f".into());
    assert_answers(text, &options, &[256.0, 0.25]);
    assert_answers(text, &asking("f(A, A)", &["f(A, y)"]), &[1.0, 1.0]);
}

/// Sparse and dense evidence are stated in different ways. Each leaves open just the `?` atoms.
#[test]
fn closing_spares_exactly_the_atoms_that_are_mentioned() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..40 {
        let (rows, columns) = *[(1, 9), (9, 1), (3, 3), (2, 4)].choose(&mut rng).unwrap();
        let density = rng.random_range(0.0..0.6);
        let tuples = (1..=rows).cartesian_product(1..=columns);
        let unknown = tuples.filter(|_| rng.random_bool(density)).collect_vec();
        let evidence = unknown.iter().map(|(a, b)| format!("?p({a}, {b})")).join(";");
        let text = format!("a = {{1,...,{rows}}};b = {{1,...,{columns}}};*p(a, b)");
        assert_answers(&text, &asking(&evidence, &[]), &[2f64.powi(unknown.len() as i32)]);
    }
}

#[test]
fn a_sort_that_the_evidence_leaves_empty_has_no_atoms() {
    let text = "p(s);q(s);r(s, t!) 2 3;r(x, y) ^ p(x).;1 r(x, y);log(3) q(x) ^ !(EXIST y r(x, y))";
    assert_answers(text, &asking("p(A)", &[]), &[0.0]);
    assert_answers(&text.replace("t!", "t"), &asking("p(A)", &["q"]), &[4.0, 0.75]);
    let empty = read(text, &asking("p(A)", &["r"])).unwrap_err().to_string();
    assert!(empty.contains("`t` has no members"), "{empty}");
}

#[test]
fn a_function_on_an_empty_sort_has_no_values() {
    let text = "s f(s, t);p(s);p(x) => p(f(x, y)).;1 p(f(A, y));q(s);EXIST y p(f(x, y)) v q(x).";
    assert_answers(
        &text.replace(";q(s);EXIST y p(f(x, y)) v q(x).", ""),
        &asking("?p(A);?p(B)", &[]),
        &[4.0],
    );
    assert_answers(text, &asking("?p(A);?p(B)", &[]), &[0.0]);
    let error = read("t f(s);p(s)", &asking("p(A)", &[])).unwrap_err();
    assert!(error.to_string().contains("every value"), "{error}");
}

#[test]
fn an_argument_may_hold_an_exclamation_mark() {
    let text = "s = {A};p(s, t!);log(3) p(?x, ja!_) ^ (p(?x, ja!_) v!p(?x, B))";
    assert_answers(text, &asking("", &["p(A, ja!_)"]), &[4.0, 0.75]);
}

#[test]
fn a_row_shows_its_names_as_they_are_written() {
    let model = read("s = {\"C#\"};p(s, s)", &asking("", &["p(x,  \"C#\")"])).unwrap();
    assert_eq!(model.questions[0].text, "p(\"C#\", \"C#\")");
}

#[test]
fn the_evidence_fixes_a_function() {
    let text = "s m(s);p(s);p(x) => p(m(x)).";
    assert_answers(text, &asking("A = m(A);A = m(B)", &["p"]), &[3.0, 2.0 / 3.0, 1.0 / 3.0]);
    let error = read(text, &asking("A = m(B)", &[])).unwrap_err();
    assert!(error.to_string().contains("every value"), "{error}");
}

#[test]
fn a_weight_is_divided_only_on_request() {
    let text = "s = {A};p(s);q(s);2 p(x) <=> q(x);3 p(x)";
    let mut options = asking("", &["q"]);
    let whole = [E.powi(5), E.powi(3), 1.0, E.powi(2)];
    let divided = [E.powi(5), E.powi(4), E, E.powi(2)];
    for [both, p, q, neither] in [whole, divided] {
        let total = both + p + q + neither;
        assert_answers(text, &options, &[total, (both + q) / total]);
        assert_eq!(read(text, &options).unwrap().notes.len(), 1);
        options.alchemy.divide_weights = true;
    }
    options.queries.clear();
    // Single literals stay together, and each part ranges over its own variables.
    let same = |rule: &str, parts: &str| {
        let file = |rules| format!("s = {{A, B}};p(s);q(s);r;{rules}");
        assert_answers(&file(rule), &options, &answers(&file(parts), &ModelOptions::default()));
    };
    same("2 p(x) ^ r ^ (q(y) v !r)", "1 p(x) ^ r;1 q(y) v !r");
    same("log(4) r => p(x) ^ (EXIST y q(y))", "log(2) r => p(x);log(2) !r v EXIST y q(y)");
    same("2 [p(x) <=> r]", "2 p(x) <=> r");
}

#[test]
fn a_size_replaces_the_names_that_nothing_uses() {
    let text = "s = {A, B, C};t = {A};p(s, t);p(C, y).";
    let sized = |size| ModelOptions { sizes: vec![("s".into(), size)], ..asking("", &["p"]) };
    assert_answers(text, &sized(2), &[2.0, 0.5, 1.0]);
    assert_answers(text, &sized(4), &[8.0, 0.5, 0.5, 1.0]);
    assert_answers(text, &ModelOptions { size: Some(2), ..ModelOptions::default() }, &[4.0]);
}

#[test]
fn what_is_wrong_or_not_supported_is_named() {
    for (text, evidence, words) in [
        ("p(x) => p(y)", "", "to be learnt"),
        ("p(x)", "", "to be learnt"),
        ("1 EXIST x p(+x)", "", "bound variable"),
        ("p(A) v *p(x).", "", "with a weight"),
        ("1/2 p(x)", "", "expression"),
        ("-float(inf) p(x)", "", "expression"),
        ("P(p(x))=0.4", "", "constraints on probabilities"),
        ("1 p(x), x in t", "", "subdomains"),
        ("domain Person 4 {}", "", "factor graphs"),
        ("#include absent.mln", "", "absent.mln"),
        ("1 p(x) ^ x < y", "", "built-in"),
        ("1 p(x) ^ x <= y", "", "built-in"),
        ("1 p(succ(x))", "", "built-in `succ`"),
        ("p(x) :- p(y)", "", "definite clauses"),
        ("#fuzzy", "", "`#fuzzy`"),
        ("#include \"no such file.mln\"", "", "cannot read"),
        ("1 p(x).", "", "not both"),
        ("1 q(x)", "", "not declared"),
        ("1 p(x, y)", "", "`p(s)`"),
        ("q(t);p(x) v q(x).", "", "has the sort"),
        ("p(x) v y = z.", "", "a sort"),
        ("log(-1) p(x)", "", "no value"),
        ("s = {3,...,1}", "", "range"),
        ("/* on", "", "never closed"),
        ("", "0.7 p(A)", "soft evidence"),
        ("", "p(A);---;p(A)", "several databases"),
        (&"!(".repeat(10_000), "", "limit"),
    ] {
        let error = read(&format!("s = {{A}};p(s);{text}"), &asking(evidence, &[])).unwrap_err();
        let shown = error.to_string();
        assert!(shown.contains(words) && shown.contains("Alchemy's dialect"), "{text}: {shown}");
    }
    let empty = read("p(s)", &ModelOptions::default()).unwrap_err();
    assert!(empty.to_string().contains("no members"), "{empty}");
    let slip = read("s = {Anna};p(s)", &asking("", &["p(Ana)"])).unwrap_err();
    assert!(slip.to_string().contains("not a member"), "{slip}");
}

#[test]
fn the_text_shows_the_dialect() {
    for (text, is_wfomc) in [
        ("P(X) -> Q(X).;v = 2", true),
        ("# a ^ b // c;P(X); -> Q(X).;v = {a};P(a)", true),
        ("v = {a};P(a)", true),
        ("v = {A};P(v)", false),
        ("// a -> b;P(v);P(A).", false),
    ] {
        let model = read(text, &ModelOptions::default()).unwrap();
        assert_eq!(model.theory.vocabulary.has_open_sort(), is_wfomc, "{text}");
    }
    let error = read("P(X) -> .;v = 2", &ModelOptions::default()).unwrap_err();
    assert!(error.to_string().contains("WFOMC's dialect"), "{error}");
}

#[test]
fn mutated_text_never_panics() {
    let texts = [
        "s = 4 { A , 1 , ... , 3 } ; p ( s , s ! ) 2 -1 ; * q ( s ) ; s f ( s ) ; é ; \
         - log ( 1 / 2 ) [ EXIST y , z p ( x , y ) <=> ! q ( f ( z ) ) v é ] ; \
         @ 1.5 * q ( + x ) , é => x = A ^ ( q ( y ) <= é ) ; q ( x ) , x != A . /* # */ // ? ?x a.b #fixweight \"",
        "A = f ( A ) ; A = f ( 1 ) ; 1 = f ( 2 ) ; 1 = f ( 3 ) ; ? q ( A ) ; 0 ! p ( A , 1 ) ; é",
        "p ( x , x ) v q ( A )",
    ]
    .map(|text| text.split(' ').collect_vec());
    let (words, mut rng, mut parsed) = (texts.concat(), ChaCha8Rng::seed_from_u64(1), 0);
    for _ in 0..20_000 {
        let [text, evidence, query] = texts.clone().map(|mut mutant| {
            mutant.truncate(rng.random_range(1..=2 * mutant.len()));
            for _ in 0..rng.random_range(0..4) / 2 {
                let place = rng.random_range(0..mutant.len());
                mutant[place] = words.choose(&mut rng).unwrap();
            }
            mutant.join(if rng.random_bool(0.9) { " " } else { "" })
        });
        let mut options = asking(&evidence, &[&query]);
        (options.size, options.alchemy.divide_weights) = (Some(4), rng.random());
        match read(&text, &options) {
            Ok(_) => parsed += 1,
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    assert!(parsed > 200, "{parsed}");
}

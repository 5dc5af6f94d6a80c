//! Sorts, parameters, and open, conditional and numeric queries, through the command.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::common::{Scratch, worlds};

const FILMS: &str = "\
sort Person
sort Film = 2
sort Genre = {Comedy, Horror}
declare Likes(Person, Film), genre(Film): Genre
forall p exists f Likes(p, f)
query genre(Alien) = g";

const FLU: &str = "\
let rate = 0.2
||Flu(x)||_x ~= rate
||Fever(x) | Flu(x)||_x ~= 0.9
||Fever(x) | not Flu(x)||_x ~= 0.1
Fever(Ann) and Fever(Cy) and not Fever(Bob)";

/// The JSON of a command on a knowledge base with this text.
fn ask(command: &str, text: &str, flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    worlds(&[&[command, &scratch.file("a.kb", text), "--json"], flags].concat()).json()
}

fn column(entries: &Value, field: &str) -> Value {
    entries.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

fn assert_close(found: &Value, expected: &[f64]) {
    let found = found.as_array().unwrap();
    let is_close = |(a, b): (&Value, &f64)| a.as_f64().is_some_and(|a| (a - b).abs() < 1e-4);
    assert!(found.iter().zip_eq(expected).all(is_close), "{found:?} is not {expected:?}");
}

#[test]
fn each_sort_has_its_own_size_in_every_command() {
    // Each person likes a non-empty set of films, each film has a genre, and Alien names a film.
    let expected =
        |people: u32, films: u32| (2u32.pow(films) - 1).pow(people) * 2u32.pow(films) * films;
    for (flags, people, films) in [
        (&["-n2"][..], 2, 2),
        (&["-n", "1", "-n", "Film=3"], 1, 3),
        (&["-n", "Person=3", "-n", "Film=1"], 3, 1),
    ] {
        let count = expected(people, films);
        assert_eq!(ask("count", FILMS, flags)["count"], count.to_string());
        assert_eq!(ask("belief", FILMS, flags)["points"][0]["kb_worlds"], count.to_string());
        let all = ask("list", FILMS, flags)["models"].as_array().unwrap().clone();
        assert_eq!(all.len(), count as usize);
        assert!(all.contains(&ask("sample", FILMS, flags)["samples"][0]));
        let scratch = Scratch::new();
        for (command, name) in [("ground", "a.cnf"), ("compile", "a.nnf")] {
            ask(command, FILMS, &[flags, &["-o", &scratch.path(name)]].concat());
            let written = worlds(&["count", &scratch.path(name), "--json"]).json();
            assert_eq!(written["count"], count.to_string());
        }
    }
}

#[test]
fn with_no_open_sort_the_answer_is_exact_and_needs_no_size() {
    let document = ask("belief", FILMS, &["-n", "Person=1,2"]);
    assert!(document.get("limits").is_none());
    let points = &document["points"];
    assert_eq!(column(points, "n"), json!([null, null]));
    assert_eq!(column(points, "sizes"), json!([{"Person": 1}, {"Person": 2}]));
    assert_eq!(column(points, "kb_worlds"), json!(["24", "72"]));
    let queries = &points[0]["queries"];
    assert_eq!(column(queries, "query"), json!(["genre(Alien) = Comedy", "genre(Alien) = Horror"]));
    assert_close(&column(queries, "probability"), &[0.5, 0.5]);
}

#[test]
fn check_prints_the_inferred_signatures() {
    let document = ask("check", FILMS, &[]);
    assert_eq!(column(&document["constants"], "signature"), json!(["Alien: Film"]));
    assert_eq!(column(&document["sorts"], "size"), json!([null, 2, 2]));
    assert_eq!(document["queries"], 2);
    let scratch = Scratch::new();
    let run = worlds(&["check", &scratch.file("a.kb", FILMS)]);
    assert!(run.out.contains("functions: genre(Film): Genre"), "{run:?}");
}

#[test]
fn parameters_make_a_grid_and_a_plot() {
    let scratch = Scratch::new();
    let plot = scratch.path("rate.svg");
    let flags = ["--set", "rate=0.1,1/2", "-q", "Flu(Ann)", "--plot", &plot];
    let limits = &ask("belief", FLU, &flags)["limits"];
    assert_eq!(column(limits, "parameters"), json!([{"rate": "1/10"}, {"rate": "1/2"}]));
    assert_close(&column(limits, "estimate"), &[0.5, 0.9]);
    assert!(std::fs::read_to_string(&plot).unwrap().contains("\nrate\n"));

    let points = &ask("belief", FLU, &[&flags[..], &["-n", "10,20"]].concat())["points"];
    assert_eq!(column(points, "n"), json!([10, 20, 10, 20]));
    let alone = ask("belief", &FLU.replace("0.2", "0.5"), &["-q", "Flu(Ann)", "-n20"]);
    assert_eq!(points[3]["queries"], alone["points"][0]["queries"]);
    assert!(std::fs::read_to_string(&plot).unwrap().contains("N = 20"));
}

#[test]
fn open_conditional_and_numeric_queries_have_limits() {
    let (ill, well) = (0.18 / 0.26, 0.02 / 0.74);
    for (query, expected) in [
        ("Flu(x)", &[ill, ill, well][..]),
        ("Flu(Di) | Fever(Di)", &[ill]),
        ("||Fever(x)||_x", &[0.26]),
        ("||Flu(x) | Fever(x)||_x", &[ill]),
        ("3 * ||Flu(x)||_x * ||Fever(x)||_x - 1", &[3.0 * 0.2 * 0.26 - 1.0]),
        ("||Flu(x) | Fever(x)||_x - ||Flu(x)||_x", &[ill - 0.2]),
    ] {
        assert_close(&column(&ask("belief", FLU, &["-q", query])["limits"], "estimate"), expected);
    }
    let limits = &ask("belief", FLU, &["-q", "Flu(x)", "-q", "Flu(Ann) | Fever(Bob)"])["limits"];
    assert_eq!(column(limits, "query")[2], "Flu(Bob)");
    assert_eq!(column(limits, "verdict"), json!(["value", "value", "value", "inconsistent"]));
}

#[test]
fn a_conditional_mean_is_not_taken_for_the_belief_about_a_new_member() {
    // In half the worlds P is small and all of it is Q. In the others P is large and none of it is.
    // The mean is 1/2, while a new member of P is Q with belief 0.2.
    let text = "(||P(x)||_x ~=_t 0.2 and forall x Q(x)) \
                or (||P(x)||_x ~=_t 0.8 and forall x not Q(x))\nquery ||Q(x) | P(x)||_x";
    let limit = &ask("belief", text, &["--time", "2s"])["limits"][0];
    assert!(
        limit["lower"].as_f64() <= Some(0.5) && Some(0.5) <= limit["upper"].as_f64(),
        "{limit}"
    );
}

#[test]
fn a_conditional_mean_over_a_finite_sort_has_a_limit_although_it_never_settles() {
    // X is in G, with none, one or both of the other two films: 1/4 + 1/2 · 1/2 + 1/4 · 1/3.
    let text = "sort Film = 3\nsort User\ndeclare G(Film), P(User)\nG(X)\nquery ||f = X | G(f)||_f";
    assert_close(&column(&ask("belief", text, &[])["limits"], "estimate"), &[7.0 / 12.0]);
}

#[test]
fn at_a_size_every_kind_of_query_agrees_with_the_listed_worlds() {
    let (text, n) = ("forall x (P(x) -> Q(x))\nQ(A) or P(B)", 3);
    let listed = ask("list", text, &["-n3"]);
    let all: Vec<Vec<String>> = serde_json::from_value(listed["models"].clone()).unwrap();
    let size = |world: &[String], name: &str| {
        world.iter().filter(|it| it.starts_with(name)).count() as f64
    };
    let holds = |world: &[String], predicate: &str, name: &str| {
        let element =
            world.iter().find_map(|atom| atom.strip_prefix(&format!("{name} = "))).unwrap();
        f64::from(world.contains(&format!("{predicate}({element})")))
    };
    let mean = |value: &dyn Fn(&[String]) -> Option<f64>| {
        let values = all.iter().filter_map(|world| value(world)).collect_vec();
        values.iter().sum::<f64>() / values.len() as f64
    };
    let expected = [
        mean(&|world| Some(holds(world, "P", "A"))),
        mean(&|world| Some(holds(world, "P", "B"))),
        mean(&|world| (holds(world, "Q", "B") == 1.0).then(|| holds(world, "P", "A"))),
        mean(&|world| Some(2.0 * size(world, "P(") / f64::from(n) - 1.0)),
        mean(&|world| (size(world, "Q(") > 0.0).then(|| size(world, "P(") / size(world, "Q("))),
        0.0,
    ];
    let queries = [
        "P(x)",
        "P(A) | Q(B)",
        "2 * ||P(x)||_x - 1",
        "||P(x) | Q(x)||_x",
        "||P(x)||_x + ||not P(x)||_x - 1",
    ];
    let flags =
        queries.into_iter().flat_map(|query| ["-q", query]).chain(["-n", "2,3"]).collect_vec();
    let point = &ask("belief", text, &flags)["points"][1];
    assert_close(&column(&point["queries"], "probability"), &expected);
    assert_eq!(point["kb_worlds"], all.len().to_string());
    assert_eq!(point["queries"][5]["probability"], 0.0);
}

#[test]
fn a_thousand_names_get_a_row_each() {
    let facts: String = (0..1000).map(|i| format!("\nFever(P{i})")).collect();
    let limits = &ask("belief", &format!("{FLU}{facts}"), &["-q", "Flu(x)"])["limits"];
    assert_eq!(limits[1002]["query"], "Flu(P999)");
    assert_close(&json!([limits[1002]["estimate"]]), &[0.18 / 0.26]);
}

#[test]
fn the_default_tolerance_follows_a_small_share() {
    let point =
        &ask("belief", "||Match(x)||_x ~= 0.002\nquery Match(A)", &["-n", "10000"])["points"][0];
    let belief = point["queries"][0]["probability"].as_f64().unwrap();
    assert!((belief / 0.002 - 1.0).abs() < 0.15, "{point}");
}

#[test]
fn mistakes_with_sorts_and_parameters_are_named() {
    let scratch = Scratch::new();
    let (films, flu) = (scratch.file("films.kb", FILMS), scratch.file("flu.kb", FLU));
    for (arguments, words) in [
        (&["belief", &films, "-n", "Flim=2"][..], "did you mean `Film`"),
        (&["belief", &films, "-n", "Genre=3"], "lists its members"),
        (&["count", &films, "-n", "Film=3"], "`-n 8`"),
        (&["count", &films, "-n2", "-n", "Film=2,3"], "take grids"),
        (&["count", &flu, "-n2", "-q", "Flu(x)"], "only a closed formula"),
        (&["belief", &flu, "--set", "rat=0.1"], "`rate`"),
        (&["belief", &flu, "--set", "0.1"], "expected a name"),
        (&["belief", &flu, "--set", "rate=0,25"], "0.25"),
        (&["belief", &flu, "-n3", "--method", "direct"], "for the limit"),
        (&["belief", &flu, "-n3", "--plot", &scratch.path("a.svg")], "no query"),
    ] {
        let run = worlds(arguments);
        assert!(run.code == Some(2) && run.err.contains(words) && run.out.is_empty(), "{run:?}");
    }
}

//! `worlds plausibility`.

use itertools::Itertools;
use serde_json::{Value, json};

use worlds_testing::example;

use crate::common::{Scratch, worlds};

fn report(name: &str) -> Value {
    worlds(&["plausibility", &format!("examples/plausibility/{name}.toml"), "--json"]).json()
}

fn property<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["properties"].as_array().unwrap().iter().find(|entry| entry["property"] == name).unwrap()
}

#[test]
fn each_example_shows_what_it_says() {
    for (name, answers, holding, failing) in [
        ("probability", "0.5 1/3 less true true false true true false", "DECOMPc", "A2"),
        ("probabilities", "(2/3, 0) (2/3, 2/3) incomparable less", "DECOMP", "total"),
        ("belief", "0.7 0 0.2 over 0.7 equal true true", "C1", "DECOMP="),
        ("fuzzy", "0.3 greater", "total", "DECOMP"),
        ("possibility", "0.25 0.25 0.5 1 true false", "C3", "symmetric independence"),
        ("necessity", "0 0 0.9", "A2", "A3"),
        ("ranking", "1 equal true true false false true", "rational monotony", "self-dual"),
        ("ppd", "incomparable true true", "qualitative", "total"),
        ("preference", "less incomparable true false", "qualitative", "rational monotony"),
        ("order", "incomparable less", "DECOMP", "associative ⊕"),
        ("extension", "less incomparable incomparable", "DECOMP", "total"),
        ("counted", "greater true false", "qualitative probability", "A2"),
        ("limit", "less equal true true true false", "qualitative", "total"),
    ] {
        let report = report(name);
        let given = report["answers"].as_array().unwrap().iter().map(|entry| &entry["answer"]);
        let given = given.map(|answer| answer.as_str().map_or(answer.to_string(), str::to_owned));
        assert_eq!(given.collect_vec().join(" "), answers, "{name}");
        let holds = [holding, failing].map(|name| property(&report, name)["holds"].as_bool());
        assert_eq!(holds, [Some(true), Some(false)], "{name}");
    }
}

#[test]
fn a_failure_has_its_counterexample_and_a_refusal_its_limit() {
    let expected =
        json!({"A": "{train, bus, bicycle}", "B": "{train, bicycle}", "C": "{bus, bicycle}"});
    assert_eq!(property(&report("preference"), "rational monotony")["counterexample"], expected);
    let run = worlds(&["plausibility", "examples/plausibility/probability.toml"]);
    assert!(
        run.out.contains("limited to 5 worlds, and this space has 6: G1, G2, G3, G4"),
        "{run:?}"
    );
}

#[test]
fn the_diagram_has_a_node_for_each_value_and_only_the_covering_edges() {
    let scratch = Scratch::new();
    let space = scratch.file("two.toml", "measure = 'order'\nworlds = ['a', 'b']");
    let drawn = worlds(&["plausibility", &space, "--dot", "-"]).out;
    let edges = drawn.lines().filter(|line| line.contains("->")).map(str::trim).collect_vec();
    assert_eq!(edges, ["0 -> 1", "0 -> 2", "1 -> 3", "2 -> 3"]);
    assert!(drawn.contains("3 [label=\"{a, b}\"]"), "{drawn}");
    worlds(&["plausibility", &space, "--dot", &scratch.path("two.dot")]);
    assert_eq!(std::fs::read_to_string(scratch.path("two.dot")).unwrap(), drawn);
}

#[test]
fn a_mistake_in_a_sentence_is_placed_in_the_space() {
    let (scratch, known) = (Scratch::new(), example("penguin"));
    let text =
        format!("measure = 'random-worlds'\nfile = '{known}'\n[sentences]\nflies = 'Fly(x)'");
    let run = worlds(&["plausibility", &scratch.file("bad.toml", text)]);
    assert!(run.code == Some(2) && run.err.contains("bad.toml:4:9"), "{run:?}");
}

#[test]
fn an_undecided_space_prints_no_report_in_place_of_its_diagram() {
    let scratch = Scratch::new();
    // No method but counting applies, and a function of 30 arguments cannot be counted.
    let (first, more) = ("f(x".to_owned() + &", y".repeat(29), ", x".repeat(29));
    scratch.file("a.kb", format!("forall x exists y {first}) = x"));
    let sentence = format!("q = 'forall x f(x{more}) = x'");
    let text = format!("measure = 'random-worlds'\nfile = 'a.kb'\n[sentences]\n{sentence}");
    let run = worlds(&["plausibility", &scratch.file("a.toml", text), "--dot", "-"]);
    assert!(run.code == Some(2) && run.out.is_empty() && run.err.contains("undecided"), "{run:?}");
}

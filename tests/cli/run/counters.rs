//! Jobs of the real counter, and `worlds count` in the part of an external one.

use serde_json::Value;

use super::Lab;
use crate::common::worlds;
use worlds_testing::example;

const WORLDS: &str = env!("CARGO_BIN_EXE_worlds");

fn lab(experiment: &str) -> Lab {
    let lab = Lab::new(&format!(
        "{experiment}\n[variables]\nexamples = '{}'",
        example("elephant").replace("/elephant.kb", "")
    ));
    lab.0.file("a.cnf", "c ind 1 0\r\np cnf 3 1\r\nc p weight 1 0.25 0\r\n1 1\r\n2 0");
    lab.0.file("b.knf", "p knf 4 1\nk 2 1 2 3 4 0\n");
    lab
}

fn counts(lab: &Lab, counter: &str) -> Vec<Value> {
    let rows = lab.rows().into_iter().filter(|row| row["counter"] == counter);
    rows.map(|row| if row["status"] == "ok" { row["count"].clone() } else { row }).collect()
}

#[test]
fn an_external_counter_agrees_on_groundings_and_rewritten_files() {
    let lab = lab(r#"
        files = ["{examples}/elephant.kb", "a.cnf", "b.knf"]
        n = "3..4"
        tau = "1/4"
        kind = "mc"
        limit = true
        jobs = 1
        counters = ["worlds", "diagram", "totalizer"]
        counter.diagram = { command = "{worlds} count", clean = true }
        counter.totalizer = { command = "{worlds} count", clean = true, encoding = "totalizer" }
    "#);
    assert_eq!(lab.run(&["--json"]).json()["disagreements"], 0);
    let direct = worlds(&["belief", &example("elephant"), "-n3..4", "--tau=1/4", "--json"]).json();
    let kb = |point: usize| direct["points"][point]["kb_worlds"].clone();
    assert_eq!(counts(&lab, "worlds"), [kb(0), kb(1), Value::Null, "6".into(), "11".into()]);
    for external in ["diagram", "totalizer"] {
        assert_eq!(counts(&lab, external), [kb(0), kb(1), "6".into(), "11".into()]);
    }
    let rows = lab.rows();
    assert_eq!(
        rows[1]["beliefs"][0]["probability"],
        direct["points"][1]["queries"][0]["probability"]
    );
    assert!(
        rows[2]["task"] == "limit" && rows[2]["beliefs"][0]["verdict"] == "value",
        "{}",
        rows[2]
    );
    assert!(lab.read("out/plots/convergence-elephant-kb-likes-clyde-eric.svg").contains("τ = 1/4"));
    assert_eq!(lab.read("out/beliefs.csv").lines().count(), 1 + 3 * 2);
}

#[test]
fn a_query_is_counted_with_the_knowledge_base() {
    let lab = lab(r#"
        files = "{examples}/posets.kb"
        n = 3
        queries = ["true", "false"]
        jobs = 1
        counters = ["worlds", "other"]
        counter.other.command = "{worlds} count"
    "#);
    lab.finish();
    assert_eq!(counts(&lab, "worlds"), ["19", "0"]);
    assert_eq!(counts(&lab, "other"), ["19", "0"]);
}

#[test]
fn shares_add_up_exactly_once_all_are_done() {
    let lab =
        lab("files = ['{examples}/posets.kb', 'a.cnf', 'b.knf']\nn = 5\nshares = 3\njobs = 1");
    let document = lab.run(&["--json"]).json();
    let sums: Vec<_> =
        document["sums"].as_array().unwrap().iter().map(|sum| &sum["count"]).collect();
    assert_eq!(sums, ["4231", "5/2", "11"]);
    assert!(lab.read("out/results.csv").contains(",sum,ok,4231,"));

    let failed =
        lab.read("out/results.jsonl").replacen(r#""status":"ok""#, r#""status":"timeout""#, 1);
    lab.0.file("out/results.jsonl", failed);
    assert_eq!(lab.run(&["--json"]).json()["sums"].as_array().unwrap().len(), 2);
}

#[test]
fn a_bad_input_is_an_error_row_with_its_cause() {
    let lab =
        lab("files = 'bad.kb'\nn = 2\ncounters = ['worlds', 'c']\ncounter.c.command = 'true'");
    lab.0.file("bad.kb", "P(x\n");
    assert_eq!(lab.finish(), 2);
    for row in lab.rows() {
        assert!(
            row["status"] == "error" && row["message"].as_str().unwrap().contains("bad.kb:"),
            "{row}"
        );
    }
}

#[test]
fn belief_counts_with_an_external_tool() {
    let file = example("elephant");
    let belief = |flags: &[&str]| {
        worlds(&[&["belief", &file, "-n4", "--tau=1/4", "--json"], flags].concat())
    };
    let (own, external) =
        (belief(&[]).json(), belief(&["--counter", &format!("'{WORLDS}' count {{}}")]).json());
    for field in ["kb_worlds", "queries"] {
        assert_eq!(own["points"][0][field], external["points"][0][field]);
    }
    for (command, cause) in [
        ("echo s mc 2.5 {}", "no count"),
        ("sh -c 'echo s 2.5'", "whole number"),
        ("no-such-tool", "cannot find"),
    ] {
        let run = belief(&["--counter", command]);
        assert!(run.code == Some(2) && run.err.contains(cause), "{run:?}");
    }
    assert_eq!(belief(&["--time=200ms", "--counter", "sh -c 'sleep 600'"]).code, Some(1));
}

//! Markov logic networks, and beliefs in weighted files.

use serde_json::json;

use crate::common::{Scratch, worlds};

const SMOKERS: &str = "examples/markov/smokers.mln";
const EVIDENCE: &str = "examples/markov/smokers.db";

/// The rows of the one point, as queries and probabilities.
fn rows(arguments: &[&str]) -> Vec<(String, f64)> {
    let found = worlds(&[&["belief", "--json"], arguments].concat()).json();
    assert_eq!(found["points"].as_array().unwrap().len(), 1);
    let rows = found["points"][0]["queries"].as_array().unwrap().iter();
    rows.map(|it| (it["query"].as_str().unwrap().into(), it["probability"].as_f64().unwrap()))
        .collect()
}

/// The natural logarithm of a count.
fn log_count(arguments: &[&str]) -> f64 {
    let found = worlds(&[&["count"], arguments].concat()).out;
    let line = found.lines().find(|line| line.contains("log10-estimate")).unwrap();
    line.rsplit(' ').next().unwrap().parse::<f64>().unwrap() * std::f64::consts::LN_10
}

#[test]
fn a_list_of_sizes_gives_the_point_of_each() {
    let scratch = Scratch::new();
    let file = scratch.file("a.mln", "s = {A}\nt = {B}\np(s)\nq(t)\nlog(2) p(x) ^ q(y)");
    for (sizes, each) in [("1..3", ["1", "2", "3"]), ("t=1..3", ["t=1", "t=2", "t=3"])] {
        for engine in ["--engine=auto", "--estimate"] {
            let found = worlds(&["belief", &file, "-q", "p", "-n", sizes, engine, "--json"]).json();
            let points = found["points"].as_array().unwrap();
            assert_eq!(points.len(), 3);
            for ((point, own), size) in points.iter().zip(each).zip(1..) {
                let alone = rows(&[&file, "-q", "p", "-n", own])[0].1;
                assert_eq!(point["queries"][0]["probability"], alone);
                assert!(point["n"] == size || point["sizes"]["t"] == size, "{point}");
            }
        }
    }
}

#[test]
fn a_column_of_rounded_totals_has_one_format() {
    let scratch = Scratch::new();
    let file = scratch.file("a.mln", "s = {A}\np(s)\n1 p(x)");
    let table = worlds(&["belief", &file, "-q", "p(A)", "-n", "2..100..98"]).out;
    // The totals are (1 + e)^N.
    assert!(table.contains(" 1.38256e1 ") && table.contains(" 1.08201e57 "), "{table}");
}

/// The expected values are those that Forclift gives for networks with the same meaning.
#[test]
fn partition_functions_agree_with_forclift() {
    let scratch = Scratch::new();
    let talks = "s = 15 {A, B, C, D, E};t = 5;again;good(t);goes(s);\
        -1.6094379124 goes(x) ^ good(y);-0.2231435513 goes(x) => !good(y);\
        -0.6911491779 again ^ goes(x);-0.6951491832 goes(x) => !again;\
        goes(A) ^ goes(B) ^ goes(C) ^ goes(D) ^ goes(E).";
    let skolemised = "s = 5;r(s, s);p(s);w(s) 3.6692966676192444 1;k(s) 1 -1;\
        p(x) v r(x, y) => w(x) ^ k(x).;w(x) v k(x).";
    for (text, expected) in [
        ("s = 5;r(s, s);p(s);2 p(x) ^ r(x, y) => p(y)", 68.63908810719217),
        ("s = 5;r(s, s);p(s);1.3 p(x) v EXIST y r(x, y)", 27.23725649026683),
        (skolemised, 27.23725649026683),
        (talks, -19.518130741040032),
        (
            "s = 3;t = 3;u = 3;p(s, t);q(t, u);r(s, t, u);p(x, y) v q(y, z) v r(x, y, z).",
            28.420190113804676,
        ),
    ] {
        let found = log_count(&[&scratch.file("a.mln", text.replace(';', "\n"))]);
        assert!((found - expected).abs() < 1e-8, "{text}: {found}");
    }
}

#[test]
fn hard_rules_count_the_functions_between_two_sorts() {
    let scratch = Scratch::new();
    let partial = "r(s, t)\nr(x, y) ^ r(x, z) => y = z.\nr(x, z) ^ r(y, z) => x = y.";
    let total = format!("{partial}\nEXIST y r(x, y).\nEXIST x r(x, y).");
    let count = |text: &str, n| {
        worlds(&["count", &scratch.file("a.mln", text), "-n", n, "--json"]).json()["count"].take()
    };
    assert_eq!([count(partial, "3"), count(&total, "3")], ["34", "6"]);
    assert_eq!(count(&total, "30"), (1..=30).product::<u128>().to_string());
}

#[test]
fn marginals_follow_the_evidence_and_its_closed_world() {
    let cancer = |more: &[&str]| rows(&[&[SMOKERS, "--evidence", EVIDENCE], more].concat());
    let closed = cancer(&["-q", "Cancer"]);
    assert_eq!(closed, cancer(&["-q", "Cancer(x)"]));
    assert_eq!([&closed[0].0, &closed[1].0], ["Cancer(Anna)", "Cancer(Bob)"]);
    assert!((closed[0].1 - 1.0 / (1.0 + (-1.5f64).exp())).abs() < 1e-9);
    assert!((closed[1].1 - 0.5).abs() < 1e-9);
    let open = cancer(&["-q", "Cancer", "--open", "Smokes"]);
    let divided = cancer(&["-q", "Cancer", "--open", "Smokes", "--divide-weights"]);
    assert!(open[1].1 > divided[1].1 && divided[1].1 > 0.55, "{open:?} {divided:?}");
    let shown = worlds(&["belief", SMOKERS, "--evidence", EVIDENCE, "-q", "Cancer"]).out;
    assert!(shown.contains("Friends, Smokes.") && shown.contains("whole rule"), "{shown}");
}

#[test]
fn every_command_takes_the_evidence() {
    for command in ["check", "count", "sample", "ground", "best"] {
        let run = worlds(&[command, SMOKERS, "--evidence", EVIDENCE]);
        assert_eq!(run.code, Some(0), "{run:?}");
        if matches!(command, "sample" | "best") {
            assert!(run.out.contains("Smokes(Anna)") && !run.out.contains('@'), "{run:?}");
            assert!(!run.out.contains("Smokes(Bob)"), "{run:?}");
        }
    }
    let misplaced = worlds(&["belief", "examples/hepatitis.kb", "--evidence", EVIDENCE]);
    assert!(misplaced.err.contains("do not apply"), "{misplaced:?}");
}

#[test]
fn a_grounding_and_a_circuit_keep_the_partition_function() {
    let scratch = Scratch::new();
    let network = [SMOKERS, "--evidence", EVIDENCE, "--open", "Smokes"];
    let expected = log_count(&[&network[..], &["--engine", "lifted"]].concat());
    for (command, name) in [("ground", "a.cnf"), ("compile", "a.nnf")] {
        let file = scratch.file(name, "");
        assert_eq!(worlds(&[&[command, "-o", &file], &network[..]].concat()).code, Some(0));
        assert!((log_count(&[&file]) - expected).abs() < 1e-9, "{command}");
    }
}

#[test]
fn worlds_have_their_facts_and_no_atom_of_a_rule() {
    let scratch = Scratch::new();
    let file = scratch.file("a.mln", "s = {A, B}\ns f(s)\np(s)\nq(s)\nlog(3) p(f(x)) <=> q(x)");
    let evidence = scratch.file("a.db", "p(A)\nB = f(A)\nA = f(B)");
    let run = |command| worlds(&[command, &file, "--evidence", &evidence, "--json"]).json();
    let best = json!({"model": ["p(A)", "q(B)", "f(A) = B", "f(B) = A"], "weight": "9"});
    assert_eq!(run("best"), best);
    let all = run("list")["models"].as_array().unwrap().clone();
    assert!(all.len() == 4 && all.contains(&best["model"]), "{all:?}");
    assert!(all.contains(&run("sample")["samples"][0]));
}

#[test]
fn a_rule_that_the_closed_world_breaks_is_shown() {
    let scratch = Scratch::new();
    let file = scratch.file("a.mln", "s = {A, B}\np(s)\nq(s)\nq(x) v p(x).");
    let run = worlds(&["count", &file, "--evidence", &scratch.file("a.db", "p(A)\nq(A)")]);
    assert!(run.err.contains("contradicts") && run.err.contains("a.mln:4"), "{run:?}");
}

#[test]
fn the_evidence_is_blamed_at_each_size_where_it_fails_and_other_warnings_come_once() {
    let scratch = Scratch::new();
    let file = scratch.file("a.mln", "s = {A}\np(s)\nq(s)\nr(s)\nq(x) v p(x).");
    let evidence = scratch.file("a.db", "p(A)\nq(A)");
    let run = worlds(&["belief", &file, "--evidence", &evidence, "-n", "1..3", "--tau", "0.1"]);
    let times = |text: &str| run.err.matches(text).count();
    assert_eq!([1, 2, 3].map(|n| times(&format!("contradicts this at size {n}"))), [0, 1, 1]);
    assert_eq!([times("no tolerance"), times("no query")], [1, 1], "{run:?}");
}

#[test]
fn a_file_is_included_once_from_beside_the_one_that_names_it() {
    let scratch = Scratch::new();
    scratch.file("sorts.mln", "s = {A, B}\np(s)\nlog(3) p(x)\n#include \"a.mln\"");
    let file = scratch.file("a.mln", "#include \"sorts.mln\"\n#include \"sorts.mln\"\np(A).");
    assert_eq!(worlds(&["count", &file, "--json"]).json()["count"], "12");
}

#[test]
fn a_file_of_wfomc_has_beliefs() {
    let scratch = Scratch::new();
    let file = scratch.file("a.wfomcs", "\\forall X: (P(X) | Q(X))\nv = 3\n0.5 1 P\n~Q(v1)");
    let expected = [("P(v1)", 1.0), ("P(v0)", 0.5), ("P(v2)", 0.5), ("P(v0) & Q(v0)", 0.25)];
    let found = rows(&[&file, "-q", "P", "-q", "P(v0) & Q(v0)"]);
    assert_eq!(found, expected.map(|(query, p)| (query.to_owned(), p)));
}

#[test]
fn a_function_on_an_empty_sort_adds_no_factor_to_a_grounding() {
    let scratch = Scratch::new();
    let (file, evidence) =
        (scratch.file("a.mln", "m = {K}\nP(p)\nm f(p)"), scratch.file("a.db", ""));
    let run = worlds(&["count", &file, "--evidence", &evidence, "--engine=ground", "--json"]);
    assert_eq!(run.json()["count"], "1");
}

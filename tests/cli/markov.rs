//! Markov logic networks, and beliefs in weighted files.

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

//! What every command does with its inputs and outputs.

use std::fs;

use crate::common::{Scratch, worlds};

#[test]
fn no_output_replaces_its_input() {
    let scratch = Scratch::new();
    let texts = ["P(A)\nquery P(A)", "measure = 'order'\nworlds = ['a', 'b']"];
    let (known, space) = (scratch.file("a.kb", texts[0]), scratch.file("a.toml", texts[1]));
    for arguments in [
        &["belief", &known, "--plot", &known][..],
        &["ground", &known, "-n2", "-o", &known],
        &["compile", &known, "-n2", "-o", &known],
        &["plausibility", &space, "--dot", &space],
    ] {
        let run = worlds(arguments);
        assert!(run.code == Some(2) && run.err.contains("replace the input"), "{run:?}");
    }
    assert_eq!([known, space].map(|path| fs::read_to_string(path).unwrap()), texts);
}

#[test]
fn a_grounding_goes_where_its_name_says_and_reads_back() {
    let (scratch, ground) = (Scratch::new(), ["ground", "examples/posets.kb", "-n3", "-o"]);
    for path in ["a.cnf.gz", "a.OPB.xz"].map(|name| scratch.path(name)) {
        worlds(&[&ground[..], &[&path]].concat());
        assert_eq!(worlds(&["count", &path, "--json"]).json()["count"], "19");
    }
    assert!(worlds(&[&ground[..], &["-"]].concat()).out.starts_with("p cnf"));
}

#[test]
fn an_empty_knowledge_base_is_counted_with_a_warning() {
    let scratch = Scratch::new();
    let run = worlds(&["count", &scratch.file("a.kb", "# nothing\n"), "-n3", "--json"]);
    assert!(run.json()["count"] == "1" && run.err.contains("is empty"), "{run:?}");
}

#[test]
fn a_file_for_another_command_is_sent_there() {
    let run = worlds(&["count", "examples/entailment/library.cl"]);
    assert!(run.code == Some(2) && run.err.contains("`worlds entail`"), "{run:?}");
}

#[test]
fn a_tiny_belief_is_not_shown_as_zero() {
    let (scratch, text) = (Scratch::new(), "||Q(x) | P(x)||_x ~= 1e-9\nP(A)\nquery Q(A)");
    let run = worlds(&["belief", &scratch.file("a.kb", text)]);
    assert!(run.out.contains("1.00e-9"), "{run:?}");
}

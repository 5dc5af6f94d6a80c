//! `worlds entail`.

use serde_json::json;

use crate::common::{Scratch, worlds};

const LIBRARY: [&str; 3] =
    ["entail", "examples/entailment/library.cl", "examples/entailment/library.clq"];

fn base(scratch: &Scratch, list: &str) -> String {
    scratch.file("a base.cl", format!("signature\na,b,c\nconditionals\nsmall{{\n{list}\n}}\n"))
}

#[test]
fn the_systems_stand_side_by_side() {
    let document = worlds(&[&LIBRARY[..], &["--json"]].concat()).json();
    let column = |system: &str| -> String {
        let queries = document["queries"].as_array().unwrap().iter();
        queries
            .map(|query| if query["entailed"][system].as_bool().unwrap() { 'y' } else { 'n' })
            .collect()
    };
    let columns = ["p", "z", "lex", "w", "c", "maxent"].map(column);
    assert_eq!(columns, ["ynnnnn", "yynynn", "yyyyyn", "yyyynn", "yyynnn", "yyyynn"]);
}

#[test]
fn one_system_gives_plain_answers() {
    let run =
        worlds(&["entail", LIBRARY[1], "-q", "(lent | reference)", "--system", "Z", "--json"]);
    let queries = json!([{"query": "(lent|reference)", "entailed": false}]);
    assert_eq!(run.json(), json!({"consistency": "consistent", "queries": queries}));
}

#[test]
fn an_explanation_has_the_layers_and_the_deciding_worlds() {
    let run = worlds(&["entail", LIBRARY[1], "--explain"]);
    for part in ["layer 2\n  #5 (reference|reserve)", "best falsifying world {", "with impacts ("] {
        assert!(run.out.contains(part), "{part}: {run:?}");
    }
}

#[test]
fn hard_rules_and_clashes_are_reported() {
    let scratch = Scratch::new();
    let ask = |list| worlds(&["entail", &base(&scratch, list), "-q", "(!a|b)", "--json"]).json();
    let weak = ask("(Bottom|a),(c|b)");
    assert_eq!(
        (&weak["hard"], &weak["queries"][0]["entailed"]["c"]),
        (&json!(["(Bottom|a)"]), &json!(true))
    );
    let clashing = ask("(a|Top),(c|b),(!a|Top)");
    assert_eq!(clashing["consistency"], "inconsistent");
    assert_eq!(clashing["clash"], json!(["(a|Top)", "(!a|Top)"]));
}

#[test]
fn a_mistake_is_placed_and_an_undeclared_atom_is_only_a_warning() {
    let scratch = Scratch::new();
    let run = worlds(&["entail", &base(&scratch, "(a|b"), "-q", "(a|b)"]);
    assert!(run.code == Some(2) && run.err.contains("a base.cl:6:1"), "{run:?}");
    let run = worlds(&["entail", LIBRARY[1], "-q", "(lent|boook)"]);
    assert!(run.code == Some(0) && run.err.contains("did you mean `book`?"), "{run:?}");
}

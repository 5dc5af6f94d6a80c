//! `worlds best`, `worlds list`, and the worlds that `worlds sample` prints.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::common::{Scratch, command, worlds};

fn listed(arguments: &[&str]) -> Vec<String> {
    let document = worlds(&[&["list", "--json"], arguments].concat()).json();
    document["models"].as_array().unwrap().iter().map(Value::to_string).sorted().collect()
}

#[test]
fn a_formula_and_its_circuit_have_the_same_models_and_the_same_best() {
    let scratch = Scratch::new();
    let weights =
        "c p weight 1 0.1 0\nc p weight -1 0.9 0\nc p weight 2 0.4 0\nc p weight -2 0.6 0";
    let formula = scratch.file("a.cnf", format!("c t wmc\np cnf 2 1\n{weights}\n1 2 0\n"));
    let circuit = scratch.path("a.nnf");
    let size = worlds(&["compile", &formula, "-o", &circuit, "--json"]).json();
    assert!(size["gates"].as_u64() > Some(0) && size["seconds"].is_f64(), "{size}");
    for file in [&formula, &circuit] {
        let best = |flags: &[&str]| worlds(&[&["best", file, "--json"], flags].concat()).json();
        assert_eq!(best(&[]), json!({"model": [-1, 2], "weight": "9/25"}));
        assert_eq!(best(&["--assume", "1"]), json!({"model": [1, -2], "weight": "3/50"}));
        assert_eq!(best(&["--assume", "-1,-2"]), json!({"model": null, "weight": "0"}));
        assert_eq!(worlds(&["best", file]).out, "c weight 9/25\n-1 2 0\n");
        assert_eq!(listed(&[file]), ["[-1,2]", "[1,-2]", "[1,2]"]);
        assert_eq!(listed(&[file, "--assume", "-2"]), ["[1,-2]"]);
        assert!(listed(&[file, "--assume", "-1,-2"]).is_empty());
    }
}

#[test]
fn a_projection_lists_each_shown_assignment_once() {
    let scratch = Scratch::new();
    let file = scratch.file("a.cnf", "c t pmc\np cnf 4 2\nc p show 2 3 0\n1 2 0\n-1 3 0\n");
    assert_eq!(listed(&[&file]), ["[-2,3]", "[2,-3]", "[2,3]"]);
}

#[test]
fn the_worlds_of_a_knowledge_base_are_listed_as_they_are_sampled() {
    for (file, n) in [("examples/posets.kb", "-n3"), ("examples/hepatitis.kb", "-n2")] {
        let all = listed(&[file, n, "--tau", "1/2"]);
        let counted = worlds(&["count", file, n, "--tau", "1/2", "--json"]).json();
        assert_eq!(counted["count"], all.iter().dedup().count().to_string());
        assert!(all.iter().all_unique());
        let drawn = worlds(&["sample", file, n, "--tau", "1/2", "--count", "20", "--json"]).json();
        let best = worlds(&["best", file, n, "--tau", "1/2", "--json"]).json();
        let mut seen = drawn["samples"].as_array().unwrap().iter().chain([&best["model"]]);
        assert!(seen.all(|world| all.contains(&world.to_string())) && best["weight"] == "1");
    }
}

#[test]
fn an_endless_list_starts_at_once_and_ends_with_its_reader() {
    let scratch = Scratch::new();
    let file = scratch.file("free.cnf", "p cnf 200 1\n1 2 0\n");
    let mut child = command().args(["list", &file]).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(first.split(' ').count(), 201);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_weighted_sentence_has_its_count_in_its_grounding_and_a_best_world() {
    let scratch = Scratch::new();
    let file = scratch.file("a.wfomcs", "\\forall X: (P(X) | Q(X))\nv = 2\n0.5 1 P\n3 1 Q");
    worlds(&["ground", &file, "-o", &scratch.path("a.cnf")]);
    for counted in [&file, &scratch.path("a.cnf")] {
        assert_eq!(worlds(&["count", counted, "--json"]).json()["count"], "25");
    }
    let best = worlds(&["best", &file, "--json"]).json();
    assert_eq!((&best["weight"], best["model"].as_array().unwrap().len()), (&json!("9"), 2));
    let soft = worlds(&["best", &scratch.file("a.mln", "1 P(X)\nv = 2"), "--json"]).json();
    assert_eq!(soft["weight"], "7.389056098931e0");
}

#[test]
fn a_sampled_world_is_printed_by_symbol_or_written_as_tables() {
    let scratch = Scratch::new();
    let text = "sort Coin = {H, T}\ndeclare R(Coin, Coin), r(Coin): Coin, A: Coin\nRain and A = T
        forall x, y (R(x, y) <-> x = H or y = H)\nforall x (r(x) != x and not R(x, x) <-> x = T)
        r(H) = T\nforall x in Coin: not P(x)";
    let (file, folder) = (scratch.file("a.kb", text), scratch.path("new/tables"));
    let table = worlds(&["sample", &file, "--by-symbol"]).out;
    for lines in [
        "R      H: H, T\n       T: H\n",
        "r      H → T, T → H\n",
        "A      T\n",
        "Rain   true\n",
        "P      none\n",
    ] {
        assert!(table.contains(lines), "{table}");
    }
    assert_eq!(worlds(&["sample", &file, "--count", "2", "--tables", &folder]).out, "");
    let read = |name| std::fs::read_to_string(format!("{folder}/{name}.csv")).unwrap();
    assert_eq!(read("R"), "world,argument1,argument2\n1,H,H\n1,H,T\n1,T,H\n2,H,H\n2,H,T\n2,T,H\n");
    assert_eq!(read("r-2"), "world,argument1,value\n1,H,T\n1,T,H\n2,H,T\n2,T,H\n");
    assert_eq!([read("Rain"), read("P")], ["world\n1\n2\n", "world,argument1\n"]);
}

#[test]
fn a_name_in_a_table_is_no_formula() {
    let scratch = Scratch::new();
    let (file, folder) =
        (scratch.file("a.mln", "s = {\"=1+1\", -1}\np(s)\np(x)."), scratch.path("t"));
    assert_eq!(worlds(&["sample", &file, "--tables", &folder]).out, "");
    let table = std::fs::read_to_string(format!("{folder}/p.csv")).unwrap();
    assert_eq!(table, "world,argument1\n1,'=1+1\n1,-1\n");
}

#[test]
fn a_large_world_is_sampled_from_the_lifted_plan() {
    let flags = ["-n", "1000", "--tau", "1/100", "--engine", "lifted", "--json"];
    let drawn = worlds(&[&["sample", "examples/hepatitis.kb"], &flags[..]].concat()).json();
    let atoms = drawn["samples"][0].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let atoms = atoms.collect_vec();
    let jaundiced = atoms.iter().filter(|atom| atom.starts_with("Jaun")).collect_vec();
    let ill = jaundiced.iter().filter(|atom| atoms.contains(&&*atom.replace("Jaun", "Hep")));
    assert!((ill.count() as f64 / jaundiced.len() as f64 - 0.8).abs() <= 0.0101);
}

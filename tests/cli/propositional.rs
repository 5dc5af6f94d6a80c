//! `count`, `compile`, `sample` and `check` on CNF and circuit files.

use itertools::Itertools;
use serde_json::json;

use crate::common::{Scratch, worlds};

const OR: &str = "p cnf 3 1\n1 2 0\n";

#[test]
fn counts_come_in_the_competitions_lines() {
    let scratch = Scratch::new();
    for (text, status, task, estimate, count) in [
        (
            "p cnf 4 2\n1 2 0\n-1 3 4 0\n",
            "SATISFIABLE",
            "mc",
            "log10-estimate 1.000000000000000",
            "int 10",
        ),
        ("p cnf 1 2\n1 0\n-1 0\n", "UNSATISFIABLE", "mc", "log10-estimate -inf", "int 0"),
        (
            "c t pmc\np cnf 2 1\nc p show 0\n1 2 0\n",
            "SATISFIABLE",
            "pmc",
            "log10-estimate 0.000000000000000",
            "int 1",
        ),
        (
            "c t wmc\np cnf 1 1\nc p weight 1 0 0\n1 0\n",
            "SATISFIABLE",
            "wmc",
            "log10-estimate -inf",
            "frac 0/1",
        ),
        (
            "c t wmc\np cnf 1 1\nc p weight 1 -.1 0\nc p weight -1 1 0\n1 0\n",
            "SATISFIABLE",
            "wmc",
            "neglog10-estimate -1.000000000000000",
            "frac -1/10",
        ),
    ] {
        let run = worlds(&["count", &scratch.file("a b.cnf", text)]);
        let lines = format!("s {status}\nc s type {task}\nc s {estimate}\nc s exact arb {count}\n");
        assert_eq!((run.code, run.out), (Some(0), lines));
    }
}

#[test]
fn the_reading_of_ind_is_reported_and_can_be_changed() {
    let scratch = Scratch::new();
    let file = scratch.file("a.cnf", format!("c ind 1 0\n{OR}"));
    let run = worlds(&["count", &file]);
    assert!(run.out.contains("independent support") && run.out.ends_with("int 6\n"), "{run:?}");
    let run = worlds(&["count", &file, "--ind", "projection"]);
    assert!(run.out.contains("as the projection") && run.out.ends_with("int 2\n"), "{run:?}");
}

#[test]
fn a_formula_and_its_circuits_give_the_same_answers() {
    let scratch = Scratch::new();
    let formula = scratch.file("a.cnf", OR);
    let weights = scratch.file("weights.txt", "c p weight 1 1/4 0\n");
    let (c2d, d4) = (scratch.path("c2d.nnf"), scratch.path("d4.nnf"));
    worlds(&["compile", &formula, "-o", &c2d, "--json"]).json();
    worlds(&["compile", &c2d, "-o", &d4, "--format", "d4", "--json"]).json();
    for file in [&formula, &c2d, &d4] {
        assert_eq!(worlds(&["check", file, "--json"]).json()["variables"], 3);
        let answer = worlds(&["count", file, "--assume", "-1", "--marginals", "--json"]).json();
        assert_eq!(
            (&answer["count"], &answer["marginals"]),
            (&json!("2"), &json!([0.0, 1.0, 0.5]))
        );
        assert_eq!(
            worlds(&["count", file, "--weights", &weights, "--json"]).json()["count"],
            "5/2"
        );
        let draw = |seed| {
            worlds(&["sample", file, "--count", "99", "--seed", seed, "--assume", "3", "--json"])
                .json()
        };
        let drawn = draw("1");
        let models =
            drawn["samples"].as_array().unwrap().iter().map(ToString::to_string).sorted().dedup();
        assert_eq!(models.collect_vec(), ["[-1,2,3]", "[1,-2,3]", "[1,2,3]"]);
        assert!(drawn == draw("1") && drawn != draw("2"));
    }
}

#[test]
fn a_spent_budget_gives_unknown_and_bad_input_exits_with_2() {
    let scratch = Scratch::new();
    let pairs =
        (1..=400).flat_map(|a| [7, 31, 101].map(|step| format!("{a} {} 0", a * step % 401)));
    let hard = scratch.file("hard.cnf", format!("p cnf 400 1200\n{}", pairs.format("\n")));
    let run = worlds(&["count", &hard, "--time", "1ms"]);
    assert_eq!((run.code, run.out.as_str()), (Some(1), "s UNKNOWN\n"));
    let flawed = scratch.file("a.nnf", "nnf 2 2 1\nL 1\nA 2 0 0\n");
    for arguments in [
        &["check", &flawed][..],
        &["count", &flawed],
        &["compile", &hard, "-o", &hard, "--time", "1s"],
        &["count", &hard, "--assume", "401"],
    ] {
        let run = worlds(arguments);
        assert_eq!((run.code, run.out.as_str()), (Some(2), ""), "{run:?}");
    }
}

#[test]
fn a_count_that_has_no_room_for_preprocessing_is_searched_as_it_is() {
    // At most one of 800 variables, pair by pair: the preprocessor takes the most memory for these.
    let pairs = (1..=800).array_combinations().map(|[a, b]| format!("-{a} -{b} 0\n")).join("");
    let scratch = Scratch::new();
    let file = scratch.file("pairs.cnf", format!("p cnf 800 319600\n{pairs}"));
    // Under the larger caps it starts and gives up, and its memory must then be free for the search.
    for cap in ["38MiB", "41MiB", "44MiB"] {
        let run = worlds(&["count", &file, "--memory", cap, "--threads", "1", "--json"]);
        assert_eq!(run.json()["count"], "801");
    }
}

#[test]
fn marginals_and_samples_leave_out_the_variables_that_narrow_a_long_sum() {
    let scratch = Scratch::new();
    let text = format!("p knf 2500 1\nk 2499 {} 0\n", (1..=2500).format(" "));
    let file = scratch.file("long.knf", text);
    let answer = worlds(&["count", &file, "--marginals", "--json"]).json();
    let marginals = answer["marginals"].as_array().unwrap();
    assert_eq!((&answer["count"], marginals.len()), (&json!("2501"), 2500));
    assert!(marginals.iter().all(|p| (p.as_f64().unwrap() - 2500.0 / 2501.0).abs() < 1e-9));
    let drawn = worlds(&["sample", &file, "--json"]).json();
    assert_eq!(drawn["samples"][0].as_array().unwrap().len(), 2500);
}

#[test]
fn an_output_never_replaces_the_file_of_weights() {
    let (scratch, text) = (Scratch::new(), "c p weight 1 0.25 0\n");
    let (file, weights) = (scratch.file("or.cnf", OR), scratch.file("weights.txt", text));
    let run = worlds(&["compile", &file, "--weights", &weights, "-o", &weights]);
    assert_eq!((run.code, std::fs::read_to_string(weights).unwrap()), (Some(2), text.to_owned()));
}

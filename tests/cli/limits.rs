//! The table of known limits, through the command.

use random_worlds::Method;
use worlds_testing::{example, table};

use crate::common::{Scratch, worlds};

fn check_rows(name: &str, demand: &str, path: fn(&str) -> String) {
    for row in table(name).iter().filter(|row| row[4] == demand) {
        let [case, query, verdict, value, _] = &row[..] else { panic!("{row:?}") };
        let report = worlds(&["belief", &path(case), "--json"]).json();
        let limit = &report["limits"][query.parse::<usize>().unwrap() - 1];
        let number = |field: &str| limit[field].as_f64().unwrap();
        let context = format!("{case} {query}: {limit}");
        let abstains = demand == "honest" && limit["verdict"] == "unknown";
        assert!(limit["verdict"] == **verdict || abstains, "{context}");
        assert!(demand != "exact" || limit["proved"] == true, "{context}");
        if limit["verdict"] == "value" && limit["proved"] == false {
            assert!(number("lower") < number("upper"), "an estimate has no width: {context}");
        }
        let Ok(value) = value.parse::<f64>() else { continue };
        assert!(number("lower") - 1e-4 <= value && value <= number("upper") + 1e-4, "{context}");
        match demand {
            "exact" => {
                assert!((number("estimate") - value).abs() <= 1e-4, "{context}");
                assert_ne!(limit["consistency"], "unchecked", "{context}");
            }
            "estimated" => {
                assert!((number("estimate") - value).abs() <= 0.005, "{context}");
                assert!(number("upper") - number("lower") <= 0.02, "{context}");
            }
            _ => {}
        }
    }
}

#[test]
fn exact_rows_are_proved() {
    check_rows("limits.tsv", "exact", example);
}

#[test]
fn estimated_rows_are_close() {
    check_rows("limits.tsv", "estimated", example);
}

#[test]
fn hard_rows_are_honest() {
    check_rows("limits.tsv", "honest", example);
}

#[test]
fn every_trap_is_answered_rightly_or_not_at_all() {
    check_rows("traps.tsv", "honest", |case| format!("tests/cases/{case}.kb"));
}

#[test]
fn each_method_can_be_forced_by_any_of_its_names_and_reports_its_own() {
    let (mut reported, files) = (Vec::new(), ["hepatitis", "random-graph"].map(example));
    for method in &Method::ALL[1..] {
        for (name, file) in
            method.names().iter().flat_map(|name| files.iter().map(move |it| (name, it)))
        {
            let run = worlds(&["belief", file, "--method", name, "--time", "3s", "--json"]);
            if run.code == Some(2) {
                assert!(
                    run.out.contains("does-not-apply") && run.err.contains("`--method`"),
                    "{run:?}"
                );
            } else if let Some(basis) = run.json()["limits"][0]["basis"].as_str() {
                assert_eq!(Some(&basis), method.names().last(), "{run:?}");
                reported.push(basis.to_owned());
            }
        }
    }
    for basis in ["direct-inference", "maximum-entropy", "zero-one-law", "extrapolation"] {
        assert!(reported.iter().any(|other| other == basis), "{basis}: {reported:?}");
    }
}

#[test]
fn a_check_warns_of_a_class_that_vanishes() {
    let warnings = |file| worlds(&["check", file, "--json"]).json()["warnings"].to_string();
    let found = warnings("examples/relational/surgeons.kb");
    assert!(found.contains("`Surgeon(x)` is empty") && found.contains("line 4"), "{found}");
    assert_eq!(warnings("examples/relational/surgeons-stated.kb"), "[]");
}

#[test]
fn a_plot_shows_the_densities_of_the_typical_world() {
    let scratch = Scratch::new();
    let plot = scratch.file("friends.svg", "");
    worlds(&["belief", "examples/relational/friends.kb", "--time", "2s", "--plot", &plot]);
    let svg = std::fs::read_to_string(plot).unwrap();
    assert!(svg.contains("2: not Smokes(x)") && svg.contains("2→2: 0.110"), "{svg}");
}

#[test]
fn relational_rows_meet_their_demands() {
    for demand in ["exact", "estimated"] {
        check_rows("relational.tsv", demand, |case| format!("tests/cases/{case}.kb"));
    }
}

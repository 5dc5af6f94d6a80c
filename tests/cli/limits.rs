//! The table of known limits, through the command.

use worlds_testing::{example, table};

use crate::common::worlds;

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

//! Beliefs with intervals.

use serde_json::Value;

use crate::common::{Scratch, worlds};

const HEPATITIS: &str = "examples/hepatitis.kb";
const FRIENDS: &str = "examples/relational/triads.kb";

fn belief(arguments: &[&str]) -> Value {
    worlds(&[&["belief", "--json"], arguments].concat()).json()
}

/// Checks that sampling gives no counts, and an interval that holds each exact belief. Each interval
/// is made twice as wide, so that a right one does not miss by chance.
fn agrees_with_counting(arguments: &[&str]) {
    let exact = belief(arguments);
    let sampled = belief(&[arguments, &["--engine", "monte-carlo", "--time", "2s"]].concat());
    let [exact, sampled] = [&exact, &sampled].map(|found| &found["points"][0]);
    assert_eq!((&exact["exact"], &sampled["exact"]), (&true.into(), &false.into()));
    assert_eq!(sampled["engine"], "monte-carlo");
    assert_eq!(sampled.get("kb_worlds"), Some(&Value::Null));
    for (index, truth) in exact["queries"].as_array().unwrap().iter().enumerate() {
        let entry = &sampled["queries"][index];
        let [lower, upper] = ["lower", "upper"].map(|end| entry[end].as_f64().unwrap());
        let error = truth["probability"].as_f64().unwrap() - lower.midpoint(upper);
        assert!(error.abs() <= upper - lower && upper - lower < 0.2, "{entry} for {truth}");
        assert_eq!(entry.get("worlds"), Some(&Value::Null));
    }
}

#[test]
fn conditional_and_numeric_queries_are_estimated() {
    let queries = ["-q", "Jaun(Ann) | Hep(Ann)", "-q", "1 - 2 * ||Hep(x)||_x"];
    agrees_with_counting(&[&[HEPATITIS, "-n", "8", "--tau", "1/4"], &queries[..]].concat());
}

#[test]
fn a_markov_logic_network_is_estimated() {
    let (network, evidence) = ("examples/markov/smokers.mln", "examples/markov/smokers.db");
    agrees_with_counting(&[network, "--evidence", evidence, "-q", "Smokes,Cancer"]);
}

#[test]
fn an_estimate_is_exact_where_that_is_cheap() {
    let found = belief(&[HEPATITIS, "-n", "8", "--tau", "1/4", "--estimate"]);
    assert_eq!(found["points"][0]["exact"], true);
    assert_eq!(found["points"][0]["kb_worlds"], "107048");
}

#[test]
fn a_missing_estimate_is_null_and_has_a_reason() {
    let odd = ["-n", "7", "--given", "||Hep(x)||_x = 0.5", "--engine=monte-carlo", "--time=1s"];
    let found = belief(&[&[HEPATITIS], &odd[..]].concat());
    for field in ["probability", "lower", "upper"] {
        assert_eq!(found["points"][0]["queries"][0].get(field), Some(&Value::Null));
    }
    assert!(found["notes"][0].as_str().unwrap().starts_with("No world was found"), "{found}");
}

#[test]
fn a_count_that_is_out_of_reach_blames_a_statement_and_offers_an_estimate() {
    let refused = worlds(&["belief", FRIENDS, "-n", "100"]);
    assert_eq!(refused.code, Some(2));
    assert!(
        refused.err.contains("--estimate") && refused.err.contains("~= 0.4"),
        "{}",
        refused.err
    );
}

#[test]
fn a_plot_shows_the_intervals() {
    let scratch = Scratch::new();
    let plot = scratch.path("plot.svg");
    belief(&[HEPATITIS, "-n", "6", "--engine=monte-carlo", "--time=1s", "--plot", &plot]);
    assert!(std::fs::read_to_string(plot).unwrap().contains(r#"stroke-width="7""#));
}

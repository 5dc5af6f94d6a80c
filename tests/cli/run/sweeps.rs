//! Experiments that vary the parameters of a knowledge base, and the sizes of its sorts.

use serde_json::{Value, json};

use super::Lab;

const RATE: &str = "let rate = 0.5\n||P(x)||_x ~= rate\nquery P(A)\n";
const FILMS: &str = "sort Film = 2\ndeclare Horror(Film)\nexists f Horror(f)\n";
const WITH_A_PEER: &str = "counters = ['worlds', 'peer']\ncounter.peer.command = '{worlds} count'";

fn lab(knowledge: &str, settings: &str) -> Lab {
    let lab = Lab::new(&format!("files = 'a.kb'\njobs = 1\n{settings}"));
    lab.0.file("a.kb", knowledge);
    lab
}

fn column(lab: &Lab, pointer: &str) -> Value {
    lab.rows().iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn a_parameter_is_swept_at_sizes_and_in_the_limit() {
    let lab = lab(RATE, "n = 4\ntau = 0\nlimit = true\nparameters.rate = [0.25, '3/4']");
    assert_eq!(lab.finish(), 4);
    assert_eq!(column(&lab, "/parameters/rate"), json!(["0.25", "0.25", "3/4", "3/4"]));
    assert_eq!(column(&lab, "/beliefs/0/probability"), json!([0.25, 0.25, 0.75, 0.75]));
    let plot = lab.read("out/plots/sweep-rate-a-kb-p-a.svg");
    assert!(["rate", "N = 4, τ = 0", "limit"].iter().all(|text| plot.contains(text)), "{plot}");
    let sheet = lab.read("out/beliefs.csv");
    assert!(sheet.contains(",swept_rate\n") && sheet.ends_with(",true,3/4\n"), "{sheet}");
    // Only the value 0.5 is new.
    assert_eq!(lab.run(&["--json", "--set", "rate=0.25,0.5"]).json()["ran"], 2);
}

#[test]
fn a_sort_is_swept_without_n_and_a_peer_gets_its_grounding() {
    let lab = lab(FILMS, &format!("sorts.Film = '3..4'\n{WITH_A_PEER}"));
    assert_eq!(lab.run(&["--json"]).json()["cross_checked"], 2);
    assert_eq!(column(&lab, "/count"), json!(["7", "7", "15", "15"]));
    assert!(lab.read("out/plots/sweep-film-a-kb-time.svg").contains("size of Film"));
}

#[test]
fn a_network_is_swept_over_evidence_and_sizes_and_a_peer_gets_its_grounding() {
    let settings = "files = 'a.mln'\njobs = 1\nevidence = '*.db'\nn = [2, 3]\nqueries = 'q(A)'";
    let lab = Lab::new(&format!("{settings}\n{WITH_A_PEER}"));
    lab.0.file("a.mln", "p(s)\nq(s)\nlog(3) p(x) => q(x)");
    lab.0.file("no.db", "!p(A)");
    lab.0.file("yes.db", "p(A)");
    assert_eq!(lab.run(&["--json"]).json()["cross_checked"], 4);
    assert_eq!(column(&lab, "/count"), json!(["18", "108", "18/1", "108/1"].repeat(2)));
    let beliefs = json!([0.5, 0.5, null, null, 0.75, 0.75, null, null]);
    assert_eq!(column(&lab, "/beliefs/0/probability"), beliefs);
    lab.0.file("no.db", "!p(B)\n!p(A)");
    assert_eq!(lab.run(&["--json"]).json()["ran"], 4);
}

#[test]
fn a_sweep_that_does_not_suit_the_file_is_shown_at_its_line() {
    for (knowledge, setting, cause) in [
        (RATE, "parameters.rat = 0.1", "`rate`"),
        (RATE, "parameters.rate = ['high']", "not a number"),
        (RATE, "parameters.rate = []", "no values"),
        (FILMS, "sorts.Flim = 3", "did you mean `Film`"),
        (FILMS, "sorts.Film = 0", "at least one"),
    ] {
        let run = lab(knowledge, setting).run(&[]);
        assert!(run.err.contains("e.toml:3:") && run.err.contains(cause), "{run:?}");
    }
}

/// A peer's key does not depend on `worlds`, so it would otherwise outlive a change of the defaults.
#[test]
fn default_tolerances_are_part_of_a_jobs_setting() {
    let rare = "||P(x)||_x ~= 0.1\n";
    let lab =
        lab(rare, &format!("set = [{{ n = [5, 50] }}, {{ n = 5, tau = '1/4' }}]\n{WITH_A_PEER}"));
    assert_eq!(lab.run(&["--json"]).json()["disagreements"], 0);
    assert_eq!(column(&lab, "/default_tau"), json!(["1/20", "1/100", "1/20", "1/100", null, null]));
}

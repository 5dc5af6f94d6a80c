//! Knowledge bases whose limits were derived by hand or are theorems.

use itertools::Itertools;
use worlds_base::number::parse_rational;
use worlds_method::{Belief, Consistency, Finding, Outcome};
use worlds_testing::table;

use crate::{findings, parse, value};

/// Whether a finding gives this number, to within the error that it admits to.
fn gives(finding: &Finding, number: &str) -> bool {
    let number = parse_rational(number).unwrap().to_f64().value();
    value(finding).is_some_and(|(value, error)| (value - number).abs() <= error)
}

#[test]
fn the_table_of_cases_is_met_at_its_demands() {
    let mut rows = table("relational.tsv");
    // A total order has no entropy: the symmetry of the names settles it.
    rows.retain(|row| row[0] != "relational/ranking");
    assert!(rows.len() >= 44);
    for (case, rows) in &rows.iter().chunk_by(|row| &row[0]) {
        let path = format!("{}/../../tests/cases/{case}.kb", env!("CARGO_MANIFEST_DIR"));
        let found = findings(&parse(&std::fs::read_to_string(path).unwrap()), None);
        for row in rows {
            let [_, query, _, number, demand] = &row[..] else { panic!("{row:?}") };
            let finding = &found[query.parse::<usize>().unwrap() - 1];
            let is_proved = matches!(finding.outcome, Outcome::Proved(_));
            assert!(gives(finding, number), "{row:?}: {:?}", finding.outcome);
            assert_eq!(is_proved, demand == "exact", "{row:?}: {:?}", finding.outcome);
        }
    }
}

#[test]
fn a_statistic_with_room_to_spare_does_not_spoil_a_proof() {
    let found = findings(
        &parse(
            "forall x, y (R(x, y) -> R(y, x))
             ||R(x, y)||_{x,y} ~= 0.2
             forall x (P(x) -> ||R(x, y)||_y <= 0.6)
             R(A, B)
             query P(A)",
        ),
        None,
    );
    assert_eq!(found[0].outcome, Outcome::Proved(Belief::exactly(0.5)));
}

/// Whether a finding is one that `answer` allows. The head of `traps.txt` explains the answers.
fn is_allowed(finding: &Finding, answer: &str) -> bool {
    let Some(belief) = finding.belief() else {
        return answer.ends_with('?')
            && !(answer == "inconsistent?" && finding.consistency == Consistency::Witnessed);
    };
    match answer.trim_end_matches('?') {
        "inconsistent" => belief == Belief::Inconsistent,
        "oscillates" => matches!(belief, Belief::Oscillates(_)),
        "depends" => matches!(belief, Belief::ToleranceDependent(_)),
        number => gives(finding, number),
    }
}

#[test]
fn no_trap_gets_a_wrong_answer() {
    let lines = include_str!("traps.txt").lines();
    let traps = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect_vec();
    assert!(traps.len() >= 150);
    let mut faults = Vec::new();
    for trap in traps {
        let (text, answers) = trap.split_once("  # ").unwrap();
        let (answers, tau) = match answers.split_once(" at ") {
            Some((answers, tau)) => (answers, Some(tau)),
            None => (answers, None),
        };
        let found = findings(&parse(&text.replace(" ; ", "\n")), tau);
        for (finding, answer) in found.iter().zip_eq(answers.split(", ")) {
            if !is_allowed(finding, answer) {
                faults.push(format!("{trap}\n  {:?}, {:?}", finding.outcome, finding.consistency));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

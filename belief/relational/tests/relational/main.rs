//! The limit of relational knowledge bases, against known answers, exact counts and the laws of
//! probability.

mod counts;
mod generate;
mod known;
mod laws;

use worlds_base::Budget;
use worlds_base::number::parse_rational;
use worlds_language::Theory;
use worlds_method::{Belief, Finding, Options, Outcome};

/// The error that is allowed in a proved value, which is rounded to about six digits.
const ROUNDING: f64 = 1e-5;

fn parse(text: &str) -> Theory {
    Theory::from_text(text).unwrap_or_else(|error| panic!("{error}\nin\n{text}"))
}

/// The finding for each query, with every tolerance fixed at `tau` if that is given.
fn findings(theory: &Theory, tau: Option<&str>) -> Vec<Finding> {
    let tau = vec![tau.map(|tau| parse_rational(tau).unwrap()); theory.tolerances.len()];
    let options = Options { tau, ..Options::default() };
    worlds_relational::solve(theory, &options, &Budget::unlimited()).findings
}

/// The value that a finding gives, with the error that it admits to.
fn value(finding: &Finding) -> Option<(f64, f64)> {
    match finding.outcome {
        Outcome::Proved(Belief::Value(value, _)) => Some((value, ROUNDING)),
        Outcome::Estimated(Belief::Value(value, range)) => {
            Some((value, (range.upper - value).max(value - range.lower) + ROUNDING))
        }
        _ => None,
    }
}

//! The driver: forced methods, the use of the effort, and sorts.

use std::time::Duration;

use itertools::Itertools;
use worlds_base::{Budget, Error};
use worlds_limit::{Basis, Limit, Method, Options, Verdict, describe, limits};

use super::{by, theory, try_limits};

fn limit(text: &str, method: Method, milliseconds: u64) -> Limit {
    let options = Options { effort: Duration::from_millis(milliseconds), ..by(method) };
    try_limits(&theory(text), &options).unwrap().remove(0)
}

#[test]
fn each_method_can_be_forced_and_reports_its_own_name() {
    let (particular, general) =
        ("||P(x)||_x ~= 0.5; query P(A)", "||P(x)||_x ~= 0.5; query exists x P(x)");
    for (method, basis, text, value) in [
        (Method::Direct, Basis::DirectInference, particular, 0.5),
        (Method::Maxent, Basis::MaximumEntropy, particular, 0.5),
        (Method::Refutation, Basis::Refutation, general, 1.0),
        (Method::ZeroOne, Basis::ZeroOneLaw, particular, 0.5),
        (Method::Extrapolate, Basis::Extrapolation, "||P(x)||_x ~= 0.3; query P(A)", 0.3),
    ] {
        let limit = limit(text, method, 1000);
        assert_eq!((limit.verdict, limit.basis), (Verdict::Value, Some(basis)), "{limit:?}");
        assert!(limit.lower <= Some(value) && Some(value) <= limit.upper, "{limit:?}");
        // Only a proof has an interval of zero width.
        assert_eq!([limit.proved, limit.lower == limit.upper], [method != Method::Extrapolate; 2]);
    }
}

#[test]
fn a_forced_method_that_does_not_apply_says_why() {
    let theory = theory("query exists x f(x) = x");
    let Err(Error::DoesNotApply(why)) = limits(&theory, &by(Method::ZeroOne), &Budget::unlimited())
    else {
        panic!("the law does not cover functions");
    };
    assert!(why.message.contains("functions") && why.span.is_some(), "{why}");
}

#[test]
fn a_method_that_runs_out_of_its_share_gets_the_rest() {
    let queries = (0..12).map(|i| format!("R(A{i}, A{})", i + 1)).join(" <-> ");
    let text = format!("forall x, y (R(x, y) -> R(y, x)); query {queries}");
    let short = limit(&text, Method::ZeroOne, 1);
    assert!(short.notes.concat().contains("More time may help"), "{short:?}");
    // It needs more than its own share of this.
    assert_eq!(limit(&text, Method::ZeroOne, 200).estimate, Some(0.5));
}

#[test]
fn any_number_of_facts_about_a_free_relation_leave_another_atom_even() {
    let names = (0..200).map(|i| format!("A{i}")).join(", ");
    let facts = (0..1000).map(|i| format!("F(A{}, A{})", 2 + i % 198, i * i % 199)).join("; ");
    let limit = limit(&format!("distinct {names}; {facts}; query F(A1, A0)"), Method::Auto, 2000);
    assert_eq!((limit.estimate, limit.proved), (Some(0.5), true));
}

#[test]
fn relations_reach_maximum_entropy_and_a_vanishing_class_is_reported() {
    let text = "||Likes(x, y) | Kind(x)||_{x,y} ~= 0.8; ||Likes(x, y) | not Kind(x)||_{x,y} ~= 0.3; query Kind(Ann)";
    let limit = limit(text, Method::Maxent, 3000);
    assert_eq!((limit.estimate, limit.basis), (Some(0.0), Some(Basis::MaximumEntropy)));
    let warnings = describe(&theory(text), &Options::default(), &Budget::unlimited()).warnings;
    assert!(warnings[0].contains("Kind(x)") && limit.notes.contains(&warnings[0]), "{limit:?}");
}

#[test]
fn sorted_theories_have_proved_limits() {
    for (text, value, named) in [
        (
            "sort Person; sort Blood = {A, B, O}; declare blood(Person): Blood, Ulcer(Person)
             ||blood(p) = O||_p ~= 0.45; ||Ulcer(p) | blood(p) = O||_p ~= 0.2
             ||Ulcer(p) | blood(p) != O||_p ~= 0.1; Ulcer(Ann); query blood(Ann) = O",
            0.09 / 0.145,
            "",
        ),
        (
            "sort Person; sort Blood = {A, B, O}; declare blood(Person): Blood, Ulcer(Person)
             ||Ulcer(p) | blood(p) = O||_p ~= 0.2; blood(Ann) = O; query Ulcer(Ann)",
            0.2,
            "`blood(x) = O`",
        ),
        (
            "sort Person; sort Film = 50; declare Saw(Person, Film), Liked(Person, Film)
             ||Liked(p, f) | Saw(p, f)||_{p,f} ~= 0.7; Saw(Ann, Heat); query Liked(Ann, Heat)",
            0.7,
            "Saw(",
        ),
        ("sort Person; sort Film = 4; declare Heat: Film, Ran: Film; query Heat = Ran", 0.25, ""),
        (
            "sort Person; sort City; declare Visits(Person, City), Big(City)
             ||Visits(p, c) | Big(c)||_{p,c} ~= 0.3; Big(Rome); query Visits(Ann, Rome)",
            0.3,
            "Big(",
        ),
    ] {
        let limit = limit(text, Method::Auto, 3000);
        assert!(
            limit.proved && (limit.estimate.unwrap() - value).abs() < 1e-6,
            "{text}: {limit:?}"
        );
        assert!(limit.explanation.concat().contains(named), "{text}: {limit:?}");
    }
}

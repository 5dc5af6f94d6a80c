//! Limits of sorted theories, against values that were derived apart from the program.

use std::time::Duration;

use itertools::Itertools;
use worlds_limit::{Options, Verdict};

use super::{theory, try_limits};

const VIEWERS: &str = "sort User; declare Likes(User, Film)";

fn assert_proved(text: &str, expected: &[f64]) {
    let options = Options { effort: Duration::from_secs(3), ..Options::default() };
    let limits = try_limits(&theory(text), &options).unwrap();
    for (limit, expected) in limits.iter().zip_eq(expected) {
        let is_close = limit.estimate.is_some_and(|found| (found - expected).abs() < 1e-6);
        assert!(is_close && limit.proved, "{text}\n{limit:?} is not {expected}");
    }
}

#[test]
fn names_of_a_numbered_sort_coincide_as_often_as_its_size_allows() {
    for films in [1, 2, 1000] {
        let same = 1.0 / f64::from(films);
        assert_proved(
            &format!(
                "sort Film = {films}; {VIEWERS}; ||Likes(u, A)||_u ~= 0.3
                 query A = B; query Likes(C, B)"
            ),
            &[same, 0.3 * same + 0.5 * (1.0 - same)],
        );
    }
}

#[test]
fn a_stated_share_of_a_numbered_sort_takes_part_in_statistics_of_pairs() {
    for horrors in [3, 15] {
        let same = 1.0 / f64::from(horrors);
        assert_proved(
            &format!(
                "sort Film = {horrors} * 10 / 3; {VIEWERS}; ||Horror(f)||_f ~= 0.3
                 ||Likes(u, f) | Horror(f)||_{{u,f}} ~= 0.8; Horror(X) and Horror(Y)
                 query X = Y; query Likes(A, X) and Likes(A, Y); query Likes(A, Z)"
            ),
            &[same, 0.8 * same + 0.64 * (1.0 - same), 0.3 * 0.8 + 0.7 * 0.5],
        );
    }
}

#[test]
fn a_costly_class_of_a_numbered_sort_is_as_small_as_it_can_be() {
    let costly = format!("sort Film = 8; {VIEWERS}; ||Likes(u, f) | Horror(f)||_{{u,f}} ~= 0.8");
    assert_proved(&format!("{costly}; query Horror(X)"), &[0.0]);
    assert_proved(
        &format!("{costly}; Horror(Y); query Horror(X); query Likes(A, X)"),
        &[0.125, 0.125 * 0.8 + 0.875 * 0.5],
    );
}

#[test]
fn a_finite_sort_has_no_witness_for_everybody() {
    assert_proved(
        &format!(
            "sort Film = 3; {VIEWERS}; query forall u exists f Likes(u, f)
             query forall f exists u Likes(u, f); query exists f Likes(A, f)"
        ),
        &[0.0, 1.0, 7.0 / 8.0],
    );
}

#[test]
fn attributes_and_predicates_of_listed_sorts_combine() {
    let colours = "sort P; sort Colour = {R, G, B}; declare colour(P): Colour";
    assert_proved(
        &format!("{colours}; ||Warm(colour(p))||_p ~= 0.6; query Warm(R); query Warm(colour(A))"),
        &[2.0 / 3.0, 0.6],
    );
    assert_proved(
        &format!("{colours}; exists c ||colour(p) = c||_p ~= 0.7; query colour(A) = colour(C)"),
        &[0.49 + 2.0 * 0.15 * 0.15],
    );
}

#[test]
fn a_share_that_a_numbered_sort_cannot_have_is_inconsistent() {
    let text =
        format!("sort Film = 10; {VIEWERS}; ||H(f)||_{{f in Film}} ~= 0.25; query Likes(A, X)");
    let limits = try_limits(&theory(&text), &Options::default()).unwrap();
    assert_eq!(limits[0].verdict, Verdict::Inconsistent);
}

//! Large relational knowledge bases, against Bayes' rule.

use itertools::Itertools;
use worlds_limit::Options;

use super::{theory, try_limits};

/// The proved belief in each query.
fn proved(text: &str) -> Vec<f64> {
    let limits = try_limits(&theory(text), &Options::default()).unwrap();
    let value = |limit: &worlds_limit::Limit| limit.estimate.filter(|_| limit.proved);
    limits.iter().map(|limit| value(limit).unwrap_or_else(|| panic!("{limit:?}"))).collect()
}

fn assert_close(found: &[f64], expected: impl IntoIterator<Item = f64>) {
    for (found, expected) in found.iter().zip_eq(expected) {
        assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
    }
}

/// A class of share 0.2, whose members have `R` to 0.6 of all elements, and the others to 0.1.
fn sender(k: usize) -> String {
    format!(
        "||P{k}(x)||_x ~= 0.2; ||R{k}(x, y) | P{k}(x)||_{{x,y}} ~= 0.6
         ||R{k}(x, y) | not P{k}(x)||_{{x,y}} ~= 0.1; R{k}(A, B)"
    )
}

#[test]
fn relations_that_share_only_names_are_solved_apart() {
    let known = (0..20).map(sender).join(";");
    let found = proved(&format!("{known}; query P3(A); query R5(A, C); query P1(A) or R2(A, C)"));
    assert_close(&found, [0.6, 0.4, 1.0 - 0.4 * 0.6]);
}

#[test]
fn names_that_one_relation_makes_equal_are_equal_for_the_others() {
    for tie in ["forall x, y (S(x, y) -> x = y); S(A, C); S(B, B)", "S(A, B) and A = C"] {
        assert_close(&proved(&format!("{}; {tie}; query P0(C)", sender(0))), [0.6]);
    }
}

#[test]
fn a_chain_of_ten_predicates_is_solved_as_a_whole() {
    let link = |k| format!("||P{k}(x)||_x ~= 0.2; ||P{k}(x) | P{}(x)||_x ~= 0.6", k - 1);
    let found = proved(&format!("{}; {}; query P9(A)", sender(0), (1..10).map(link).join(";")));
    // Each link of the Markov chain halves the distance from the share.
    assert_close(&found, [0.2 + 0.4 * 0.5f64.powi(9)]);
}

#[test]
fn every_name_on_a_long_path_gets_a_proved_belief() {
    let facts = (1..300).map(|k| format!("Friend(P{}, P{k}); query Smokes(P{k})", k - 1)).join(";");
    let found = proved(&format!(
        "forall x, y (Friend(x, y) -> Friend(y, x)); ||Smokes(x)||_x ~= 0.5
         ||Friend(x, y) | Smokes(x) <-> Smokes(y)||_{{x,y}} ~= 0.3
         ||Friend(x, y) | not (Smokes(x) <-> Smokes(y))||_{{x,y}} ~= 0.1; Smokes(P0); {facts}"
    ));
    assert_close(&found, (1..300).map(|k| 0.5 + 0.5 * 0.5f64.powi(k)));
}

#[test]
fn equal_blocks_of_a_listed_sort_follow_bayes_rule() {
    for (kinds, count) in
        [("K1, K2, K3", 3.0), ("K1, K2, K3, K4", 4.0), ("K1, K2, K3, K4, K5", 5.0)]
    {
        let found = proved(&format!(
            "sort Person; sort Kind = {{{kinds}}}; declare t(Person): Kind
             forall k: ||t(x) = k||_x ~= 1/{count}; ||F(x, y) | t(x) = t(y)||_{{x,y}} ~= 0.3
             ||F(x, y) | t(x) != t(y)||_{{x,y}} ~= 0.1; F(A, B); query t(A) = t(B)"
        ));
        assert_close(&found, [0.3 / (0.3 + 0.1 * (count - 1.0))]);
    }
}

#[test]
fn a_constant_of_a_listed_sort_may_select_a_statistic() {
    for count in [4, 7] {
        let members = (0..count).map(|k| format!("K{k}")).join(", ");
        let found = proved(&format!(
            "sort Person; sort Kind = {{{members}}}; declare Usual: Kind, t(Person): Kind
             ||t(x) = Usual||_x ~= 0.6; t(A) = K0; query Usual = K0; query Usual = K1"
        ));
        assert_close(&found, [0.6, 0.4 / f64::from(count - 1)]);
    }
}

#[test]
fn a_function_with_named_values_is_an_attribute() {
    let found = proved(
        "forall x (blood(x) = A or blood(x) = B or blood(x) = AB or blood(x) = O)
         distinct A, B, AB, O; ||blood(x) = O||_x ~= 0.45; ||blood(x) = A||_x ~= 0.4
         ||Ulcer(x) | blood(x) = O||_x ~= 0.2; ||Ulcer(x) | blood(x) != O||_x ~= 0.1
         Ulcer(Ann); query blood(Ann) = O; query blood(Bob) = B",
    );
    assert_close(&found, [0.09 / (0.09 + 0.055), 0.075]);
}

#[test]
fn birthdays_are_independent_unless_the_people_may_be_one() {
    let year = "sort Person; sort Day = 365; declare born(Person): Day";
    let shared = "query born(A) = born(B) or born(A) = born(C) or born(B) = born(C)";
    let found = proved(&format!("{year}; A != B; {shared}"));
    assert_close(&found, [1.0 - 364.0 * 363.0 / (365.0 * 365.0)]);
    let same = format!("{}; A = B; query born(A) = born(B)", year.replace("365", "3"));
    assert_close(&proved(&same), [1.0]);
}

#[test]
fn a_chain_of_exceptions_about_pairs_has_large_worlds() {
    let found = proved(
        "||R(x, y) | P0(x)||_{x,y} ~= 1; ||R(x, y) | P1(x)||_{x,y} ~= 0
         ||R(x, y) | P2(x)||_{x,y} ~= 1; ||R(x, y) | P3(x)||_{x,y} ~= 0
         forall x ((P3(x) -> P2(x)) and (P2(x) -> P1(x)) and (P1(x) -> P0(x)))
         P3(A); query R(A, B)",
    );
    assert_close(&found, [0.0]);
}

#[test]
fn a_list_of_values_is_cited_wherever_it_is_used() {
    let find = |rest| {
        let text = format!("forall x (f(x) = A or f(x) = B); f(C) = D; {rest}");
        try_limits(&theory(&text), &Options::default()).unwrap().remove(0)
    };
    let clash = find("D != A; D != B; query P(C)").notes.concat();
    assert!(clash.contains("takes line 1 for granted"), "{clash}");
    let reasons = find("query D = A or D = B").explanation.concat();
    assert!(reasons.contains("line 1 for granted") && !reasons.contains("Irrelevant"), "{reasons}");
}

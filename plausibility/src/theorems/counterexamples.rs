//! The smallest cases in which something fails.

use super::*;
use crate::measure::defaults::{is_irrelevant, satisfies};
use crate::measure::independence::{strong, weak, weak_families};

fn equating(size: usize, equal: &[(&str, &str)]) -> Order {
    let both = equal.iter().flat_map(|(a, b)| [(event(a), event(b)), (event(b), event(a))]);
    Order::least(size, &both.collect_vec()).unwrap()
}

fn counterexample(measure: &dyn Measure, property: Property) -> Vec<Witness> {
    let Check::Fails(found) = Checker::new(measure).check(property) else { panic!("{property:?}") };
    found.0.into_iter().map(|(_, witness)| witness).collect()
}

fn witnesses<const N: usize>(events: [&str; N]) -> [Witness; N] {
    events.map(|worlds| Witness::Event(event(worlds)))
}

#[test]
fn decomp_is_stronger_than_its_equality_form() {
    let order = Order::least(3, &[(event("a"), event("b"))]).unwrap();
    assert!(has(&order, &[DecompEq]));
    assert_eq!(counterexample(&order, Decomp), witnesses(["c", "a", "c", "b"]));
}

#[test]
fn the_sum_need_not_be_associative_footnote_4() {
    let order = equating(4, &[("abc", "d"), ("ab", "ac")]).decomposable().unwrap();
    assert!(has(&order, &[Decomp]));
    assert_eq!(counterexample(&order, AssociativeSum).len(), 4);
    assert_ne!(order.compare(event("bd"), event("cd")), Comparison::Equal);
}

#[test]
fn belief_and_necessity_need_not_decompose_or_be_qualitative() {
    let belief = BeliefFunction::new(2, vec![(event("ab"), RBig::ONE)]).unwrap();
    let necessity =
        Dual(Box::new(Possibility::new(numbers(&[1, 1], 1), PossibilityRule::Min).unwrap()));
    for measure in [&belief as &dyn Measure, &necessity] {
        assert!(!has(measure, &[DecompEq]));
        assert_eq!(counterexample(measure, A3), witnesses(["b", "a"]));
    }
}

#[test]
fn theorem_3_5_is_false_as_stated() {
    assert!(Extension::new(1, &[]).is_err());
    assert!(Extension::new(2, &[(1, 2)]).is_err());
}

#[test]
fn a_product_does_not_give_c1_theorem_3_7() {
    let measure = Possibility::new(numbers(&[1, 2], 2), PossibilityRule::Min).unwrap();
    let odd = event("a").given(event("a"));
    let value =
        |x| if x == odd { measure.value(odd.event) } else { measure.value_given(x) }.unwrap();
    let least = |x: Value, y: Value| if x.at_most(&y) { x } else { y };
    for (a, b, c) in triples(measure.whole()) {
        assert_eq!(value((a & b).given(c)), least(value(a.given(b & c)), value(b.given(c))));
    }
    assert!(!has(&ConditionalOrder::new(2, |x, y| value(x).at_most(&value(y))).unwrap(), &[C1]));
}

#[test]
fn usual_conditioning_compares_more_than_fractions_do() {
    let (measure, x, y) =
        (probability(&[1, 2, 4]), event("a").given(event("ab")), event("b").given(event("bc")));
    assert_eq!(measure.compare_given(x, y), Comparison::Equal);
    assert_eq!(Minimal(Box::new(measure)).compare_given(x, y), Comparison::Incomparable);
}

#[test]
fn the_min_rule_makes_independence_asymmetric_example_3_9() {
    for degrees in [&[1, 2, 3, 4][..], &[1, 2, 4]] {
        let measure = Possibility::new(numbers(degrees, 4), PossibilityRule::Min).unwrap();
        let [a, b, c] = ["a", "ab", "abc"].map(event);
        let values = [a.given(b & c), a.given(c), b.given(c), b.given(a & c)];
        assert_eq!(
            values.map(|x| measure.value_given(x).unwrap().to_string()),
            ["0.25", "0.25", "0.5", "1"]
        );
        assert!(strong(&measure, a, b, c) && !strong(&measure, b, a, c));
    }
}

#[test]
fn proposition_4_1_needs_a_condition_that_is_not_null() {
    let (measure, whole) = (probability(&[1]), event("a"));
    let order = ConditionalOrder::of(&measure).unwrap();
    let is_top_then_bottom = |(a, b, c): (Event, Event, Event)| {
        order.at_most_given(whole.given(whole), a.given(b & c)) && order.is_null(b & c)
    };
    assert!(
        strong(&measure, whole, Event::EMPTY, whole) && !triples(whole).any(is_top_then_bottom)
    );
}

#[test]
fn c4_as_printed_fails_for_a_fair_coin() {
    let (coin, whole, a) = (probability(&[1, 1]), event("ab"), event("a"));
    let equal = |x: Given, y: Given| coin.compare_given(x, y) == Comparison::Equal;
    // A = C = C' = W and B = A' = B' = a meet its premises, and Pl(A|B,C) is not Pl(A'|C').
    assert!(
        equal((whole & a).given(whole), a.given(whole)) && equal(whole.given(whole), a.given(a))
    );
    assert!(!equal(whole.given(a), a.given(whole)) && has(&coin, &[C4Eq]));
}

#[test]
fn weak_independence_is_not_symmetric() {
    let (measure, a, ab) = (probability(&[1, 2, 2]), [event("a")], [event("ab")]);
    assert!(weak_families(&measure, &a, &ab, &[]) && !weak_families(&measure, &ab, &a, &[]));
}

#[test]
fn probability_is_not_qualitative() {
    let (uniform, whole) = (probability(&[1, 1, 1]), event("abc"));
    assert_eq!(
        ["ab", "ac", "a"].map(|b| satisfies(&uniform, whole, event(b))),
        [true, true, false]
    );
    assert_eq!(counterexample(&uniform, A2), witnesses(["c", "b", "a"]));
}

#[test]
fn irrelevance_is_not_weak_independence() {
    let (lone, none) = (probability(&[1]), Event::EMPTY);
    assert!(
        weak(&lone, &[none], none, event("a")) && !is_irrelevant(&lone, none, event("a"), none)
    );
    let (coin, [a, b, c]) = (probability(&[1, 1]), ["a", "b", "ab"].map(event));
    assert!(is_irrelevant(&coin, b, c, a) && !weak(&coin, &[a], b, c));
    let (partial, [a, b, c]) = (equating(4, &[("ab", "cd")]), ["ab", "ac", "abcd"].map(event));
    assert!(
        [a, c - a].iter().all(|&a| is_irrelevant(&partial, b, c, a)) && !weak(&partial, &[a], b, c)
    );
}

#[test]
fn checks_refuse_what_they_cannot_list() {
    for (size, last, first_refused) in
        [(5, G1, None), (6, C2, Some(G1)), (8, A3, Some(C1)), (9, A1, Some(A1))]
    {
        let measure = probability(&vec![1; size]);
        let is_refused =
            |property| matches!(Checker::new(&measure).check(property), Check::Refused(_));
        assert_eq!(is_refused(last), size == 9);
        assert!(first_refused.is_none_or(is_refused));
    }
}

//! Conditionings other than the usual ones.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::measure::fractions::product_at_most;

/// The least standard conditioning of `order` that equates some values under different conditions.
fn equated(order: &Order, rng: &mut ChaCha8Rng) -> ConditionalOrder {
    let items = ConditionalOrder::items(order.size()).unwrap();
    let is_bottom = |x: &Given| order.is_null(x.joint());
    let is_top = |x: &Given| !is_bottom(x) && order.at_most(x.condition, x.joint());
    let is_forced = |(x, y): &(&Given, &Given)| {
        is_bottom(x)
            || is_top(y)
            || x.condition == y.condition && order.at_most(x.joint(), y.joint())
    };
    let mut related = iproduct!(&items, &items).filter(is_forced).collect_vec();
    let inner = items.iter().filter(|x| !is_bottom(x) && !is_top(x)).collect_vec();
    for _ in 0..rng.random_range(0..6) {
        if let Some((&x, &y)) = inner.choose(rng).zip(inner.choose(rng)) {
            related.extend([(x, y), (y, x)]);
        }
    }
    let index = |x: Given| ConditionalOrder::index(order.size(), x);
    let table =
        Preorder::least(items.len(), related.into_iter().map(|(x, y)| (index(*x), index(*y))));
    ConditionalOrder::new(order.size(), |x, y| table.at_most(index(x), index(y))).unwrap()
}

#[test]
fn the_results_on_independence_hold_however_values_are_equated() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let mut seen = HashSet::new();
    for _ in worlds_testing::seeds(1000) {
        let order = equated(ORDERS.choose(rng).unwrap(), rng);
        if has(&order, &[C1]) {
            let product = Operation::product(&order);
            let determined = product.is_determined().is_none();
            assert!(!determined || product.is_multiplicative().is_none(), "Theorem 3.7");
            seen.insert((determined, check_independence(&order)));
        }
    }
    assert_eq!(seen.len(), 3, "the premises held in some cases and failed in others");
}

#[test]
fn private_copies_have_c1_and_compare_nothing_across_conditions() {
    for order in ORDERS.iter().step_by(11) {
        assert!(has(&ConditionalOrder::private(order).unwrap(), &[C1]));
    }
    let private = ConditionalOrder::private(&probability(&[1, 1, 1])).unwrap();
    let [x, y] = ["ab", "ac"].map(|on| event("a").given(event(on)));
    assert_eq!(private.compare_given(x, y), Comparison::Incomparable);
}

#[test]
fn the_total_product_extends_the_fractions_and_determines_conditioning() {
    for order in ORDERS.iter().step_by(97) {
        let items = ConditionalOrder::items(order.size()).unwrap();
        let items = items.into_iter().filter(|x| x.event.is_within(x.condition)).collect_vec();
        let le = |x: &[Given], y: &[Given]| product_at_most(order, x, y);
        for (&x, &y) in iproduct!(&items, &items) {
            assert_eq!(le(&[x], &[y]), order.at_most_given(x, y));
            if x.condition == y.event {
                let chained = [x.event.given(y.condition)];
                assert!(le(&[x, y], &chained) && le(&chained, &[y, x]));
            }
        }
    }
}

#[test]
fn strong_independence_of_families_gives_weak() {
    let measure = probability(&[1, 2, 3, 6]);
    let mut independent = 0;
    for (a, b, c) in triples(measure.whole()) {
        if independence::strong_families(&measure, &[a], &[b], &[c]) {
            assert!(independence::weak_families(&measure, &[a], &[b], &[c]));
            independent += 1;
        }
    }
    assert!(
        independent > 0
            && independence::strong_families(&measure, &[event("ab")], &[event("ac")], &[])
    );
}

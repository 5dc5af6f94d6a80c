//! The results of "Plausibility Measures: A User's Guide", under its numbers, on every small case.
//! Where one is false as printed, the counterexample and the repair are both here.

mod census;
mod conditioning;
mod counterexamples;
mod instances;

use std::collections::HashSet;
use std::sync::LazyLock;

use dashu::rational::RBig;
use itertools::{Itertools, iproduct};

use crate::check::{Check, Checker, Operation, Property, Property::*, Witness};
use crate::measure::preorder::Preorder;
use crate::measure::*;

const KLM: [Property; 5] = [Reflexivity, RightWeakening, And, Or, CautiousMonotony];
const GRAPHOID: [Property; 4] = [G1, G2, G3, G4];

/// `ab` is the event of worlds 0 and 1.
fn event(worlds: &str) -> Event {
    worlds.bytes().map(|world| usize::from(world - b'a')).collect()
}

fn pairs(whole: Event) -> impl Iterator<Item = (Event, Event)> + Clone {
    iproduct!(whole.subsets(), whole.subsets())
}

fn triples(whole: Event) -> impl Iterator<Item = (Event, Event, Event)> {
    iproduct!(whole.subsets(), whole.subsets(), whole.subsets())
}

fn has(measure: &dyn Measure, properties: &[Property]) -> bool {
    let checker = Checker::new(measure);
    properties.iter().all(|&property| checker.check(property) == Check::Holds)
}

fn numbers(numerators: &[u8], denominator: u8) -> Vec<RBig> {
    numerators.iter().map(|&n| RBig::from(n) / RBig::from(denominator)).collect()
}

fn probability(weights: &[u8]) -> Probability {
    Probability::new(numbers(weights, 1)).unwrap()
}

/// Every preorder on `items` that has the pairs `given`, and for which `allowed` is true. It must
/// stay false as pairs are added.
fn preorders(
    items: usize,
    given: Vec<(usize, usize)>,
    allowed: impl Fn(&Preorder) -> bool,
) -> Vec<Vec<(usize, usize)>> {
    let (mut seen, mut found, mut open) = (HashSet::new(), Vec::new(), vec![given]);
    while let Some(pairs) = open.pop() {
        let order = Preorder::least(items, pairs.iter().copied());
        if allowed(&order) && seen.insert(order.clone()) {
            let missing = iproduct!(0..items, 0..items).filter(|&(a, b)| !order.at_most(a, b));
            open.extend(missing.map(|pair| [&pairs[..], &[pair]].concat()));
            found.push(pairs);
        }
    }
    found
}

/// Every order with A1 on the events of 1, 2 and 3 worlds.
static ORDERS: LazyLock<Vec<Order>> = LazyLock::new(|| {
    let orders = (1..=3).flat_map(|size| {
        let events = 1 << size;
        let inclusions = iproduct!(0..events, 0..events).filter(|(a, b)| a & !b == 0).collect();
        preorders(events, inclusions, |order| !order.at_most(events - 1, 0)).into_iter().map(
            move |pairs| {
                let pairs = pairs.into_iter().map(|(a, b)| (Event(a as u64), Event(b as u64)));
                Order::least(size, &pairs.collect_vec()).unwrap()
            },
        )
    });
    orders.collect()
});

/// Proposition 4.1, repaired, Proposition 4.2 and Theorem 4.3. Tells whether the last applied.
fn check_independence(order: &ConditionalOrder) -> bool {
    use independence::strong;
    let (whole, checker) = (order.whole(), Checker::new(order));
    let holds = |property| checker.check(property) == Check::Holds;
    let [determined, cancels, crosses, sums] = [C2Eq, C3Eq, C4Eq, DecompCEq].map(holds);
    let class = |event: Event, condition| order.class(event.given(condition));
    let times = triples(whole).map(|(a, b, c)| ((class(a, b & c), class(b, c)), class(a & b, c)));
    let times: rustc_hash::FxHashMap<_, _> = times.collect();
    for (a, b, c) in triples(whole) {
        let independent = strong(order, a, b, c);
        if determined && !order.is_null(b & c) {
            let factorises = times.get(&(class(a, c), class(b, c))) == Some(&class(a & b, c));
            assert!(!independent || factorises, "4.1(a)");
            assert!(!cancels || independent == factorises, "4.1(b)");
        }
        if sums && independent {
            let mut others = (whole - a).subsets().filter(|&other| strong(order, other, b, c));
            assert!(others.all(|other| strong(order, a | other, b, c)), "4.1(c)");
        }
        assert!(!(determined && crosses) || independent == strong(order, b, a, c), "4.2");
    }
    let applies = determined && crosses && sums;
    assert!(!applies || GRAPHOID.into_iter().all(holds), "4.3");
    applies
}

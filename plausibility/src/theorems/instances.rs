//! The instances and constructions, on every small case.

use super::*;
use crate::measure::defaults::satisfies;

/// The lists of 2 to 4 numbers up to 4, but for the order of the worlds.
fn grid() -> impl Iterator<Item = Vec<u8>> {
    (2..=4).flat_map(|size| (0..=4).combinations_with_replacement(size))
}

fn ranks(numbers: &[u8], infinite: u8) -> Vec<Rank> {
    numbers
        .iter()
        .map(|&n| if n == infinite { Rank::Infinite } else { Rank::Finite(n.into()) })
        .collect()
}

/// The table of section 3.2: `plus` is ⊕ and `times` is ⊗. Tells whether C4= holds.
fn check_numeric(
    measure: &dyn Measure,
    plus: fn(Value, Value) -> Value,
    times: fn(Value, Value) -> Value,
) -> bool {
    let value = |event: Event, on| measure.value_given(event.given(on)).unwrap();
    for (a, b, c) in triples(measure.whole()).filter(|&(a, b, c)| a.is_within(b) && b.is_within(c))
    {
        assert_eq!(value(b, c), plus(value(a, c), value(b - a, c)));
        assert_eq!(value(a, c), times(value(a, b), value(b, c)));
    }
    let order = ConditionalOrder::of(measure).unwrap();
    assert!(has(&order, &[C1, C2, C3, DecompC, LocalDecomp, AssociativeProduct]));
    assert_eq!(Operation::product(&order).is_multiplicative(), None);
    check_independence(&order)
}

fn number(value: Value) -> RBig {
    let Value::Numbers(mut numbers) = value else { panic!("{value} is a rank") };
    numbers.remove(0)
}

fn greater(x: Value, y: Value) -> Value {
    if x.at_most(&y) { y } else { x }
}

fn product(x: Value, y: Value) -> Value {
    (number(x) * number(y)).into()
}

#[test]
fn probabilities() {
    for measure in grid().filter_map(|weights| Probability::new(numbers(&weights, 1)).ok()) {
        assert!(check_numeric(&measure, |x, y| (number(x) + number(y)).into(), product));
        assert!(has(&measure, &[QualitativeProbability, SelfDual]));
    }
}

#[test]
fn possibilities_under_both_rules() {
    let mut failures = Vec::new();
    for degrees in grid().filter(|degrees| degrees.contains(&4)).map(|degrees| numbers(&degrees, 4))
    {
        let [by_product, by_min] = [PossibilityRule::Product, PossibilityRule::Min]
            .map(|rule| Possibility::new(degrees.clone(), rule).unwrap());
        assert!(check_numeric(&by_product, greater, product) && has(&by_product, &[Qualitative]));
        if !check_numeric(&by_min, greater, |x, y| number(x).min(number(y)).into()) {
            failures.push((degrees.len(), has(&by_min, &GRAPHOID)));
        }
    }
    assert_eq!(failures[0].0, 3, "the min rule lacks C4= from 3 worlds on");
    assert!(failures.contains(&(4, false)));
}

#[test]
fn rankings() {
    let add = |x, y| match (x, y) {
        (Value::Rank(Rank::Finite(x)), Value::Rank(Rank::Finite(y))) => {
            Value::Rank(Rank::Finite(x + y))
        }
        _ => Value::Rank(Rank::Infinite),
    };
    for measure in grid().filter_map(|numbers| Ranking::new(ranks(&numbers, 4)).ok()) {
        assert!(check_numeric(&measure, greater, add) && has(&measure, &[Qualitative]));
    }
}

#[test]
fn preference_orders_satisfy_what_their_best_worlds_do() {
    let mut count = 0;
    for size in 1..=4 {
        for preferred in preorders(size, Vec::new(), |order| order.classes() == size) {
            let closed = Preorder::least(size, preferred.iter().copied());
            let measure = Preference::new(size, &preferred).unwrap();
            assert!(has(&measure, &[A1, Decomp, A2, A3]));
            for (a, b) in pairs(measure.whole()) {
                let is_beaten = |w, by: Event| by.worlds().any(|v| v != w && closed.at_most(v, w));
                assert_eq!(measure.at_most(a, b), a.worlds().all(|w| b.has(w) || is_beaten(w, b)));
                assert_eq!(
                    satisfies(&measure, a, b),
                    a.worlds().all(|w| b.has(w) || is_beaten(w, a))
                );
            }
            count += 1;
        }
    }
    assert_eq!(count, 242);
}

#[test]
fn a_ppd_satisfies_the_defaults_of_its_ranking() {
    let lists = (1..=4).flat_map(|size| std::iter::repeat_n(0..4, size).multi_cartesian_product());
    for ranking in lists.filter_map(|numbers| Ranking::new(ranks(&numbers, 3)).ok()) {
        let ppd = Ppd(ranking.clone());
        assert!(has(&ppd, &[A1, Decomp, A2, A3]));
        assert!(
            pairs(ppd.whole()).all(|(a, b)| satisfies(&ppd, a, b) == satisfies(&ranking, a, b))
        );
    }
    let ppd = Ppd(Ranking::new(ranks(&[0, 0], 3)).unwrap());
    assert_eq!(ppd.compare(event("a"), event("b")), Comparison::Incomparable);
}

#[test]
fn a_set_of_probabilities_decomposes_and_its_lower_envelope_need_not() {
    for [p, q] in [[&[1, 2, 3], &[3, 2, 1]], [&[1, 0, 0], &[0, 1, 1]], [&[1, 1, 2], &[4, 1, 0]]] {
        let set = Probabilities::new(vec![probability(p), probability(q)]).unwrap();
        assert!(has(&set, &[Decomp]) && !has(&set, &[Total]));
    }
    assert!(!has(&Fuzzy::new(2, Vec::new()).unwrap(), &[A3]), "the least of two point masses");
}

#[test]
fn duals() {
    let belief =
        BeliefFunction::new(3, vec![(event("a"), 1.into()), (event("ab"), 3.into())]).unwrap();
    assert_eq!(Dual(Box::new(belief)).value(event("bc")).unwrap().to_string(), "0.75");
    let possibility = Possibility::new(numbers(&[4, 1], 4), PossibilityRule::Min).unwrap();
    let necessity = Dual(Box::new(possibility));
    assert_eq!(["a", "b"].map(|e| necessity.value(event(e)).unwrap().to_string()), ["0.75", "0"]);
    for order in ORDERS.iter().step_by(7) {
        let dual = Order::of(&Dual(Box::new(order.clone()))).unwrap();
        assert_eq!(dual == *order, has(order, &[SelfDual]));
        assert_eq!(Order::of(&Dual(Box::new(dual))).unwrap(), *order);
    }
}

#[test]
fn the_minimal_decomposable_extension_theorem_3_5_repaired() {
    let mut count = 0;
    for size in 1..=4 {
        let (bottom, top) = (size, size + 1);
        let bounds = (0..size).flat_map(|world| [(bottom, world), (world, top)]).collect();
        let events =
            (0..size).map(Event::of).chain([Event::EMPTY, Event::whole(size)]).collect_vec();
        for given in preorders(size + 2, bounds, |order| !order.at_most(top, bottom)) {
            let values = Preorder::least(size + 2, given.iter().copied());
            let related = given.iter().map(|&(a, b)| (events[a], events[b])).collect_vec();
            let least = Order::least(size, &related).and_then(Order::decomposable).ok();
            let extends = |order: &Order| {
                Preorder::new(size + 2, |a, b| order.at_most(events[a], events[b])) == values
            };
            let built = Extension::new(size, &given).ok().map(|e| Order::of(&e).unwrap());
            assert_eq!(built, least.filter(extends), "{given:?}");
            count += 1;
        }
    }
    assert_eq!(count, 819);
}

#[test]
fn the_total_sum_of_an_extension_is_monotonic_and_additive() {
    // World 0 is below world 1, world 2 is apart, and world 3 has ⊥.
    let extension = Extension::new(4, &[(0, 1), (3, 4)]).unwrap();
    let sums = (0..=3).flat_map(|terms| (0..4).combinations_with_replacement(terms)).collect_vec();
    let (top, le) = ([0, 1, 2], |a: &[usize], b: &[usize]| extension.sum_at_most(a, b));
    for (a, b) in iproduct!(&sums, &sums).filter(|(a, b)| le(a, b)) {
        assert!(le(a, &top) && le(&[&a[..], &[3]].concat(), a));
        assert!(sums.iter().all(|c| le(&[&a[..], c].concat(), &[&b[..], c].concat())));
    }
    assert!(le(&[0, 0], &[0, 1]) && !le(&[0, 0], &[1]) && le(&[2, 2, 2, 2], &[1, 1, 2]));
}

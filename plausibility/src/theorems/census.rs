//! Every order on the events of up to three worlds.

use super::*;
use crate::measure::defaults::{believes, is_irrelevant, satisfies};

#[test]
fn the_census() {
    let rows: [(&[Property], [usize; 2]); 14] = [
        (&[A1], [12, 4675]),
        (&[Total], [11, 1783]),
        (&[SelfDual], [6, 185]),
        (&[DecompEq], [9, 1867]),
        (&[Decomp], [9, 895]),
        (&[Decomp, Total], [8, 222]),
        (&[QualitativeProbability], [5, 43]),
        (&[A2], [12, 688]),
        (&[A3], [11, 4269]),
        (&[Qualitative], [11, 642]),
        (&KLM, [11, 642]),
        (&[A2, A3, Decomp], [9, 191]),
        (&[A2, A3, Total], [10, 428]),
        (&[A2, A3, RationalMonotony], [11, 573]),
    ];
    let with =
        |size, properties| ORDERS.iter().filter(move |o| o.size() == size && has(*o, properties));
    for (properties, [two, three]) in &rows {
        assert_eq!(
            [1, 2, 3].map(|size| with(size, *properties).count()),
            [1, *two, *three],
            "{properties:?}"
        );
    }
    let defaults =
        |order: &Order| pairs(order.whole()).map(|(a, b)| satisfies(order, a, b)).collect_vec();
    assert_eq!(
        [1, 2, 3].map(|size| with(size, &[Qualitative]).map(defaults).unique().count()),
        [1, 5, 34]
    );
}

#[test]
fn decomposition_theorem_3_2_and_lemma_3_3() {
    for order in ORDERS.iter() {
        let splits = pairs(order.whole()).filter(|&(a, b)| (a & b).is_empty());
        let carries = |related: &dyn Fn(Event, Event) -> bool| {
            iproduct!(splits.clone(), splits.clone())
                .all(|((a, b), (c, d))| !(related(a, c) && related(b, d)) || related(a | b, c | d))
        };
        let decomp = carries(&|a, b| order.at_most(a, b));
        let decomp_eq = carries(&|a, b| order.compare(a, b) == Comparison::Equal);
        let sum = Operation::sum(order);
        let laws =
            [sum.is_determined(), sum.is_commutative(), sum.is_monotonic(), sum.is_additive()];
        assert_eq!(decomp_eq, laws[0].is_none());
        assert_eq!(decomp, laws.iter().all(Option::is_none));
        assert!(
            !decomp || decomp_eq && sum.is_associative().is_none(),
            "footnote 4 needs 4 worlds"
        );
        assert!(!decomp_eq || has(order, &[A3]), "Lemma 3.3 and footnote 9");
        assert!(decomp || !has(order, &[QualitativeProbability]));
    }
}

#[test]
fn formal_fractions_theorem_3_8() {
    for order in ORDERS.iter() {
        let fractions = ConditionalOrder::of(order).unwrap();
        assert!(has(&fractions, &[C1, C2, C3, C4Eq]));
        assert_eq!(has(&fractions, &[DecompC]), has(order, &[Decomp]));
        assert_eq!(check_independence(&fractions), has(order, &[DecompEq]));
    }
    assert!(ORDERS.iter().any(|order| !has(order, &GRAPHOID)), "without DECOMPc=");
}

#[test]
fn the_klm_properties_are_a2_and_a3() {
    for order in ORDERS.iter() {
        let a2 = has(order, &[A2]);
        assert!(has(order, &[Reflexivity, RightWeakening]));
        assert_eq!(has(order, &[And]), a2);
        assert_eq!(has(order, &KLM), a2 && has(order, &[A3]));
        let mut cases = triples(order.whole())
            .filter(|&(a, b, e)| believes(order, a, e) && believes(order, b, e));
        assert_eq!(cases.all(|(a, b, e)| believes(order, a & b, e)), a2);
    }
}

#[test]
fn weak_independence_gives_irrelevance_and_conversely_on_three_worlds() {
    for order in ORDERS.iter() {
        for (a, b, c) in
            triples(order.whole()).filter(|&(a, b, c)| (a | b).is_within(c) && !order.is_null(b))
        {
            let irrelevant = [a, order.whole() - a].iter().all(|&a| is_irrelevant(order, b, c, a));
            assert_eq!(independence::weak(order, &[a], b, c), irrelevant);
        }
    }
}

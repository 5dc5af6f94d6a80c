//! Statistics that interlock are counted in a bounded amount of work, on any number of threads.

use dashu::integer::UBig;
use itertools::Itertools;
use worlds_base::Budget;
use worlds_base::number::parse_rational;
use worlds_language::{Theory, Tolerances};
use worlds_lifted::LiftedCounter;

/// The count at τ = 1/10, once it is seen to be the same on one thread and on three.
fn count(text: &str, n: usize) -> UBig {
    let theory = Theory::from_text(text).unwrap();
    let settings = [Tolerances::uniform(&theory, &parse_rational("1/10").unwrap())];
    let counts = [1, 3].map(|threads| {
        let budget = Budget::unlimited().with_steps(1_000_000_000);
        let counter = LiftedCounter::within(&theory, &budget).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| counter.count(n, &settings, &budget)).expect(text).remove(0).kb
    });
    counts.into_iter().all_equal_value().unwrap().try_into().unwrap()
}

pub fn pascal(n: usize) -> Vec<Vec<UBig>> {
    let next = |row: &Vec<UBig>| {
        let padded = [UBig::ZERO].into_iter().chain(row.iter().cloned()).chain([UBig::ZERO]);
        Some(padded.tuple_windows().map(|(a, b)| a + b).collect())
    };
    std::iter::successors(Some(vec![UBig::ONE]), next).take(n + 1).collect()
}

/// Whether `part / whole` is within 1/10 of so many tenths.
fn is_near(part: usize, whole: usize, tenths: usize) -> bool {
    (10 * part).abs_diff(tenths * whole) <= whole
}

#[test]
fn reference_classes_for_one_property() {
    let (n, tenths) = (100, [8, 6, 3, 4, 5]);
    let binomial = pascal(n);
    let classes = |h: usize, tenths: usize| -> UBig {
        let sizes = (0..=h).cartesian_product(0..=n - h);
        let allowed = sizes.filter(|&(with, without)| is_near(with, with + without, tenths));
        allowed.map(|(with, without)| &binomial[h][with] * &binomial[n - h][without]).sum()
    };
    let given = |h| tenths.iter().map(|&tenths| classes(h, tenths)).product::<UBig>();
    let expected: UBig = (0..=n).map(|h| &binomial[n][h] * given(h)).sum();
    let text = tenths.map(|tenths| format!("||H(x) | C{tenths}(x)||_x ~= 0.{tenths}")).join("\n");
    assert_eq!(count(&text, n), expected);
}

#[test]
fn a_long_chain() {
    let (n, links) = (24, 30);
    let binomial = pascal(n);
    // The ways to choose the later predicates, for each size of this one.
    let earlier = |later: Vec<UBig>, _| {
        let ways = |size: usize| {
            let inside = (0..=size).filter(|&inside| is_near(inside, size, 7));
            let ways = |(i, o): (usize, usize)| {
                &binomial[size][i] * &binomial[n - size][o] * &later[i + o]
            };
            inside.cartesian_product(0..=n - size).map(ways).sum()
        };
        (0..=n).map(ways).collect()
    };
    let first = (0..links).fold(vec![UBig::ONE; n + 1], earlier);
    let expected: UBig = first.iter().zip(&binomial[n]).map(|(ways, sets)| ways * sets).sum();
    let text = (0..links).map(|i| format!("||P{}(x) | P{i}(x)||_x ~= 0.7", i + 1)).join("\n");
    assert_eq!(count(&text, n), expected);
}

#[test]
fn one_relation_given_another() {
    let (n, pairs) = (30, 900);
    let binomial = pascal(pairs);
    let given = |f: usize| -> UBig {
        let inside = (0..=f).filter(|&t| is_near(t, f, 8)).map(|t| &binomial[f][t]);
        (inside.sum::<UBig>() * &binomial[pairs][f]) << (pairs - f)
    };
    let expected: UBig = (0..=pairs).map(given).sum();
    assert_eq!(count("||T(x, y) | F(x, y)||_{x,y} ~= 0.8", n), expected);
}

#[test]
fn a_large_taxonomy() {
    let (n, classes) = (20, 1023);
    let rules = (1..classes).map(|i| format!("forall x (C{i}(x) -> C{}(x))", (i - 1) / 2));
    let text = rules.chain(["||C0(x)||_x ~= 0.5".to_owned()]).join("\n");
    // The ways for a member of a class to belong to the classes below it, level by level.
    let below = (1..10).fold(UBig::ONE, |ways, _| (ways + 1u8).pow(2));
    let sizes = (0..=n).filter(|&size| is_near(size, n, 5));
    let expected: UBig = sizes.map(|size| &pascal(n)[n][size] * below.pow(size)).sum();
    assert_eq!(count(&text, n), expected);
}

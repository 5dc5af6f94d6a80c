//! Laws that every limit obeys, on random knowledge bases whose tolerances go to 0.

use itertools::{Itertools, iproduct};
use worlds_testing::seeds;

use crate::generate::Sample;
use crate::{findings, parse, value};

/// The value of each query, with its error.
fn values(text: &str) -> Vec<Option<(f64, f64)>> {
    findings(&parse(text), None).iter().map(value).collect()
}

/// Checks a law on many samples. It gives the distance between its two sides and the error that is
/// allowed, unless some query got no value.
fn check(law: impl Fn(&Sample) -> Option<(f64, f64)>) {
    let (seeds, mut checked) = (seeds(30), 0);
    for seed in seeds.clone() {
        let sample = Sample::new(seed);
        let Some((distance, error)) = law(&sample) else { continue };
        assert!(distance.abs() <= error, "off by {distance} at seed {seed}:\n{}", sample.text());
        checked += 1;
    }
    assert!(checked >= seeds.end / 2, "only {checked} samples had values");
}

/// Checks that another text for each sample gives its first query the same value.
fn check_spelling(respell: impl Fn(Sample) -> String) {
    check(|sample| {
        let (a, b) = (values(&sample.text())[0]?, values(&respell(sample.clone()))[0]?);
        Some((a.0 - b.0, a.1 + b.1))
    });
}

#[test]
fn exclusive_and_exhaustive_queries_sum_to_one() {
    check(|sample| {
        let (a, b) = sample.queries.iter().collect_tuple().unwrap();
        let queries =
            vec![format!("not ({a})"), format!("({a}) and ({b})"), format!("({a}) and not ({b})")];
        let mut values = values(&Sample { queries, ..sample.clone() }.text()).into_iter();
        values.try_fold((-1.0, 0.0), |sum, part| Some((sum.0 + part?.0, sum.1 + part?.1)))
    });
}

#[test]
fn a_fact_conditions_the_belief() {
    check(|sample| {
        let (fact, query) = (&sample.fact, &sample.queries[0]);
        let queries = vec![fact.clone(), format!("({fact}) and ({query})")];
        let prior = values(&Sample { fact: "true".into(), queries, ..sample.clone() }.text());
        let (fact, both, given) = (prior[0]?, prior[1]?, values(&sample.text())[0]?);
        Some((both.0 - fact.0 * given.0, fact.1 + both.1 + given.1))
    });
}

#[test]
fn the_order_of_the_statements_does_not_matter() {
    check_spelling(|mut sample| {
        sample.statements.insert(0, std::mem::replace(&mut sample.fact, "true".into()));
        sample.statements[1..].reverse();
        sample.text()
    });
}

#[test]
fn a_class_may_be_named_by_its_complement() {
    check_spelling(|sample| sample.text().replace("P(", "not P("));
}

#[test]
fn a_relation_may_be_named_by_its_converse() {
    check_spelling(|sample| {
        let definition = "forall x, y (Converse(x, y) <-> R(y, x))";
        format!("{definition}\n{}", sample.text().replace("R(", "Converse("))
    });
}

#[test]
fn statements_about_other_symbols_do_not_matter() {
    check_spelling(|sample| {
        let others = "||Q(x)||_x ~= 0.4\n||S(x, y) | Q(x)||_{x,y} ~= 0.7\nS(A, C)";
        format!("{others}\n{}", sample.text())
    });
}

/// The shares of both classes and the overall density are stated, though the other statistics imply them.
#[test]
fn implied_statistics_do_not_matter() {
    let densities = [5, 20, 80];
    for (share, inside, outside) in iproduct!([15, 30, 60], densities, densities) {
        let (rest, overall) = (100 - share, share * inside + (100 - share) * outside);
        let text = format!(
            "||P(x)||_x ~= {share}%
            ||not P(x)||_x ~= {rest}%
            ||R(x, y) | P(x)||_{{x,y}} ~= {inside}%
            ||R(x, y) | not P(x)||_{{x,y}} ~= {outside}%
            ||R(x, y)||_{{x,y}} ~= {overall}/10000
            R(A, B)
            query P(A)"
        );
        let (belief, error) = values(&text)[0].unwrap_or_else(|| panic!("no value for {text}"));
        let by_bayes = f64::from(share * inside) / f64::from(overall);
        assert!((belief - by_bayes).abs() <= error, "{belief} for {text}");
    }
}

//! The preprocessor and the search, alone and together.

use std::collections::HashMap;

use crate::preprocess::{Goal, Preprocessor, Technique};
use crate::simplify::simplified;
use crate::{Counter, Options, Problem, Statistics, count};
use dashu::rational::RBig;
use itertools::Itertools;
use rand::RngExt;
use worlds_base::Budget;

use super::instance::Case;
use super::seeds;

/// Counts by the search alone.
pub fn search(problem: &Problem, cache_bytes: usize) -> (RBig, Statistics) {
    let budget = Budget::unlimited();
    let weights = problem.weights().map(|(var, on, off)| (var, on.clone(), off.clone()));
    let options = Options { cache_bytes: Some(cache_bytes) };
    let mut counter = Counter::new(problem, &options, weights, &budget).unwrap();
    (counter.count(&[], &budget).unwrap(), counter.statistics())
}

#[test]
fn counts_agree_with_enumeration() {
    let (mut conflicts, mut hits) = (0, 0);
    for seed in seeds(600) {
        let case = Case::new(seed);
        let expected = case.count(&[]);
        let counted = count(&case.problem, &Budget::unlimited()).unwrap();
        assert_eq!(
            (&counted.value, counted.satisfiable),
            (&expected, case.is_satisfiable(&[])),
            "seed {seed}"
        );
        let (value, statistics) = search(&case.problem, 1 << 24);
        assert_eq!(value, expected, "seed {seed}");
        conflicts += statistics.conflicts;
        hits += statistics.hits;
    }
    println!("{conflicts} conflicts, {hits} cache hits");
    assert!(conflicts > 0 && hits > 0);
}

#[test]
fn preprocessing_keeps_counts_wherever_it_is_stopped() {
    let mut fruitful = HashMap::new();
    for seed in seeds(1000) {
        let mut case = Case::new(seed);
        let expected = case.count(&[]);
        let mut preprocessor = Preprocessor::new(&case.problem, Goal::Count);
        let mut steps = 1 << case.random.random_range(12..28);
        loop {
            let finished = preprocessor.run(steps, &Budget::unlimited()).unwrap();
            let reduced = preprocessor.reduced(&Budget::unlimited()).unwrap();
            let value = search(&reduced.problem, 1 << 24).0;
            assert_eq!(value * &reduced.factor, expected, "seed {seed}, {steps} steps");
            if finished {
                break;
            }
            steps *= 8;
        }
        preprocessor
            .fruitful
            .iter()
            .unique()
            .for_each(|&technique| *fruitful.entry(technique).or_insert(0) += 1);
    }
    println!("{fruitful:?}");
    assert!(
        Technique::ALL.iter().all(|technique| fruitful.contains_key(technique)),
        "{fruitful:?}"
    );
}

#[test]
fn repeated_clauses_are_dropped_and_the_count_is_kept() {
    let budget = Budget::unlimited();
    for seed in seeds(20) {
        let case = Case::new(seed);
        let mut repeated = case.problem.clone();
        for clause in case.problem.clauses().cycle().take(10_000) {
            repeated.add_clause(clause.iter().copied());
        }
        assert_eq!(count(&repeated, &budget).unwrap().value, case.count(&[]), "seed {seed}");
        let clauses = simplified(&repeated, &budget).unwrap().clauses().len();
        assert!(clauses <= case.problem.clauses().len() + 16 * repeated.variables(), "seed {seed}");
    }
}

//! Packed counting against enumeration, and against the search without it.

use std::collections::HashSet;

use dashu::integer::UBig;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;

use super::*;
use crate::decompose::Branching;
use crate::number::WeightedSums;
use crate::search::Search;
use crate::tests::seeds;
use crate::{Problem, Var};

/// Clauses within one to three groups of variables. More clauses are longer, so that some model is left.
fn random_packed(random: &mut ChaCha8Rng) -> Packed {
    let (size, groups) = (random.random_range(10..17), random.random_range(1..4));
    let (clauses, lengths) = [(8, 1..4), (30, 2..5), (100, 4..7), (200, 5..8), (500, 7..10)]
        [random.random_range(0..5)]
    .clone();
    let mut clause = || {
        let length: usize = random.random_range(lengths.clone());
        let group = (size / groups).max(length);
        let start = group * random.random_range(0..size / group);
        let vars = sample(random, group, length).into_iter().map(|var| bit(start + var)).sum();
        Clause { vars, negated: vars & random.random::<u64>() }
    };
    let clauses = (0..clauses).map(|_| clause()).collect();
    let vars = bit(size) - 1;
    let shown = if random.random() { vars } else { vars & random.random::<u64>() };
    Packed { clauses, vars, shown, relevant: shown }
}

#[test]
fn packed_counts_agree_with_enumeration() {
    let (mut table, mut satisfiable) = (Table::new(), 0);
    for seed in seeds(200) {
        let packed = random_packed(&mut ChaCha8Rng::seed_from_u64(seed));
        let is_model = |values: &u64| {
            packed.clauses.iter().all(|clause| (values ^ clause.negated) & clause.vars != 0)
        };
        let models = (0..=packed.vars).filter(is_model).map(|values| values & packed.shown);
        let expected = models.collect::<HashSet<_>>().len() as u64;
        assert_eq!(packed.count(&mut table, u64::MAX).0, Some(expected), "seed {seed}");
        assert!(packed.count(&mut table, 0).0.is_none_or(|count| count == expected), "seed {seed}");
        satisfiable += usize::from(expected > 0);
    }
    assert!(satisfiable > 100, "{satisfiable}");
}

#[test]
fn a_search_learns_to_pack_random_formulas_and_keeps_its_count() {
    let (budget, mut decisions) = (Budget::unlimited(), [0, 0]);
    for seed in seeds(6) {
        let (mut random, mut problem) = (ChaCha8Rng::seed_from_u64(seed), Problem::new(48));
        for _ in 0..110 {
            let vars = sample(&mut random, 48, 3).into_iter();
            problem.add_clause(vars.map(|var| Var::new(var).lit(random.random())));
        }
        if seed % 2 == 0 {
            problem.set_projection(problem.vars().take(30));
        }
        // A weight, even of one, keeps a variable out of packed components.
        let [packed, searched] = [0, 48].map(|weighted| {
            let ones = problem.vars().take(weighted).map(|var| (var, UBig::ONE, UBig::ONE));
            let order = Branching::Dynamic.variable_order(&problem, 0, 0, &budget).unwrap();
            let mut search =
                Search::new(&problem, order, WeightedSums::new(ones), 1 << 26, &budget).unwrap();
            let count = search.resume(1, &budget).unwrap();
            decisions[weighted / 48] += search.statistics().decisions;
            count
        });
        assert_eq!(packed, searched, "seed {seed}");
    }
    assert!(20 * decisions[0] < decisions[1], "{decisions:?}");
}

//! Packed counting against enumeration, and against the search without it.

use std::collections::HashSet;

use dashu::integer::IBig;
use itertools::Itertools;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;

use super::packed::{Clause, MAX_VARIABLES, Packed};
use super::table::Table;
use crate::bits::bit;
use crate::circuit::Weights;
use crate::decompose::Branching;
use crate::number::WeightedSums;
use crate::search::Search;
use crate::tests::seeds;
use crate::{Problem, Statistics, Var, compile};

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
    Packed { clauses, vars, shown, relevant: shown, ..Packed::default() }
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
fn the_longest_clause_does_not_overflow() {
    let vars = bit(MAX_VARIABLES as usize) - 1;
    let clauses = vec![Clause { vars, negated: vars / 3 }];
    let packed = Packed { clauses, vars, shown: vars, relevant: vars, ..Packed::default() };
    assert_eq!(packed.count(&mut Table::new(), u64::MAX).0, Some(vars));
}

/// Random clauses over 48 variables, which may have a projection, and gates that they define.
fn random_problem(random: &mut ChaCha8Rng, kind: u64) -> Problem {
    let mut problem = Problem::new(48);
    let inputs = if kind == 2 { 32 } else { 48 };
    let mut lits = |below: usize| {
        let vars = sample(random, below, 3).into_iter();
        vars.map(|var| Var::new(var).lit(random.random())).collect_array::<3>().unwrap()
    };
    (0..[110, 110, 70][kind as usize]).for_each(|_| problem.add_clause(lits(48)));
    for gate in inputs..48 {
        let ([a, b, _], out) = (lits(gate), Var::new(gate).positive());
        [[!a, !b, out], [a, a, !out], [b, b, !out]].into_iter().for_each(|c| problem.add_clause(c));
    }
    match kind {
        0 => problem.set_projection(problem.vars().take(30)),
        2 => problem.set_support(problem.vars().take(inputs)),
        _ => {}
    }
    problem
}

/// A circuit is never packed, so it checks the searches that are.
#[test]
fn a_search_learns_to_pack_and_agrees_with_a_circuit() {
    let (budget, mut packed) = (Budget::unlimited(), [0; 2]);
    for seed in seeds(6) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut problem = random_problem(random, seed % 3);
        let circuit = compile(&problem, &budget).unwrap();
        for (weighted, packed) in [0, 30].into_iter().zip(&mut packed) {
            let mut weight = || IBig::from(random.random_range(-1..9));
            let weights = problem.vars().take(weighted).map(|var| (var, weight(), weight()));
            let weights = weights.collect_vec();
            for (var, on, off) in weights.clone() {
                problem.set_weight(var.positive(), on.into());
                problem.set_weight(var.negative(), off.into());
            }
            let order = Branching::Dynamic.variable_order(&problem, 0, 0, &budget).unwrap();
            // Without a cache, packing wins its trials.
            let mut search =
                Search::new(&problem, order, WeightedSums::new(weights), 0, &budget).unwrap();
            let count = search.resume(1, &budget).unwrap().unwrap_or_default();
            let expected = circuit.count(&Weights::of(&problem), &budget);
            assert_eq!(Ok(count.into()), expected, "seed {seed}");
            let Statistics { decisions, steps, .. } = search.statistics();
            *packed += usize::from(steps > 5000 * decisions);
        }
    }
    assert!(packed.iter().all(|&searches| searches >= 3), "{packed:?}");
}

//! Sweeps alone, and the problems that only they make easy.

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Meter};

use super::counts::search;
use super::{Case, grid, seeds};
use crate::circuit::Weights;
use crate::compile::Trace;
use crate::decompose::path_order;
use crate::number::WeightedSums;
use crate::search::Algebra;
use crate::sweep::Sweep;
use crate::{Problem, Var, compile, count};

/// The value that a sweep finds, unless it takes more than `steps`. Now and then it forgets its arcs.
fn swept<A: Algebra>(
    problem: &Problem,
    order: &[Var],
    algebra: A,
    steps: u64,
) -> Option<Option<A::Value>> {
    let (mut sweep, budget) =
        (Sweep::new(problem, order.to_vec(), algebra)?, Budget::unlimited().with_steps(steps));
    let mut meter = Meter::new(&budget);
    let mut random = ChaCha8Rng::seed_from_u64(problem.size() as u64);
    loop {
        if random.random_ratio(1, 20) {
            sweep.forget();
        }
        if let Some(value) = sweep.advance(&mut meter).ok()? {
            return Some(value);
        }
    }
}

fn sums(problem: &Problem) -> WeightedSums<RBig> {
    WeightedSums::new(problem.weights().map(|(var, on, off)| (var, on.clone(), off.clone())))
}

#[test]
fn sweeps_agree_with_enumeration_in_any_order() {
    let (budget, mut tried, mut finished) = (Budget::unlimited(), 0, 0);
    for seed in seeds(300) {
        let mut case = Case::new(seed);
        let problem = case.problem.clone();
        let mut order = path_order(&problem, &mut Meter::new(&budget)).unwrap();
        assert!(order.iter().copied().sorted().eq(problem.vars()), "seed {seed}");
        if case.random.random_ratio(1, 3) {
            order.shuffle(&mut case.random);
        }
        tried += 1;
        let Some(value) = swept(&problem, &order, sums(&problem), 1_000_000) else { continue };
        finished += 1;
        assert_eq!(value.is_some(), case.is_satisfiable(&[]), "seed {seed}");
        assert_eq!(value.unwrap_or_default(), case.count(&[]), "seed {seed}");

        let trace = Trace::new(&problem);
        let circuit = trace.finish(swept(&problem, &order, trace.clone(), u64::MAX).unwrap());
        assert_eq!(circuit.check(&budget), Ok(None), "seed {seed}");
        let (mut weights, assumed) = (Weights::of(&problem), case.assumptions(&case.shown()));
        assumed.iter().for_each(|&lit| weights.assume(lit));
        assert_eq!(circuit.count(&weights, &budget).unwrap(), case.count(&assumed), "seed {seed}");
    }
    assert!(2 * finished > tried, "{finished} of {tried}");
}

#[test]
fn residues_of_many_words_agree_with_the_search() {
    for seed in seeds(10) {
        let (mut random, mut problem) = (ChaCha8Rng::seed_from_u64(seed), Problem::new(120));
        let vars = problem.vars().collect_vec();
        // A few early variables open many clauses, whose other literals are close together.
        for (place, length) in (4..117).cartesian_product([1, 2, 3]) {
            let early = vars[random.random_range(0..4)].lit(random.random_ratio(1, 30));
            let late =
                vars[place..place + length].iter().map(|v| v.lit(random.random_ratio(9, 10)));
            problem.add_clause(late.chain([early]));
        }
        if seed % 2 == 0 {
            problem.set_projection(vars.iter().copied().filter(|_| random.random_ratio(3, 4)));
        }
        let value = swept(&problem, &vars, sums(&problem), u64::MAX).unwrap();
        assert_eq!(value.unwrap_or_default(), search(&problem, 1 << 24).0, "seed {seed}");
    }
}

#[test]
fn a_grid_is_counted_in_few_steps() {
    // The independent sets of a grid are sequence A006506 of the OEIS.
    let counted = count(&grid(12), &Budget::unlimited().with_steps(30_000_000)).unwrap();
    assert_eq!(counted.value.to_string(), "162481813349792588536582997");
}

#[test]
fn a_long_inequality_over_linked_variables_is_compiled_in_few_steps() {
    const N: usize = 400;
    let mut problem = Problem::new(N);
    problem
        .vars()
        .tuple_windows()
        .for_each(|(a, b)| problem.add_clause([a.negative(), b.negative()]));
    problem.add_at_most(problem.vars().map(Var::positive), 100);
    let budget = Budget::unlimited().with_steps(100_000_000);
    let circuit = compile(&problem, &budget).unwrap();
    // A path has C(N - k + 1, k) independent sets of k vertices.
    let sets = |k: usize| (0..k).fold(UBig::ONE, |ways, i| ways * (N - k + 1 - i) / (i + 1));
    let expected = RBig::from((0..=100).map(sets).sum::<UBig>());
    assert_eq!(circuit.count(&Weights::of(&problem), &budget).unwrap(), expected);
}

#[test]
fn a_long_clause_over_hidden_variables_is_counted_in_few_steps() {
    const N: usize = 2000;
    // Each hidden variable implies that two neighbours differ, and one of them is true.
    let mut problem = Problem::new(N);
    let (shown, mut hidden) = (problem.vars().collect_vec(), Vec::new());
    for (a, b) in shown.iter().tuple_windows() {
        let differ = problem.new_var().positive();
        problem.add_clause([!differ, a.positive(), b.positive()]);
        problem.add_clause([!differ, a.negative(), b.negative()]);
        hidden.push(differ);
    }
    problem.add_clause(hidden);
    problem.set_projection(shown);
    let counted = count(&problem, &Budget::unlimited().with_steps(150_000_000)).unwrap();
    assert_eq!(counted.value, RBig::from((UBig::ONE << N) - 2u8));
}

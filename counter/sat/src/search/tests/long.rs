//! The ways round long constraints, on short ones against the plain search, and on long ones by their cost.

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Budget;

use super::instance::instances;
use crate::circuit::Weights;
use crate::compile::long_clauses_last;
use crate::long::{narrowed, revealed, with_isolated_sums};
use crate::symmetry::break_symmetry;
use crate::tests::{Case, seeds};
use crate::{Counter, Options, Problem, Var, compile, compile_extended, count};

fn searched(problem: &Problem) -> UBig {
    let budget = Budget::unlimited();
    Counter::new(problem, &Options::default(), [], &budget).unwrap().count(&[], &budget).unwrap()
}

#[test]
fn clauses_conjoined_last_give_the_same_decision_dnnf() {
    const LONG: usize = 9;
    let (budget, mut conjoined) = (Budget::unlimited(), 0);
    for (seed, instance) in instances(100) {
        let (mut problem, mut random) = (instance.problem, instance.random);
        let shown = problem.vars().filter(|&var| problem.is_shown(var)).collect_vec();
        for _ in 0..2 {
            let vars = shown.sample(&mut random, LONG + 1).collect_vec();
            problem.add_clause(vars.iter().map(|var| var.lit(random.random())));
        }
        let circuit = long_clauses_last(&problem, LONG, 1 << 24, &budget).unwrap();
        assert_eq!(circuit.check(&budget), Ok(None), "seed {seed}");
        let value = circuit.count(&Weights::of(&problem), &budget).unwrap();
        assert_eq!(value, searched(&problem).into(), "seed {seed}");
        conjoined += usize::from(shown.len() > LONG && !value.is_zero());
    }
    assert!(conjoined > 30, "{conjoined}");
}

#[test]
fn narrowing_keeps_the_count() {
    let mut grown = 0;
    for (seed, instance) in instances(100) {
        let (mut problem, mut random) = (instance.problem, instance.random);
        let vars = problem.vars().collect_vec();
        let chosen = vars.sample(&mut random, 21).collect_vec();
        let term = |var: &&Var| (random.random_range(1..=2), var.lit(random.random()));
        let terms = chosen[1..].iter().map(term).collect_vec();
        let (total, small) = (terms.iter().map(|t| t.0).sum::<i64>(), random.random_range(1..=5));
        let bound = if random.random() { small } else { total + 1 - small };
        let gate = random.random::<bool>().then_some(chosen[0].positive());
        problem.add_inequality(gate, terms, bound).unwrap();
        let Some(narrow) = narrowed(&problem, 2) else { continue };
        assert_eq!(searched(&narrow), searched(&problem), "seed {seed}");
        grown += usize::from(narrow.variables() > problem.variables());
    }
    assert!(grown > 50, "{grown}");
}

#[test]
fn breaking_symmetry_keeps_the_count() {
    let budget = Budget::unlimited();
    for seed in seeds(100) {
        let (mut random, mut problem) = (ChaCha8Rng::seed_from_u64(seed), Problem::new(15));
        // Three classes of five literals, which the last clause and the projection may split.
        let lits = problem.vars().map(|var| var.lit(random.random())).collect_vec();
        for gate in [None, None, Some(lits[0])].into_iter().skip(seed as usize % 2) {
            let coefficients = [(); 3].map(|()| random.random_range(-2..=3));
            let terms = lits.iter().enumerate().map(|(place, &lit)| (coefficients[place / 5], lit));
            problem.add_inequality(gate, terms, random.random_range(0..8)).unwrap();
        }
        problem.add_clause(lits[..random.random_range(2..12)].iter().copied());
        lits[8..].iter().for_each(|&lit| problem.set_weight(lit, RBig::from(seed % 4) - RBig::ONE));
        if seed % 3 == 0 {
            problem.set_projection(problem.vars().take(13));
        }
        let broken = break_symmetry(&problem, 2).unwrap_or_else(|| problem.clone());
        let value = |problem| count(problem, &budget).map(|count| (count.value, count.satisfiable));
        assert_eq!(value(&broken), value(&problem), "seed {seed}");
    }
}

#[test]
fn revealing_terms_keeps_the_count() {
    let (budget, mut grown) = (Budget::unlimited(), 0);
    for seed in seeds(100) {
        let mut case = Case::new(seed);
        let (old, shown) = (case.problem.vars().collect_vec(), case.shown());
        let mut clause = case.assumptions(&old);
        for _ in 0..4 {
            let term = case.problem.new_var().lit(case.random.random());
            let over = if case.random.random_ratio(1, 5) { &old } else { &shown };
            for part in case.assumptions(over) {
                case.problem.add_clause([!term, part]);
            }
            case.problem.set_weight(term, RBig::from(7));
            clause.push(term);
        }
        case.problem.add_clause(clause);
        case.problem.set_projection(shown);
        let Some(wider) = revealed(&case.problem, 3) else { continue };
        let value = |problem| count(problem, &budget).unwrap().value;
        assert_eq!(value(&wider), value(&case.problem), "seed {seed}");
        grown += 1;
    }
    assert!(grown > 50, "{grown}");
}

#[test]
fn a_long_dnf_costs_steps_in_proportion_to_its_length() {
    const N: usize = 10_000;
    let mut problem = Problem::new(3 * N);
    let lit = |index: usize| Var::new(index).positive();
    (0..2 * N).for_each(|part| problem.add_clause([!lit(2 * N + part / 2), lit(part)]));
    problem.add_clause((2 * N..3 * N).map(lit));
    problem.set_projection((0..2 * N).map(Var::new));
    let counted = count(&problem, &Budget::unlimited().with_steps(100_000 * N as u64)).unwrap();
    assert_eq!(counted.value, (UBig::from(4u8).pow(N) - UBig::from(3u8).pow(N)).into());
}

#[test]
fn isolated_inequalities_compile_to_the_same_models() {
    let (budget, mut isolated) = (Budget::unlimited(), 0);
    for seed in seeds(60) {
        let Case { mut problem, mut random, .. } = Case::new(seed);
        let lits = [(); 8].map(|()| problem.new_var().lit(random.random()));
        let terms = lits.map(|lit| (random.random_range(1..9), lit));
        problem.add_linear(terms, random.random_range(2..25)).unwrap();
        let rest = |rest: &Problem| compile(rest, &budget);
        let Some(circuit) = with_isolated_sums(&problem, 2, &budget, rest).unwrap() else {
            continue;
        };
        assert_eq!(circuit.check(&budget), Ok(None), "seed {seed}");
        let expected = count(&problem, &budget).unwrap().value;
        assert_eq!(circuit.count(&Weights::of(&problem), &budget), Ok(expected), "seed {seed}");
        isolated += 1;
    }
    assert!(isolated > 20, "{isolated}");
}

#[test]
fn one_cardinality_constraint_is_a_sum_of_binomials() {
    const N: usize = 4000;
    let mut problem = Problem::new(N + 1);
    problem.add_at_least(problem.vars().map(Var::positive), N / 2 + 1);
    let budget = Budget::unlimited().with_steps(500_000 * N as u64);
    assert_eq!(count(&problem, &budget).unwrap().value, (UBig::ONE << N).into());
}

#[test]
fn long_constraints_cost_steps_in_proportion_to_their_length() {
    const N: usize = 20_000;
    let budget = || Budget::unlimited().with_steps(50_000 * N as u64);
    let lits = || (0..N).map(|index| Var::new(index).positive());
    let (mut some, mut few) = (Problem::new(N), Problem::new(N));
    some.add_clause(lits());
    few.add_at_most(lits(), 1);
    let circuits = [compile(&some, &budget()), compile_extended(&few, &budget())];
    assert!(compile(&few, &budget()).unwrap().edges() < 10 * N);
    let counts = [RBig::from((UBig::ONE << N) - 1u8), RBig::from(N + 1)];
    for (problem, circuit, expected) in itertools::izip!([some, few], circuits, counts) {
        assert_eq!(count(&problem, &budget()).unwrap().value, expected);
        assert_eq!(circuit.unwrap().count(&Weights::default(), &budget()), Ok(expected));
    }
}

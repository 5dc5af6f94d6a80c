//! Random graphs of gates: their encodings and the SAT solver against truth tables.

use dashu::integer::IBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Stop};

use super::seeds;
use crate::gates::{Adder, FALSE, Gates, TRUE};
use crate::{Lit, SatSolver, Var, count};

const INPUTS: usize = 6;

/// A signal, and its value under each of the 64 assignments to the inputs.
type Signal = (Lit, u64);

fn table(holds: impl Fn(u32) -> bool) -> u64 {
    (0..64).map(|row| u64::from(holds(row)) << row).sum()
}

fn pick(signals: &[Signal], count: usize, random: &mut ChaCha8Rng) -> Vec<Signal> {
    let one = |_| match (*signals.choose(random).unwrap(), random.random()) {
        (signal, true) => signal,
        ((lit, rows), false) => (!lit, !rows),
    };
    (0..count).map(one).collect()
}

/// The inputs, which are the atoms and then new ones, followed by a constant and some gates.
fn grow(gates: &mut Gates, random: &mut ChaCha8Rng) -> Vec<Signal> {
    let mut input = |i| if i < gates.atoms() { Var::new(i).positive() } else { gates.input() };
    let mut signals = (0..INPUTS).map(|i| (input(i), table(|row| row >> i & 1 == 1))).collect_vec();
    signals.push((TRUE, !0));
    for _ in 0..random.random_range(1..20) {
        let inputs = pick(&signals, random.random_range(2..7), random);
        let terms = inputs.iter().map(|input| (random.random_range(-5..9), input.0)).collect_vec();
        let bound = random.random_range(-2..9);
        let reached = table(|row| {
            let counted = terms.iter().zip(&inputs).filter(|(_, input)| input.1 >> row & 1 == 1);
            counted.map(|(term, _)| term.0).sum::<i64>() >= bound
        });
        let huge = |number: i64| IBig::from(number) << 70;
        signals.push(match random.random_range(0..6) {
            0 => (gates.xor(inputs[0].0, inputs[1].0), inputs[0].1 ^ inputs[1].1),
            1 => (gates.linear(terms, bound).unwrap(), reached),
            2 => (gates.inequality(terms.iter().map(|t| (huge(t.0), t.1)), huge(bound)), reached),
            _ => (gates.and(inputs.iter().map(|i| i.0)), all(&inputs)),
        });
    }
    signals
}

fn all(signals: &[Signal]) -> u64 {
    signals.iter().fold(!0, |rows, signal| rows & signal.1)
}

fn lits(signals: &[Signal]) -> Vec<Lit> {
    signals.iter().map(|signal| signal.0).collect()
}

#[test]
fn an_encoding_has_the_models_of_its_gates() {
    let budget = Budget::unlimited();
    for seed in seeds(200) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut gates = Gates::new(seed as usize % INPUTS).splicing(seed as usize % 7);
        let signals = grow(&mut gates, random);
        let (required, probe) = (pick(&signals, 2, random), pick(&signals, 1, random)[0]);
        let watched = [lits(&signals[..INPUTS]), vec![probe.0]].concat();
        let width = [2, 3, usize::MAX][seed as usize % 3];
        let (mut problem, watched) =
            gates.encode_narrow(&lits(&required), &watched, width, &budget).unwrap();
        problem.add_clause([watched[INPUTS]]);
        // Without the promised support, a variable that is not defined would change the count.
        problem.set_support(problem.vars());
        let expected = RBig::from((all(&required) & probe.1).count_ones());
        assert_eq!(count(&problem, &budget).unwrap().value, expected, "seed {seed}");
    }
}

#[test]
fn the_sat_solver_gives_true_models_and_true_cores() {
    let budget = Budget::unlimited();
    for seed in seeds(300) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut solver = SatSolver::new(seed as usize % INPUTS);
        let signals = grow(solver.gates(), random);
        let mut rows = !0;
        for _ in 0..6 {
            let (clause, assumed) = (pick(&signals, 3, random), pick(&signals, 3, random));
            solver.add_clause(lits(&clause));
            rows &= clause.iter().fold(0, |rows, signal| rows | signal.1);
            if solver.solve(&lits(&assumed), &budget).unwrap() {
                let row: usize =
                    (0..INPUTS).map(|i| usize::from(solver.value(signals[i].0)) << i).sum();
                assert_eq!((rows & all(&assumed)) >> row & 1, 1, "seed {seed}");
                let is_right = |s: &Signal| solver.value(s.0) == (s.1 >> row & 1 == 1);
                assert!(signals.iter().all(is_right) && !solver.value(FALSE), "seed {seed}");
            } else {
                let core = assumed.into_iter().filter(|s| solver.in_core(s.0)).collect_vec();
                assert_eq!(rows & all(&core), 0, "seed {seed}");
            }
        }
    }
}

#[test]
fn the_sat_solver_stops_with_its_budget_and_can_be_asked_again() {
    const HOLES: usize = 7;
    let mut solver = SatSolver::new((HOLES + 1) * HOLES);
    let sits = |pigeon: usize, hole: usize| Var::new(pigeon * HOLES + hole).positive();
    (0..=HOLES).for_each(|pigeon| solver.add_clause((0..HOLES).map(|hole| sits(pigeon, hole))));
    for (hole, [a, b]) in (0..HOLES).cartesian_product((0..=HOLES).array_combinations()) {
        solver.add_clause([!sits(a, hole), !sits(b, hole)]);
    }
    let budget = Budget::unlimited();
    assert_eq!(solver.solve(&[], &budget.with_steps(50_000)), Err(Stop::Steps));
    assert_eq!(solver.solve(&[], &budget), Ok(false));
}

//! Every way of using the search, against enumeration.

mod gates;
mod instance;
mod long;

use std::ops::Range;

use dashu::integer::IBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rand::RngExt;
use worlds_base::{Budget, Stop};

use self::instance::{Distribution, instances};
use super::Search;
use crate::batches::cut;
use crate::compile::compile_batches;
use crate::count::count_batches;
use crate::decompose::Branching;
use crate::number::WeightedSums;
use crate::{Counter, Linear, Lit, Options, Problem, Solver, TallyCounter, Var, compile, count};

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// No cache to speak of, one that holds an entry or two in each shard, and an ample one.
fn options(seed: u64) -> Options {
    Options { cache_bytes: Some([1, 40_000, 1 << 28][seed as usize % 3]) }
}

#[test]
fn batches_multiply_to_the_whole() {
    let (budget, mut cuts) = (Budget::unlimited(), 0);
    for (seed, mut instance) in instances(200) {
        for (var, on, off) in instance.weights() {
            instance.problem.set_weight(var.positive(), on.into());
            instance.problem.set_weight(var.negative(), off.into());
        }
        let expected = instance.total(&[]);
        // Unused variables keep any one component from being most of the problem.
        let (mut problem, shown) = (instance.problem.clone(), instance.problem.projection());
        let unused = 2 * (problem.variables() + problem.size());
        (0..unused).for_each(|_| _ = problem.new_var());
        let Some(batches) = cut(&problem, 1 + seed as usize % 40) else { continue };
        let doublings = if shown.is_some() { 0 } else { unused };
        let value = RBig::from(expected.clone().unwrap_or_default() << doublings);
        let counted = count_batches(&problem, &batches, &budget).unwrap();
        assert_eq!((&counted.value, counted.satisfiable), (&value, expected.is_some()), "{seed}");
        let circuit = compile_batches(&problem, &batches, &budget).unwrap();
        let weights = crate::circuit::Weights::of(&problem);
        assert_eq!(circuit.count(&weights, &budget), Ok(value), "seed {seed}");
        cuts += 1;
    }
    assert!(cuts > 150, "{cuts}");
}

#[test]
fn counts_agree_with_enumeration_on_one_thread_and_two() {
    let (pools, mut satisfiable) = ([pool(1), pool(2)], 0);
    for (seed, mut instance) in instances(120) {
        let mut scale = RBig::ONE;
        for (var, on, off) in instance.weights() {
            let divisor = RBig::from(var.index() % 3 + 1);
            instance.problem.set_weight(var.positive(), on / &divisor);
            instance.problem.set_weight(var.negative(), off / &divisor);
            scale *= if instance.shown[var.index()] { divisor } else { RBig::ONE };
        }
        let expected = instance.total(&[]);
        let counting = || count(&instance.problem, &Budget::unlimited()).unwrap();
        let found = pools[seed as usize % 2].install(counting);
        assert_eq!(found.satisfiable, expected.is_some(), "seed {seed}");
        assert_eq!(found.value * scale, expected.unwrap_or_default().into(), "seed {seed}");
        satisfiable += usize::from(found.satisfiable);
    }
    assert!(satisfiable > 40);
}

#[test]
fn searches_survive_pauses_eviction_and_sharing() {
    let (pool, budget) = (pool(3), Budget::unlimited());
    for (seed, instance) in instances(121) {
        let weights = WeightedSums::new(instance.weights());
        let mut search = options(seed).search(&instance.problem, weights, &budget).unwrap();
        let threads = 1 + seed as usize / 3 % 4;
        let mut resume =
            |round: u64| pool.install(|| search.resume(threads, &budget.with_steps(round << 15)));
        let found = (1..).map(&mut resume).find(|outcome| *outcome != Err(Stop::Steps)).unwrap();
        assert_eq!(found, Ok(instance.total(&[])), "seed {seed}");
    }
}

#[test]
fn a_counter_answers_again_and_again() {
    let budget = Budget::unlimited();
    for (seed, mut instance) in instances(40) {
        let mut counter =
            Counter::new(&instance.problem, &options(seed), instance.weights(), &budget).unwrap();
        let mut assumed = Vec::new();
        for round in 0..6 {
            assumed.truncate(round % 3);
            assumed.extend(instance.assumptions(false));
            if round == 2 {
                _ = counter.count(&assumed[..assumed.len() / 2], &budget.with_steps(0));
            } else if round == 4 {
                counter = counter.fork();
            }
            let expected = instance.total(&assumed).unwrap_or_default();
            assert_eq!(counter.count(&assumed, &budget), Ok(expected), "seed {seed}");
        }
    }
}

#[test]
fn tallies_give_the_joint_distribution() {
    let budget = Budget::unlimited();
    for (seed, mut instance) in instances(41) {
        let mut tallies = vec![Vec::new(); 1 + seed as usize % 2];
        for (tally, var) in (0..tallies.len()).cartesian_product(instance.problem.vars()) {
            if instance.shown[var.index()] && instance.random.random_bool(0.4) {
                let amount = [1, 1, 1, 1, 2, -1, 1000][instance.random.random_range(0..7 - tally)];
                tallies[tally].push((amount, var.lit(instance.random.random())));
            }
        }
        tallies.push(tallies[0].iter().map(|&(amount, lit)| (3 * amount, !lit)).collect());
        let (problem, weights) = (instance.problem.clone(), instance.weights());
        let new = |limit| {
            TallyCounter::new(&problem, &options(seed), weights.clone(), &tallies, limit, &budget)
                .unwrap()
                .unwrap()
        };
        let (mut counter, mut small) = (new(usize::MAX), new(20));
        for _ in 0..2 {
            let assumed = instance.assumptions(false);
            let expected = instance.enumerate(&assumed, &tallies);
            let found = counter.distribution(&assumed, &budget).unwrap().unwrap();
            let limited = small.distribution(&assumed, &budget).unwrap();
            assert_eq!(
                limited.as_ref(),
                (found.len() <= 20 && limited.is_some()).then_some(&found)
            );
            let found = found.into_iter().map(|(outcome, n)| (counter.sums(outcome).collect(), n));
            assert_eq!(found.collect::<Distribution>(), expected, "seed {seed}");
        }
    }
}

#[test]
fn circuits_are_decision_dnnf_and_equivalent() {
    let budget = Budget::unlimited();
    for (seed, mut instance) in instances(60) {
        let circuit = compile(&instance.problem, &budget).unwrap();
        assert!(circuit.check(&budget).unwrap().is_none(), "seed {seed}");
        for (var, on, off) in instance.weights() {
            instance.problem.set_weight(var.positive(), on.into());
            instance.problem.set_weight(var.negative(), off.into());
        }
        for _ in 0..2 {
            let assumed = instance.assumptions(true);
            let mut weights = crate::circuit::Weights::of(&instance.problem);
            assumed.iter().for_each(|&lit| weights.assume(lit));
            let expected = instance.total(&assumed).unwrap_or_default();
            assert_eq!(circuit.count(&weights, &budget), Ok(expected.into()), "seed {seed}");
        }
    }
}

#[test]
fn the_solver_finds_a_model_when_there_is_one() {
    for (seed, mut instance) in instances(42) {
        let mut solver = Solver::new(&instance.problem);
        for _ in 0..4 {
            let assumed = instance.assumptions(false);
            let found = solver.solve(&assumed, u64::MAX, &Budget::unlimited()).unwrap().unwrap();
            assert_eq!(found, instance.total(&assumed).is_some(), "seed {seed}");
            let is_true = |lit: Lit| solver.phase(lit.var()) == lit.is_positive();
            assert!(!found || instance.problem.holds(is_true) && assumed.into_iter().all(is_true));
        }
    }
}

fn whole_count(problem: &Problem) -> IBig {
    count(problem, &Budget::unlimited()).unwrap().value.into_parts().0
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let mut problem = Problem::new(20_000);
    problem
        .vars()
        .tuple_windows()
        .for_each(|(a, b)| problem.add_clause([a.positive(), b.positive()]));
    let fibonacci = problem.vars().fold((IBig::ONE, IBig::ONE), |(a, b), _| (&a + b, a)).0;
    assert_eq!(whole_count(&problem), fibonacci);
}

#[test]
fn wide_clauses_connect_their_variables() {
    let mut problem = Problem::new(300);
    let lits = |vars: Range<usize>| vars.map(|var| Var::new(var).positive());
    problem.add_clause(lits(0..200));
    problem.add_clause(lits(100..300));
    let expected = (IBig::ONE << 300) - (IBig::ONE << 101) + 1;
    assert_eq!(whole_count(&problem), expected);
    let budget = Budget::unlimited();
    let mut counter = Counter::new(&problem, &Options::default(), [], &budget).unwrap();
    assert_eq!(counter.count(&[], &budget), Ok(expected));
}

#[test]
fn pigeons_fill_their_holes_in_every_order() {
    for (pigeons, expected) in [(7, 5040), (8, 0)] {
        let mut problem = Problem::new(7 * pigeons);
        let sits = |pigeon: usize, hole: usize| Var::new(7 * pigeon + hole).positive();
        (0..pigeons).for_each(|pigeon| problem.add_clause((0..7).map(|hole| sits(pigeon, hole))));
        (0..7)
            .for_each(|hole| problem.add_at_most((0..pigeons).map(|pigeon| sits(pigeon, hole)), 1));
        assert_eq!(whole_count(&problem), expected.into());
    }
}

#[test]
fn coefficients_may_reach_the_limit_but_not_pass_it() {
    let mut problem = Problem::new(4);
    let lit = |var| Var::new(var).positive();
    let third = Linear::LIMIT / 3;
    let terms = |extra: i64| [(third - 1, lit(0)), (third, lit(1)), (third + extra, lit(2))];
    assert!(problem.add_reified(lit(3), terms(5), 2 * third).is_err());
    problem.add_reified(lit(3), terms(1), 2 * third).unwrap();
    problem.add_clause([lit(3)]);
    assert_eq!(whole_count(&problem), 3.into());
}

#[test]
fn a_very_long_clause_is_counted_under_a_projection_too() {
    let mut problem = Problem::new(5000);
    problem.add_clause(problem.vars().map(Var::negative));
    assert_eq!(whole_count(&problem), (IBig::ONE << 5000) - 1);
    problem.add_clause([Var::new(4999).positive()]);
    problem.set_projection(problem.vars().take(4999));
    assert_eq!(whole_count(&problem), (IBig::ONE << 4999) - 1);
}

/// Under `switch` an odd cycle has no two-colouring, so any clause with `!switch` may be learned.
/// Such clauses must not leave their mark on the cached counts of the chain beside the cycle.
#[test]
fn a_sibling_without_a_model_does_not_spoil_the_cache() {
    let budget = Budget::unlimited();
    let mut problem = Problem::default();
    let mut new = |amount| (0..amount).map(|_| problem.new_var().positive()).collect_vec();
    let (chain, cycle, switch) = (new(40), new(15), new(1)[0]);
    chain.windows(2).for_each(|pair| problem.add_clause([pair[0], pair[1]]));
    for (&a, &b) in cycle.iter().circular_tuple_windows() {
        problem.add_clause([!switch, a, b]);
        problem.add_clause([!switch, !a, !b]);
    }
    for branching in [Branching::Natural, Branching::Reverse] {
        let order = branching.variable_order(&problem, 0, 0, &budget).unwrap();
        let weights = WeightedSums::<IBig>::new([]);
        let mut search = Search::new(&problem, order, weights, 1 << 24, &budget).unwrap();
        for (&a, &b) in chain.iter().zip(&chain[5..]) {
            let learned = [!switch, a, b].map(|lit| search.main.formula.inner(lit));
            search.main.solver.add_clause(learned);
        }
        assert_eq!(search.ask(&[switch], &budget), Ok(None));
        assert_eq!(search.ask(&[!switch], &budget), Ok(Some(IBig::from(267_914_296) << 15)));
    }
}

/// Each of the hub's positive clauses clashes with each negative one, in 2.5 billion pairs.
#[test]
fn a_hidden_variable_in_many_clauses_is_not_tried_pair_by_pair() {
    let mut problem = Problem::new(100_002);
    let [hub, switch] = [0, 1].map(Var::new);
    for var in problem.vars().skip(2) {
        let sign = var.index() % 2 == 0;
        problem.add_clause([hub.lit(sign), switch.lit(sign), var.positive()]);
    }
    problem.set_projection(problem.vars().skip(1));
    let budget = Budget::unlimited().with_steps(200_000_000);
    let order = Branching::Natural.variable_order(&problem, 0, 0, &budget).unwrap();
    let weights = WeightedSums::<IBig>::new([]);
    let mut search = Search::new(&problem, order, weights, 1 << 24, &budget).unwrap();
    assert_eq!(search.resume(1, &budget), Ok(Some(IBig::ONE << 100_001)));
}

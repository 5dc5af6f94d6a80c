//! Every way of using the search, against enumeration.
//!
//! An instance is a few *hub* variables and several *blocks* that meet only in the hubs. Enumerating
//! each block under each assignment to the hubs gives exact answers for problems large enough to
//! learn, split, evict and share. Blocks are near the threshold of satisfiability, so that many
//! branches have a sibling without a model. `WORLDS_CASES` multiplies the number of instances.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dashu::integer::IBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::{Budget, Stop};

use crate::number::Weights;
use crate::{Counter, Linear, Lit, Options, Problem, Solver, TallyCounter, Var, compile, count};

type Distribution = BTreeMap<Vec<i64>, IBig>;

/// `gate ↔ Σ terms ≥ bound` as it was given, before any normal form.
struct Constraint {
    terms: Vec<(i64, Lit)>,
    bound: i64,
    gate: Option<Lit>,
}

struct Instance {
    problem: Problem,
    hubs: usize,
    blocks: Vec<Range<usize>>,
    /// By variable, the constraints in which it comes last.
    constraints: Vec<Vec<Constraint>>,
    shown: Vec<bool>,
    weights: BTreeMap<Var, [i64; 2]>,
    random: ChaCha8Rng,
}

fn instances(quick: u64) -> impl Iterator<Item = (u64, Instance)> {
    let factor = std::env::var("WORLDS_CASES").map_or(1, |cases| cases.parse().unwrap());
    (0..quick * factor).map(move |seed| (seed, Instance::new(seed + (quick << 32))))
}

impl Instance {
    fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let hubs = random.random_range(0..5);
        let (mut blocks, mut end) = (Vec::new(), hubs);
        for _ in 0..random.random_range(1..6) {
            let size = if random.random_bool(0.2) { 1..8 } else { 13..21 };
            blocks.push(end..end + random.random_range(size));
            end = blocks[blocks.len() - 1].end;
        }
        let (projected, weighted) = (random.random_bool(0.3), random.random_bool(0.3));
        let shown = (0..end).map(|var| var < hubs || !projected || random.random()).collect_vec();
        let mut problem = Problem::new(end);
        if projected {
            problem.set_projection(shown.iter().positions(|&shown| shown).map(Var::new));
        }
        let mut weights = BTreeMap::new();
        for var in problem.vars().filter(|_| weighted) {
            if random.random_bool(0.4) {
                weights.insert(var, [(); 2].map(|()| random.random_range(-2..6)));
            }
        }
        let constraints = (0..end).map(|_| Vec::new()).collect();
        let mut instance = Instance { problem, hubs, blocks, constraints, shown, weights, random };
        instance.blocks.clone().into_iter().for_each(|block| instance.fill(block));
        instance
    }

    fn fill(&mut self, block: Range<usize>) {
        let (density, linear) = (self.random.random_range(2.0..4.2), self.random.random_bool(0.4));
        for _ in 0..(density * block.len() as f64) as usize - 2 {
            let kind = self.random.random_range(0..100);
            let length = match kind {
                0..6 if linear => self.random.random_range(3..9),
                6..12 => 2,
                12..20 => 5,
                _ => 3,
            };
            let mut vars = block.clone().sample(&mut self.random, length);
            if self.hubs > 0 && self.random.random_bool(0.3) {
                vars.push(self.random.random_range(0..self.hubs));
                vars.swap_remove(0);
            }
            let lits =
                vars.iter().map(|&var| Var::new(var).lit(self.random.random())).collect_vec();
            let mut terms = lits.iter().map(|&lit| (1, lit)).collect_vec();
            let (mut bound, mut gate) = (1, None);
            if kind < 6 && linear {
                if kind < 3 {
                    terms.iter_mut().for_each(|term| term.0 = self.random.random_range(-3..7));
                }
                bound =
                    terms.iter().map(|term| term.0).sum::<i64>() / self.random.random_range(2..4);
                let var = Var::new(self.random.random_range(block.clone()));
                gate = self.random.random_bool(0.5).then_some(var.positive());
            }
            match gate {
                Some(gate) => self.problem.add_reified(gate, terms.clone(), bound).unwrap(),
                None => self.problem.add_linear(terms.clone(), bound).unwrap(),
            }
            let last = lits.iter().chain(&gate).map(|lit| lit.var().index()).max();
            self.constraints[last.unwrap().max(block.start)].push(Constraint {
                terms,
                bound,
                gate,
            });
        }
    }

    fn weights(&self) -> Vec<(Var, IBig, IBig)> {
        self.weights.iter().map(|(&var, &[on, off])| (var, on.into(), off.into())).collect()
    }

    fn assumptions(&mut self, shown_only: bool) -> Vec<Lit> {
        let vars = self.problem.vars().filter(|var| self.shown[var.index()] || !shown_only);
        let amount = self.random.random_range(0..4);
        let mut vars = vars.sample(&mut self.random, amount);
        vars.shuffle(&mut self.random);
        vars.into_iter().map(|var| var.lit(self.random.random())).collect()
    }

    /// Collects the shown parts of the assignments to `vars` that extend `values`.
    fn extend(
        &self,
        vars: Range<usize>,
        values: u128,
        assumed: &[Lit],
        found: &mut BTreeSet<u128>,
    ) {
        if vars.is_empty() {
            let hidden = self.shown.iter().positions(|&shown| !shown);
            found.insert(hidden.fold(values, |values, var| values & !(1 << var)));
            return;
        }
        for value in [false, true] {
            let values = values | u128::from(value) << vars.start;
            let is_true = |lit: Lit| (values >> lit.var().index() & 1 == 1) == lit.is_positive();
            let holds = |c: &Constraint| {
                let sum: i64 =
                    c.terms.iter().filter(|term| is_true(term.1)).map(|term| term.0).sum();
                (sum >= c.bound) == c.gate.is_none_or(is_true)
            };
            if !assumed.contains(&Var::new(vars.start).lit(!value))
                && self.constraints[vars.start].iter().all(holds)
            {
                self.extend(vars.start + 1..vars.end, values, assumed, found);
            }
        }
    }

    fn enumerate(&self, assumed: &[Lit], tallies: &[Vec<(i64, Lit)>]) -> Distribution {
        let measure = |vars: &Range<usize>, values: u128| {
            let value = |var: Var| values >> var.index() & 1 == 1;
            let counts = |lit: &Lit| {
                vars.contains(&lit.var().index()) && value(lit.var()) == lit.is_positive()
            };
            let sums = tallies.iter().map(|t| t.iter().filter(|t| counts(&t.1)).map(|t| t.0).sum());
            let weighted = self.weights.range(Var::new(vars.start)..Var::new(vars.end));
            let weights = weighted.filter(|(var, _)| self.shown[var.index()]);
            let weight: i64 = weights.map(|(&var, pair)| pair[usize::from(!value(var))]).product();
            (sums.collect::<Vec<i64>>(), IBig::from(weight))
        };
        let gather = |terms: &mut dyn Iterator<Item = (Vec<i64>, IBig)>| {
            let mut distribution = Distribution::new();
            terms.for_each(|(sums, weight)| *distribution.entry(sums).or_default() += weight);
            distribution
        };
        let models = |vars: &Range<usize>, values| {
            let mut found = BTreeSet::new();
            self.extend(vars.clone(), values, assumed, &mut found);
            found
        };
        let hubs = 0..self.hubs;
        gather(&mut models(&hubs, 0).into_iter().flat_map(|values| {
            self.blocks.iter().fold(Distribution::from([measure(&hubs, values)]), |whole, block| {
                let part =
                    gather(&mut models(block, values).into_iter().map(|m| measure(block, m)));
                gather(
                    &mut whole.iter().cartesian_product(&part).map(|(a, b)| {
                        (a.0.iter().zip(b.0).map(|(a, b)| a + b).collect(), a.1 * b.1)
                    }),
                )
            })
        }))
    }

    /// The weight of the models, if there are any.
    fn total(&self, assumed: &[Lit]) -> Option<IBig> {
        self.enumerate(assumed, &[]).into_values().next()
    }
}

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// No cache to speak of, one that holds an entry or two in each shard, and an ample one.
fn options(seed: u64) -> Options {
    Options { cache_bytes: Some([1, 40_000, 1 << 28][seed as usize % 3]), ..Options::default() }
}

#[test]
fn counts_agree_with_enumeration_on_one_thread_and_two() {
    let (pools, mut satisfiable) = ([pool(1), pool(2)], 0);
    for (seed, mut instance) in instances(200) {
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
    assert!(satisfiable > 80);
}

#[test]
fn searches_survive_pauses_eviction_and_sharing() {
    let (pool, budget) = (pool(3), Budget::unlimited());
    for (seed, instance) in instances(201) {
        let weights = Weights::new(instance.weights());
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
    for (seed, mut instance) in instances(100) {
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
    for (seed, mut instance) in instances(101) {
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
    for (seed, mut instance) in instances(102) {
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
    for (seed, mut instance) in instances(103) {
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
    let mut problem = Problem::new(50_000);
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

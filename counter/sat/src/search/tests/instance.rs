//! Random problems whose answers can be enumerated.
//!
//! An instance is a few *hub* variables and several *blocks* that meet only in the hubs. Enumerating
//! each block under each assignment to the hubs gives exact answers for problems large enough to
//! learn, split, evict and share. Blocks are near the threshold of satisfiability, so that many
//! branches have a sibling without a model.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dashu::integer::IBig;
use itertools::Itertools;
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::tests::seeds;
use crate::{Lit, Problem, Var};

pub(super) type Distribution = BTreeMap<Vec<i64>, IBig>;

/// `gate ↔ Σ terms ≥ bound` as it was given, before any normal form.
struct Constraint {
    terms: Vec<(i64, Lit)>,
    bound: i64,
    gate: Option<Lit>,
}

pub(super) struct Instance {
    pub(super) problem: Problem,
    hubs: usize,
    blocks: Vec<Range<usize>>,
    /// For each variable, the constraints in which it comes last.
    constraints: Vec<Vec<Constraint>>,
    pub(super) shown: Vec<bool>,
    weights: BTreeMap<Var, [i64; 2]>,
    pub(super) random: ChaCha8Rng,
}

pub(super) fn instances(quick: u64) -> impl Iterator<Item = (u64, Instance)> {
    seeds(quick).map(move |seed| (seed, Instance::new(seed + (quick << 32))))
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

    pub(super) fn weights(&self) -> Vec<(Var, IBig, IBig)> {
        self.weights.iter().map(|(&var, &[on, off])| (var, on.into(), off.into())).collect()
    }

    pub(super) fn assumptions(&mut self, shown_only: bool) -> Vec<Lit> {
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

    pub(super) fn enumerate(&self, assumed: &[Lit], tallies: &[Vec<(i64, Lit)>]) -> Distribution {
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
    pub(super) fn total(&self, assumed: &[Lit]) -> Option<IBig> {
        self.enumerate(assumed, &[]).into_values().next()
    }
}

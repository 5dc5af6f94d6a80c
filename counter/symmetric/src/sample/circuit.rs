//! Drawing completions from a circuit, where the open atoms form small independent components.
//!
//! The statistics are left out of the circuit. Each node gets the joint distribution of the sums
//! that they read. A draw picks an outcome that they accept, and hands it down from the root.

use dashu::base::UnsignedAbs;
use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rand::Rng;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Semiring, Stop};
use worlds_counter::circuit::Gate;
use worlds_counter::{Circuit, Lit, Node, Var, compile};
use worlds_ground::GroundTheory;

use super::urn::{Urn, below};
use crate::tuning::MOST_OUTCOMES;

/// The weight of each outcome, in order. An outcome is the values of all sums, as the digits of one
/// number in a mixed radix.
type Distribution = Vec<(u64, UBig)>;

fn weight_of(distribution: &Distribution, outcome: u64) -> Option<&UBig> {
    let place = distribution.binary_search_by_key(&outcome, |term| term.0).ok()?;
    Some(&distribution[place].1)
}

/// Adds up the weights of equal outcomes, unless there are too many.
fn gather(
    terms: impl Iterator<Item = (u64, UBig)>,
    budget: &Budget,
) -> Result<Option<Distribution>, Stop> {
    let mut sums = FxHashMap::<u64, UBig>::default();
    for (index, (outcome, weight)) in terms.filter(|term| !term.1.is_zero()).enumerate() {
        *sums.entry(outcome).or_default() += weight;
        if index % 1024 == 0 {
            budget.spend(100 * index.min(1024) as u64)?;
        }
        if sums.len() > MOST_OUTCOMES {
            return Ok(None);
        }
    }
    Ok(Some(sums.into_iter().sorted_unstable_by_key(|term| term.0).collect()))
}

pub(super) struct CircuitSampler {
    atoms: usize,
    circuit: Circuit,
    /// For each node, distributions that end with its own. A disjunction has only that one. A
    /// conjunction starts with its literals and the children that have a single outcome, and takes
    /// in one more child at each stage, so that a draw can peel them off in reverse.
    stages: Vec<Vec<Distribution>>,
    /// The outcomes that satisfy the statistics. The urn draws among them.
    accepted: Vec<u64>,
    urn: Urn,
}

impl CircuitSampler {
    /// A sampler for the completions of `assumptions`, unless their sums have too many outcomes.
    pub fn new(
        ground: &GroundTheory,
        assumptions: &[Lit],
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let (atoms, sums) = (ground.atoms.count(), (0..ground.sums.len()).collect_vec());
        let (mut problem, tallies) = ground.tallied(&ground.goals[0].required, &sums, budget)?;
        let (mut amounts, mut stride) = (vec![0; 2 * problem.variables()], Some(1u64));
        for tally in &tallies {
            let next = stride.and_then(|stride| stride.checked_mul(tally.len() as u64 + 1));
            let (Some(digit), Some(_)) = (std::mem::replace(&mut stride, next), next) else {
                return Ok(None);
            };
            tally.iter().for_each(|lit| amounts[lit.index()] += digit);
        }
        assumptions.iter().for_each(|&lit| problem.add_clause([lit]));
        // An atom with a copy is never free, so every path through the circuit gives it a value.
        for atom in (0..atoms).map(|atom| Var::new(atom).positive()) {
            let copy = problem.new_var().positive();
            problem.add_clause([atom, !copy]);
            problem.add_clause([!atom, copy]);
        }
        let weights = ground.integer_weights().flat_map(|(atom, on, off)| {
            [(atom.positive(), on.unsigned_abs()), (atom.negative(), off.unsigned_abs())]
        });
        let circuit = compile(&problem, budget)?;
        let Some(stages) = stages(&circuit, &amounts, &weights.collect(), budget)? else {
            return Ok(None);
        };
        let accepts = |&&(mut outcome, _): &&(u64, UBig)| {
            let digits = tallies.iter().zip(&ground.sums).map(|(tally, sum)| {
                let (radix, fixed) = (tally.len() as u64 + 1, (sum.len() - tally.len()) as u64);
                let digit = outcome % radix;
                outcome /= radix;
                digit + fixed
            });
            ground.goals[0].statistics[0].holds(&digits.collect_vec())
        };
        let outcomes = last(&stages, circuit.root()).iter().filter(accepts);
        let (accepted, weights): (_, Vec<_>) =
            outcomes.map(|(o, w)| (*o, RBig::from(w.clone()))).unzip();
        Ok(Urn::new(&weights).map(|urn| CircuitSampler { atoms, circuit, stages, accepted, urn }))
    }

    /// The true atoms of one completion.
    pub fn draw(&self, random: &mut impl Rng) -> Vec<Var> {
        let mut pending = vec![(self.circuit.root(), self.accepted[self.urn.draw(random)])];
        let mut truths = Vec::new();
        while let Some((node, mut outcome)) = pending.pop() {
            let (gate, stages) = (self.circuit.gate(node), &self.stages[node.index()]);
            let own = gate.literals().iter().filter(|lit| lit.is_positive()).map(|lit| lit.var());
            truths.extend(own.filter(|var| var.index() < self.atoms));
            if let Gate::Or(children) = gate {
                let weight =
                    |&child| Some((child, weight_of(last(&self.stages, child), outcome)?.clone()));
                pending.push((
                    choose(&stages[0], outcome, children.iter().filter_map(weight), random),
                    outcome,
                ));
                continue;
            }
            let mut index = stages.len() - 1;
            for &child in gate.children().iter().rev() {
                if let [(only, _)] = last(&self.stages, child)[..] {
                    pending.push((child, only));
                    continue;
                }
                index -= 1;
                let parts = last(&self.stages, child).iter().filter_map(|(part, weight)| {
                    Some((*part, weight * weight_of(&stages[index], outcome.checked_sub(*part)?)?))
                });
                let part = choose(&stages[index + 1], outcome, parts, random);
                pending.push((child, part));
                outcome -= part;
            }
        }
        truths
    }
}

/// One of `ways`, whose weights add up to that of `outcome` in `whole`.
fn choose<T>(
    whole: &Distribution,
    outcome: u64,
    mut ways: impl Iterator<Item = (T, UBig)>,
    random: &mut impl Rng,
) -> T {
    let ticket = below(weight_of(whole, outcome).expect("a drawn outcome has weight"), random);
    let mut passed = UBig::ZERO;
    let reaches = |(_, weight): &(T, UBig)| {
        passed += weight;
        ticket < passed
    };
    ways.find(reaches).expect("the weights add up").0
}

fn last(stages: &[Vec<Distribution>], node: Node) -> &Distribution {
    stages[node.index()].last().expect("a node has a stage")
}

/// [`CircuitSampler::stages`], when each literal adds its amount to the outcome.
fn stages(
    circuit: &Circuit,
    amounts: &[u64],
    weights: &FxHashMap<Lit, UBig>,
    budget: &Budget,
) -> Result<Option<Vec<Vec<Distribution>>>, Stop> {
    let mut stages = Vec::new();
    for node in circuit.nodes() {
        let (first, factors) = match circuit.gate(node) {
            Gate::Or(children) => {
                let terms = children.iter().flat_map(|&child| last(&stages, child).iter().cloned());
                (gather(terms, budget)?, &[][..])
            }
            Gate::And(literals, children) => {
                let settled =
                    children.iter().filter_map(|&child| match &last(&stages, child)[..] {
                        [only] => Some(only),
                        _ => None,
                    });
                let own = literals.iter().filter_map(|lit| amounts.get(lit.index()));
                let outcome = own.chain(settled.clone().map(|term| &term.0)).sum();
                let own = literals.iter().filter_map(|lit| weights.get(lit));
                let weight = UBig::product_of(own.chain(settled.map(|term| &term.1)).cloned());
                budget.spend(20 * (1 + children.len()) as u64)?;
                (Some(vec![(outcome, weight)]), children)
            }
        };
        let Some(first) = first else { return Ok(None) };
        let mut own = vec![first];
        let factors = factors.iter().map(|&child| last(&stages, child));
        for (index, factor) in factors.filter(|factor| factor.len() != 1).enumerate() {
            let pairs = own[index].iter().cartesian_product(factor);
            let Some(next) = gather(pairs.map(|(a, b)| (a.0 + b.0, &a.1 * &b.1)), budget)? else {
                return Ok(None);
            };
            own.push(next);
        }
        stages.push(own);
    }
    Ok(Some(stages))
}

//! Partial structures, extended a layer at a time and merged up to isomorphism.
//!
//! The invariant: the count is the sum, over the states of a frontier, of the state's `ways` times
//! its completions. Isomorphic states have equally many completions, so merging keeps it.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use dashu::integer::UBig;
use itertools::Itertools;
use rayon::slice::ParallelSliceMut;
use rustc_hash::{FxBuildHasher, FxHashMap};
use worlds_base::{Budget, Stop};
use worlds_counter::{Lit, Solver, Var};

use super::canonical::{Bits, Canoniser, Fact};
use super::group::Group;
use super::plan::{Boundary, Plan, plans};
use super::relevance::Relevance;
use crate::encode::Encoder;
use crate::instance::Instance;
use crate::task::Task;
use crate::walk::{Node, assume_only, depth_first, share_out, spread, workers_for};

/// A partial structure that stands for `ways` others.
#[derive(Clone)]
pub(crate) struct State {
    /// Those of the decided atoms that are true.
    truths: Bits,
    pub ways: UBig,
}

/// States that decide the same atoms, in an order that does not depend on threads.
pub(crate) struct Frontier {
    /// The plan that it follows, once any atom is decided.
    pub plan: Option<usize>,
    pub decided: Vec<Var>,
    pub states: Vec<State>,
}

impl Frontier {
    pub fn root() -> Self {
        let state = State { truths: Bits::default(), ways: UBig::ONE };
        Frontier { plan: None, decided: Vec::new(), states: vec![state] }
    }

    /// A frontier of only these of its states.
    pub fn only(&self, mut states: Vec<State>) -> Self {
        states.par_sort_unstable_by(|a, b| a.truths.cmp(&b.truths));
        Frontier { plan: self.plan, decided: self.decided.clone(), states }
    }

    pub fn assumptions(&self, state: &State) -> Vec<Lit> {
        self.decided.iter().map(|atom| atom.lit(state.truths.contains(atom.index()))).collect()
    }
}

/// One way to extend a frontier.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    plan: usize,
    /// How much of the plan's order is decided afterwards.
    end: usize,
    pub ends_phase: bool,
    /// About its nanoseconds: the same on every machine.
    pub cost: u64,
}

/// A first step is split into cells if it takes more decisions than this, from one state.
const FEW_DECISIONS: usize = 96;
/// No step takes more decisions than this, from a typical state.
const MANY_DECISIONS: usize = 1 << 15;
const SHARDS: usize = 64;

pub(crate) struct Layers<'a> {
    instance: &'a Instance,
    group: Group,
    plans: Vec<Plan>,
    solver: Solver,
    /// About the nanoseconds that propagating one literal takes.
    propagation: u64,
}

impl<'a> Layers<'a> {
    /// Forgetting merges states that are not isomorphic, which sampling cannot undo.
    pub fn new(
        task: &Task,
        instance: &'a Instance,
        may_forget: bool,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (problem, _) =
            Encoder::encode(&instance.gates, &instance.goals[0].required, &[], budget)?;
        let group = Group::new(task, &instance.atoms);
        budget.spend(1000 * instance.atoms.count() as u64)?;
        Ok(Layers {
            instance,
            plans: plans(task, &instance.atoms, &group, may_forget),
            group,
            solver: Solver::new(&problem),
            propagation: 20 + (problem.size() / problem.variables().max(1) / 2) as u64,
        })
    }

    pub fn plans(&self) -> usize {
        self.plans.len()
    }

    /// Whether a typical state leaves only small independent groups of atoms.
    pub fn falls_apart(&self, frontier: &Frontier) -> bool {
        let mut solver = self.solver.clone();
        spread(&frontier.states, 2).all(|state| {
            assume_only(&mut solver, &frontier.assumptions(state));
            self.instance.falls_apart(|atom| solver.value(atom.positive()))
        })
    }

    /// The next step along `plan`, if there is one of reasonable size. A small frontier has
    /// symmetric states, and gains from merging after each few cells. A large one does not.
    pub fn next(
        &self,
        plan: usize,
        from: &Frontier,
        budget: &Budget,
    ) -> Result<Option<Step>, Stop> {
        let stops = &self.plans[plan].stops;
        let stops = &stops[stops.partition_point(|stop| stop.0 <= from.decided.len())..];
        let mut reach = stops.iter().position(|stop| stop.1 >= Boundary::Layer);
        while let Some(index) = reach {
            let ends_phase = stops[index].1 == Boundary::Phase;
            let step = Step { plan, end: stops[index].0, ends_phase, cost: 0 };
            let mut extender = Extender::new(self, from, step);
            let sample = spread(&from.states, (from.states.len() / 16).clamp(1, 8));
            let each = (8 * from.states.len()).clamp(FEW_DECISIONS, MANY_DECISIONS);
            let sampled = sample.len();
            extender.decisions = sampled * if index == 0 { MANY_DECISIONS } else { each };
            let mut costs = sample.map(|state| extender.extend(state, budget, |_, _| ()));
            match costs.try_fold(0, |sum, cost| cost.map(|cost| sum + cost)) {
                Ok(cost) => {
                    let cost = cost / sampled.max(1) as u64 * from.states.len() as u64;
                    return Ok(Some(Step { cost: cost + 100 * step.end as u64, ..step }));
                }
                Err(Stop::Steps) if extender.decisions == 0 => {
                    reach = index.checked_sub(1).map(|i| i / 2)
                }
                Err(stop) => return Err(stop),
            }
        }
        Ok(None)
    }

    /// Takes a step. It stops with [`Stop::Memory`] rather than take half the memory left.
    pub fn advance(&self, from: &Frontier, step: Step, budget: &Budget) -> Result<Frontier, Stop> {
        // A table entry at its worst load, its key, and the copy in the frontier.
        let state_bytes = 250 + self.group.shapes.len() as u64 / 2;
        let bytes = if step.cost < 1 << 20 { budget.memory() } else { budget.memory_left() };
        let room = (bytes / 2 / state_bytes) as usize / SHARDS;
        let shards = [(); SHARDS].map(|()| Mutex::new(FxHashMap::<Bits, State>::default()));
        let workers = 0..workers_for(step.cost, from.states.len());
        let mut workers = workers.map(|_| Extender::new(self, from, step)).collect_vec();
        share_out(&from.states, &mut workers, |extender, parent| {
            let mut full = false;
            extender.extend(parent, budget, |key, truths| {
                let shard = &shards[(FxBuildHasher.hash_one(&key) >> 32) as usize % SHARDS];
                let mut shard = shard.lock().unwrap_or_else(PoisonError::into_inner);
                let state = shard.entry(key).or_insert_with(|| State {
                    truths: truths.clone().unwrap_or_default(),
                    ways: UBig::ZERO,
                });
                state.ways += &parent.ways;
                if let Some(truths) = truths.filter(|truths| *truths < state.truths) {
                    state.truths = truths;
                }
                full |= shard.len() > room;
            })?;
            if full { Err(Stop::Memory) } else { Ok(()) }
        })?;
        let plan = &self.plans[step.plan];
        let shards = shards.map(|shard| shard.into_inner().unwrap_or_else(PoisonError::into_inner));
        let state =
            |(key, state)| if plan.forgets { state } else { State { truths: key, ..state } };
        let decided = plan.order[..step.end].iter().copied().map(Var::new).collect();
        let empty = Frontier { plan: Some(step.plan), decided, states: Vec::new() };
        Ok(empty.only(shards.into_iter().flatten().map(state).collect()))
    }
}

/// Finds the canonical extensions of states by one step.
struct Extender<'a> {
    layers: &'a Layers<'a>,
    from: &'a Frontier,
    fresh: Vec<Var>,
    solver: Solver,
    canoniser: Canoniser<'a>,
    relevance: Option<Relevance<'a>>,
    /// How many more decisions it may take before it stops with [`Stop::Steps`].
    decisions: usize,
}

impl<'a> Extender<'a> {
    fn new(layers: &'a Layers<'a>, from: &'a Frontier, step: Step) -> Self {
        let plan = &layers.plans[step.plan];
        let decided = &plan.order[..step.end];
        let marks = if plan.forgets { Relevance::MARKS } else { 1 };
        Extender {
            layers,
            from,
            fresh: decided[from.decided.len()..].iter().copied().map(Var::new).collect(),
            solver: layers.solver.clone(),
            canoniser: Canoniser::new(&layers.group, &layers.group.stabiliser(decided), marks),
            relevance: plan.forgets.then(|| Relevance::new(layers.instance)),
            decisions: usize::MAX,
        }
    }

    /// Gives `emit` the canonical form of each extension, and its true atoms unless the form is
    /// just those. Returns the cost.
    fn extend(
        &mut self,
        state: &State,
        budget: &Budget,
        mut emit: impl FnMut(Bits, Option<Bits>),
    ) -> Result<u64, Stop> {
        let Extender { layers, from, fresh, solver, canoniser, relevance, decisions } = self;
        let (group, atoms) = (&layers.group, layers.group.shapes.len());
        if !assume_only(solver, &from.assumptions(state)) {
            return Ok(0);
        }
        let (mut spent, mut work) = (0, solver.trail().len() as u64 * layers.propagation);
        let fact = |atom: &Var| Fact { atom: atom.index() as u32, mark: 0 };
        let old = from.decided.iter().filter(|atom| state.truths.contains(atom.index()));
        let (mut truths, mut facts) = (old.map(fact).collect_vec(), Vec::new());
        let inherited = truths.len();
        depth_first(solver, fresh, 0, |solver, node| {
            if let Node::Decision(literals) = node {
                work += 30 + literals as u64 * layers.propagation;
                *decisions = decisions.checked_sub(1).ok_or(Stop::Steps)?;
            } else {
                let value = |atom: Var| solver.value(atom.positive());
                truths.truncate(inherited);
                truths.extend(fresh.iter().filter(|&&atom| value(atom) == Some(true)).map(fact));
                if let Some(relevance) = relevance {
                    work += relevance.cost;
                    relevance.facts(value, &mut facts);
                    let (form, mut relabelled) = (canoniser.form(&facts), Bits::new(atoms));
                    let label = |point: u32| canoniser.labels[point as usize];
                    truths
                        .iter()
                        .for_each(|f| relabelled.insert(group.image(f.atom as usize, label)));
                    emit(form, Some(relabelled));
                } else {
                    emit(canoniser.form(&truths), None);
                }
                work += 100 + std::mem::take(&mut canoniser.work);
            }
            if work - spent > 50_000 {
                budget.spend(work - std::mem::replace(&mut spent, work))?;
            }
            Ok(())
        })?;
        budget.spend(work - spent)?;
        Ok(work)
    }
}

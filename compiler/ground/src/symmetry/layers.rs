//! Partial structures, extended a layer at a time and merged up to isomorphism.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use dashu::integer::UBig;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use worlds_base::{Budget, Stop};
use worlds_counter::{Lit, Var};

use super::bits::Bits;
use super::extender::{Extender, Extension};
use super::frontier::{Frontier, State};
use super::group::Group;
use super::plan::{Boundary, Plan, plans};
use crate::encode::Encoder;
use crate::instance::Instance;
use crate::task::Task;
use crate::walk::{Cursor, share_out, spread, workers_for};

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
/// Forgetting looks at every gate, so it is only tried with at most this many for each atom.
const SPARSE: usize = 64;
const SHARDS: usize = 64;
/// What the group and the plans take for each atom, which is asked for unless there are few.
const ATOM_BYTES: u64 = 300;
const FEW_ATOMS: usize = 1 << 12;

pub(crate) struct Layers<'a> {
    pub(super) instance: &'a Instance,
    pub(super) group: Group,
    plans: Vec<Plan>,
    pub(super) cursor: Cursor,
    /// About the nanoseconds that propagating one literal takes.
    pub(super) propagation: u64,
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
        let cursor = Cursor::new(&problem, budget)?;
        if instance.atoms.count() > FEW_ATOMS {
            budget.reserve(ATOM_BYTES * instance.atoms.count() as u64)?;
        }
        let group = Group::new(task, &instance.atoms);
        let may_forget = may_forget && instance.gates.nodes() <= SPARSE * instance.atoms.count();
        budget.spend(1000 * instance.atoms.count() as u64)?;
        let is_open = |atom: Var| cursor.solver.value(atom.positive()).is_none();
        Ok(Layers {
            instance,
            plans: plans(task, &instance.atoms, &group, is_open, may_forget),
            group,
            cursor,
            propagation: 20 + (problem.size() / problem.variables().max(1) / 2) as u64,
        })
    }

    pub fn plans(&self) -> usize {
        self.plans.len()
    }

    /// Whether a typical state leaves only small independent groups of atoms.
    pub fn falls_apart(&self, frontier: &Frontier) -> bool {
        spread(&frontier.states, 2).all(|state| self.leaves_groups(&frontier.assumptions(state)))
    }

    /// Whether `assumptions` leave only small independent groups of atoms.
    pub fn leaves_groups(&self, assumptions: &[Lit]) -> bool {
        let mut cursor = self.cursor.clone();
        cursor.go_to(assumptions);
        self.instance.falls_apart(|atom| cursor.solver.value(atom.positive()))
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
            let mut costs = sample.map(|state| extender.extend(state, budget, drop));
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
        let state_bytes = 200 + self.group.shapes.len() as u64 / 2;
        let bytes = if step.cost < 1 << 20 { budget.memory() } else { budget.memory_left() };
        let room = (bytes / 2 / state_bytes) as usize / SHARDS;
        let shards = [(); SHARDS].map(|()| Mutex::new(FxHashMap::<Bits, Class>::default()));
        let workers = 0..workers_for(step.cost, from.states.len());
        let mut workers = workers.map(|_| Extender::new(self, from, step)).collect_vec();
        share_out(&from.states, &mut workers, |extender, parent| {
            let mut full = false;
            extender.extend(parent, budget, |Extension { form, truths, kept }| {
                let shard = &shards[(FxBuildHasher.hash_one(&form) >> 32) as usize % SHARDS];
                let mut shard = shard.lock().unwrap_or_else(PoisonError::into_inner);
                let class =
                    shard.entry(form).or_insert(Class { ways: UBig::ZERO, kept, truths: None });
                class.ways += &parent.ways;
                if let Some(truths) =
                    truths.filter(|new| class.truths.as_ref().is_none_or(|old| new < old))
                {
                    class.truths = Some(Box::new(truths));
                }
                full |= shard.len() > room;
            })?;
            if full { Err(Stop::Memory) } else { Ok(()) }
        })?;
        let decided = self.decided(step);
        let state = |(form, Class { ways, kept, truths }): (Bits, Class)| {
            let truths = truths.map_or(form, |truths| *truths);
            let places = decided.iter().positions(|atom| truths.contains(atom.index()));
            State { truths: Bits::new(decided.len(), places), ways: ways * kept.1 / kept.0 }
        };
        let shards = shards.map(|shard| shard.into_inner().unwrap_or_else(PoisonError::into_inner));
        let states = shards.into_iter().flatten().map(state).collect();
        let swapped = from.swapped.as_ref().filter(|_| !self.forgets(step)).map(|earlier| {
            let (swaps, touched) = (self.group.stabiliser(decided), self.group.touched(decided));
            let now = (0..swaps.len()).filter(|&point| swaps[point] && touched[point]);
            now.merge(earlier.iter().copied()).dedup().collect()
        });
        Ok(Frontier { plan: Some(step.plan), decided: decided.to_vec(), states, swapped }.sorted())
    }

    /// The atoms that are decided after a step.
    pub(super) fn decided(&self, step: Step) -> &[Var] {
        &self.plans[step.plan].order[..step.end]
    }

    pub(super) fn forgets(&self, step: Step) -> bool {
        self.plans[step.plan].forgets_after.is_some_and(|length| step.end > length)
    }
}

/// The extensions of one form, so far.
struct Class {
    ways: UBig,
    kept: (u32, u32),
    /// The least of their [`Extension::truths`].
    truths: Option<Box<Bits>>,
}

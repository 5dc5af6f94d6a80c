//! Dynamic programming along one order of the variables: the transfer-matrix method, or the
//! frontier-based construction of a BDD (Sekine, Imai and Tani, 1995).
//!
//! A pass forwards finds the distinct states that the variables so far can leave, and where each value
//! of the next one leads. A pass backwards gives each state its value. Nothing is propagated, learned
//! or split into components. So a state costs a small part of what a decision of the search does,
//! and no more for a long constraint than for a short one.
//!
//! When memory is short, the arcs are forgotten. The pass backwards then finds them again, a stretch
//! at a time, from layers that were kept as checkpoints (Griewank, 1992).

mod automaton;
mod layer;

use std::mem::take;

use worlds_base::{Meter, Stop};

use self::automaton::Automaton;
use self::layer::{DEAD, Layer, minimise};
use crate::lists::Lists;
use crate::search::{Algebra, Branch};
use crate::tuning::{GROWTH_LAYERS, RESIDUE_WORDS, STEPS_PER_STATE};
use crate::{Problem, Statistics, Var};

/// A sweep of one problem, which goes a variable at a time.
pub(crate) struct Sweep<A: Algebra> {
    automaton: Automaton,
    order: Vec<Var>,
    /// Both are indexed by variable.
    is_shown: Vec<bool>,
    is_marked: Vec<bool>,
    pub(crate) algebra: A,
    /// The latest layer of the pass forwards.
    layer: Layer,
    /// For each state of each earlier layer that has no values yet, the states that follow when its
    /// variable is true and when it is false. For a hidden variable they are the same.
    arcs: Vec<Vec<[u32; 2]>>,
    /// How many of the first layers have lost their arcs, and how many arcs the others hold.
    forgotten: usize,
    held: usize,
    /// The states of every `stride`th layer, and their memory.
    checkpoints: Vec<Lists<u64>>,
    checkpoint_bytes: usize,
    stride: usize,
    /// In the pass backwards, the values of the layer after those. `None` means no model.
    values: Option<Vec<Option<A::Value>>>,
    /// The steps that the latest variable took.
    pace: u64,
    pub(crate) statistics: Statistics,
}

impl<A: Algebra> Sweep<A> {
    /// A sweep along `order`, unless too many constraints are open at once or one is empty.
    pub(crate) fn new(problem: &Problem, order: Vec<Var>, algebra: A) -> Option<Self> {
        let automaton =
            Automaton::new(problem, &order).filter(|automaton| automaton.words <= RESIDUE_WORDS)?;
        let mut is_marked = vec![false; order.len()];
        algebra.marked().iter().for_each(|var| is_marked[var.index()] = true);
        let mut layer = Layer::default();
        layer.number(&vec![0; automaton.words]);
        Some(Sweep {
            automaton,
            stride: order.len().isqrt(),
            order,
            is_shown: problem.vars().map(|var| problem.is_shown(var)).collect(),
            is_marked,
            algebra,
            layer,
            arcs: Vec::new(),
            forgotten: 0,
            held: 0,
            checkpoints: Vec::new(),
            checkpoint_bytes: 0,
            values: None,
            pace: 0,
            statistics: Statistics::default(),
        })
    }

    /// The steps that are left, if the layers to come are like the latest.
    pub(crate) fn steps_left(&self) -> u64 {
        let layers = self.arcs.len();
        let left = if self.values.is_none() { self.order.len() - layers } else { layers };
        self.pace.saturating_mul((left + GROWTH_LAYERS) as u64)
    }

    /// About the memory that it holds, and will add with the next variable.
    pub(crate) fn bytes(&self) -> usize {
        let states = &self.layer.states;
        8 * self.held + self.checkpoint_bytes + 40 * (states.items().len() + states.len())
    }

    /// Frees the arcs of the pass forwards, and says whether there were more than a stretch of them.
    pub(crate) fn forget(&mut self) -> bool {
        let is_due = self.values.is_none() && self.arcs.len() > self.forgotten + self.stride;
        if is_due {
            self.arcs[self.forgotten..].fill_with(Vec::new);
            (self.forgotten, self.held) = (self.arcs.len(), 0);
        }
        is_due
    }

    /// Takes one variable. At the end it gives the problem's value, which is `None` if there is no
    /// model. A sweep that was stopped cannot go on.
    pub(crate) fn advance(&mut self, meter: &mut Meter) -> Result<Option<Option<A::Value>>, Stop> {
        let before = meter.total();
        match self.values.take() {
            None if self.arcs.len() < self.order.len() => {
                if self.arcs.len().is_multiple_of(self.stride) {
                    let states = self.layer.states.clone();
                    self.checkpoint_bytes += 8 * states.items().len() + 4 * states.len();
                    self.checkpoints.push(states);
                }
                self.forwards(meter)?;
            }
            // Every constraint has ended, so a state that is left asks nothing.
            None => {
                let states = take(&mut self.layer).states.len();
                self.values = Some(vec![Some(self.algebra.number(1)); states]);
            }
            Some(mut values) if self.arcs.is_empty() => return Ok(Some(values.pop().flatten())),
            Some(values) if self.arcs.len() == self.forgotten => {
                self.recall(meter)?;
                self.values = Some(values);
                self.statistics.steps += meter.total() - before;
                return Ok(None);
            }
            Some(values) => self.values = Some(self.backwards(&values, meter)?),
        }
        self.pace = meter.total() - before;
        self.statistics.steps += self.pace;
        Ok(None)
    }

    fn forwards(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (automaton, place, states) =
            (&self.automaton, self.arcs.len(), take(&mut self.layer).states);
        // The next layer is at most twice as long, and its words are numbered in 32 bits.
        if states.items().len() > u32::MAX as usize / 2 {
            return Err(Stop::Memory);
        }
        let transitions = [true, false].map(|value| automaton.transition(place, value));
        let steps = transitions[0].steps() + transitions[1].steps();
        let (mut next, mut residues) = (Layer::with_capacity(states.len()), Vec::new());
        let mut arcs = Vec::with_capacity(states.len());
        meter.tick(200 + steps as u64)?;
        for state in states.iter() {
            let mut work = STEPS_PER_STATE + A::STEPS_PER_KEPT_VALUE;
            let mut follow = |transitions: &[automaton::Transition]| {
                residues.clear();
                for transition in transitions {
                    for residue in state.chunks_exact(automaton.words) {
                        transition.apply(residue, &mut residues);
                        work += transition.steps();
                    }
                }
                if residues.len() > automaton.words {
                    work += minimise(automaton, &mut residues);
                }
                next.number(&residues)
            };
            arcs.push(match self.is_shown[self.order[place].index()] {
                true => [follow(&transitions[..1]), follow(&transitions[1..])],
                false => [follow(&transitions); 2],
            });
            meter.tick(work as u64)?;
        }
        self.statistics.decisions += arcs.len() as u64;
        self.held += arcs.len();
        self.arcs.push(arcs);
        self.layer = next;
        Ok(())
    }

    /// Finds the last stretch of forgotten arcs again. The states get the same numbers as before.
    fn recall(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let (end, stretch) = (self.forgotten, (self.forgotten - 1) / self.stride);
        self.layer.states = take(&mut self.checkpoints[stretch]);
        self.forgotten = stretch * self.stride;
        self.arcs.truncate(self.forgotten);
        (self.forgotten..end).try_for_each(|_| self.forwards(meter))?;
        self.layer = Layer::default();
        Ok(())
    }

    /// The values of the last layer that has none, from those of the next.
    fn backwards(
        &mut self,
        later: &[Option<A::Value>],
        meter: &mut Meter,
    ) -> Result<Vec<Option<A::Value>>, Stop> {
        let arcs = self.arcs.pop().expect("a layer is left");
        self.held -= arcs.len();
        let var = self.order[self.arcs.len()];
        let (is_shown, is_marked) = (self.is_shown[var.index()], self.is_marked[var.index()]);
        let (algebra, mut parts) = (&mut self.algebra, Vec::new());
        let mut values = Vec::with_capacity(arcs.len());
        for [high, low] in arcs {
            let mut branch = |state: u32, lits: &[_], free: &[_]| {
                let known = if state == DEAD { &None } else { &later[state as usize] };
                let Some(value) = known.clone() else { return Ok(None) };
                if !(is_shown && is_marked) {
                    return Ok(Some(value));
                }
                parts.push(value);
                let branch = Branch { lits, free, doublings: 0, parts: parts.drain(..) };
                algebra.product(branch, meter).map(Some)
            };
            let branches = match high == low && (is_marked || !is_shown) {
                true => (branch(high, &[], &[var])?, None),
                false => {
                    (branch(high, &[var.positive()], &[])?, branch(low, &[var.negative()], &[])?)
                }
            };
            let value = match branches {
                (Some(high), Some(low)) => Some(algebra.sum(high, &low, meter)?),
                (high, low) => high.or(low),
            };
            meter.tick(10 + value.as_ref().map_or(0, A::bytes) as u64 / 8)?;
            values.push(value);
        }
        Ok(values)
    }
}

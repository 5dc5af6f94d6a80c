//! Variable activities (VSIDS; Moskewicz, Madigan, Zhao, Zhang and Malik, 2001), and a heap of the
//! variables that a SAT call may decide.

use crate::tuning::ACTIVITY_DECAY;
use crate::{Lit, Var};

const RESCALE_ABOVE: f32 = 1e25;
/// The position of a variable that is not to be decided.
const OUTSIDE: u32 = u32::MAX;
/// The position of a variable that goes back in the heap once it is unassigned.
const TAKEN: u32 = u32::MAX - 1;

#[derive(Clone)]
pub(super) struct Vsids {
    activities: Vec<f32>,
    increment: f32,
    /// The inverse of `increment`.
    scale: f32,
    scope: Vec<Var>,
    heap: Vec<u32>,
    positions: Vec<u32>,
}

impl Vsids {
    pub(super) fn new(variables: usize) -> Self {
        Vsids {
            activities: vec![0.0; variables],
            increment: 1.0,
            scale: 1.0,
            scope: Vec::new(),
            heap: Vec::new(),
            positions: vec![OUTSIDE; variables],
        }
    }

    #[inline]
    pub(super) fn activity(&self, var: usize) -> f32 {
        self.activities[var] * self.scale
    }

    pub(super) fn covers_all(&self) -> bool {
        self.scope.len() == self.positions.len()
    }

    /// Makes `vars` the only variables that [`Vsids::pop`] gives.
    pub(super) fn set_scope(&mut self, vars: impl IntoIterator<Item = Var>) {
        self.scope.drain(..).for_each(|var| self.positions[var.index()] = OUTSIDE);
        self.heap.clear();
        for var in vars {
            self.scope.push(var);
            self.insert(var.index());
        }
    }

    /// Takes back variables that are about to be unassigned.
    #[inline]
    pub(super) fn restore(&mut self, lits: &[Lit]) {
        if !self.scope.is_empty() {
            for lit in lits {
                if self.positions[lit.var().index()] == TAKEN {
                    self.insert(lit.var().index());
                }
            }
        }
    }

    pub(super) fn bump(&mut self, var: usize) {
        self.activities[var] += self.increment;
        if self.positions[var] < TAKEN {
            self.raise(var as u32, self.positions[var] as usize);
        }
    }

    pub(super) fn decay(&mut self) {
        self.increment /= ACTIVITY_DECAY;
        if self.increment > RESCALE_ABOVE {
            // Flushing to zero keeps subnormal numbers, which are slow, out of the scores.
            let rescaled =
                |activity: f32| if activity < 1e15 { 0.0 } else { activity / RESCALE_ABOVE };
            self.activities.iter_mut().for_each(|activity| *activity = rescaled(*activity));
            self.increment /= RESCALE_ABOVE;
        }
        self.scale = self.increment.recip();
    }

    /// Removes the most active variable.
    pub(super) fn pop(&mut self) -> Option<Var> {
        let last = self.heap.pop()?;
        let top = self.heap.first().copied().unwrap_or(last);
        if top != last {
            let mut hole = 0;
            while let Some(&left) = self.heap.get(2 * hole + 1) {
                let activity = |var: u32| self.activities[var as usize];
                let right =
                    self.heap.get(2 * hole + 2).is_some_and(|&r| activity(r) > activity(left));
                let child = 2 * hole + 1 + usize::from(right);
                if activity(self.heap[child]) <= activity(last) {
                    break;
                }
                self.place(self.heap[child], hole);
                hole = child;
            }
            self.place(last, hole);
        }
        self.positions[top as usize] = TAKEN;
        Some(Var::new(top as usize))
    }

    fn insert(&mut self, var: usize) {
        self.heap.push(var as u32);
        self.raise(var as u32, self.heap.len() - 1);
    }

    fn raise(&mut self, var: u32, mut hole: usize) {
        while hole > 0 {
            let parent = self.heap[(hole - 1) / 2];
            if self.activities[parent as usize] >= self.activities[var as usize] {
                break;
            }
            self.place(parent, hole);
            hole = (hole - 1) / 2;
        }
        self.place(var, hole);
    }

    #[inline]
    fn place(&mut self, var: u32, position: usize) {
        self.heap[position] = var;
        self.positions[var as usize] = position as u32;
    }
}

//! Chronological backtracking: what a worker does when a branch ends.

use worlds_base::{Meter, Stop};

use super::algebra::Algebra;
use super::component::Component;
use super::worker::{Frame, Stage, Step, Worker};
use crate::Lit;

impl<A: Algebra> Worker<A> {
    /// Ends the top frame's branch with `value`.
    pub(super) fn close(&mut self, value: Option<A::Value>, meter: &mut Meter) -> Result<(), Stop> {
        let depth = self.frames.len() - 1;
        self.proven = self.proven.min(depth);
        let frame = &mut self.frames[depth];
        match &mut frame.stage {
            Stage::First { decision, offer } => {
                let decision = *decision;
                self.finished_depth =
                    self.finished_depth.min(if value.is_some() { depth } else { usize::MAX });
                if let Some(job) = offer.take().filter(|job| !job.claim()) {
                    frame.stage = Stage::Waiting { decision, first: value, job };
                    self.step = Step::Wait;
                } else {
                    self.flip(decision, value);
                }
            }
            Stage::Second { first } | Stage::Waiting { first, .. } => {
                let total = match (value, first) {
                    (Some(second), Some(first)) => Some(self.algebra.sum(second, first, meter)?),
                    (second, first) => second.or_else(|| first.take()),
                };
                let steps = self.statistics.steps - frame.opened;
                let component = self.pop_frame();
                self.offer_trial(&component, steps, meter);
                self.deliver(&component, total, steps);
            }
            Stage::Helping(job) => {
                job.finish(value);
                let component = self.pop_frame();
                self.store.truncate(component.from);
                self.step = if depth == 0 { Step::Idle } else { Step::Wait };
            }
            Stage::Root => {
                self.pop_frame();
                self.step = Step::Done(value);
            }
        }
        Ok(())
    }

    /// Moves the top frame to its second branch.
    #[inline]
    pub(super) fn flip(&mut self, decision: Lit, first: Option<A::Value>) {
        let level = self.top().level;
        self.top().stage = Stage::Second { first };
        self.solver.retreat(level);
        self.solver.decide(!decision);
        self.proven = self.proven.min(self.frames.len() - 1);
        self.step = Step::Expand;
    }

    #[inline]
    fn pop_frame(&mut self) -> Component {
        let Frame { component, level, base, .. } = *self.top();
        self.frames.pop();
        self.unwind(base);
        self.solver.retreat(level);
        component
    }

    /// Hands the value of a piece, which took `steps`, to the top frame's branch.
    #[inline]
    pub(super) fn deliver(&mut self, piece: &Component, value: Option<A::Value>, steps: u64) {
        self.remember(piece, &value, steps);
        self.step = if value.is_some() { Step::Descend } else { Step::Refute };
        if let Some(value) = value {
            (self.proven, self.failures) = (self.frames.len(), 0);
            self.values.push(value);
        }
    }
}

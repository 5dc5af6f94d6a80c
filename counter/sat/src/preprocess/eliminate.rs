//! Bounded variable elimination by resolution (Eén and Biere, 2005).
//!
//! It quantifies a variable away, which keeps the count if the variable is hidden, or if the other
//! counted variables determine it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::{EitherOrBoth, Itertools};
use worlds_base::{Meter, Stop};

use super::formula::{Formula, Id, Lits};
use super::gate::GateFinder;
use super::ledger::Role;
use super::oracle::Effort;
use crate::tuning::{HUGE_CLAUSE, LONGEST_RESOLVENT, RESOLVED_PAIRS, SHORT_RESOLVENT};
use crate::{Lit, Var};

/// How far the clauses may grow by one elimination.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Growth {
    /// No resolvent at all: the variable is the output of a gate that nothing reads.
    Vanish,
    /// No more clauses, and no more literals unless the resolvents are short. A long clause hides
    /// from the search what a variable would tell it.
    Tight,
    /// At most this many more clauses.
    Clauses(usize),
}

impl Formula {
    /// Eliminates variables, the cheapest first.
    pub(super) fn eliminate(&mut self, growth: Growth, meter: &mut Meter) -> Result<(), Stop> {
        let mut finder = GateFinder::default();
        let (mut queue, mut queued) = (BinaryHeap::new(), vec![usize::MAX; self.vars.len()]);
        let mut candidates = self.variables().collect_vec();
        loop {
            for var in candidates.drain(..) {
                let variable = &self.vars[var.index()];
                let pairs = self.count(var.positive()) * self.count(var.negative());
                let may_go =
                    variable.role != Role::Gone && !variable.is_frozen && !variable.is_weighted;
                if may_go
                    && variable.is_touched
                    && pairs <= RESOLVED_PAIRS
                    && pairs < queued[var.index()]
                {
                    queued[var.index()] = pairs;
                    queue.push(Reverse((pairs, Reverse(var))));
                }
            }
            let Some(Reverse((pairs, Reverse(var)))) = queue.pop().filter(|_| !self.is_refuted)
            else {
                return Ok(());
            };
            if pairs != queued[var.index()] {
                continue;
            }
            queued[var.index()] = usize::MAX;
            if self.count(var.positive()) * self.count(var.negative()) > pairs {
                candidates.push(var);
            } else if self.degree(var) > 0
                && self.try_eliminate(var, growth, &mut finder, &mut candidates)
            {
                if growth != Growth::Vanish {
                    self.subsume(meter)?;
                }
            } else {
                self.vars[var.index()].is_touched = growth == Growth::Vanish;
            }
            meter.tick(50 + self.take_steps())?;
        }
    }

    /// Eliminates freely, and keeps the outcome unless it is too large. Whole circuits may vanish
    /// that have to grow first.
    pub(super) fn speculate(&mut self, effort: Effort, meter: &mut Meter) -> Result<(), Stop> {
        let (more, percent) = match effort {
            Effort::None | Effort::Slight => (0, 100),
            Effort::Fair => (0, 150),
            Effort::Great | Effort::Settled => (8, 200),
        };
        let mut trial = self.clone();
        trial.vars.iter_mut().for_each(|variable| variable.is_touched = true);
        trial.steps += 2 * self.size().1 as u64;
        trial.eliminate(Growth::Clauses(more), meter)?;
        let ((vars, lits), (vars_before, lits_before)) = (trial.size(), self.size());
        let pays = lits <= lits_before
            || (lits * 100 <= lits_before * percent && vars * 100 <= vars_before * 95);
        if trial.is_refuted || pays {
            *self = trial;
        }
        Ok(())
    }

    fn try_eliminate(
        &mut self,
        var: Var,
        growth: Growth,
        finder: &mut GateFinder,
        neighbours: &mut Vec<Var>,
    ) -> bool {
        let sides = [var.positive(), var.negative()];
        sides.into_iter().for_each(|lit| self.tidy(lit));
        let role = self.vars[var.index()].role;
        let limit = match growth {
            Growth::Vanish => 0,
            Growth::Tight => self.degree(var),
            Growth::Clauses(more) => self.degree(var) + more,
        };
        if limit == 0 && self.resolvents(var, None, 0).is_none() {
            return false;
        }
        let gate = finder.find(self, var, |_, input| input >= role.min(Role::Defined));
        if gate.is_none() && role == Role::Support {
            return false;
        }
        let Some(resolvents) = self.resolvents(var, gate.as_deref(), limit) else { return false };
        let before: usize = sides
            .iter()
            .flat_map(|&lit| self.occurrences(lit))
            .map(|&id| self.lits(id).len())
            .sum();
        let after: usize = resolvents.iter().map(|resolvent| resolvent.len()).sum();
        let is_short = resolvents.iter().all(|resolvent| resolvent.len() <= SHORT_RESOLVENT);
        if growth == Growth::Tight && role != Role::Hidden && after > before && !is_short {
            return false;
        }
        if role == Role::Support {
            // The gate's inputs take its place in the support.
            for &id in gate.iter().flatten() {
                for lit in Lits::from_slice(self.lits(id)) {
                    self.vars[lit.var().index()].join_support();
                }
            }
        }
        let clauses = sides.iter().flat_map(|&lit| self.occurrences(lit));
        neighbours.extend(clauses.flat_map(|&id| self.lits(id)).map(|lit| lit.var()));
        self.discard(var);
        for resolvent in resolvents.iter().sorted_by_key(|resolvent| resolvent.len()) {
            self.add_unless_subsumed(resolvent);
        }
        true
    }

    /// The resolvents on `var`, unless there are more than `limit` or one is too long. Those of two
    /// clauses outside a gate follow from the rest.
    fn resolvents(&mut self, var: Var, gate: Option<&[Id]>, limit: usize) -> Option<Vec<Lits>> {
        let in_gate = |id| gate.is_none_or(|gate| gate.contains(id));
        let (mut resolvents, mut steps, mut fits) = (Vec::new(), 0, true);
        'pairs: for first in self.occurrences(var.positive()) {
            let first_in_gate = in_gate(first);
            for second in
                self.occurrences(var.negative()).iter().filter(|id| first_in_gate || in_gate(id))
            {
                let (a, b) = (self.lits(*first), self.lits(*second));
                steps += 20 + 4 * (a.len() + b.len()) as u64;
                let Some(resolvent) = resolve(a, b, var) else { continue };
                fits = resolvents.len() < limit
                    && resolvent.len()
                        <= a.len().max(b.len()).clamp(LONGEST_RESOLVENT, HUGE_CLAUSE);
                if !fits {
                    break 'pairs;
                }
                resolvents.push(resolvent);
            }
        }
        self.steps += steps;
        fits.then_some(resolvents)
    }
}

/// The resolvent, unless it is a tautology.
#[inline]
fn resolve(a: &[Lit], b: &[Lit], pivot: Var) -> Option<Lits> {
    let mut resolvent = Lits::new();
    for pair in a.iter().merge_join_by(b, |a, b| a.var().cmp(&b.var())) {
        match pair {
            EitherOrBoth::Both(a, _) if a.var() == pivot => {}
            EitherOrBoth::Both(a, b) if a != b => return None,
            _ => resolvent.push(*pair.into_left()),
        }
    }
    Some(resolvent)
}

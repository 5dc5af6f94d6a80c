//! Counting a small component without the cache or the SAT solver.
//!
//! The component is packed so that a set of its variables is one machine word. A decision then costs
//! a tenth of what it does in the search, and the last dozen variables take one truth table.

mod clause_set;
mod dpll;
mod packed;
mod table;
#[cfg(test)]
mod tests;
mod threshold;
mod weighing;

use worlds_base::Meter;

use self::dpll::Dpll;
use self::packed::{MAX_VARIABLES, Packed};
use self::table::Table;
use self::threshold::Threshold;
use self::weighing::Weighing;
use super::algebra::Algebra;
use super::component::{Located, RowChunk};
use super::formula::IndexedFormula;
use crate::tuning::{PACKED_STEPS, TABLE_VARIABLES, UNCACHED_VARIABLES};

impl Packed {
    /// Its count and the steps taken. It gives up on too many clauses, or after the steps `allowed`.
    #[inline]
    fn count(&self, table: &mut Table, allowed: u64) -> (Option<u64>, u64) {
        if self.vars.count_ones() <= TABLE_VARIABLES {
            let (clauses, mut steps) = (self.clauses.iter().copied(), 0);
            return (Some(table.count(clauses, self.vars, self.shown, &mut steps)), steps);
        }
        match self.clauses.len().div_ceil(64) {
            0..=1 => Dpll::<1>::new(self, table, allowed).run(),
            2 => Dpll::<2>::new(self, table, allowed).run(),
            3..=4 => Dpll::<4>::new(self, table, allowed).run(),
            5..=8 => Dpll::<8>::new(self, table, allowed).run(),
            _ => (None, 0),
        }
    }

    /// As [`Packed::count`], for its value in an algebra, which is `Some(None)` if it has no model.
    #[inline]
    fn value<A: Algebra>(
        &self,
        table: &mut Table,
        (algebra, meter): (&mut A, &mut Meter),
        allowed: u64,
    ) -> (Option<Option<A::Value>>, u64) {
        if !A::IS_NUMERIC || self.marked == 0 {
            let (count, steps) = self.count(table, allowed);
            return (count.map(|count| (count > 0).then(|| algebra.number(count))), steps);
        }
        match self.clauses.len().div_ceil(64) {
            0..=1 => Weighing::run(Dpll::<1>::new(self, table, allowed), algebra, meter),
            2 => Weighing::run(Dpll::<2>::new(self, table, allowed), algebra, meter),
            3..=4 => Weighing::run(Dpll::<4>::new(self, table, allowed), algebra, meter),
            _ => (None, 0),
        }
    }
}

/// The two kinds of packed component, which differ greatly in their cost.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Packing {
    Plain,
    Weighted,
}

impl Located<'_> {
    /// Its kind, if it can be packed. It must be small and have no inequality, and only numbers may
    /// depend on its marked variables.
    #[inline]
    fn packing<A: Algebra>(self) -> Option<Packing> {
        let Located { formula, store, component, .. } = self;
        let is_linear = |chunk: &RowChunk| chunk.word >= formula.linear;
        if component.size > MAX_VARIABLES || store.rows(component).last().is_some_and(is_linear) {
            return None;
        }
        let is_marked = store.vars(component).iter().any(|vars| vars.within(&formula.marked) != 0);
        if is_marked { A::IS_NUMERIC.then_some(Packing::Weighted) } else { Some(Packing::Plain) }
    }

    /// Whether it costs less to count than to look up.
    #[inline]
    pub(super) fn is_trivial<A: Algebra>(self) -> bool {
        self.component.size <= UNCACHED_VARIABLES && self.packing::<A>() == Some(Packing::Plain)
    }
}

#[derive(Clone)]
pub(super) struct SmallCounter {
    /// Working space for [`Packed::pack`].
    bits: Vec<u64>,
    packed: Packed,
    table: Table,
    /// One for each [`Packing`].
    thresholds: [Threshold; 2],
    pub(super) steps: u64,
}

impl SmallCounter {
    pub(super) fn new(formula: &IndexedFormula) -> Self {
        let bits = vec![0; formula.variables()];
        let thresholds = [TABLE_VARIABLES, 0].map(Threshold::new);
        SmallCounter { bits, packed: Packed::default(), table: Table::new(), thresholds, steps: 0 }
    }

    /// The value of a component and its steps, if it is small enough. The search has taken `now` steps.
    #[inline]
    pub(super) fn value<A: Algebra>(
        &mut self,
        piece: Located,
        arithmetic: (&mut A, &mut Meter),
        now: u64,
    ) -> Option<(Option<A::Value>, u64)> {
        let kind = piece.packing::<A>()? as usize;
        if !self.thresholds[kind].admits(piece.component.size) {
            return None;
        }
        let (value, steps) = self.value_within(piece, arithmetic, PACKED_STEPS);
        match value {
            Some(_) => self.thresholds[kind].sink(steps),
            None => self.thresholds[kind].shift(-1.0, steps, now),
        }
        Some((value?, steps))
    }

    /// Counts again a component whose search took `searched` steps, if a trial is due.
    #[inline]
    pub(super) fn try_against<A: Algebra>(
        &mut self,
        piece: Located,
        arithmetic: (&mut A, &mut Meter),
        (searched, now): (u64, u64),
    ) {
        if let Some(kind) = piece.packing::<A>().map(|kind| kind as usize)
            && let Some(allowed) = self.thresholds[kind].allowance(searched, now)
        {
            let (value, steps) = self.value_within(piece, arithmetic, allowed);
            let saved = value.map_or(-1.0, |_| 1.0 - steps as f32 / searched as f32);
            self.thresholds[kind].shift(saved.max(-1.0), steps, now);
        }
    }

    /// As [`Packed::value`], with the steps of packing.
    fn value_within<A: Algebra>(
        &mut self,
        piece: Located,
        arithmetic: (&mut A, &mut Meter),
        allowed: u64,
    ) -> (Option<Option<A::Value>>, u64) {
        self.packed.pack(piece, &mut self.bits);
        let (value, mut steps) = self.packed.value(&mut self.table, arithmetic, allowed);
        steps += 12 * u64::from(piece.component.size) + 5 * self.packed.clauses.len() as u64;
        self.steps += steps;
        (value, steps)
    }
}

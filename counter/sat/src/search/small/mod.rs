//! Counting a small component without the cache or the SAT solver.
//!
//! The component is packed so that a set of its variables is one machine word. A decision then costs
//! a tenth of what it does in the search, and the last dozen variables take one truth table.

mod dpll;
mod table;
#[cfg(test)]
mod tests;
mod threshold;

use self::dpll::Dpll;
use self::table::Table;
use self::threshold::Threshold;
use super::component::{Component, Store};
use super::formula::IndexedFormula;
use crate::bits::{bit, contains, members};
use crate::tuning::{PACKED_STEPS, TABLE_VARIABLES};
use crate::{Lit, Solver};

/// The most variables of a packed component, so that its count fits in a word.
const MAX_VARIABLES: u32 = 63;

/// A clause over the variables of a packed component.
#[derive(Clone, Copy, Default)]
struct Clause {
    vars: u64,
    /// Those of its variables whose literals are negative.
    negated: u64,
}

impl Clause {
    /// 0 if the literal of `var` is positive, and 1 if it is negative.
    #[inline]
    fn sign(self, var: usize) -> usize {
        (self.negated >> var) as usize & 1
    }
}

/// A component whose variables are numbered from zero.
#[derive(Clone, Default)]
struct Packed {
    clauses: Vec<Clause>,
    vars: u64,
    /// As in [`IndexedFormula`].
    shown: u64,
    relevant: u64,
}

impl Packed {
    /// Its count and the steps taken. It gives up on too many clauses, or after the steps `allowed`.
    #[inline]
    fn count(&self, table: &mut Table, allowed: u64) -> (Option<u64>, u64) {
        if self.vars.count_ones() <= TABLE_VARIABLES {
            let (clauses, mut steps) = (self.clauses.iter().copied(), 0);
            return (Some(table.count(clauses, self.vars, self.shown, &mut steps)), steps);
        }
        match self.clauses.len().div_ceil(64) {
            0..=1 => Dpll::<1>::run(self, table, allowed),
            2 => Dpll::<2>::run(self, table, allowed),
            3..=4 => Dpll::<4>::run(self, table, allowed),
            5..=8 => Dpll::<8>::run(self, table, allowed),
            _ => (None, 0),
        }
    }
}

/// Whether a component can be packed: it is small, and has no marked variable and no inequality.
#[inline]
fn fits(formula: &IndexedFormula, store: &Store, component: &Component) -> bool {
    component.size <= MAX_VARIABLES
        && store.rows(component).last().is_none_or(|chunk| chunk.word < formula.linear)
        && store.vars(component).iter().all(|chunk| chunk.within(&formula.marked) == 0)
}

#[derive(Clone)]
pub(super) struct SmallCounter {
    /// For each variable of the search, its bit in the packed component, or zero outside it.
    bits: Vec<u64>,
    packed: Packed,
    table: Table,
    threshold: Threshold,
    pub(super) steps: u64,
}

impl SmallCounter {
    pub(super) fn new(formula: &IndexedFormula) -> Self {
        let bits = vec![0; formula.variables()];
        let (table, threshold) = (Table::new(), Threshold::new());
        SmallCounter { bits, packed: Packed::default(), table, threshold, steps: 0 }
    }

    /// The number of assignments to the component's shown variables that extend to a model, if it is
    /// small enough. The search has taken `now` steps.
    #[inline]
    pub(super) fn count(
        &mut self,
        context: (&IndexedFormula, &Solver),
        store: &Store,
        component: &Component,
        now: u64,
    ) -> Option<u64> {
        if !self.threshold.admits(component.size) || !fits(context.0, store, component) {
            return None;
        }
        let before = self.steps;
        let count = self.count_within(context, store, component, 4 * PACKED_STEPS);
        if count.is_none() {
            self.threshold.record(0, self.steps - before, now);
        }
        count
    }

    /// Counts again a component whose search took `searched` steps, if a trial is due.
    #[inline]
    pub(super) fn try_against(
        &mut self,
        context: (&IndexedFormula, &Solver),
        store: &Store,
        component: &Component,
        (searched, now): (u64, u64),
    ) {
        if let Some(allowed) = self.threshold.allowance(searched, now)
            && fits(context.0, store, component)
        {
            let before = self.steps;
            let count = self.count_within(context, store, component, allowed);
            let packed = (self.steps - before).max(if count.is_some() { 0 } else { allowed });
            self.threshold.record(searched, packed, now);
        }
    }

    fn count_within(
        &mut self,
        context: (&IndexedFormula, &Solver),
        store: &Store,
        component: &Component,
        allowed: u64,
    ) -> Option<u64> {
        self.pack(context, store, component);
        let (count, steps) = self.packed.count(&mut self.table, allowed);
        self.steps += steps;
        count
    }

    fn pack(
        &mut self,
        (formula, solver): (&IndexedFormula, &Solver),
        store: &Store,
        component: &Component,
    ) {
        let SmallCounter { bits, packed, .. } = self;
        packed.clauses.clear();
        (packed.vars, packed.shown, packed.relevant) = (bit(component.size as usize) - 1, 0, 0);
        for (place, var) in store.each_var(component).enumerate() {
            bits[var.index()] = bit(place);
            packed.shown |= u64::from(contains(&formula.shown, var.index())) << place;
            packed.relevant |= u64::from(contains(&formula.relevant, var.index())) << place;
        }
        let clause = |bits: &[u64], lits: &[Lit]| {
            lits.iter().fold(Clause::default(), |Clause { vars, negated }, lit| {
                let own = bits[lit.var().index()];
                Clause {
                    vars: vars | own,
                    negated: negated | if lit.is_positive() { 0 } else { own },
                }
            })
        };
        let rows = store.rows(component).iter().flat_map(|c| members(c.word, c.active));
        packed.clauses.extend(rows.map(|row| clause(bits, &formula.lits[row])));
        // Clearing each variable's bit once it is done meets each binary clause once.
        for var in store.each_var(component) {
            for lit in [var.positive(), var.negative()] {
                let implied = solver.implications(lit).iter();
                let inside = implied.filter(|other| bits[other.var().index()] != 0);
                packed.clauses.extend(inside.map(|&other| clause(bits, &[!lit, other])));
            }
            bits[var.index()] = 0;
        }
        self.steps += 12 * u64::from(component.size) + 5 * packed.clauses.len() as u64;
    }
}

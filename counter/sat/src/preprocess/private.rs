//! Summing out private inputs.
//!
//! A multiplexer whose data inputs occur nowhere else can give either output, in equally many ways
//! whatever its selector says. Its clauses then only multiply the count, and the output no longer
//! depends on the selector. The same holds for any variables with the same few neighbours, of which
//! equally many are forced under each assignment to those neighbours.

use itertools::Itertools;
use smallvec::SmallVec;
use worlds_base::{Meter, Stop};

use super::formula::Formula;
use super::ledger::Role;
use crate::Var;
use crate::bits::COLUMNS;
use crate::tuning::PRIVATE_DEGREE;

type Neighbours = SmallVec<[Var; 6]>;

impl Formula {
    pub(super) fn sum_out(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let mut inputs = Vec::new();
        for var in self.variables() {
            inputs.extend(
                self.private_input(var).map(|(neighbours, forced)| (neighbours, var, forced)),
            );
            meter.tick(10 + 20 * self.degree(var).min(PRIVATE_DEGREE) as u64)?;
        }
        inputs.sort_unstable();
        for group in inputs.chunk_by(|a, b| a.0 == b.0) {
            let free = |row: u32| group.iter().filter(|input| input.2 >> row & 1 == 0).count();
            // An earlier group may have taken clauses from this one.
            let is_intact = |(neighbours, var, forced): &(Neighbours, Var, u64)| {
                self.private_input(*var).is_some_and(|now| now.0 == *neighbours && now.1 == *forced)
            };
            if !(0..64).map(free).all_equal() || !group.iter().all(is_intact) {
                continue;
            }
            self.ledger.doublings += free(0);
            for &(_, var, _) in group {
                self.discard(var);
            }
            group[0].0.iter().for_each(|neighbour| self.vars[neighbour.index()].join_support());
        }
        Ok(())
    }

    /// The neighbours of `var`, and the assignments to them that force it, if there are few and
    /// every assignment leaves it a value.
    fn private_input(&self, var: Var) -> Option<(Neighbours, u64)> {
        let (variable, is_counted) =
            (&self.vars[var.index()], |var: &Var| self.vars[var.index()].role >= Role::Defined);
        if variable.is_frozen
            || variable.is_weighted
            || !(1..=PRIVATE_DEGREE).contains(&self.degree(var))
        {
            return None;
        }
        let clauses = |sign| {
            self.occurrences(var.lit(sign))
                .iter()
                .map(|&id| self.lits(id))
                .filter(|lits| !lits.is_empty())
        };
        let mut neighbours = Neighbours::new();
        for other in clauses(true).chain(clauses(false)).flatten().map(|lit| lit.var()) {
            if !is_counted(&other) {
                return None;
            } else if other != var && !neighbours.contains(&other) {
                if neighbours.len() == COLUMNS.len() {
                    return None;
                }
                neighbours.push(other);
            }
        }
        neighbours.sort_unstable();
        let [needs_true, needs_false] = [true, false].map(|sign| {
            let falsified = clauses(sign).map(|lits| {
                let columns = lits.iter().filter_map(|lit| {
                    let column = COLUMNS[neighbours.binary_search(&lit.var()).ok()?];
                    Some(if lit.is_positive() { !column } else { column })
                });
                columns.fold(u64::MAX, |rows, column| rows & column)
            });
            falsified.fold(0, |rows, clause| rows | clause)
        });
        (needs_true & needs_false == 0).then_some((neighbours, needs_true | needs_false))
    }
}

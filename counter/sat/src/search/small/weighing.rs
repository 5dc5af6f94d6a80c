//! The value of a packed component that has weights.
//!
//! No truth table applies, so DPLL goes down to the last variables. There the same pieces recur, and a
//! cache that lasts for this one component finds them.

use rustc_hash::FxHashMap;
use worlds_base::Meter;

use super::clause_set::ClauseSet;
use super::dpll::{Dpll, Propagated, Residue};
use crate::bits::{bit, members};
use crate::search::algebra::{Algebra, Branch};
use crate::tuning::STEPS_PER_WEIGHED_BRANCH;
use crate::{Lit, Var};

pub(super) struct Weighing<'a, 'b, A: Algebra, const W: usize> {
    dpll: Dpll<'a, W>,
    algebra: &'a mut A,
    meter: &'a mut Meter<'b>,
    /// The values of the pieces met so far. `None` means no model.
    known: FxHashMap<Residue<W>, Option<A::Value>>,
    /// The values of the pieces of the open branches.
    parts: Vec<A::Value>,
    lits: Vec<Lit>,
    free: Vec<Var>,
}

impl<'a, 'b, A: Algebra, const W: usize> Weighing<'a, 'b, A, W> {
    /// The value of the whole component, and the steps taken.
    pub(super) fn run(
        dpll: Dpll<'a, W>,
        algebra: &'a mut A,
        meter: &'a mut Meter<'b>,
    ) -> (Option<Option<A::Value>>, u64) {
        let (known, parts, lits, free) = Default::default();
        let mut this = Weighing { dpll, algebra, meter, known, parts, lits, free };
        (this.value(this.dpll.whole, ClauseSet::NONE), this.dpll.steps)
    }

    /// The value of a connected piece, which is `Some(None)` if it has no model, unless the steps
    /// run out.
    fn value(&mut self, piece: Residue<W>, binary: ClauseSet<W>) -> Option<Option<A::Value>> {
        if piece.vars & self.dpll.packed.marked == 0 {
            let count = self.dpll.count_piece(piece, binary)?;
            return Some((count > 0).then(|| self.algebra.number(count)));
        }
        if let Some(value) = self.known.get(&piece) {
            self.dpll.steps += STEPS_PER_WEIGHED_BRANCH / 2;
            return Some(value.clone());
        }
        let var = self.dpll.choose(piece, binary)?;
        let value = match (self.branch(piece, var, 0)?, self.branch(piece, var, 1)?) {
            (Some(high), Some(low)) => Some(self.algebra.sum(high, &low, self.meter).ok()?),
            (high, low) => high.or(low),
        };
        self.known.insert(piece, value.clone());
        Some(value)
    }

    /// The value of `piece` where `var` has the literal of this `sign`.
    fn branch(&mut self, piece: Residue<W>, var: usize, sign: usize) -> Option<Option<A::Value>> {
        let Some(Propagated { mut rest, binary, free, negated }) =
            self.dpll.propagate(self.dpll.assign(piece, var, sign))
        else {
            return Some(None);
        };
        let (packed, start) = (self.dpll.packed, self.parts.len());
        let (assigned, negated) = (piece.vars ^ rest.vars ^ free, negated | (sign as u64) << var);
        while rest.vars != 0 {
            let piece = self.dpll.take_piece(&mut rest);
            let Some(value) = self.value(piece, binary)? else {
                self.parts.truncate(start);
                return Some(None);
            };
            self.parts.push(value);
        }
        let literal = |var: usize| packed.names[var].lit(negated & bit(var) == 0);
        self.lits.clear();
        self.lits.extend(members(0, assigned & packed.marked).map(literal));
        self.free.clear();
        self.free.extend(members(0, free & packed.marked).map(|var| packed.names[var]));
        let branch = Branch {
            lits: &self.lits,
            free: &self.free,
            doublings: (free & packed.shown & !packed.marked).count_ones() as usize,
            parts: self.parts.drain(start..),
        };
        let value = self.algebra.product(branch, self.meter).ok()?;
        self.dpll.steps += STEPS_PER_WEIGHED_BRANCH + A::bytes(&value) as u64 / 2;
        Some(Some(value))
    }
}

//! Blocked clause elimination (Järvisalo, Biere and Heule, 2010) during the search, which drops
//! gates whose output no longer matters.
//!
//! A variable that is hidden, or that the support determines, can be quantified away without
//! changing the count. If each of its active positive clauses clashes with each negative one on
//! another variable, all resolvents are true, and the clauses simply go. That may free the gates
//! that fed this one, and so on down to the inputs.

use std::cell::Cell;

use super::formula::IndexedFormula;
use super::split::Splitter;
use crate::bits::{bit, contains, members};
use crate::tuning::{MAX_COMPARED, PREPAID_COMPARISONS, PROBE_COMPARISONS};
use crate::{Lit, Solver, Var};

impl Splitter {
    /// Prunes from the boundary inwards, and extends the boundary to match.
    pub(super) fn prune(
        &mut self,
        formula: &IndexedFormula,
        solver: &Solver,
        words: impl Iterator<Item = u32>,
    ) {
        self.queue.clear();
        for word in words {
            let at = word as usize;
            self.found_vars[at] = self.boundary[at] & !formula.relevant[at];
            self.queue.extend(members(word, self.found_vars[at]).map(|var| var as u32));
        }
        // `found_vars` holds the queue as a set.
        while let Some(var) = self.queue.pop() {
            let var = var as usize;
            self.found_vars[var / 64] ^= bit(var);
            self.steps += 20;
            if !self.is_blocked(formula, solver, Var::new(var)) {
                continue;
            }
            self.vars[var / 64] ^= bit(var);
            self.boundary[var / 64] &= !bit(var);
            for near in &formula.neighbours[var] {
                self.expose(formula, near.word, near.all);
            }
            for chunk in &formula.mentions[var] {
                let dropped = chunk.within(&self.rows);
                self.rows[chunk.word as usize] ^= dropped;
                if chunk.word >= formula.wide {
                    for lit in members(chunk.word, dropped).flat_map(|row| &formula.lits[row]) {
                        self.expose(
                            formula,
                            (lit.var().index() / 64) as u32,
                            bit(lit.var().index()),
                        );
                    }
                }
            }
        }
    }

    #[inline]
    fn expose(&mut self, formula: &IndexedFormula, word: u32, bits: u64) {
        let at = word as usize;
        self.boundary[at] |= bits & self.vars[at];
        let fresh = bits & self.vars[at] & !formula.relevant[at] & !self.found_vars[at];
        self.found_vars[at] |= fresh;
        self.queue.extend(members(word, fresh).map(|var| var as u32));
    }

    fn is_blocked(&mut self, formula: &IndexedFormula, solver: &Solver, var: Var) -> bool {
        let linears = formula.mentions[var.index()].iter().rev();
        if linears.take_while(|c| c.word >= formula.linear).any(|c| c.within(&self.rows) != 0) {
            return false;
        }
        let compared = Cell::new(0);
        let blocked = self.all_clauses(formula, solver, var.positive(), |a| {
            self.all_clauses(formula, solver, var.negative(), |b| {
                let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
                let (merging, probing) = (a.len() + b.len(), PROBE_COMPARISONS * short.len());
                compared.set(compared.get() + merging.min(probing) as u64);
                let is_denied = |&lit: &Lit| lit.var() != var && long.binary_search(&!lit).is_ok();
                compared.get() <= MAX_COMPARED
                    && if probing < merging {
                        short.iter().any(is_denied)
                    } else {
                        clash(a, b, var)
                    }
            })
        });
        self.steps += compared.get().saturating_sub(PREPAID_COMPARISONS);
        blocked
    }

    /// Whether `test` holds of each active clause with `lit`. A binary clause is given without it.
    #[inline]
    fn all_clauses(
        &self,
        formula: &IndexedFormula,
        solver: &Solver,
        lit: Lit,
        test: impl Fn(&[Lit]) -> bool,
    ) -> bool {
        for chunk in &formula.satisfies[lit.index()] {
            for row in members(chunk.word, chunk.within(&self.rows)) {
                if !test(&formula.lits[row]) {
                    return false;
                }
            }
        }
        let mut binary = solver.implications(!lit).iter();
        binary.all(|other| !contains(&self.vars, other.var().index()) || test(&[*other]))
    }
}

/// Whether two sorted clauses hold opposite literals of a variable other than `pivot`.
#[inline]
fn clash(a: &[Lit], b: &[Lit], pivot: Var) -> bool {
    let (mut i, mut j) = (0, 0);
    while let (Some(&left), Some(&right)) = (a.get(i), b.get(j)) {
        if left == !right && left.var() != pivot {
            return true;
        }
        i += usize::from(left.var() <= right.var());
        j += usize::from(right.var() <= left.var());
    }
    false
}

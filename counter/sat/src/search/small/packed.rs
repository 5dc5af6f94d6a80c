//! A small component as clauses over the bits of one word.

use crate::bits::{bit, contains, members};
use crate::search::component::Located;
use crate::{Lit, Var};

/// The most variables of a packed component, so that its count fits in a word.
pub(super) const MAX_VARIABLES: u32 = 63;

/// A clause over the variables of a packed component.
#[derive(Clone, Copy, Default)]
pub(super) struct Clause {
    pub(super) vars: u64,
    /// Those of its variables whose literals are negative.
    pub(super) negated: u64,
}

impl Clause {
    /// 0 if the literal of `var` is positive, and 1 if it is negative.
    #[inline]
    pub(super) fn sign(self, var: usize) -> usize {
        (self.negated >> var) as usize & 1
    }
}

/// A component whose variables are numbered from zero.
#[derive(Clone, Default)]
pub(super) struct Packed {
    pub(super) clauses: Vec<Clause>,
    pub(super) vars: u64,
    /// As in the search's own formula.
    pub(super) shown: u64,
    pub(super) marked: u64,
    pub(super) relevant: u64,
    /// The problem's name for each variable.
    pub(super) names: Vec<Var>,
}

impl Packed {
    /// Becomes this component. `bits` is working space with a zero for each variable of the search.
    pub(super) fn pack(
        &mut self,
        Located { formula, solver, store, component }: Located,
        bits: &mut [u64],
    ) {
        self.clauses.clear();
        self.names.clear();
        self.vars = bit(component.size as usize) - 1;
        (self.shown, self.marked, self.relevant) = (0, 0, 0);
        for (place, var) in store.each_var(component).enumerate() {
            bits[var.index()] = bit(place);
            self.shown |= u64::from(contains(&formula.shown, var.index())) << place;
            self.names.push(formula.order.vars[var.index()]);
            self.marked |= u64::from(contains(&formula.marked, var.index())) << place;
            self.relevant |= u64::from(contains(&formula.relevant, var.index())) << place;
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
        self.clauses.extend(rows.map(|row| clause(bits, &formula.lits[row])));
        // Clearing each variable's bit once it is done meets each binary clause once.
        for var in store.each_var(component) {
            for lit in [var.positive(), var.negative()] {
                let implied = solver.implications(lit).iter();
                let inside = implied.filter(|other| bits[other.var().index()] != 0);
                self.clauses.extend(inside.map(|&other| clause(bits, &[!lit, other])));
            }
            bits[var.index()] = 0;
        }
    }
}

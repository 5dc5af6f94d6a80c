//! What each variable means for the count, and the account of those that leave the clauses.

use dashu::integer::UBig;
use dashu::rational::RBig;
use rustc_hash::FxHashMap;
use worlds_base::Semiring;

use super::oracle::Effort;
use crate::lists::Lists;
use crate::{Lit, Var};

/// How a variable bears on the count. The `Support` variables determine the `Defined` ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// It has left the clauses, and the ledger holds what it contributes.
    Gone,
    /// It is outside the projection.
    Hidden,
    Defined,
    Support,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    /// Its name in the problem that was given.
    pub name: Var,
    pub role: Role,
    /// It must be in the reduced problem, with the same relation to the other frozen ones.
    pub is_frozen: bool,
    /// Its two weights differ.
    pub is_weighted: bool,
    /// Its value in one model, once the preprocessor has one.
    pub value: bool,
    /// Its clauses changed since elimination last tried it.
    pub is_touched: bool,
    /// Probing tried it in a pass that was cut short, so the resumed pass may skip it.
    pub is_probed: bool,
    /// The effort spent in vain on showing that it has one value in all models. `independent` is
    /// the same for showing that the support determines it.
    pub unfixed: Effort,
    pub independent: Effort,
}

impl Variable {
    pub fn new(name: Var, role: Role) -> Self {
        Variable {
            name,
            role,
            is_frozen: false,
            is_weighted: false,
            value: false,
            is_touched: true,
            is_probed: false,
            unfixed: Effort::None,
            independent: Effort::None,
        }
    }

    /// Makes a counted variable part of the support.
    pub fn join_support(&mut self) {
        if self.role == Role::Defined {
            (self.role, self.independent) = (Role::Support, Effort::None);
        }
    }

    /// Of two equivalent variables, the higher in rank stays.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.is_frozen, self.role)
    }
}

/// What has been accounted for so far. Its variables have their names in the given problem.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// The weights, when true and when false, of the weighted variables that remain.
    pub weights: FxHashMap<Var, [RBig; 2]>,
    /// Frozen variables that left the clauses, and the units and equivalences that hold them.
    pub retired: Vec<Variable>,
    pub ties: Lists<Lit>,
    factors: Vec<RBig>,
    /// A further factor, as a power of two.
    pub doublings: usize,
}

impl Ledger {
    /// What the count of the remaining problem is to be multiplied by.
    pub fn factor(&self) -> RBig {
        RBig::product_of(self.factors.iter().cloned()) * RBig::from(UBig::ONE << self.doublings)
    }

    /// Multiplies the weights of a variable that is counted.
    pub fn weigh(&mut self, variable: &mut Variable, [mut on, mut off]: [RBig; 2]) {
        if let Some(old) = self.weights.remove(&variable.name) {
            (on, off) = (on * &old[0], off * &old[1]);
        }
        variable.is_weighted = on != off;
        if variable.is_weighted {
            self.weights.insert(variable.name, [on, off]);
        } else {
            self.factors.push(on);
        }
    }

    fn take_weights(&mut self, variable: &Variable) -> Option<[RBig; 2]> {
        variable.is_weighted.then(|| self.weights.remove(&variable.name))?
    }

    fn retire(&mut self, variable: &Variable) {
        self.retired.push(Variable { role: variable.role.min(Role::Defined), ..*variable });
    }

    /// The variable has the same value in all models.
    pub fn fix(&mut self, variable: &mut Variable, value: bool) {
        if variable.is_frozen {
            self.retire(variable);
            self.ties.push([variable.name.lit(value)]);
        } else if let Some([on, off]) = self.take_weights(variable) {
            self.factors.push(if value { on } else { off });
        }
        variable.role = Role::Gone;
    }

    /// In all models, `gone` is the same as `kept`, or its opposite.
    pub fn merge(&mut self, kept: &mut Variable, gone: &mut Variable, same: bool) {
        kept.role = kept.role.max(gone.role);
        (kept.independent, kept.is_touched) = (Effort::None, true);
        if gone.is_frozen {
            self.retire(gone);
            let (a, b) = (kept.name.lit(same), gone.name.positive());
            self.ties.push([a, !b]);
            self.ties.push([!a, b]);
        } else if let Some([on, off]) = self.take_weights(gone) {
            self.weigh(kept, if same { [on, off] } else { [off, on] });
        }
        gone.role = Role::Gone;
    }

    /// No clause mentions the variable.
    pub fn free(&mut self, variable: Variable) {
        if variable.is_frozen {
            self.retired.push(variable);
        } else if let Some([on, off]) = self.take_weights(&variable) {
            self.factors.push(on + off);
        } else if variable.role != Role::Hidden {
            self.doublings += 1;
        }
    }
}

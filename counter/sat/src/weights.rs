//! The exact weights of literals.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use worlds_base::{Diagnostic, Remedy, Semiring, Wide};

use crate::{Lit, Var};

/// The weights of literals, which are 1 unless set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weights {
    /// The weights of each variable that has any, when true and when false.
    pub(crate) pairs: BTreeMap<Var, (RBig, RBig)>,
    /// A factor of every model's weight.
    pub(crate) factor: RBig,
}

impl Default for Weights {
    fn default() -> Self {
        Weights { pairs: BTreeMap::new(), factor: RBig::ONE }
    }
}

impl Weights {
    pub(crate) fn set(&mut self, lit: Lit, weight: RBig) {
        let (on, off) = self.pairs.entry(lit.var()).or_insert((RBig::ONE, RBig::ONE));
        *(if lit.is_positive() { on } else { off }) = weight;
    }

    pub(crate) fn of_literal(&self, lit: Lit) -> &RBig {
        static ONE: RBig = RBig::ONE;
        let pair = self.pairs.get(&lit.var());
        pair.map_or(&ONE, |(on, off)| if lit.is_positive() { on } else { off })
    }

    pub(crate) fn of_model(&self, model: &[bool]) -> RBig {
        let lits = self.pairs.keys().map(|var| var.lit(model[var.index()]));
        RBig::product_of(lits.map(|lit| self.of_literal(lit).clone())) * &self.factor
    }

    /// Takes all weight from the models in which `lit` is false.
    pub fn assume(&mut self, lit: Lit) {
        self.set(!lit, RBig::ZERO);
    }

    /// A variable with a negative weight, under which models have no probabilities.
    pub fn negative(&self) -> Option<Var> {
        let is_negative = |(on, off): &(RBig, RBig)| *on.min(off) < RBig::ZERO;
        self.pairs.iter().find(|(_, pair)| is_negative(pair)).map(|(&var, _)| var)
    }

    /// Fails if a weight is negative.
    pub fn check_probabilities(&self) -> Result<(), Diagnostic> {
        let Some(var) = self.negative().map(Var::positive) else { return Ok(()) };
        let message =
            format!("variable {var} has a negative weight, so models have no probabilities");
        Err(Diagnostic::new(message).remedy(Remedy::IgnoreWeights))
    }

    /// The weights of a variable when true and when false, rounded.
    pub fn rounded(&self, var: Var) -> (Wide, Wide) {
        self.pairs.get(&var).map_or((Wide::ONE, Wide::ONE), |(on, off)| (on.into(), off.into()))
    }
}

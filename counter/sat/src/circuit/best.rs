//! The most probable model, by a pass that takes the maximum where a count takes the sum
//! (Darwiche, 2003).
//!
//! Each variable's weights are divided by the larger, so that a variable which a branch leaves free
//! is a factor of one. Floating point settles most ORs. Exact arithmetic settles the near ties.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Error, Semiring, Stop, Wide};

use super::{Circuit, Gate, Node, Weights};
use crate::tuning::{GATES_PER_CHECK, NEAR_TIE};
use crate::{Lit, Var};

/// A model of the greatest weight.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Best {
    /// The value of each variable. Those outside a projection mean nothing.
    pub model: Vec<bool>,
    /// What it adds to the count: the product of its literals' weights. It is never zero.
    pub weight: RBig,
}

impl Best {
    pub(crate) fn new(model: Vec<bool>, weights: &Weights) -> Option<Best> {
        let weight = weights.of_model(&model);
        (!weight.is_zero()).then_some(Best { model, weight })
    }
}

impl Circuit {
    /// A most probable model, unless every model weighs zero. No weight may be negative.
    pub fn best(&self, weights: &Weights, budget: &Budget) -> Result<Option<Best>, Error> {
        weights.check_probabilities()?;
        let entries = self.nodes().len() + 2 * self.variables;
        budget.reserve((entries * size_of::<(Wide, RBig)>()) as u64)?;
        let lits = (0..2 * self.variables).map(Lit::from_index);
        let share = |lit: Lit| match (weights.of_literal(lit), weights.of_literal(!lit)) {
            (own, other) if own < other => own / other,
            _ => RBig::ONE,
        };
        let shares = lits.map(share).collect_vec();
        let rounded = shares.iter().map(Wide::from).collect_vec();
        let leaf = |_, lits: &[Lit]| lits.iter().fold(Wide::ONE, |all, l| all * rounded[l.index()]);
        let rough =
            self.values(Wide::ZERO, leaf, |a, b| a * *b, |a, b| if a < *b { *b } else { a });
        if rough[self.root.index()].is_zero() {
            return Ok(None);
        }
        let may_win = |node: Node, child: &Node| match self.gate(node) {
            Gate::And(..) => true,
            Gate::Or(_) => rough[child.index()] >= rough[node.index()] * Wide::from(1.0 - NEAR_TIE),
        };
        let exact = self.tied_values(&shares, may_win, budget)?;
        let stated = self.path(|node, children| {
            let rivals = children.iter().filter(|child| may_win(node, child));
            *rivals.max_by_key(|child| &exact[child.index()]).expect("the greatest child may win")
        });
        let heavier = |var| shares[Var::new(var).negative().index()] != RBig::ONE;
        let mut model = (0..self.variables).map(heavier).collect_vec();
        stated.into_iter().for_each(|lit| model[lit.var().index()] = lit.is_positive());
        Ok(Best::new(model, weights))
    }

    /// The exact value of each node below an OR at which several children may win. Others get zero.
    fn tied_values(
        &self,
        shares: &[RBig],
        may_win: impl Fn(Node, &Node) -> bool,
        budget: &Budget,
    ) -> Result<Vec<RBig>, Stop> {
        let may_win = &may_win;
        let rivals = |node| self.gate(node).children().iter().filter(move |c| may_win(node, c));
        // For each node that the best model may pass through, whether it is below a tie.
        let mut is_tied = vec![None; self.nodes().len()];
        is_tied[self.root.index()] = Some(false);
        for node in self.nodes().rev() {
            let Some(above) = is_tied[node.index()] else { continue };
            let here = matches!(self.gate(node), Gate::Or(_)) && rivals(node).count() > 1;
            for child in rivals(node) {
                is_tied[child.index()] = is_tied[child.index()].max(Some(above || here));
            }
        }
        let mut values = vec![RBig::ZERO; self.nodes().len()];
        for (done, node) in self.nodes().filter(|n| is_tied[n.index()] == Some(true)).enumerate() {
            if done.is_multiple_of(GATES_PER_CHECK) {
                budget.check()?;
            }
            let inputs = rivals(node).map(|child| &values[child.index()]);
            values[node.index()] = match self.gate(node) {
                Gate::And(lits, _) => {
                    let factors = lits.iter().map(|lit| &shares[lit.index()]).chain(inputs);
                    RBig::product_of(factors.filter(|factor| !factor.is_one()).cloned())
                }
                Gate::Or(_) => inputs.max().cloned().unwrap_or_default(),
            };
        }
        Ok(values)
    }
}

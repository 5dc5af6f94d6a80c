//! The generating function of one element or tuple, from the formulas about it.

use std::collections::{BTreeMap, BTreeSet};

use dashu::integer::IBig;
use itertools::Itertools;

use super::build::Builder;
use super::outcomes::{Effect, Outcomes};
use super::poly::{ROW_COUNT, Symbol};
use crate::Reason;
use crate::sentence::bdd::{AtomId, Bdd};
use crate::sentence::logic::{Instance, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// The formula must hold.
    Hard,
    /// Where it holds, it adds to a count or multiplies by a weight.
    Tally { symbol: Symbol, times: i32 },
    /// Where it holds, it adds to a count of a defined row: that of the element in slot `owner`.
    Row { definition: usize, count: u32, owner: u8, times: i32 },
}

/// The symbol for a count of the row of the element in slot 0, or of another one.
pub fn row_symbol(count: u32, owner: u8) -> Symbol {
    ROW_COUNT + 2 * count + u32::from(owner != 0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Item {
    pub slots: u8,
    pub formula: Bdd,
    pub role: Role,
}

impl Item {
    pub fn new(Instance { slots, formula }: Instance, role: Role) -> Item {
        Item { slots, formula, role }
    }

    pub fn hard(slots: u8, formula: Bdd) -> Item {
        Item { slots, formula, role: Role::Hard }
    }

    pub fn tally(formula: Bdd, symbol: Symbol) -> Item {
        Item { slots: 1, formula, role: Role::Tally { symbol, times: 1 } }
    }

    pub fn definition(&self) -> Option<usize> {
        if let Role::Row { definition, .. } = self.role { Some(definition) } else { None }
    }

    fn is_idle(&self) -> bool {
        self.formula == Bdd::of(self.role == Role::Hard)
    }
}

/// The effect of the formulas that have become constant, which are then made idle. `None` if a hard
/// one is false.
fn absorb(items: &[Item], formulas: &mut [Bdd]) -> Option<Effect> {
    let mut effect = Effect::default();
    for (item, formula) in items.iter().zip(formulas) {
        let (symbol, times) = match (item.role, *formula) {
            (Role::Hard, Bdd::FALSE) => return None,
            (Role::Tally { symbol, times }, Bdd::TRUE) => (symbol, times),
            (Role::Row { count, owner, times, .. }, Bdd::TRUE) => (row_symbol(count, owner), times),
            _ => continue,
        };
        effect.add(symbol, times);
        *formula = Bdd::FALSE;
    }
    Some(effect)
}

impl Builder<'_> {
    pub(super) fn weight(&self, atom: AtomId, value: bool) -> IBig {
        match self.logic.relation(atom) {
            Relation::Given(pred) => self.predicates[pred].weights[usize::from(value)].clone(),
            Relation::Skolem(_) if value => IBig::NEG_ONE,
            _ => IBig::ONE,
        }
    }

    pub(super) fn fix(
        &mut self,
        items: &[Item],
        value: impl Fn(AtomId) -> Option<bool>,
    ) -> Vec<Item> {
        let fixed =
            |item: &Item| Item { formula: self.logic.bdd.fix(item.formula, &value), ..*item };
        items.iter().map(fixed).filter(|item| !item.is_idle()).collect()
    }

    pub(super) fn atoms(&mut self, items: &[Item]) -> BTreeSet<AtomId> {
        self.logic.atoms_of(items.iter().map(|item| item.formula))
    }

    /// The same items, with the hard ones joined into one.
    pub(super) fn with_one_hard(&mut self, items: &[Item]) -> Vec<Item> {
        let (hard, mut items): (Vec<Item>, Vec<Item>) =
            items.iter().partition(|item| item.role == Role::Hard);
        let formula = self.logic.bdd.all(hard.iter().map(|item| item.formula));
        items.extend(hard.first().map(|&item| Item { formula, ..item }));
        items
    }

    /// Sums over all values of `atoms`, which include every atom of `items`.
    pub(super) fn outcomes(
        &mut self,
        items: &[Item],
        atoms: &BTreeSet<AtomId>,
    ) -> Result<Outcomes, Reason> {
        let items = &self.with_one_hard(items);
        let mut formulas = items.iter().map(|item| item.formula).collect_vec();
        let start = absorb(items, &mut formulas).map(|effect| (effect, IBig::ONE));
        let mut layer = BTreeMap::from([(formulas, Outcomes::from_iter(start))]);
        for &atom in atoms {
            let mut next = BTreeMap::<_, Vec<_>>::new();
            for ((formulas, outcomes), value) in layer.iter().cartesian_product([false, true]) {
                self.logic.spend(formulas.len() + 2 * outcomes.0.len())?;
                let left = formulas.iter().map(|&f| self.logic.bdd.given(f, atom, value));
                let mut left = left.collect_vec();
                let Some(gained) = absorb(items, &mut left) else { continue };
                let factor = self.weight(atom, value);
                let terms = outcomes
                    .0
                    .iter()
                    .map(|(effect, weight)| (effect.plus(&gained), weight * &factor));
                next.entry(left).or_default().extend(terms);
            }
            layer =
                next.into_iter().map(|(left, terms)| (left, Outcomes::from_iter(terms))).collect();
        }
        Ok(layer.into_values().flat_map(|outcomes| outcomes.0).collect())
    }
}

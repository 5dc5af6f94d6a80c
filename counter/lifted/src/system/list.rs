//! The outcomes of an element that has many atoms, as a large taxonomy gives it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::build::Builder;
use super::outcomes::Outcomes;
use super::weigh::Item;
use crate::Reason;

/// With more formulas than this across some point in the order of the atoms, one diagram for them all
/// may be exponential.
const MOST_ACROSS: i32 = 12;
/// It bounds a recursion.
const MAX_DEPTH: usize = 500;

impl Builder<'_> {
    /// The most formulas that mention atoms on both sides of some point.
    fn cutwidth(&mut self, items: &[Item]) -> i32 {
        let supports = items.iter().map(|item| self.logic.bdd.support(item.formula));
        let ends = supports.filter_map(|atoms| Some([(*atoms.first()?, 1), (*atoms.last()?, -1)]));
        let across = ends.flatten().sorted().scan(0, |across, (_, change)| {
            *across += change;
            Some(*across)
        });
        across.max().unwrap_or(0)
    }

    /// Sums over the atoms of `items`, by branching on one and multiplying the parts that it leaves.
    pub(super) fn list(
        &mut self,
        items: Vec<Item>,
        known: &mut FxHashMap<Vec<Item>, Outcomes>,
        depth: usize,
    ) -> Result<Outcomes, Reason> {
        if let Some(outcomes) = known.get(&items) {
            return Ok(outcomes.clone());
        }
        let mut atoms = self.atoms(&items);
        if atoms.len() <= MOST_ACROSS as usize || self.cutwidth(&items) <= MOST_ACROSS {
            let outcomes = self.outcomes(&items, &atoms)?;
            return Ok(known.entry(items).or_insert(outcomes).clone());
        }
        if depth == MAX_DEPTH {
            return Err(Reason::TooLarge);
        }
        let (atom, mut terms) = (self.first_ranked(&items, &atoms)?, Vec::new());
        atoms.remove(&atom);
        for value in [false, true] {
            let left = self.fix(&items, |other| (other == atom).then_some(value));
            let (weight, parts) = self.propagate(&left, &atoms)?;
            let mut product = Outcomes::constant(weight * self.weight(atom, value));
            for part in parts {
                let factor = self.list(part, known, depth + 1)?;
                self.logic.spend(2 * product.0.len() * factor.0.len())?;
                product = product.times(&factor);
            }
            terms.extend(product.0);
        }
        Ok(known.entry(items).or_insert(Outcomes::from_iter(terms)).clone())
    }
}

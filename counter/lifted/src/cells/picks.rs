//! What a case sets aside for its [name table](super::name_table), while its classes are being found.

use std::collections::BTreeMap;

use super::generating::GeneratingFunction;
use super::items::Item;
use super::poly::{Poly, accumulate};
use super::symbol::Symbol;
use super::system::System;

/// The groups of names that a case tabulates, and the classes that they pick from.
#[derive(Default)]
pub struct Picks {
    /// The size of each group, by the count of the members that fit it. No system sees those counts.
    pub groups: BTreeMap<Symbol, usize>,
    /// The items that add to those counts from the core atoms of an element.
    pub items: Vec<Item>,
    /// The classes of tuples that are still being merged.
    pub tuples: BTreeMap<GeneratingFunction, Poly>,
    /// Small classes, which are taken whole, and their sizes.
    pub whole: Vec<(GeneratingFunction, usize)>,
    /// The other classes, with their sizes and the counts of their taken members.
    pub open: Vec<(GeneratingFunction, Poly, Symbol)>,
}

impl Picks {
    /// Whether `item` counts the members that fit a group.
    pub fn is_group_count(&self, item: &Item) -> bool {
        item.effect().is_some_and(|(symbol, _)| self.groups.contains_key(&symbol))
    }

    pub fn names(&self) -> usize {
        self.groups.values().sum()
    }

    /// Adds a class of tuples to `system`, or holds it back if names pick from it.
    pub fn add_tuples(&mut self, system: &mut System, outcomes: GeneratingFunction, size: &Poly) {
        if outcomes.symbols().iter().any(|symbol| self.groups.contains_key(symbol)) {
            accumulate(&mut self.tuples, outcomes, size);
        } else {
            system.add(outcomes, size);
        }
    }
}

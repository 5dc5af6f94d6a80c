//! Groups: the formulas about one tuple that share atoms which no other tuple has.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::build::Builder;
use super::outcomes::Outcomes;
use super::weigh::{Item, Role};
use crate::Reason;
use crate::sentence::bdd::{AtomId, Bdd};
use crate::sentence::logic::Relation;
use crate::table::connected;

#[derive(Clone)]
pub struct Group {
    pub slots: u8,
    pub items: Vec<Item>,
    /// The atoms that belong to this group alone. The others are its context.
    pub private: BTreeSet<AtomId>,
    /// The number of orders of a tuple that give the same group.
    pub symmetry: usize,
}

impl Group {
    /// The rows that it adds to, with repeats.
    pub fn definitions(&self) -> impl Iterator<Item = usize> {
        self.items.iter().filter_map(Item::definition)
    }

    /// Whether it adds only to rows of the element in slot 0, and to nothing else.
    pub fn is_own_row(&self) -> bool {
        self.items.iter().all(|item| matches!(item.role, Role::Hard | Role::Row { owner: 0, .. }))
    }
}

impl Builder<'_> {
    /// Groups items that have the same number of slots by the atoms that are private.
    pub(super) fn group(
        &mut self,
        items: Vec<Item>,
        is_private: impl Fn(&Self, AtomId) -> bool,
    ) -> Vec<Group> {
        let mut private = self.atoms(&items);
        private.retain(|&atom| is_private(self, atom));
        let mut own = |item: &Item| {
            let atoms = self.logic.bdd.support(item.formula);
            atoms.iter().copied().filter(|atom| private.contains(atom)).collect_vec()
        };
        let parts = connected(items, &mut own).into_iter();
        let group = |items: Vec<Item>| {
            let private = items.iter().flat_map(&mut own).collect();
            Group { slots: items[0].slots, items, private, symmetry: 1 }
        };
        parts.map(group).collect()
    }

    /// An item as it reads for the tuple in another order.
    pub(super) fn reorder(&mut self, mut item: Item, order: &[u8]) -> Item {
        item.formula = self.logic.rename(item.formula, order);
        if let Role::Row { owner, .. } = &mut item.role {
            *owner = order[usize::from(*owner)];
        }
        item
    }

    /// Groups the items about tuples. Of the groups that differ only in the order of the tuple it
    /// keeps one, with the owner of its rows in slot 0 if that can be.
    pub(super) fn tuple_groups(&mut self, items: &[Item]) -> Result<Vec<Group>, Reason> {
        let mut kept = Vec::new();
        for slots in items.iter().map(|item| item.slots).filter(|&slots| slots > 1).sorted().dedup()
        {
            let mut all_orders = Vec::new();
            for &item in items.iter().filter(|item| item.slots == slots) {
                if self.atoms(&[item]).iter().all(|&atom| self.logic.level(atom) < 2) {
                    kept.push(Group {
                        slots,
                        items: vec![item],
                        private: BTreeSet::new(),
                        symmetry: 1,
                    });
                    continue;
                }
                for order in (0..slots).permutations(slots.into()) {
                    self.logic.spend(10)?;
                    all_orders.push(self.reorder(item, &order));
                }
            }
            let groups = self.group(all_orders, |this, atom| this.logic.level(atom) > 1);
            let mut seen = FxHashSet::default();
            for mut group in groups.into_iter().sorted_by_key(|group| !group.is_own_row()) {
                let Some(&atom) = group.private.first().filter(|atom| !seen.contains(*atom)) else {
                    continue;
                };
                group.symmetry = 0;
                for order in (0..slots).permutations(slots.into()) {
                    let mut moved =
                        |atom| self.logic.move_atom(atom, |slot| order[usize::from(slot)]);
                    group.symmetry += usize::from(group.private.contains(&moved(atom)));
                    seen.extend(group.private.iter().map(|&atom| moved(atom)));
                }
                kept.push(group);
            }
        }
        Ok(kept)
    }

    pub(super) fn mentions_order(&self, group: &Group) -> bool {
        let order = self.order.iter().map(|(pred, _)| Relation::Given(pred.0));
        order
            .cartesian_product(&group.private)
            .any(|(order, &atom)| self.logic.relation(atom) == order)
    }

    /// The rows that are not independent of all else, given the atoms about single elements.
    pub(super) fn entangled(&self, groups: &[Group]) -> BTreeSet<usize> {
        let clusters =
            connected(groups.iter().collect(), |group| group.definitions().collect_vec());
        let is_tied = |group: &&Group| !group.is_own_row() || self.mentions_order(group);
        let tied = clusters.into_iter().filter(|cluster| cluster.iter().any(is_tied));
        tied.flatten().flat_map(Group::definitions).collect()
    }

    /// The atoms of a group's context, all moved to slot 0.
    pub(super) fn context(&mut self, group: &Group) -> BTreeSet<AtomId> {
        let atoms = self.atoms(&group.items);
        atoms.difference(&group.private).map(|&atom| self.logic.move_atom(atom, |_| 0)).collect()
    }

    /// Each generating function that a group can have, and the contexts in which it has it.
    pub(super) fn kinds(&mut self, group: &Group) -> Result<BTreeMap<Outcomes, Bdd>, Reason> {
        let context = self.context(group);
        let one = self.care_about(&context);
        let each = (0..group.slots).map(|slot| self.logic.rename(one, &[slot])).collect_vec();
        let care = self.logic.bdd.all(each);
        let items = self.with_one_hard(&group.items);
        let shared = self.atoms(&items);
        let shared = shared.difference(&group.private).copied();
        let mut kinds = BTreeMap::new();
        for (formulas, guard) in
            self.logic.classes(items.iter().map(|item| item.formula).collect(), shared, care)?
        {
            let left = items.iter().zip(formulas).map(|(item, formula)| Item { formula, ..*item });
            let outcomes = self.outcomes(&left.collect_vec(), &group.private)?;
            let contexts = kinds.entry(outcomes).or_insert(Bdd::FALSE);
            *contexts = self.logic.bdd.or(*contexts, guard);
        }
        Ok(kinds)
    }
}

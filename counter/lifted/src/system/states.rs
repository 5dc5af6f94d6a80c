//! Finds the states of a machine, and the links between them.

use std::collections::{BTreeMap, BTreeSet};

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_language::{OrderRelation, Quantity};

use super::System;
use super::build::Builder;
use super::machine::{Link, Machine, Order, Start, State};
use super::need::{NOTHING_MORE, Need};
use super::outcomes::{Effect, Outcomes};
use super::poly::{Poly, ROW_COUNT, WEIGHT};
use super::weigh::{Item, Role, row_symbol};
use crate::sentence::bdd::{AtomId, Bdd};
use crate::sentence::logic::{Condition, Object, Relation};
use crate::table::Table;
use crate::{Fault, Reason};

const MAX_STATES: usize = 1000;

/// A class and the needs of each row.
type Kind = (usize, Vec<Need>);
type Tables = Vec<Vec<Vec<Outcomes>>>;

/// For each of `0..count`, the first index with the same signature.
fn representatives<T: Clone + Eq + std::hash::Hash>(
    count: usize,
    signature: impl Fn(usize) -> T,
) -> Vec<usize> {
    let mut first = rustc_hash::FxHashMap::default();
    (0..count).map(|index| *first.entry(signature(index)).or_insert(index)).collect()
}

/// Replaces two starts that differ only in opposite needs of one row by one that needs nothing.
fn merge_opposites(starts: &mut BTreeMap<(Kind, Effect), IBig>, rows: usize) {
    for row in 0..rows {
        for (key, weight) in starts.clone() {
            let mut other = key.clone();
            let Some(opposite) = key.0.1[row].opposite() else { continue };
            other.0.1[row] = opposite;
            if starts.contains_key(&key) && starts.get(&other) == Some(&weight) {
                starts.remove(&key);
                starts.remove(&other);
                other.0.1[row] = NOTHING_MORE;
                *starts.entry(other).or_default() += weight;
            }
        }
    }
}

impl Builder<'_> {
    fn order(&self) -> Option<Order> {
        let relations = || self.order.iter().map(|entry| entry.1);
        let reach = relations().map(|relation| match relation {
            OrderRelation::AtOrBefore => 0,
            OrderRelation::Predecessor(distance) => distance,
            OrderRelation::CircularPredecessor => 1,
        });
        let is_circular = relations().contains(&OrderRelation::CircularPredecessor);
        Some(Order { reach: reach.max()?, is_circular })
    }

    /// The order's atoms about the pair in slots 0 and 1, which is at this position.
    pub(super) fn order_atoms(&mut self, distance: usize, wraps: bool) -> Vec<(AtomId, bool)> {
        let mut atoms = Vec::new();
        for &(pred, relation) in self.order {
            let values = match relation {
                OrderRelation::AtOrBefore => [true, false],
                OrderRelation::Predecessor(steps) => [distance == steps, false],
                OrderRelation::CircularPredecessor => [distance == 1, wraps],
            };
            for (slots, value) in [[0, 1], [1, 0]].into_iter().zip(values) {
                atoms.push((
                    self.logic.id(Relation::Given(pred.0), &slots.map(Object::Slot)),
                    value,
                ));
            }
        }
        atoms
    }

    /// The ways to link two elements, for each position and each two of `examples`, which list the
    /// true ones among `shared`.
    fn tables(
        &mut self,
        pairs: &[Item],
        shared: &BTreeSet<AtomId>,
        examples: &[Vec<AtomId>],
    ) -> Result<Tables, Reason> {
        let mut private = self.atoms(pairs);
        private.retain(|&atom| self.logic.level(atom) == 2);
        private.extend(self.order_atoms(0, false).into_iter().map(|(atom, _)| atom));
        let later: BTreeMap<_, _> =
            shared.iter().map(|&atom| (self.logic.move_atom(atom, |_| 1), atom)).collect();
        let Order { reach, is_circular } =
            self.order().unwrap_or(Order { reach: 0, is_circular: false });
        let mut tables = Vec::new();
        for (wraps, distance) in (0..=u8::from(is_circular)).cartesian_product(0..=reach) {
            self.logic.spend(100)?;
            let literals = self.order_atoms(distance, wraps == 1).into_iter();
            let literals =
                literals.map(|(atom, value)| Item::hard(2, self.logic.bdd.literal(atom, value)));
            let items = literals.chain(pairs.iter().copied()).collect_vec();
            let mut table = Vec::new();
            for first in examples {
                let items =
                    self.fix(&items, |atom| shared.contains(&atom).then(|| first.contains(&atom)));
                let row = examples.iter().map(|second| {
                    let items =
                        self.fix(&items, |atom| later.get(&atom).map(|atom| second.contains(atom)));
                    self.outcomes(&items, &private)
                });
                table.push(row.try_collect()?);
            }
            tables.push(table);
        }
        Ok(tables)
    }

    /// The machine for `pairs`, which hold both orders of each item, and for the `rows` that these
    /// and `own` add to. It takes the core atoms that it needs, and `system` gets the others.
    pub(super) fn machine(
        &mut self,
        system: &mut System,
        rows: &BTreeSet<usize>,
        (pairs, own): (&[Item], &[Item]),
        blocks: &[(Poly, Bdd)],
    ) -> Result<Machine, Fault> {
        let mut counted = Vec::new();
        for &index in rows {
            let (row, atom) = (self.rows[&index].clone(), self.row_atom(index));
            let Condition::Quantity(quantity) = row.condition else {
                return Err(Reason::SharedRows.at(self.logic.origins[index]));
            };
            counted.push((atom, quantity, row.counts.start));
        }
        let origin = rows.first().map_or(0, |&index| self.logic.origins[index]);
        self.assemble(system, &counted, (pairs, own), blocks).map_err(|reason| reason.at(origin))
    }

    fn assemble(
        &mut self,
        system: &mut System,
        rows: &[(AtomId, Quantity, u32)],
        (pairs, own): (&[Item], &[Item]),
        blocks: &[(Poly, Bdd)],
    ) -> Result<Machine, Reason> {
        let defined = rows.iter().map(|row| self.logic.bdd.literal(row.0, true));
        let formulas =
            pairs.iter().chain(own).map(|item| item.formula).chain(defined).collect_vec();
        let mut shared = self.logic.atoms_of(formulas.iter().copied());
        shared.retain(|&atom| self.logic.slots(atom) == 1);
        let care = self.care_about(&shared);
        let (mut classes, mut examples, mut cells) = (Table::default(), Vec::new(), Vec::new());
        for (formulas, guard) in self.logic.classes(formulas, shared.iter().copied(), care)? {
            let truths = self.logic.bdd.model(guard);
            let class = classes.intern(formulas[..pairs.len()].to_vec());
            examples.resize(classes.len(), truths.clone());
            let own =
                own.iter().zip(&formulas[pairs.len()..]).filter(|entry| *entry.1 == Bdd::TRUE);
            let need = |&(atom, quantity, row_count)| {
                let gains = own.clone().filter_map(|(item, _)| match item.role {
                    Role::Row { count, times, .. } if count == row_count => Some(times),
                    _ => None,
                });
                Need::new(quantity, truths.contains(&atom)).after(gains.sum())
            };
            cells.push((guard, class, rows.iter().map(need).collect::<Option<Vec<_>>>()));
        }
        let tables = self.tables(pairs, &shared, &examples)?;
        let all = || 0..examples.len();
        let same = representatives(examples.len(), |a| {
            tables
                .iter()
                .cartesian_product(all())
                .map(|(table, b)| (&table[a][b], &table[b][a]))
                .collect_vec()
        });
        let afar = representatives(examples.len(), |a| &tables[0][a]);

        let kind = |(_, class, needs): &(Bdd, usize, Option<Vec<Need>>)| {
            Some((same[*class], needs.clone()?))
        };
        let linked = tables.iter().flatten().flatten().flat_map(Outcomes::symbols);
        let is_factor = self.counts_states
            && self.order.is_empty()
            && linked.min().is_none_or(|s| s >= ROW_COUNT);
        let (mut starts, mut guards) = (Vec::new(), Vec::new());
        if is_factor {
            for (kind, cells) in
                &cells.iter().sorted_by_key(|cell| kind(cell)).chunk_by(|cell| kind(cell))
            {
                guards.push(self.logic.bdd.any(cells.map(|cell| cell.0)));
                starts.push(BTreeMap::from_iter(
                    kind.map(|kind| ((kind, Effect::default()), IBig::ONE)),
                ));
            }
        } else {
            // A weight's symbol marks each cell while the core atoms are summed over.
            let marks =
                cells.iter().zip(WEIGHT..).map(|(cell, symbol)| Item::tally(cell.0, symbol));
            let marks = marks.collect_vec();
            for (size, facts) in blocks {
                let mut merged = BTreeMap::<_, IBig>::new();
                for (effect, weight) in self.deal(system, size, *facts, &marks, &shared)?.0 {
                    let mark = effect.0.last().and_then(|last| last.0.checked_sub(WEIGHT));
                    if let Some(kind) = mark.and_then(|mark| kind(&cells[mark as usize])) {
                        *merged
                            .entry((kind, effect.only(|symbol| symbol < WEIGHT)))
                            .or_default() += weight;
                    }
                }
                merge_opposites(&mut merged, rows.len());
                starts.push(merged);
            }
        }

        let effects = tables.iter().flatten().flatten().flat_map(|outcomes| outcomes.0.keys());
        let effects = effects.chain(starts.iter().flat_map(BTreeMap::keys).map(|key| &key.1));
        let counts =
            effects.flat_map(|effect| &effect.0).map(|entry| entry.0).filter(|&s| s < ROW_COUNT);
        let counts = counts.sorted().dedup().collect_vec();
        let amounts = |effect: &Effect| counts.iter().map(|&count| effect.on(count)).collect_vec();
        let mut gains = Table::default();
        gains.intern(vec![0; rows.len()]);
        let mut link = |(effect, weight): (&Effect, &IBig)| {
            let gain = |owner| rows.iter().map(|row| effect.on(row_symbol(row.2, owner))).collect();
            let gains = [0, 1].map(|owner| gains.intern(gain(owner)));
            Link { gains, counts: amounts(effect), weight: weight.clone() }
        };
        let mut listed = |outcomes: &Outcomes| {
            outcomes.0.iter().map(&mut link).sorted_by_key(|link| link.gains[1] == 0).collect()
        };
        let links = tables
            .iter()
            .map(|table| table.iter().map(|row| row.iter().map(&mut listed).collect()).collect());
        let links = links.collect();

        let after = |(class, needs): &Kind, gain: &Vec<i32>| -> Option<Kind> {
            Some((
                *class,
                needs
                    .iter()
                    .zip(gain)
                    .map(|(need, &gain)| need.after(gain))
                    .collect::<Option<_>>()?,
            ))
        };
        let from_afar = |(class, needs): &Kind| (same[afar[*class]], needs.clone());
        let mut found = BTreeSet::new();
        let mut unread =
            starts.iter().flat_map(BTreeMap::keys).map(|key| key.0.clone()).collect_vec();
        while let Some(kind) = unread.pop() {
            if found.insert(kind.clone()) {
                unread.extend(
                    gains.iter().filter_map(|gain| after(&kind, gain)).chain([from_afar(&kind)]),
                );
            }
            if found.len() > MAX_STATES {
                return Err(Reason::TooLarge);
            }
        }
        // States that no gains can satisfy are dropped.
        let mut alive = BTreeSet::new();
        loop {
            self.logic.spend(found.len() * gains.len())?;
            let is_alive = |kind: &Kind| {
                kind.1.iter().all(|need| need.is_satisfied())
                    || gains
                        .iter()
                        .any(|gain| after(kind, gain).is_some_and(|k| alive.contains(&k)))
            };
            let revived = found.extract_if(.., is_alive).collect_vec();
            if revived.is_empty() {
                break;
            }
            alive.extend(revived);
        }
        starts.iter_mut().for_each(|starts| starts.retain(|key, _| alive.contains(&key.0)));
        let found = alive
            .into_iter()
            .sorted_by_key(|kind| kind.1.iter().map(|need| need.size()).sum::<i128>());
        let mut kinds = Table::default();
        found.for_each(|kind| _ = kinds.intern(kind));
        let index = |kind: &Kind| kinds.find(kind).expect("the states are closed");
        let state = |kind: &Kind| State {
            class: kind.0,
            is_satisfied: kind.1.iter().all(|need| need.is_satisfied()),
            after: gains.iter().map(|gain| kinds.find(&after(kind, gain)?)).collect(),
            from_afar: index(&from_afar(kind)),
        };
        let start = |((kind, effect), weight)| Start {
            state: index(&kind),
            counts: amounts(&effect),
            weight,
        };
        let starts = starts.into_iter().map(|starts| starts.into_iter().map(start).collect_vec());
        let (starts, states) = (starts.collect_vec(), kinds.iter().map(state).collect());
        let mut machine =
            Machine { blocks: Vec::new(), states, links, order: self.order(), counts };
        if is_factor {
            self.count_states(system, &mut machine, guards.into_iter().zip(starts), blocks)?;
        } else {
            machine.blocks = blocks.iter().map(|block| block.0.clone()).zip(starts).collect();
        }
        Ok(machine)
    }
}

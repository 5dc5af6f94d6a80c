//! Counts under binary evidence, which is facts such as `Friend(A, B)` that link named individuals. The
//! result is a table, which gives the weight of each amount that those individuals can add to the
//! counts.
//!
//! The linked individuals stay among the unnamed elements, so nothing is shattered. Only their cells,
//! and the tuples that a link *touches*, are taken out of their classes and summed over together, in
//! an [AND/OR graph](super::and_or). That is exponential in the treewidth of the links and polynomial
//! in their number. Without a bound on the width it is #P-hard (Van den Broeck and Davis 2012).

use std::collections::{BTreeMap, BTreeSet};

use dashu::base::UnsignedAbs;
use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::linalg::lcm;

use super::and_or::AndOr;
use super::generating::GeneratingFunction;
use super::groups::Group;
use super::items::{Item, ItemRole, formulas};
use super::layout::NetworkLayout;
use super::name_table::NameTable;
use super::one_types::{Block, Cells};
use super::pair_tables::tables;
use super::poly::Poly;
use super::symbol::{Symbol, SymbolKind};
use super::system::System;
use crate::Reason;
use crate::collections::connected;
use crate::normal_form::bdd::{AtomId, Bdd};
use crate::normal_form::logic::{Logic, Members};
use crate::normal_form::slots::Slots;
use crate::number::{Exact, Number};
use crate::tuning::NETWORK_STEPS;

/// The links of a case, and the tuples of each group that they touch.
pub struct LinkedNames {
    links: Vec<Bdd>,
    touched: Vec<(Group, BTreeSet<Members>)>,
}

/// Formulas about members, and the number by which each weight's symbol in them multiplies.
#[derive(Default)]
struct Ground {
    items: Vec<Item>,
    atoms: BTreeSet<AtomId>,
    factors: BTreeMap<Symbol, IBig>,
    /// The count of the touched tuples that leave each class.
    leaving: BTreeMap<GeneratingFunction, Symbol>,
}

impl LinkedNames {
    pub fn new(logic: &mut Logic, links: &[Bdd], groups: &[Group]) -> Self {
        let atoms = logic.atoms_of(links.iter().copied()).into_iter();
        let shapes = atoms.map(|atom| logic.shape(atom)).collect_vec();
        let mut touch = |group: &Group| {
            let slots = group.slots.len();
            let mut tuples = BTreeSet::new();
            for (shape, members) in shapes.iter().filter(|it| it.1.len() == usize::from(slots)) {
                // Of the orders of a tuple that have the same atoms, the least stands for all.
                let orders = (0..slots).permutations(slots.into()).filter_map(|order| {
                    let moved = logic.move_atom(*shape, |slot| order[usize::from(slot)]);
                    let placed = order.iter().zip(members).sorted().map(|(_, &member)| member);
                    group.private.contains(&moved).then(|| placed.collect::<Members>())
                });
                tuples.extend(orders.min());
            }
            (!tuples.is_empty()).then(|| (group.clone(), tuples))
        };
        LinkedNames {
            links: links.to_vec(),
            touched: groups.iter().filter_map(&mut touch).collect(),
        }
    }

    /// Tabulates the links, and adds to `system` what is left of `blocks`. The system must already
    /// have the tables of all tuples, from which the touched ones are then subtracted.
    pub fn tabulate(
        self,
        cells: &mut Cells,
        system: &mut System,
        blocks: &[Block],
    ) -> Result<NameTable, Reason> {
        let link = |&formula| Item { slots: Slots::default(), formula, role: ItemRole::Hard };
        let mut ground =
            Ground { items: self.links.iter().map(link).collect(), ..Ground::default() };
        for (group, tuples) in &self.touched {
            let leaving = ground.leave_classes(cells, system, group, tuples.len())?;
            for tuple in tuples {
                ground.add(
                    cells.logic,
                    &[&group.items[..], &leaving].concat(),
                    &group.private,
                    tuple,
                )?;
            }
        }
        ground.atoms.extend(cells.logic.atoms_of(formulas(&ground.items)));
        ground.add_cells(cells, system, blocks)?;
        for (class, count) in ground.leaving {
            system.add(class, &Poly::symbol(count).scaled(-1, 1));
        }

        let graph = AndOr::new(cells.logic, &ground.items, &ground.atoms, &ground.factors)?;
        let effort = &mut cells.logic.bdd.effort;
        let values = effort.metered(NETWORK_STEPS, |meter| graph.values::<Exact>(false, meter))?;
        let terms = values.and_then(|mut values| values.pop()).ok_or(Reason::ManyNames)?;
        let is_used = |&index: &usize| terms.keys().any(|amounts| amounts[index] != 0);
        let used = (0..graph.symbols.len()).filter(is_used).collect_vec();
        let counts = used.iter().map(|&index| graph.symbols[index]).collect();
        let tallies = terms.into_iter().map(|(amounts, weight)| {
            (used.iter().map(|&index| amounts[index]).collect(), weight.into_value().into_parts().0)
        });
        let table = NameTable { counts, tallies: tallies.sorted().collect(), elevation: None };
        let touched = self.touched.into_iter().map(|(group, tuples)| (group.private, tuples));
        cells.note(|layout| {
            layout.network = Some(NetworkLayout { graph, touched: touched.collect() })
        });
        Ok(table)
    }
}

impl Ground {
    /// Adds `items` and `atoms`, with `tuple` in their slots.
    fn add(
        &mut self,
        logic: &mut Logic,
        items: &[Item],
        atoms: &BTreeSet<AtomId>,
        tuple: &[u16],
    ) -> Result<(), Reason> {
        let about = |item: &Item| Item {
            slots: Slots::default(),
            formula: logic.instance(item.formula, tuple),
            ..*item
        };
        self.items.extend(items.iter().map(about));
        self.atoms.extend(atoms.iter().map(|&atom| logic.atom_about(atom, tuple)));
        logic.spend(4 * items.len())
    }

    /// The items that undo what its table adds to `system` for a tuple of `group`. To keep to whole
    /// numbers, each of the `touched` tuples is given a factor that `system` takes back.
    fn leave_classes(
        &mut self,
        cells: &mut Cells,
        system: &mut System,
        group: &Group,
        touched: usize,
    ) -> Result<Vec<Item>, Reason> {
        let whole = |poly: &Poly| poly.as_constant().expect("it is about one tuple") as i32;
        let tally = |formula, symbol, times| Item {
            slots: group.slots,
            formula,
            role: ItemRole::Tally { symbol, times },
        };
        let (mut items, mut constants) = (Vec::new(), Vec::new());
        for (outcomes, guard) in tables(cells, group)?.into_iter().filter(|it| !it.0.0.is_empty()) {
            let mut one = System::default();
            one.add(outcomes, &Poly::from(1));
            items.extend(one.gains.iter().map(|(&count, gain)| tally(guard, count, -whole(gain))));
            for (class, size) in one.classes {
                let count = *self.leaving.entry(class).or_insert_with(|| cells.new_count());
                items.push(tally(guard, count, whole(&size)));
            }
            let powers = one.powers.0.iter().map(|(base, power)| base.pow(whole(power) as usize));
            constants.push((guard, powers.product::<IBig>()));
        }
        let multiple =
            IBig::from(lcm(&constants.iter().map(|it| (&it.1).unsigned_abs()).collect_vec()));
        system.powers.raise(&multiple, &Poly::from(-(touched as i128)));
        for (guard, constant) in constants.into_iter().filter(|it| it.1 != multiple) {
            let symbol = Symbol::new(SymbolKind::Weight, self.factors.len());
            self.factors.insert(symbol, &multiple / constant);
            items.push(tally(guard, symbol, 1));
        }
        Ok(items)
    }

    /// Adds the atoms of each member that bear on those here. All others go to `system`.
    fn add_cells(
        &mut self,
        cells: &mut Cells,
        system: &mut System,
        blocks: &[Block],
    ) -> Result<(), Reason> {
        let shapes = self.atoms.iter().map(|&atom| cells.logic.shape(atom));
        let own = shapes
            .filter_map(|(shape, members)| Some((members.into_iter().exactly_one().ok()?, shape)));
        let mut seen = own.into_grouping_map().collect::<BTreeSet<_>>();
        let mut others = BTreeMap::<_, (Vec<usize>, Poly)>::new();
        for block in blocks.iter().filter(|block| !block.size.is_zero()) {
            let (mut items, mut atoms) = cells.about(block.facts);
            if let Some(mut seen) = u16::try_from(block.index).ok().and_then(|it| seen.remove(&it))
            {
                let logic = &mut *cells.logic;
                let components = connected(items, |item| logic.bdd.support(item.formula).to_vec());
                let is_apart =
                    |items: &Vec<Item>| logic.atoms_of(formulas(items)).is_disjoint(&seen);
                let (apart, tied): (Vec<_>, Vec<_>) = components.into_iter().partition(is_apart);
                let tied = tied.concat();
                seen.extend(logic.atoms_of(formulas(&tied)));
                self.add(logic, &tied, &seen, &[block.index as u16])?;
                (items, atoms) = (apart.concat(), &atoms - &seen);
            }
            let (members, size) = others.entry((items, atoms)).or_default();
            members.push(block.index);
            *size += &block.size;
        }
        for ((items, atoms), (members, size)) in others {
            cells.note(|layout| layout.members = Some((members, Bdd::TRUE)));
            cells.add_class(system, &size, items, atoms)?;
        }
        Ok(())
    }
}

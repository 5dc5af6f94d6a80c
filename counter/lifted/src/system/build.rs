//! From a case to systems. Each atom is summed over in exactly one place:
//!
//! - the atoms about several elements, in the group of their tuple, or in a row, or in the machine;
//! - the *core* atoms of an element, which others can see, in the population of its block;
//! - its other atoms, such as `R(x, x)`, in a group of one slot, where they merge with tuples;
//! - the atoms about named elements alone, in a population of one.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use worlds_language::{OrderRelation, Pred};

use super::groups::Group;
use super::poly::{COUNT, N, Poly, Symbol, WEIGHT};
use super::rows::Row;
use super::weigh::{Item, Role};
use super::{Feeder, System};
use crate::sentence::bdd::{AtomId, Bdd};
use crate::sentence::cases::Case;
use crate::sentence::logic::{Definition, Logic, Object, Relation, Tuples};
use crate::sentence::relational::Predicate;
use crate::table::connected;
use crate::{Fault, Reason};

/// Which parts of the lifted engine a plan uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Methods {
    /// Pairs or longer tuples are independent trials.
    pub tuples: bool,
    /// An element's row weighs a smaller sum.
    pub rows: bool,
    /// Structures that lack a witness are subtracted.
    pub skolem: bool,
    /// Elements are settled one at a time.
    pub recursion: bool,
    /// Names that can be exchanged are replaced by the set of elements that they name.
    pub images: bool,
    /// The elements that have names are tabulated.
    pub roll: bool,
}

pub(super) struct Builder<'a> {
    pub logic: &'a mut Logic,
    pub predicates: &'a [Predicate],
    pub order: &'a [(Pred, OrderRelation)],
    /// The number of elements that are not named.
    pub unnamed: Poly,
    pub rows: BTreeMap<usize, Row>,
    /// The value, 0 or 1, of each open flag.
    pub flags: BTreeMap<AtomId, Poly>,
    /// The hard constraints on one element, in parts that share no atom.
    pub care: Vec<Bdd>,
    pub core: BTreeSet<AtomId>,
    pub core_care: Bdd,
    pub core_items: Vec<Item>,
    /// The count of the elements that satisfy each formula, which implies `core_care`.
    pub counted: BTreeMap<Bdd, Symbol>,
    counts: Symbol,
    /// Whether the counts of elements are kept by a feeder.
    pub has_feeder: bool,
    pub is_sweeping: bool,
    pub counts_states: bool,
    /// For each relation, the latest count that divides by it, less `RANKED`.
    pub ranks: BTreeMap<Relation, usize>,
}

/// What a case is built for.
pub struct Domain<'a> {
    pub predicates: &'a [Predicate],
    pub order: &'a [(Pred, OrderRelation)],
    pub named: usize,
    /// The size of each block that the case has facts about, but for the last.
    pub blocks: &'a [usize],
    /// The size of each group of loose names that goes on a roll. Their facts follow the blocks'.
    pub roll: &'a [usize],
    /// Whether existential rows of pairs are Skolemised, rather than left to the machine.
    pub skolemise: bool,
    /// Whether elements are divided by their atoms even where their outcomes are few.
    pub sweep: bool,
    /// Whether the sums say how many elements start in each state of a machine, where they can.
    pub count_states: bool,
}

/// A case's value is the sum of its systems', once the feeder, if any, has added to their counts.
pub fn build(
    logic: &mut Logic,
    domain: &Domain,
    case: Case,
    methods: &mut Methods,
) -> Result<(Vec<System>, Option<Feeder>), Fault> {
    let mut builder = Builder {
        logic,
        predicates: domain.predicates,
        order: domain.order,
        unnamed: &Poly::symbol(N) - &Poly::from(domain.named as i128),
        rows: BTreeMap::new(),
        flags: BTreeMap::new(),
        care: Vec::new(),
        core: BTreeSet::new(),
        core_care: Bdd::TRUE,
        core_items: Vec::new(),
        counted: BTreeMap::new(),
        counts: COUNT,
        has_feeder: false,
        is_sweeping: domain.sweep,
        counts_states: domain.count_states,
        ranks: BTreeMap::new(),
    };
    builder.build(domain, case, methods)
}

impl Builder<'_> {
    pub fn new_count(&mut self) -> Symbol {
        self.counts += 1;
        self.counts - 1
    }

    fn build(
        &mut self,
        domain: &Domain,
        case: Case,
        methods: &mut Methods,
    ) -> Result<(Vec<System>, Option<Feeder>), Fault> {
        let mut items = case.hard.iter().map(|&hard| Item::new(hard, Role::Hard)).collect_vec();
        let (mut system, mut tests) = (System::default(), Vec::new());
        for (flag, holds) in &case.tests {
            tests.push((flag.condition, *holds, self.tally(flag, &mut items)));
        }
        for (&atom, flag) in &case.open {
            let counts = self.tally(flag, &mut items);
            self.leave_open(&mut system, atom, flag.condition, &counts);
        }
        let mut first = 0;
        for (&definition, row) in &case.rows {
            for (tuples, count) in row.counts.iter().zip(first..) {
                let role = |times| Role::Row { definition, count, owner: 0, times };
                items.extend(
                    tuples.iter().map(|&(instance, times)| Item::new(instance, role(times))),
                );
            }
            let counts = first..first + row.counts.len() as u32;
            first = counts.end;
            self.rows.insert(definition, Row { condition: row.condition, counts });
        }

        let mut groups = self.tuple_groups(&items)?;
        for index in self.entangled(&groups) {
            let row = &case.rows[&index];
            let is_wide = row.counts.iter().flatten().any(|term| term.0.slots > 2);
            if row.is_existential() && (domain.skolemise || is_wide) {
                items.retain(|item| item.definition() != Some(index));
                items.extend(self.skolemise(index, &case));
                groups.clear();
                methods.skolem = true;
            }
        }
        if groups.is_empty() {
            groups = self.tuple_groups(&items)?;
        }
        let entangled = self.entangled(&groups);
        let has_machine = !entangled.is_empty() || !self.order.is_empty();
        self.has_feeder = has_machine || !domain.roll.is_empty();
        let is_entangled =
            |item: &Item| item.definition().is_some_and(|index| entangled.contains(&index));
        let (linked, groups): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| {
            let is_hard =
                group.slots == 2 && group.items.iter().all(|item| item.role == Role::Hard);
            has_machine
                && (is_hard || self.mentions_order(group) || group.items.iter().any(is_entangled))
        });
        let pairs = self.both_orders(linked)?;

        self.add_idle_atoms(&mut system, &items, &case);
        let singles = items.iter().filter(|item| item.slots == 1);
        let (own, singles): (Vec<Item>, Vec<Item>) = singles.partition(|item| is_entangled(item));
        let seen = items.iter().filter(|item| item.slots > 1).chain(&own).map(|item| item.formula);
        let mut seen = self.logic.atoms_of(seen.chain(case.facts.iter().copied()));
        seen.retain(|&atom| self.logic.level(atom) == 1);
        self.core = seen.into_iter().map(|atom| self.logic.pattern(atom)).collect();
        let defined = entangled.iter().map(|&index| self.row_atom(index)).collect_vec();
        self.core.extend(defined);
        methods.tuples |= groups.iter().any(|group| group.definitions().next().is_none());
        methods.rows |= self.rows.len() > entangled.len();
        methods.recursion |= has_machine;
        methods.roll |= !domain.roll.is_empty();
        self.add_groups(&mut system, groups, singles, &entangled)?;

        let mut read = system.read();
        read.extend(system.gains.values().flat_map(Poly::symbols));
        let unread: BTreeSet<_> =
            self.counted.values().filter(|symbol| !read.contains(symbol)).collect();
        self.core_items.retain(
            |item| !matches!(item.role, Role::Tally { symbol, .. } if unread.contains(&symbol)),
        );
        let feeder = if !domain.roll.is_empty() {
            if has_machine {
                return Err(Reason::TooLarge.into());
            }
            Some(self.add_roll(&mut system, domain, &case)?)
        } else if has_machine {
            let blocks = self.blocks(domain, &case);
            Some(Feeder::Machine(self.machine(&mut system, &entangled, (&pairs, &own), &blocks)?))
        } else {
            for (size, facts) in self.blocks(domain, &case) {
                self.add_elements(&mut system, &size, facts)?;
            }
            None
        };
        items.retain(|item| item.slots == 0);
        for group in self.group(items, |this, atom| !this.flags.contains_key(&atom)) {
            if group.items.iter().any(|item| self.mentions_flag(item.formula)) {
                self.add_group(&mut system, &group)?;
            } else {
                self.populate(&mut system, &Poly::from(1), group.items, group.private)?;
            }
        }

        let mut systems = vec![system];
        for (condition, holds, counts) in tests {
            systems = self.require_flag(systems, condition, holds, &counts)?;
        }
        Ok((systems, feeder))
    }

    /// The size of each block that is not empty, with what is known of its members.
    fn blocks(&self, domain: &Domain, case: &Case) -> Vec<(Poly, Bdd)> {
        let sizes = domain.blocks.iter().map(|&size| Poly::from(size as i128));
        let others = &self.unnamed - &Poly::from(domain.blocks.iter().sum::<usize>() as i128);
        let blocks = sizes.chain([others]).zip(case.facts.iter().copied());
        blocks.filter(|block| !block.0.is_zero()).collect()
    }

    pub(super) fn add_elements(
        &mut self,
        system: &mut System,
        size: &Poly,
        facts: Bdd,
    ) -> Result<(), Reason> {
        let items = self.core_items.iter().copied().chain([Item::hard(1, facts)]).collect();
        self.populate(system, size, items, self.core.clone())
    }

    /// New counts for those of a flag, and the items that add to them.
    fn tally(&mut self, flag: &Definition, items: &mut Vec<Item>) -> Vec<Poly> {
        let count = |tuples: &Tuples| {
            let symbol = self.new_count();
            items.extend(
                tuples
                    .iter()
                    .map(|&(instance, times)| Item::new(instance, Role::Tally { symbol, times })),
            );
            Poly::symbol(symbol)
        };
        flag.counts.iter().map(count).collect()
    }

    fn add_group(&mut self, system: &mut System, group: &Group) -> Result<(), Reason> {
        for (outcomes, guard) in self.kinds(group)? {
            system.add(outcomes, &self.tuples(group, guard, None)?);
        }
        Ok(())
    }

    /// Constraints that replace an existential row (Van den Broeck, Meert and Darwiche). Where its
    /// atom is true, all structures count once and those without a witness count -1.
    fn skolemise(&mut self, index: usize, case: &Case) -> Vec<Item> {
        self.rows.remove(&index);
        let [defined, skolem] = [Relation::Defined(index), Relation::Skolem(index)]
            .map(|relation| self.logic.atom(relation, &[Object::Slot(0)]));
        let bdd = &mut self.logic.bdd;
        let unconstrained = bdd.choose(skolem, Bdd::FALSE, defined);
        let denial = case.rows[&index].denial(bdd).into_iter();
        let mut items = denial
            .map(|none| Item::hard(none.slots, bdd.or(unconstrained, none.formula)))
            .collect_vec();
        items.push(Item::hard(1, bdd.choose(skolem, defined, Bdd::TRUE)));
        items
    }

    /// The items of the machine's groups, for both orders of a pair.
    fn both_orders(&mut self, groups: Vec<Group>) -> Result<Vec<Item>, Fault> {
        let mut pairs = Vec::new();
        for group in groups {
            let is_negative = |item: &Item| matches!(item.role, Role::Row { times: ..0, .. });
            if let Some(index) = group.definitions().next()
                && (group.slots > 2 || group.items.iter().any(is_negative))
            {
                return Err(Reason::SharedRows.at(self.logic.origins[index]));
            }
            if group.symmetry == 1 {
                pairs.extend(group.items.iter().map(|&item| self.reorder(item, &[1, 0])));
            }
            pairs.extend(group.items);
        }
        Ok(pairs)
    }

    /// Adds the populations of `tuples` and the weights of rows, and sorts the items about one
    /// element into more such groups and `core_items`.
    fn add_groups(
        &mut self,
        system: &mut System,
        tuples: Vec<Group>,
        singles: Vec<Item>,
        entangled: &BTreeSet<usize>,
    ) -> Result<(), Reason> {
        let has_feeder = self.has_feeder;
        let mut outside = self.atoms(&singles);
        for &atom in &outside {
            let unary = |pred: usize| self.predicates[pred].arity == 1;
            if matches!(self.logic.relation(atom), Relation::Given(pred) if unary(pred)) {
                self.core.insert(atom);
            }
        }
        let rows =
            self.rows.keys().copied().filter(|index| !entangled.contains(index)).collect_vec();
        outside.extend(rows.iter().map(|&index| self.row_atom(index)));
        let is_private =
            |this: &Self, atom| !this.core.contains(&atom) && !this.flags.contains_key(&atom);
        outside.retain(|&atom| is_private(self, atom));
        if has_feeder || !tuples.is_empty() || !outside.is_empty() {
            let hard =
                singles.iter().filter(|item| item.role == Role::Hard).map(|item| item.formula);
            let hard = hard.filter(|&formula| !self.mentions_flag(formula)).collect();
            let parts = connected(hard, |&formula| self.logic.bdd.support(formula).to_vec());
            self.care = parts.into_iter().map(|part| self.logic.bdd.all(part)).collect();
            // Contexts that break these constraints are skipped, so the core must rule them out.
            let implied = self
                .care
                .iter()
                .map(|&part| self.logic.bdd.project(part, |atom| self.core.contains(&atom)));
            let implied = implied.collect_vec();
            self.core_items.extend(implied.iter().map(|&part| Item::hard(1, part)));
            self.core_care = self.logic.bdd.all(implied);
        }

        let (mut in_rows, mut groups): (Vec<_>, Vec<_>) =
            tuples.into_iter().partition(|group| group.definitions().next().is_some());
        let mut others = Vec::new();
        for group in self.group(singles, is_private) {
            let is_given = |&atom: &AtomId| matches!(self.logic.relation(atom), Relation::Given(_));
            if group.definitions().next().is_some()
                && group.is_own_row()
                && group.private.iter().all(is_given)
            {
                outside.retain(|atom| !group.private.contains(atom));
                in_rows.push(group);
            } else {
                let (counted, rest): (Vec<_>, Vec<_>) =
                    group.items.iter().partition(|item| item.definition().is_some());
                in_rows.extend(self.group(counted, |_, _| false));
                others.extend(rest);
            }
        }
        // A row that nothing adds to still has a value.
        let empty = |definition| Role::Row { definition, count: 0, owner: 0, times: 0 };
        let empty =
            rows.iter().map(|&index| Item { slots: 1, formula: Bdd::FALSE, role: empty(index) });
        in_rows.extend(self.group(empty.collect(), is_private));
        for cluster in connected(in_rows, |group| group.definitions().collect_vec()) {
            others.extend(self.weigh_rows(system, &cluster)?);
        }
        for group in self.group(others, is_private) {
            outside.retain(|atom| !group.private.contains(atom));
            let is_weight = |item: &Item| matches!(item.role, Role::Tally { symbol: WEIGHT.., .. });
            let is_apart =
                |item: &Item| has_feeder && is_weight(item) || self.mentions_flag(item.formula);
            if group.private.is_empty() && !group.items.iter().any(is_apart) {
                self.core_items.extend(group.items);
            } else {
                groups.push(group);
            }
        }
        self.core.extend(outside);
        groups.iter().try_for_each(|group| self.add_group(system, group))
    }
}

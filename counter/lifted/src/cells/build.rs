//! Turns a [case](crate::normal_form::cases) into [systems](super::system), whose values add up to its
//! count. Each atom is summed over in exactly one place:
//!
//! - an atom about several elements, in a pair table, in a local weight or in the domain recursion;
//! - a [core](super::one_types) atom of an element, in the cells of its block;
//! - any other atom of an element, such as `R(x, x)`, in a table of one slot, which may merge with
//!   those of the pairs;
//! - an atom about named elements alone, in a class with one member.
//!
//! A [network](super::network) then takes back the atoms that its links bear on.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_language::Sort;

use super::conditions::{defer, require_nullary};
use super::generating::GeneratingFunction;
use super::groups::{Group, coupled, group, reorder, tuple_groups};
use super::items::{Item, ItemRole, formulas};
use super::layout::Layout;
use super::local::{Locals, add_weights};
use super::name_table::{NameTable, tabulate};
use super::network::LinkedNames;
use super::one_types::{Block, Cells};
use super::order::{OrderPredicates, order_atoms};
use super::pair_tables::{rectangles, tables, tuples};
use super::poly::Poly;
use super::recursion::Recursion;
use super::rows::are_bounded;
use super::states::{Interaction, LocalCounter, recursion};
use super::symbol::{Symbol, SymbolKind};
use super::system::{Factor, System};
use crate::collections::connected;
use crate::normal_form::bdd::{AtomId, Bdd};
use crate::normal_form::cases::{Call, Case};
use crate::normal_form::logic::{CountCondition, Definition, Head, Logic, Object, OpenFormula};
use crate::normal_form::slots::Slots;
use crate::{Fault, Reason};

/// Which techniques of the lifted engine a count uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Techniques {
    /// Pairs or longer tuples choose their atoms independently, given the cells.
    pub pair_tables: bool,
    /// The weight of a cell is a sum over the tuples that one element takes part in.
    pub local_counts: bool,
    /// Structures that lack a witness are subtracted.
    pub skolemisation: bool,
    /// Elements are removed, or added, one at a time.
    pub domain_recursion: bool,
    /// Rules about three or more elements are taken apart by first-order knowledge compilation.
    pub knowledge_compilation: bool,
    /// Constants that can be exchanged are replaced by the set of elements that they name.
    pub images: bool,
    /// The ways for constants to coincide are tabulated.
    pub name_table: bool,
    /// Facts that link constants are summed over along a tree decomposition.
    pub network: bool,
}

/// The choices of a strategy that bear on this step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BuildOptions {
    /// Whether a coupled `exists` over pairs is Skolemised, or else left to domain recursion.
    pub skolemise: bool,
    /// Whether elements are [divided](super::divide) by their atoms even where their cells are few.
    pub divide: bool,
    /// Whether the sums choose how many elements start in each state of a recursion, where they can.
    pub sum_over_states: bool,
    /// Whether the rows of counting quantifiers that a statistic counts are [listed](super::rows) or get
    /// [polynomials](super::row_polynomials), or else are left to domain recursion.
    pub lists_rows: bool,
    /// Whether a [`Layout`] is kept. No weight may then be negative, so Skolemisation only relaxes
    /// a definition: where it is true, it need have no witness.
    pub for_sampling: bool,
}

/// The elements that a case is about.
pub struct Domain<'a> {
    pub order: &'a OrderPredicates,
    /// For each sort, its size, and the number of its elements that no pinned constant names.
    pub sizes: &'a [Poly],
    pub unnamed: &'a [Poly],
    /// The size of each block of elements that have the same evidence.
    pub blocks: &'a [Poly],
    /// Whether the constants that may coincide go into a [name table](super::name_table).
    pub tabulates_names: bool,
}

/// A table of weights by the first values of some counts, to which the classes of a system then add.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tabulation {
    Recursion(Recursion),
    NameTable(NameTable),
}

impl Tabulation {
    pub fn counts(&self) -> &[Symbol] {
        match self {
            Tabulation::Recursion(recursion) => &recursion.counts,
            Tabulation::NameTable(table) => &table.counts,
        }
    }
}

/// The value of a case is the sum of those of its systems, over the tabulation if there is one.
pub struct Built {
    pub systems: Vec<System>,
    pub tabulation: Option<Tabulation>,
    pub layout: Option<Layout>,
}

pub fn build(
    logic: &mut Logic,
    domain: &Domain,
    case: &Case,
    options: BuildOptions,
    used: &mut Techniques,
) -> Result<Built, Fault> {
    let (cells, mut system) =
        (&mut Cells::new(logic, domain.unnamed, options.divide), System::default());
    cells.layout = options.for_sampling.then(Layout::default);
    let mut items = case.hard.iter().map(|&hard| Item::new(hard, ItemRole::Hard)).collect_vec();
    let mut decided = Vec::new();
    for (definition, holds) in &case.decided {
        let counts = tally(cells, definition, &mut items);
        // The number of elements that fit a name without facts needs no sum.
        let has_facts = definition.formulas().any(|open| open.formula != Bdd::TRUE);
        match definition.condition {
            CountCondition::Picked { names, cover: false, .. }
                if *holds && domain.tabulates_names && has_facts =>
            {
                cells.picks.groups.extend(counts[0].symbols().map(|count| (count, names)));
            }
            condition => decided.push((condition, *holds, counts)),
        }
    }
    let has_picks = !cells.picks.groups.is_empty();
    for (&atom, definition) in &case.nullary {
        let counts = tally(cells, definition, &mut items);
        let value = defer(cells, &mut system, definition.condition, &counts);
        cells.deferred.insert(atom, value);
    }
    let mut locals = tally_locally(case, &mut items);

    let linked = cells.logic.atoms_of(case.links.iter().copied()).into_iter();
    let (linked_own, linked_wide): (Vec<_>, Vec<_>) =
        linked.map(|atom| cells.logic.shape(atom)).partition(|shape| shape.1.len() == 1);
    let fixed = domain.order.iter().map(|(pred, _)| Head::Given(pred.0));
    let fixed = fixed.chain(linked_wide.iter().map(|it| cells.logic.relation(it.0))).collect();

    let lists_rows = |indices: &BTreeSet<usize>| {
        options.lists_rows && are_bounded(indices.iter().map(|index| &case.unary[index]))
    };
    // Neither way with rows leaves a layout. Domain recursion cannot follow a proportion.
    let counts_rows = |indices: &BTreeSet<usize>| {
        let mut definitions = indices.iter().map(|index| &case.unary[index]);
        !options.for_sampling
            && definitions.any(|it| match it.condition {
                CountCondition::Quantity(_) => options.lists_rows && !it.is_existential(),
                _ => true,
            })
    };
    let mut groups = tuple_groups(cells.logic, &items)?;
    for index in coupled(cells.logic, &fixed, &groups, counts_rows) {
        let definition = &case.unary[&index];
        let is_wide = definition.formulas().any(|open| open.slots.len() > 2);
        if definition.is_existential() && (options.skolemise || is_wide) {
            locals.remove(&index);
            items.retain(|item| item.definition() != Some(index));
            items.extend(skolemise(cells.logic, index, definition, options.for_sampling));
            cells.note(|layout| layout.relaxed.push(index));
            used.skolemisation = true;
        }
    }
    if locals.len() < case.unary.len() {
        groups = tuple_groups(cells.logic, &items)?;
    }
    let coupled = coupled(cells.logic, &fixed, &groups, counts_rows);
    let recurses = !coupled.is_empty() || !domain.order.is_empty();
    let is_picked_row = |group: &Group| {
        group.definitions().next().is_some()
            && group.items.iter().any(|it| cells.picks.is_group_count(it))
    };
    if usize::from(recurses) + usize::from(has_picks) + usize::from(!case.links.is_empty()) > 1
        || groups.iter().any(is_picked_row)
    {
        return Err(Reason::ManyNames.into());
    }
    let block =
        |(index, size)| Block { index, size, facts: Item::new(case.facts[index], ItemRole::Hard) };
    let mut blocks = domain.blocks.iter().cloned().enumerate().map(block).collect_vec();
    let is_coupled = |item: &Item| item.definition().is_some_and(|index| coupled.contains(&index));
    let tied = groups.iter().filter(|group| group.items.iter().any(is_coupled));
    cells.tabulated.extend(tied.flat_map(|group| group.slots.sorts()));
    cells.tabulated.extend(domain.order.first().map(|_| Sort(0)));
    let (in_recursion, groups): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| {
        let is_inside = group.slots.sorts().all(|sort| cells.tabulated.contains(&sort));
        let is_hard = group.slots.len() == 2 && group.items.iter().all(Item::is_hard);
        // A formula with no atom about the pair only restricts which cells can occur together.
        let is_left_to_sums =
            options.sum_over_states && domain.order.is_empty() && group.private.is_empty();
        is_inside && is_hard && !is_left_to_sums
            || group.mentions(cells.logic, &fixed) && !domain.order.is_empty()
            || group.items.iter().any(is_coupled)
    });
    let picked =
        items.iter().filter(|item| item.slots.len() == 1 && cells.picks.is_group_count(item));
    let picked = picked.copied().collect_vec();
    cells.tabulated.extend(picked.iter().map(Item::sort));
    let network =
        (!case.links.is_empty()).then(|| LinkedNames::new(cells.logic, &case.links, &groups));
    let members = linked_own.iter().chain(&linked_wide).flat_map(|shape| &shape.1);
    cells.tabulated.extend(members.map(|&member| blocks[usize::from(member)].facts.sort()));
    let pairs = both_orders(cells.logic, in_recursion)?;
    used.pair_tables |= groups.iter().any(|group| group.definitions().next().is_none());
    used.local_counts |= locals.len() > coupled.len();
    used.domain_recursion |= recurses;
    used.name_table |= has_picks;
    used.network |= network.is_some();

    add_free_atoms(cells, &mut system, &items, case, domain);
    let singles = items.iter().filter(|item| item.slots.len() == 1);
    let (own, singles): (Vec<Item>, Vec<Item>) = singles.partition(|item| is_coupled(item));
    // What a tuple of names asks of one element can stay in a table, and merge with those of the pairs.
    let wide = items.iter().filter(|item| item.slots.len() > 1);
    let is_diagonal =
        |item: &Item| locals.is_empty() && wide.clone().any(|it| it.role == item.role);
    let picked = picked.iter().filter(|item| !is_diagonal(item));
    let seen = wide.clone().chain(&own).chain(picked).map(|item| item.formula);
    let mut seen = cells.logic.atoms_of(seen.chain(case.facts.iter().map(|facts| facts.formula)));
    seen.retain(|&atom| cells.logic.level(atom) == 1);
    cells.core.extend(seen.into_iter().map(|atom| cells.logic.canonical(atom)));
    cells.core.extend(linked_own.iter().map(|shape| shape.0));
    cells.core.extend(coupled.iter().map(|&index| cells.logic.unary_atom(index)));
    let counters: Locals = locals.extract_if(.., |index, _| coupled.contains(index)).collect();
    let domains = case.call.iter().flat_map(|call| &call.domains);
    cells.core.extend(cells.logic.atoms_of(domains.map(|domain| domain.1)));
    add_groups(cells, &mut system, groups, singles, &locals, lists_rows)?;
    if let Some(Call { function, has_signs, ref domains }) = case.call {
        let sizes = domains.iter().map(|&(sort, guard)| cells.satisfying(sort, guard));
        system.factors.push((Factor::Call { function, has_signs }, sizes.collect()));
        used.knowledge_compilation = true;
    }
    cells.offer_tuples(&mut system);
    cells.drop_unread(&system);
    cells.picks.items =
        cells.items.extract_if(.., |item| cells.picks.is_group_count(item)).collect();

    let is_tabulated =
        |block: &mut Block| !has_picks && cells.tabulated.contains(&block.facts.sort());
    let mut tabulated = blocks.extract_if(.., is_tabulated).collect_vec();
    for block in blocks.iter().filter(|block| !block.size.is_zero()) {
        cells.add_block(&mut system, block)?;
    }
    let mut tabulation = match network {
        Some(network) => {
            Some(Tabulation::NameTable(network.tabulate(cells, &mut system, &tabulated)?))
        }
        None if recurses => {
            tabulated.retain(|block| !block.size.is_zero());
            let origin = coupled.first().map_or(0, |&index| cells.logic.origins[index]);
            let counters = &as_counters(cells.logic, counters)?;
            let interaction =
                Interaction { pairs: &pairs, own: &own, counters, order: domain.order };
            let found =
                recursion(cells, &mut system, &interaction, &tabulated, options.sum_over_states);
            Some(Tabulation::Recursion(found.map_err(|reason| reason.at(origin))?))
        }
        None => None,
    };

    items.retain(|item| item.slots.len() == 0);
    for group in group(cells.logic, items, |_, atom| !cells.deferred.contains_key(&atom)) {
        if group.items.iter().any(|item| cells.mentions_deferred(item.formula)) {
            add_tables(cells, &mut system, &group)?;
        } else {
            cells.add_class(&mut system, &Poly::from(1), group.items, group.private)?;
        }
    }
    if has_picks {
        tabulation = Some(Tabulation::NameTable(tabulate(cells, &mut system)?));
    }
    cells.rows.iter().for_each(|(outcomes, &weight)| system.expand(weight, outcomes));
    let mut systems = vec![system];
    for (condition, holds, counts) in decided {
        require_nullary(cells, &mut systems, condition, holds, &counts)?;
    }
    let (deferred, core) = (take(&mut cells.deferred), take(&mut cells.items));
    let layout = cells.layout.take().map(|layout| Layout { deferred, core, ..layout });
    Ok(Built { systems, tabulation, layout })
}

/// Returns a new count for each that a nullary definition reads, and adds the items that keep them.
fn tally(cells: &mut Cells, definition: &Definition, items: &mut Vec<Item>) -> Vec<Poly> {
    let mut counts = Vec::new();
    for tuples in &definition.counts {
        let symbol = cells.new_count();
        items.extend(
            tuples.iter().map(|&(open, times)| Item::new(open, ItemRole::Tally { symbol, times })),
        );
        counts.push(Poly::symbol(symbol));
    }
    counts
}

/// Numbers the local counts of all unary definitions, and adds the items that keep them.
fn tally_locally(case: &Case, items: &mut Vec<Item>) -> Locals {
    let (mut locals, mut first) = (Locals::new(), 0);
    for (&definition, Definition { condition, counts, .. }) in &case.unary {
        for (tuples, count) in counts.iter().zip(first..) {
            let role = |times| ItemRole::Local { definition, count, owner: 0, times };
            items.extend(tuples.iter().map(|&(open, times)| Item::new(open, role(times))));
        }
        locals.insert(definition, (*condition, first..first + counts.len()));
        first += counts.len();
    }
    locals
}

/// Skolemisation (Van den Broeck, Meert and Darwiche 2014): the hard formulas that replace
/// `D(x) <-> exists y φ`. Where `D` is true, every structure counts once with the Skolem atom false,
/// and one without a witness also counts -1 with it true, so that it cancels. If the definition
/// is only `relaxed`, that atom is always false.
fn skolemise(logic: &mut Logic, index: usize, definition: &Definition, relaxed: bool) -> Vec<Item> {
    let [defined, skolem] = [Head::Defined(index), Head::Skolem(index)]
        .map(|relation| logic.atom(relation, &[Object::Slot(0)]));
    let (bdd, skolem) = (&mut logic.bdd, if relaxed { Bdd::FALSE } else { skolem });
    let unconstrained = bdd.ite(skolem, Bdd::FALSE, defined);
    let denial = definition.denial(bdd).into_iter();
    let unless =
        |none: OpenFormula| OpenFormula { formula: bdd.or(unconstrained, none.formula), ..none };
    let mut items = denial.map(unless).map(|open| Item::new(open, ItemRole::Hard)).collect_vec();
    items
        .extend(definition.owner.map(|sort| Item::hard(sort, bdd.ite(skolem, defined, Bdd::TRUE))));
    items
}

/// The items of the groups that go to domain recursion, for both orders of a pair.
fn both_orders(logic: &mut Logic, groups: Vec<Group>) -> Result<Vec<Item>, Fault> {
    let mut pairs = Vec::new();
    for group in groups {
        let is_negative = |item: &Item| matches!(item.role, ItemRole::Local { times: ..0, .. });
        if let Some(index) = group.definitions().next()
            && (group.slots.len() > 2 || group.items.iter().any(is_negative))
        {
            return Err(Reason::CoupledCounts.at(logic.origins[index]));
        }
        if group.symmetry == 1 {
            pairs.extend(group.items.iter().map(|&item| reorder(logic, item, &[1, 0])));
        }
        pairs.extend(group.items);
    }
    Ok(pairs)
}

/// Domain recursion can follow a counting quantifier, but not a proportion.
fn as_counters(logic: &mut Logic, coupled: Locals) -> Result<Vec<LocalCounter>, Fault> {
    let counter = |(index, (condition, counts)): (usize, (_, std::ops::Range<usize>))| match (
        condition,
        logic.definitions[index].owner,
    ) {
        (CountCondition::Quantity(quantity), Some(sort)) => {
            Ok(LocalCounter { atom: logic.unary_atom(index), sort, quantity, count: counts.start })
        }
        _ => Err(Reason::CoupledCounts.at(logic.origins[index])),
    };
    coupled.into_iter().map(counter).collect()
}

/// Multiplies by the weights of the atoms that the case fixes, and of those that nothing mentions.
fn add_free_atoms(
    cells: &mut Cells,
    system: &mut System,
    items: &[Item],
    case: &Case,
    domain: &Domain,
) {
    let logic = &mut *cells.logic;
    let others = case.facts.iter().chain(&case.entangled).map(|open| open.formula);
    let mut atoms = logic.atoms_of(formulas(items).chain(others));
    atoms.extend(case.fixed.keys());
    atoms.extend(order_atoms(logic, domain.order, 0, false).into_iter().map(|(atom, _)| atom));
    let mut used = BTreeMap::<usize, Poly>::new();
    let mut atoms = BTreeSet::from_iter(atoms.into_iter().map(|atom| logic.canonical(atom)));
    for atom in logic.atoms_of(case.links.iter().copied()) {
        let (shape, members) = logic.shape(atom);
        match logic.relation(atom) {
            _ if members.len() == 1 => _ = atoms.insert(shape),
            Head::Given(pred) if !atoms.contains(&shape) => {
                *used.entry(pred).or_default() += &Poly::from(1)
            }
            _ => {}
        }
    }
    for atom in atoms {
        if let Head::Given(pred) = logic.relation(atom) {
            let sorts = logic.sorts(atom).map(|sort| sort.0);
            *used.entry(pred).or_default() += &Poly::arrangements(sorts, domain.unnamed);
        }
    }
    for (index, predicate) in logic.predicates.iter().enumerate() {
        let sorts = predicate.sorts.iter().map(|sort| sort.0);
        let all = match predicate.has_diagonal {
            true => Poly::product(sorts.map(|sort| &domain.sizes[sort])),
            false => Poly::arrangements(sorts, domain.sizes),
        };
        let free = &all - &used.remove(&index).unwrap_or_default();
        system.add(GeneratingFunction::constant(predicate.weights.iter().sum()), &free);
        system.powers.raise(&IBig::from(predicate.denominator.clone()), &all.scaled(-1, 1));
    }
    let fixed: IBig = case.fixed.iter().map(|(&atom, &value)| logic.weight(atom, value)).product();
    let signed = if case.is_negative { -fixed } else { fixed };
    system.add(GeneratingFunction::constant(signed), &Poly::from(1));
}

fn add_tables(cells: &mut Cells, system: &mut System, group: &Group) -> Result<(), Reason> {
    cells.note(|layout| layout.tables.push(group.clone()));
    for (outcomes, guard) in tables(cells, group)? {
        // No tuple may have an empty table. Said of each rectangle apart, that is linear in each of
        // its sides, and so it narrows their sums.
        let guards = if outcomes.0.is_empty() { rectangles(cells, guard)? } else { vec![guard] };
        for guard in guards {
            let size = tuples(cells, group, guard, None)?;
            cells.picks.add_tuples(system, outcomes.clone(), &size);
        }
    }
    Ok(())
}

/// Adds the tables of `tuples` and the weights of `locals`. Each item about one element goes into
/// one of those weights, into a table of its own, or into the cells.
fn add_groups(
    cells: &mut Cells,
    system: &mut System,
    tuples: Vec<Group>,
    singles: Vec<Item>,
    locals: &Locals,
    lists_rows: impl Fn(&BTreeSet<usize>) -> bool,
) -> Result<(), Reason> {
    // The atoms of one element that have no place yet. Those left at the end join the core.
    let mut outside = cells.logic.atoms_of(formulas(&singles));
    for &atom in &outside {
        let is_unary = |pred: usize| cells.logic.predicates[pred].sorts.len() == 1;
        if matches!(cells.logic.relation(atom), Head::Given(pred) if is_unary(pred)) {
            cells.core.insert(atom);
        }
    }
    outside.extend(locals.keys().map(|&index| cells.logic.unary_atom(index)));
    outside.retain(|atom| !cells.core.contains(atom) && !cells.deferred.contains_key(atom));
    if !cells.tabulated.is_empty() || !tuples.is_empty() || !outside.is_empty() {
        let is_plain = |item: &Item| item.is_hard() && !cells.mentions_deferred(item.formula);
        let hard = singles.iter().copied().filter(is_plain).collect();
        cells.assume(hard);
    }
    let by_private = |cells: &mut Cells, items| {
        let Cells { logic, core, deferred, .. } = cells;
        group(logic, items, |_, atom| !core.contains(&atom) && !deferred.contains_key(&atom))
    };

    let (mut local, mut groups): (Vec<_>, Vec<_>) =
        tuples.into_iter().partition(|group| group.definitions().next().is_some());
    // A row polynomial also takes in what the atoms of its own element add to counts.
    let clusters = connected(local.iter().collect(), |group| group.definitions().collect_vec());
    let counted = clusters.into_iter().filter(|it| !it.iter().all(|group| group.has_one_owner()));
    let counted = counted.map(|it| it.into_iter().flat_map(Group::definitions).collect());
    let with_polynomials: BTreeSet<_> = counted.filter(|it| !lists_rows(it)).flatten().collect();
    let mut others = Vec::new();
    for own in by_private(cells, singles) {
        let is_given = |&atom: &AtomId| matches!(cells.logic.relation(atom), Head::Given(_));
        if own.definitions().next().is_some()
            && (own.has_one_owner() || own.definitions().all(|it| with_polynomials.contains(&it)))
            && own.private.iter().all(is_given)
        {
            outside.retain(|atom| !own.private.contains(atom));
            local.push(own);
        } else {
            let (counted, rest): (Vec<_>, Vec<_>) =
                own.items.iter().partition(|item| item.definition().is_some());
            local.extend(group(cells.logic, counted, |_, _| false));
            others.extend(rest);
        }
    }
    // A definition whose counts nothing adds to still has a value.
    let role = |definition| ItemRole::Local { definition, count: 0, owner: 0, times: 0 };
    let empty = locals.keys().map(|&index| {
        let slots = Slots::from_iter(cells.logic.definitions[index].owner);
        Item { slots, formula: Bdd::FALSE, role: role(index) }
    });
    let empty = empty.collect();
    local.extend(by_private(cells, empty));
    for cluster in connected(local, |group| group.definitions().collect_vec()) {
        let is_listed = lists_rows(&cluster.iter().flat_map(Group::definitions).collect());
        others.extend(add_weights(cells, system, locals, &cluster, is_listed)?);
    }
    for group in by_private(cells, others) {
        outside.retain(|atom| !group.private.contains(atom));
        let is_weight = |item: &Item| matches!(item.role, ItemRole::Tally { symbol, .. } if symbol.kind() == SymbolKind::Weight);
        let is_apart = |item: &Item| {
            is_weight(item) && cells.tabulated.contains(&item.sort())
                || cells.mentions_deferred(item.formula)
        };
        if group.private.is_empty() && !group.items.iter().any(is_apart) {
            cells.items.extend(group.items);
        } else {
            groups.push(group);
        }
    }
    cells.core.extend(outside);
    groups.iter().try_for_each(|group| add_tables(cells, system, group))
}

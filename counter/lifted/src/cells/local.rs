//! Unary definitions whose local counts nothing else constrains, as in `forall x exists=3 y R(x, y)`.
//!
//! The atoms `R(x, _)` of different elements are then independent. The ways to fill them in for one
//! element are a smaller system, whose value is the weight of that element's cell.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::Itertools;

use super::conditions::require;
use super::groups::Group;
use super::items::Item;
use super::layout::Rows;
use super::one_types::Cells;
use super::pair_tables::{tables, tuples};
use super::poly::Poly;
use super::symbol::{Kind, Symbol};
use super::system::System;
use crate::Reason;
use crate::normal_form::bdd::Bdd;
use crate::normal_form::logic::Condition;

/// For each unary definition, its condition and the numbers of the local counts that it reads.
pub type Locals = BTreeMap<usize, (Condition, Range<usize>)>;

/// Gives `system` the weights of some unary definitions, whose counts only `groups` add to. It
/// returns the items that apply those weights to the cells.
pub fn add_weights(
    cells: &mut Cells,
    system: &mut System,
    locals: &Locals,
    groups: &[Group],
) -> Result<Vec<Item>, Reason> {
    let definitions: BTreeSet<usize> = groups.iter().flat_map(Group::definitions).collect();
    let mut context: BTreeSet<_> = definitions.iter().map(|&d| cells.logic.unary_atom(d)).collect();
    let mut all_tables = Vec::new();
    for group in groups {
        context.extend(group.context(cells.logic));
        all_tables.extend(tables(cells, group)?.into_iter().map(|table| (group, table)));
    }
    let sort = groups[0].slots.sort(0);
    let context = cells.logic.of_sort(&context, sort);
    let literals = context.iter().map(|&atom| cells.logic.bdd.literal(atom, true)).collect();
    let possible = cells.implied_about(&context);
    let mut weights = BTreeMap::new();
    for (_, cell) in cells.logic.partition(literals, context, possible)? {
        cells.logic.spend(100)?;
        let truths = cells.logic.bdd.model(cell);
        let mut local = System::default();
        for (group, (outcomes, guard)) in &all_tables {
            local.add(outcomes.clone(), &tuples(cells, group, *guard, Some(&truths))?);
        }
        let mut alternatives = vec![local];
        for &index in &definitions {
            let (condition, counts) = locals[&index].clone();
            let counts = counts.map(|count| Poly::symbol(Symbol::local(count, 0))).collect_vec();
            let holds = truths.contains(&cells.logic.unary_atom(index));
            require(cells.logic, &mut alternatives, condition, holds, &counts)?;
        }
        for local in &mut alternatives {
            local.settle();
            local.constraints.retain(|constraint| constraint.decided() != Some(true));
        }
        let guard = weights.entry(alternatives).or_insert(Bdd::FALSE);
        *guard = cells.logic.bdd.or(*guard, cell);
    }
    let apply = |(alternatives, guard)| {
        let symbol = Symbol::new(Kind::Weight, system.weights.len());
        system.weights.insert(symbol, alternatives);
        Item::tally(sort, cells.logic.bdd.simplify(guard, possible), symbol)
    };
    let weights = weights.into_iter().map(apply).collect_vec();
    cells.note(|layout| {
        layout.rows.push(Rows { groups: groups.to_vec(), weights: weights.clone() })
    });
    Ok(weights)
}

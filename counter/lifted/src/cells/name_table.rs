//! Constants that may coincide, as a table of what the elements that they name add to the counts.
//!
//! Without it each kind of evidence needs a count of its own, and evidence about several predicates
//! ties their statistics together. The table does not depend on N, but it grows exponentially with
//! the number of constants.

use std::collections::BTreeMap;

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::generating::Effect;
use super::items::{Item, Role, weigh};
use super::one_types::Cells;
use super::poly::Poly;
use super::symbol::Symbol;
use super::system::{Constraint, Factor, System};
use crate::Reason;
use crate::normal_form::bdd::Bdd;
use crate::normal_form::logic::Logic;
use crate::tuning::{MAX_NAMES, MAX_TALLIES};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NameTable {
    /// The first is the number of elements that have names.
    pub counts: Vec<Symbol>,
    /// The weight of each value of the counts, once those elements have been chosen, in order.
    pub tallies: Vec<(Vec<i32>, IBig)>,
}

/// The number of ways to reach each sorted list of what is known of the elements that have names.
type Ways = BTreeMap<Vec<Bdd>, IBig>;
type Weights = FxHashMap<SmallVec<[i32; 8]>, IBig>;

/// Tabulates the elements that have names, and adds the others to `system`. `distinct` and `loose`
/// are the sizes of the groups of constants that differ, and of those that may coincide. `facts`
/// holds the evidence of the first, then that of all other elements, then that of the second.
pub fn tabulate(
    cells: &mut Cells,
    system: &mut System,
    distinct: &[usize],
    loose: &[usize],
    facts: &[Bdd],
) -> Result<NameTable, Reason> {
    if distinct.iter().chain(loose).sum::<usize>() > MAX_NAMES {
        return Err(Reason::ManyNames);
    }
    let each = |sizes: &[usize], facts: &[Bdd]| {
        sizes.iter().zip(facts).flat_map(|(&size, &facts)| vec![facts; size]).collect_vec()
    };
    let others = facts[distinct.len()];
    let mut ways = Ways::from([(each(distinct, facts).into_iter().sorted().collect(), IBig::ONE)]);
    for facts in each(loose, &facts[distinct.len() + 1..]) {
        ways = place(cells, ways, facts, others)?;
    }
    let tallied = cells.items.iter().filter_map(|item| match item.role {
        Role::Tally { symbol, .. } => Some(symbol),
        _ => None,
    });
    let mut counts = tallied.sorted().dedup().collect_vec();
    counts.insert(0, cells.new_count());
    let mut members = BTreeMap::new();
    for &facts in ways.keys().flatten().unique() {
        let own = [Item::hard(1, facts), Item::tally(Bdd::TRUE, counts[0])];
        let outcomes = weigh(cells.logic, &[&cells.items[..], &own].concat(), &cells.core)?;
        let amounts = |effect: Effect| counts.iter().map(|&count| effect.on(count)).collect();
        members.insert(facts, outcomes.0.into_iter().map(|(e, w)| (amounts(e), w)).collect());
    }
    let ways = ways.iter().map(|(known, ways)| (&known[..], ways)).collect_vec();
    let total = expand(cells.logic, &ways, &members, counts.len())?.into_iter();
    let tallies = total.map(|(amounts, weight)| (amounts.to_vec(), weight)).sorted().collect();

    let named = Poly::symbol(counts[0]);
    system.constraints.push(Constraint::non_positive(&named - &cells.unnamed));
    cells.add_block(system, &(&cells.unnamed - &named), others)?;
    system.factors.push((Factor::Injections, vec![cells.unnamed.clone(), named]));
    Ok(NameTable { counts, tallies })
}

/// Gives one more name to a new element, which satisfies `others`, or to one that has a name already.
fn place(cells: &mut Cells, ways: Ways, facts: Bdd, others: Bdd) -> Result<Ways, Reason> {
    let mut next = Ways::new();
    for (known, ways) in ways {
        let old = known.iter().copied().dedup_with_count();
        for (alike, old) in old.map(|(alike, old)| (alike, Some(old))).chain([(1, None)]) {
            cells.logic.spend(2)?;
            let both = cells.logic.bdd.and(old.unwrap_or(others), facts);
            if cells.logic.bdd.and(both, cells.possible) != Bdd::FALSE {
                let mut known = known.clone();
                if let Some(old) = old {
                    known.remove(known.partition_point(|&other| other < old));
                }
                known.insert(known.partition_point(|&other| other < both), both);
                *next.entry(known).or_default() += &ways * alike;
            }
        }
    }
    Ok(next)
}

/// The sum over sorted `ways` of the products of their members' weights, by Horner's rule.
fn expand(
    logic: &mut Logic,
    ways: &[(&[Bdd], &IBig)],
    members: &BTreeMap<Bdd, Weights>,
    counts: usize,
) -> Result<Weights, Reason> {
    let mut total = Weights::default();
    for alike in ways.chunk_by(|a, b| a.0.first() == b.0.first()) {
        let Some(first) = alike[0].0.first() else {
            total.insert(SmallVec::from_elem(0, counts), alike[0].1.clone());
            continue;
        };
        let others = alike.iter().map(|&(known, ways)| (&known[1..], ways)).collect_vec();
        let others = expand(logic, &others, members, counts)?;
        let products = others.len() * members[first].len();
        logic.spend(1 + products * (counts + 1) / 16)?;
        if total.len() > MAX_TALLIES || products > 4 * MAX_TALLIES {
            return Err(Reason::ManyNames);
        }
        for ((a, mine), (b, theirs)) in members[first].iter().cartesian_product(&others) {
            let amounts = a.iter().zip(b).map(|(a, b)| a + b).collect();
            *total.entry(amounts).or_default() += mine * theirs;
        }
    }
    Ok(total)
}

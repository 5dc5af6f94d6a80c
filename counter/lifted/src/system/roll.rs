//! Names that may coincide, as a table of what the elements that they name add to the counts.
//!
//! Otherwise each kind of fact needs a count of its own, and facts about several predicates tie all
//! their statistics together. The table does not depend on N, but grows exponentially with the names.

use std::collections::BTreeMap;

use dashu::integer::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::build::{Builder, Domain};
use super::outcomes::Effect;
use super::poly::{Poly, Symbol};
use super::weigh::{Item, Role};
use super::{Check, Feeder, System, Test};
use crate::Reason;
use crate::sentence::bdd::Bdd;
use crate::sentence::cases::Case;

/// The most names on a roll. It bounds a recursion.
const MAX_NAMES: usize = 250;
/// A longer roll would be slower than what it replaces.
const MAX_TALLIES: usize = 200_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Roll {
    /// The first is the number of elements that have names.
    pub counts: Vec<Symbol>,
    /// The weight of each value of the counts, once those elements are chosen and lined up.
    pub tallies: Vec<(Vec<i32>, IBig)>,
}

/// What is known of each element that has a name, sorted.
type Known = Vec<Bdd>;
type Weights = FxHashMap<SmallVec<[i32; 8]>, IBig>;

impl Builder<'_> {
    /// Puts the elements that have names on a roll, and adds the others.
    pub(super) fn add_roll(
        &mut self,
        system: &mut System,
        domain: &Domain,
        case: &Case,
    ) -> Result<Feeder, Reason> {
        let each = |sizes: &[usize], facts: &[Bdd]| {
            sizes.iter().zip(facts).flat_map(|(&size, &facts)| vec![facts; size]).collect()
        };
        let (of_blocks, later) = case.facts.split_at(domain.blocks.len());
        let roll =
            self.roll(each(domain.blocks, of_blocks), each(domain.roll, &later[1..]), later[0])?;
        let named = Poly::symbol(roll.counts[0]);
        system.tests.push(Test::non_positive(&named - &self.unnamed));
        self.add_elements(system, &(&self.unnamed - &named), later[0])?;
        system.tests.push(Test::new(Check::LinedUp, vec![named]));
        Ok(Feeder::Roll(roll))
    }

    /// The roll of the names that are `distinct` and those that are `loose`, given by their facts.
    /// Any element but those of `distinct` satisfies `others`.
    fn roll(&mut self, distinct: Known, loose: Vec<Bdd>, others: Bdd) -> Result<Roll, Reason> {
        if distinct.len() + loose.len() > MAX_NAMES {
            return Err(Reason::TooLarge);
        }
        let mut ways = BTreeMap::from([(distinct.into_iter().sorted().collect(), IBig::ONE)]);
        for facts in loose {
            ways = self.place(ways, facts, others)?;
        }
        let tallied = self.core_items.iter().filter_map(|item| match item.role {
            Role::Tally { symbol, .. } => Some(symbol),
            _ => None,
        });
        let tallied = tallied.sorted().dedup().collect_vec();
        let counts = [self.new_count()].into_iter().chain(tallied).collect_vec();
        let mut members = BTreeMap::new();
        for &facts in ways.keys().flatten().unique() {
            let mut items = self.core_items.clone();
            items.extend([Item::hard(1, facts), Item::tally(Bdd::TRUE, counts[0])]);
            let outcomes = self.outcomes(&items, &self.core.clone())?.0.into_iter();
            let amounts = |effect: Effect| counts.iter().map(|&c| effect.on(c)).collect();
            members.insert(
                facts,
                outcomes.map(|(effect, weight)| (amounts(effect), weight)).collect(),
            );
        }
        let ways = ways.iter().map(|(known, ways)| (&known[..], ways)).collect_vec();
        let total = self.expand(&ways, &members, counts.len())?.into_iter();
        let tallies = total.map(|(amounts, weight)| (amounts.to_vec(), weight)).sorted().collect();
        Ok(Roll { counts, tallies })
    }

    /// Gives one more name to a new element, or to one that has a name already.
    fn place(
        &mut self,
        ways: BTreeMap<Known, IBig>,
        facts: Bdd,
        others: Bdd,
    ) -> Result<BTreeMap<Known, IBig>, Reason> {
        let mut next = BTreeMap::<_, IBig>::new();
        for (known, ways) in ways {
            let old = known.iter().copied().dedup_with_count();
            for (alike, old) in old.map(|(alike, old)| (alike, Some(old))).chain([(1, None)]) {
                self.logic.spend(2)?;
                let both = self.logic.bdd.and(old.unwrap_or(others), facts);
                if self.logic.bdd.and(both, self.core_care) != Bdd::FALSE {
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
        &mut self,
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
            let others = self.expand(&others, members, counts)?;
            let products = others.len() * members[first].len();
            self.logic.spend(1 + products * (counts + 1) / 16)?;
            if total.len() > MAX_TALLIES || products > 4 * MAX_TALLIES {
                return Err(Reason::TooLarge);
            }
            for ((a, mine), (b, theirs)) in members[first].iter().cartesian_product(&others) {
                *total.entry(a.iter().zip(b).map(|(a, b)| a + b).collect()).or_default() +=
                    mine * theirs;
            }
        }
        Ok(total)
    }
}

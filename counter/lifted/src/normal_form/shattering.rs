//! Shattering (de Salvo Braz, Amir and Roth 2005): the ways to split the domain by the constants,
//! so that all other elements are interchangeable. The most promising ways come first.

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::Budget;

use super::names::{Names, Pinning};
use super::relational::{Conjunct, Relational};
use super::shannon::{Branch, complement, split};
use crate::Fault;
use crate::tuning::{FEW_PINNED, MAX_BRANCHES, MAX_PATTERNS};

/// Branches whose counts add up to the theory's, each with its multiplicity.
pub type Shattering = Vec<(Names, IBig)>;

/// How readily constants are pinned to elements of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Naming {
    /// All are pinned if there are at most this many.
    pub pin: usize,
    /// If pinning those that are linked takes more patterns than this, other ways are looked for.
    pub patterns: usize,
    /// Facts between constants make a network if it would take so many hubs to pin them.
    pub hubs: usize,
    /// Whether branches that differ by a permutation of the names are merged.
    pub merges: bool,
    /// Whether constants that may coincide go into a [name table](crate::cells::name_table).
    pub tabulates: bool,
}

fn burden(shattering: &Shattering) -> usize {
    shattering.iter().map(|(names, _)| names.burden()).fold(0, usize::saturating_add)
}

/// The shatterings of `conjuncts`, followed by the reasons why others failed. It is never empty.
pub fn shatterings<'a>(
    conjuncts: &'a [Conjunct],
    theory: &'a Relational,
    naming: Naming,
    budget: &Budget,
) -> impl Iterator<Item = Result<Shattering, Fault>> + use<'a> {
    let (found, refusals): (Vec<_>, Vec<_>) =
        pinnings(conjuncts, theory, naming).into_iter().partition_result();
    let network = (theory.order.is_empty() && theory.entangled.is_empty()).then(|| {
        Names::new(conjuncts, theory, Pinning::Network(naming.hubs), MAX_PATTERNS, false).ok()
    });
    let found = network.flatten().filter(|names| !names.links.is_empty()).into_iter().chain(found);
    let mut found = found.map(|names| vec![(names, IBig::ONE)]).collect_vec();
    let splits: [&dyn Fn() -> _; 2] =
        [&|| split(conjuncts, theory, naming.merges, budget), &|| complement(conjuncts)];
    for split in splits {
        let least = found.iter().map(burden).min();
        if least.is_none_or(|least| least > naming.patterns) {
            let most = least.unwrap_or(usize::MAX);
            found.extend(split().and_then(|branches| read(branches, theory, naming, most)));
        }
    }
    // Some evidence can be counted only about a pinned constant.
    let all =
        || Names::new(conjuncts, theory, Pinning::Linked(usize::MAX), MAX_PATTERNS, false).ok();
    let last = std::iter::once_with(all).flatten().map(|names| vec![(names, IBig::ONE)]);
    found.sort_by_key(burden);
    found.into_iter().chain(last).map(Ok).chain(refusals.into_iter().map(Err))
}

/// The choices of constants to pin that are worth trying for one conjunction.
fn pinnings(
    conjuncts: &[Conjunct],
    theory: &Relational,
    naming: Naming,
) -> Vec<Result<Names, Fault>> {
    let names = |pinning, most| Names::new(conjuncts, theory, pinning, most, naming.tabulates);
    let linked = |most| names(Pinning::Linked(naming.pin), most);
    let usual = linked(naming.patterns);
    let is_small = |names: &Names| names.patterns.iter().all(|p| p.elements.len() <= FEW_PINNED);
    if usual.as_ref().is_ok_and(|names| is_small(names) && names.burden() <= naming.patterns) {
        return vec![usual];
    }
    let hubs = names(Pinning::Hubs, MAX_PATTERNS);
    let most = hubs.as_ref().map_or(usize::MAX, Names::burden).min(MAX_PATTERNS);
    let usual =
        usual.or_else(|fault| if most > naming.patterns { linked(most) } else { Err(fault) });
    [hubs, usual]
        .into_iter()
        .chain(names(Pinning::Tuples(naming.pin), MAX_PATTERNS).ok().map(Ok))
        .collect()
}

/// The shattering of each branch, if their burdens add up to less than `most`.
fn read(
    branches: Vec<Branch>,
    theory: &Relational,
    naming: Naming,
    mut most: usize,
) -> Option<Shattering> {
    let mut patterns = MAX_BRANCHES;
    let sort = |Branch { conjuncts, times }| {
        let ways = pinnings(&conjuncts, theory, naming).into_iter().flatten();
        let names = ways.min_by_key(Names::burden)?;
        most = most.checked_sub(names.burden()).filter(|&left| left > 0)?;
        patterns = patterns.checked_sub(names.patterns.len())?;
        Some((names, times))
    };
    branches.into_iter().map(sort).collect()
}

//! Which population to split next, and on which count. It decides the cost of a plan, not its value.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::Reason;
use crate::sentence::logic::Logic;
use crate::system::outcomes::Outcomes;
use crate::system::poly::{COUNT, Monomial, Poly, RANKED, ROW_COUNT, Symbol, is_count};
use crate::system::{Check, System};

/// How to rank the counts that are equally urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranking {
    /// Conditions before what they are conditions of.
    Conditions,
    /// By how small the parts are that a split leaves.
    Lookahead,
    /// In an arbitrary order, which this seed fixes.
    Shuffled(u64),
}

/// A test with a bound up to this leaves its counts few values.
const FEW: i128 = 20;

/// Counts with few values come first, then those with ranks, then those that sizes or weights wait for. Among equals it
/// stays with the `latest` count, since populations merge again once all are split alike. Small
/// populations come before large ones, so that the longest sum is innermost, where it is a window.
pub fn choose(
    system: &System,
    ranking: Ranking,
    latest: Option<Symbol>,
    logic: &mut Logic,
) -> Result<Option<(Outcomes, Symbol)>, Reason> {
    let limited = system.tests.iter().filter(|test| {
        let is_limit = |(monomial, c): &(Monomial, i128)| match monomial.len() {
            0 => *c >= -FEW,
            degree => degree == 1 && *c > 0,
        };
        test.check == Check::NonPositive
            && !test.is_guarded
            && test.arguments[0].terms.iter().all(is_limit)
    });
    let limited: BTreeSet<_> = limited.flat_map(|test| test.symbols()).collect();
    let sizes = system.populations.values().flat_map(Poly::symbols);
    let awaited: BTreeSet<_> = sizes
        .chain(system.weights.keys().flat_map(|&weight| system.read_by_weight(weight)))
        .collect();

    let mut candidates = BTreeMap::<Symbol, Vec<(&Outcomes, &Poly)>>::new();
    for population in system.populations.iter().filter(|(_, size)| size.is_closed()) {
        for count in population.0.symbols().into_iter().filter(|&symbol| is_count(symbol)) {
            candidates.entry(count).or_default().push(population);
        }
    }
    // A guard has one possible value once the rest of its test is known, and both until then.
    let guarded = system.tests.iter().filter(|test| test.is_guarded);
    let guards =
        guarded.filter_map(|test| test.arguments.split_last()).flat_map(|(guard, rest)| {
            guard
                .symbols()
                .map(|symbol| (symbol, if rest.iter().all(Poly::is_closed) { 1 } else { -1 }))
        });
    let guards: BTreeMap<_, _> = guards.collect();
    // A test that is partly summed over is one more thing for all inner sums to depend on.
    let begun = system.tests.iter().filter(|test| test.symbols().any(|s| (1..COUNT).contains(&s)));
    let begun: BTreeSet<_> = begun.flat_map(|test| test.symbols()).collect();
    let is_ranked = |count: &Symbol| (RANKED..ROW_COUNT).contains(count);
    let has_ranks = candidates.keys().any(is_ranked);
    let urgency = |count: &Symbol| {
        let is_next = is_ranked(count) || has_ranks && begun.contains(count);
        (
            guards.get(count).map_or(0, |&rank| rank),
            limited.contains(count),
            is_next.then_some(Reverse((*count).max(RANKED))),
            awaited.contains(count),
            latest == Some(*count),
        )
    };
    let Some(most_urgent) = candidates.keys().map(urgency).max() else { return Ok(None) };
    candidates.retain(|count, _| urgency(count) == most_urgent);
    let is_forced = candidates.len() == 1 || most_urgent.0 == 1;
    if ranking == Ranking::Lookahead && !is_forced {
        logic.spend(10 * candidates.len() * system.length())?;
    }
    let readers = if is_forced { BTreeMap::new() } else { readers(system) };
    let influence = |count: Symbol, populations: &[_]| {
        (3 * governed(count, populations) + readers.get(&count).unwrap_or(&0)) as i64
    };
    let best = candidates.into_iter().rev().max_by_key(|&(count, ref populations)| match ranking {
        _ if is_forced => (0, 0),
        Ranking::Conditions => (begun.contains(&count).into(), influence(count, populations)),
        Ranking::Lookahead => {
            (-depth_after(system, count, populations), influence(count, populations))
        }
        Ranking::Shuffled(seed) => {
            (0, (crate::scramble(seed << 32 | u64::from(count)) >> 1) as i64)
        }
    });
    Ok(best.and_then(|(count, populations)| {
        let rank = |(outcomes, size): &(&Outcomes, &Poly)| {
            (Reverse(size.degree()), outcomes.symbols().len())
        };
        Some((populations.into_iter().max_by_key(rank)?.0.clone(), count))
    }))
}

/// The most other counts that a member of one of `populations` only adds to along with `count`.
fn governed(count: Symbol, populations: &[(&Outcomes, &Poly)]) -> usize {
    let governed = |(outcomes, _): &(&Outcomes, _)| {
        let (with, without): (Vec<_>, Vec<_>) =
            outcomes.0.keys().partition(|effect| effect.on(count) > 0);
        let remaining =
            without.iter().flat_map(|effect| &effect.0).map(|entry| entry.0).unique().count();
        if with.len() > 1 { outcomes.symbols().len() - remaining - 1 } else { 0 }
    };
    populations.iter().map(governed).max().unwrap_or(0)
}

/// How much the tests and exponents depend on each count.
fn readers(system: &System) -> BTreeMap<Symbol, usize> {
    let mut readers = BTreeMap::<_, usize>::new();
    for count in system.tests.iter().flat_map(|test| test.symbols().unique()) {
        *readers.entry(count).or_default() += 1;
    }
    for (monomial, _) in system.powers.0.values().flat_map(|exponent| &exponent.terms) {
        let counts = monomial.iter().copied().filter(|&symbol| is_count(symbol)).collect_vec();
        for (times, &count) in counts.iter().dedup_with_count() {
            let weight = if times > 1 { 50 * times } else { usize::from(counts.len() > 1) };
            *readers.entry(count).or_default() += weight;
        }
    }
    readers
}

/// A bound on how deep the sums nest if all `populations` are split on `count` first.
fn depth_after(system: &System, count: Symbol, populations: &[(&Outcomes, &Poly)]) -> i64 {
    let mut after = system.clone();
    for ((outcomes, _), variable) in populations.iter().zip((COUNT / 2..COUNT).cycle()) {
        after.split(outcomes, count, variable);
    }
    after.simplify();
    let parts = after.parts().into_iter().filter(|part| part.read().into_iter().any(is_count));
    let depth =
        |part: System| part.populations.keys().map(|outcomes| outcomes.0.len() - 1).sum::<usize>();
    (populations.len() + parts.map(depth).max().unwrap_or(0)) as i64
}

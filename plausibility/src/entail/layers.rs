//! The ordered partition of a base by tolerance.

use varisat::Lit;
use worlds_base::{Budget, Stop};

use super::oracle::Oracle;
use super::{Base, World};

/// Whether a base can be satisfied by a ranking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Consistency {
    /// Every conditional is in a finite layer.
    Consistent,
    /// Some conditionals are hard rules, and some world obeys them all.
    Weak,
    /// Every world falsifies one of these conditionals, and no fewer would do.
    Inconsistent(Vec<usize>),
}

/// The layers of a base. Each holds what is tolerated by all that is not in a lower one.
#[derive(Clone, Debug)]
pub struct Layers {
    /// L0, L1 and so on, each in ascending order.
    pub finite: Vec<Vec<usize>>,
    /// L∞: the hard rules, which no feasible world falsifies.
    pub hard: Vec<usize>,
    /// What that makes of the base.
    pub consistency: Consistency,
    /// The layer of each conditional; `finite.len()` for a hard rule.
    pub(super) of: Vec<usize>,
    /// What shows each conditional to be tolerated in its layer, lowest layer first.
    pub(super) witnesses: Vec<Tolerated>,
}

/// Conditionals that one world shows to be tolerated.
#[derive(Clone, Debug)]
pub(super) struct Tolerated {
    pub world: World,
    pub conditionals: Vec<usize>,
}

impl Layers {
    pub(super) fn new(base: &Base, budget: &Budget) -> Result<Layers, Stop> {
        let oracle = &mut Oracle::new(base, budget);
        let mut rest: Vec<usize> = (0..base.conditionals.len()).collect();
        let (mut finite, mut witnesses) = (Vec::new(), Vec::new());
        let clash = clash(oracle)?;
        while clash.is_none() {
            let found = peel(base, oracle, &mut rest, None)?;
            let mut layer: Vec<_> = found.iter().flat_map(|t| &t.conditionals).copied().collect();
            if layer.is_empty() {
                break;
            }
            layer.sort_unstable();
            finite.push(layer);
            witnesses.extend(found);
        }
        let mut of = vec![finite.len(); base.conditionals.len()];
        for (level, layer) in finite.iter().enumerate() {
            layer.iter().for_each(|&conditional| of[conditional] = level);
        }
        let consistency = match clash {
            Some(clash) => Consistency::Inconsistent(clash),
            None if rest.is_empty() => Consistency::Consistent,
            None => Consistency::Weak,
        };
        Ok(Layers { finite, hard: rest, consistency, of, witnesses })
    }

    /// Whether this conditional is in L∞.
    pub fn is_hard(&self, conditional: usize) -> bool {
        self.of[conditional] == self.finite.len()
    }

    /// The rank of a feasible world in System Z: 1 above the highest layer that it falsifies.
    pub fn rank(&self, world: &World) -> usize {
        world.falsified.iter().map(|&c| self.of[c] + 1).max().unwrap_or(0)
    }

    /// How many conditionals of each layer a feasible world falsifies, highest layer first.
    pub fn profile(&self, world: &World) -> Vec<usize> {
        let mut counts = vec![0; self.finite.len()];
        world.falsified.iter().for_each(|&c| counts[self.of[c]] += 1);
        counts.reverse();
        counts
    }
}

/// Removes from `rest` what it tolerates in worlds that also meet `extra`.
///
/// One world often verifies many conditionals, so they are asked for in batches, which grow while
/// they succeed.
pub(super) fn peel(
    base: &Base,
    oracle: &mut Oracle,
    rest: &mut Vec<usize>,
    extra: Option<Lit>,
) -> Result<Vec<Tolerated>, Stop> {
    let mut kept = oracle.keeping(rest.iter().copied());
    kept.extend(extra);
    let mut open: Vec<(usize, Lit)> =
        rest.drain(..).map(|c| (c, oracle.side(&base.conditionals[c], true, &[]))).collect();
    let (mut found, mut batch) = (Vec::new(), 1);
    while !open.is_empty() {
        let asked = &open[open.len().saturating_sub(batch)..];
        let assumptions: Vec<Lit> = asked.iter().map(|ask| ask.1).chain(kept.clone()).collect();
        if let Some(world) = oracle.solve(&assumptions)? {
            let verified =
                open.extract_if(.., |(c, _)| base.conditionals[*c].is_verified(&world.atoms));
            let conditionals = verified.map(|(c, _)| c).collect();
            found.push(Tolerated { world, conditionals });
            batch *= 2;
        } else if asked.len() == 1 {
            rest.extend(open.pop().map(|(c, _)| c));
        } else {
            batch = (asked.len() / 4).max(1);
        }
    }
    rest.sort_unstable();
    Ok(found)
}

/// A minimal set of conditionals of which every world falsifies one, if there is one. That is
/// exactly when no world is feasible, for then nothing is tolerated and every rule is hard.
fn clash(oracle: &mut Oracle) -> Result<Option<Vec<usize>>, Stop> {
    let mut open: Vec<usize> = (0..oracle.falsified.len()).collect();
    let (mut needed, mut left_out) = (Vec::new(), None);
    loop {
        let assumptions = oracle.keeping(needed.iter().chain(&open).copied());
        if oracle.solve(&assumptions)?.is_none() {
            open = oracle.blamed(open);
        } else if let Some(conditional) = left_out {
            needed.push(conditional);
        } else {
            return Ok(None);
        }
        left_out = open.pop();
        if left_out.is_none() {
            needed.reverse();
            return Ok(Some(needed));
        }
    }
}

//! Finding the layers, in time that follows the neighbourhood of each conditional.
//!
//! A conditional that is not tolerated waits until one of those to blame has found its layer. It is
//! tried among its neighbours first, and on the whole base only when that does not decide.

use std::cell::LazyCell;

use itertools::Itertools;
use worlds_base::{Budget, Stop};

use super::normal::Normal;
use super::oracle::Oracle;
use super::part::{Changes, Neighbourhood, Part};
use super::{Base, Consistency, Layers};

/// The size of the first neighbourhood, and the share of the base at which a solver of its own costs
/// as much as a call on the whole. Tests lower both so that small bases reach every path.
const FIRST_SIZE: usize = if cfg!(test) { 1 } else { 8 };
const LOCAL_SHARE: usize = if cfg!(test) { 2 } else { 32 };

/// A world that shows some conditionals to be tolerated.
pub struct Witness {
    pub changes: Changes,
    /// These are all in lower layers.
    pub falsified: Vec<usize>,
}

/// A base's layers, and the worlds behind them. An inconsistent base has none of those.
pub struct Peeled {
    pub layers: Layers,
    pub normal: Normal,
    /// Lowest layer first.
    pub witnesses: Vec<Witness>,
    /// For each conditional but the hard rules, the index of its witness.
    pub witness_of: Vec<Option<usize>>,
}

impl Peeled {
    pub fn new(base: &Base, budget: &Budget) -> Result<Peeled, Stop> {
        let nothing = vec![None; base.conditionals.len()];
        let normal = match Normal::find(base, budget)? {
            Ok(normal) => normal,
            Err(clash) => {
                let consistency = Consistency::Inconsistent(clash);
                let layers = Layers { consistency, ..Layers::new(&nothing) };
                let (normal, witnesses) = Default::default();
                return Ok(Peeled { layers, normal, witnesses, witness_of: nothing });
            }
        };
        let mut peeler = Peeler {
            base,
            budget,
            normal: &normal,
            levels: nothing.clone(),
            waiting: vec![Vec::new(); nothing.len()],
            witnesses: Vec::new(),
            witness_of: nothing,
        };
        peeler.run()?;
        let Peeler { levels, witnesses, witness_of, .. } = peeler;
        Ok(Peeled { layers: Layers::new(&levels), normal, witnesses, witness_of })
    }
}

struct Peeler<'a> {
    base: &'a Base,
    budget: &'a Budget,
    normal: &'a Normal,
    /// Set for a layer only once it is complete, since its members must tolerate each other.
    levels: Vec<Option<usize>>,
    /// For each conditional, those that it helped to keep from being tolerated.
    waiting: Vec<Vec<usize>>,
    witnesses: Vec<Witness>,
    witness_of: Vec<Option<usize>>,
}

/// A witness with conditionals that it may also verify, or else those to blame.
type Trial = Result<(Witness, Vec<usize>), Vec<usize>>;

impl Peeler<'_> {
    fn run(&mut self) -> Result<(), Stop> {
        let (base, budget) = (self.base, self.budget);
        let mut whole = LazyCell::new(|| Oracle::new(base, budget));
        let mut open = (0..base.conditionals.len()).collect_vec();
        let (mut level, mut layer, mut batch) = (0, Vec::new(), 1);
        while let Some(&last) = open.last() {
            let local = if batch == 1 { self.try_locally(last)? } else { None };
            let (is_local, asked) = (local.is_some(), batch.min(open.len()));
            // One world often verifies many, so the whole base is asked for batches, which grow
            // while they succeed.
            match local.map_or_else(|| self.try_whole(&mut whole, &open, asked), Ok)? {
                Ok((witness, candidates)) => {
                    layer.extend(self.record(witness, candidates));
                    batch = if is_local { 1 } else { 2 * asked };
                    if !is_local {
                        open.retain(|&c| self.witness_of[c].is_none());
                    }
                }
                Err(blamed) if asked == 1 => {
                    blamed.into_iter().for_each(|c| self.waiting[c].push(last));
                    open.pop();
                    batch = 1;
                }
                Err(_) => batch = (asked / 4).max(1),
            }
            while open.pop_if(|c| self.witness_of[*c].is_some()).is_some() {}
            if open.is_empty() {
                layer.iter().for_each(|&c| self.levels[c] = Some(level));
                let woken = layer.drain(..).flat_map(|c| std::mem::take(&mut self.waiting[c]));
                open = woken.filter(|&c| self.levels[c].is_none()).sorted().dedup().collect();
                (level, batch) = (level + 1, 1);
            }
        }
        Ok(())
    }

    /// Gives `witness` to the candidates that it verifies and that have none, and returns those.
    fn record(&mut self, witness: Witness, mut candidates: Vec<usize>) -> Vec<usize> {
        let verdict =
            |c: usize| self.base.conditionals[c].verdict(self.normal.after(&witness.changes));
        candidates.retain(|&c| self.witness_of[c].is_none() && verdict(c) == Some(true));
        candidates.iter().for_each(|&c| self.witness_of[c] = Some(self.witnesses.len()));
        self.witnesses.push(witness);
        candidates
    }

    /// Solves for ever more neighbours, until they clash or their world upsets nothing else.
    fn try_locally(&self, conditional: usize) -> Result<Option<Trial>, Stop> {
        let is_left = |c: usize| self.levels[c].is_none();
        let mut near = Neighbourhood::new(self.base, &self.normal.watchers);
        near.add(conditional);
        let mut size = FIRST_SIZE;
        while size <= self.levels.len() / LOCAL_SHARE {
            near.grow(size, is_left);
            let part = Part::new(self.base, near.members.clone(), &self.normal.atoms);
            let (mut oracle, all) = (Oracle::new(&part.base, self.budget), 0..near.members.len());
            let verified = oracle.side(&part.base.conditionals[0], true, &[]);
            let Some(world) =
                oracle.solve(&[vec![verified], oracle.keeping(all.clone())].concat())?
            else {
                return Ok(Some(Err(part.in_whole(oracle.blamed(all)))));
            };
            let changes = part.changes(&world);
            let falsified = self.normal.falsified(self.base, &changes);
            if !falsified.iter().any(|&c| is_left(c)) {
                return Ok(Some(Ok((Witness { changes, falsified }, near.members))));
            }
            falsified.into_iter().filter(|&c| is_left(c)).for_each(|c| near.add(c));
            size = near.members.len().max(2 * size);
        }
        Ok(None)
    }

    /// Looks for one world that verifies the last `count` of `open`.
    fn try_whole(&self, oracle: &mut Oracle, open: &[usize], count: usize) -> Result<Trial, Stop> {
        let left = self.levels.iter().positions(Option::is_none);
        let asked = open[open.len() - count..].iter().map(|&c| &self.base.conditionals[c]);
        let mut assumptions = asked.map(|c| oracle.side(c, true, &[])).collect_vec();
        assumptions.extend(oracle.keeping(left.clone()));
        let Some(world) = oracle.solve(&assumptions)? else { return Ok(Err(oracle.blamed(left))) };
        let changes =
            world.atoms.iter().zip(&self.normal.atoms).positions(|(a, b)| a != b).collect();
        let is_verified =
            |&c: &usize| self.base.conditionals[c].verdict(|a| world.atoms[a]) == Some(true);
        let verified = open.iter().copied().filter(is_verified).collect();
        Ok(Ok((Witness { changes, falsified: world.falsified }, verified)))
    }
}

//! The back ends, which count the completions of a partial structure: the worlds that extend it.

mod bit_parallel;
mod counter;
mod search;
mod truth_table;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use worlds_base::{Budget, Stop};
use worlds_counter::Lit;
use worlds_ground::GroundTheory;

use self::counter::BoxedCounter;
pub(crate) use self::counter::{Totals, add_scaled, zeros};
use self::truth_table::TruthTable;
use crate::tuning::{GATE_SET_UP_STEPS, TINY_TABLE_ATOMS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Backend {
    /// One search finds the joint distribution of the counts that the statistics read. Each setting
    /// of the tolerances then keeps the outcomes that it accepts.
    Tallies,
    /// A search for each setting, with the statistics as linear constraints. It never refuses.
    Constraints,
    /// A truth table.
    Table,
}

/// The back ends for one ground theory. Each is built when it is first needed.
pub(crate) struct Backends<'a> {
    pub ground: &'a GroundTheory,
    built: BTreeMap<Backend, BoxedCounter<'a>>,
}

impl<'a> Backends<'a> {
    pub fn new(ground: &'a GroundTheory) -> Self {
        Backends { ground, built: BTreeMap::new() }
    }

    /// The back ends that may apply, starting with the likeliest to be fastest.
    pub fn applicable(&self) -> Vec<Backend> {
        let GroundTheory { atoms, sums, weights, .. } = self.ground;
        let mut backends = Vec::from_iter((!sums.is_empty()).then_some(Backend::Tallies));
        backends.push(Backend::Constraints);
        if weights.is_empty() {
            let rank = if atoms.count() <= TINY_TABLE_ATOMS { 0 } else { backends.len() };
            backends.insert(rank, Backend::Table);
        }
        backends
    }

    /// About the steps that [`Backends::get`] will take.
    pub fn set_up_steps(&self, backend: Backend) -> u64 {
        let copies = match backend {
            _ if self.built.contains_key(&backend) => 0,
            Backend::Constraints => self.ground.settings,
            Backend::Tallies | Backend::Table => 1,
        };
        GATE_SET_UP_STEPS * (copies * self.ground.gates.nodes()) as u64
    }

    pub fn get(&mut self, which: Backend, budget: &Budget) -> Result<&mut BoxedCounter<'a>, Stop> {
        Ok(match self.built.entry(which) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(slot) => slot.insert(match which {
                Backend::Tallies => search::with_tallies(self.ground, budget)?,
                Backend::Constraints => search::with_constraints(self.ground, budget)?,
                Backend::Table => Box::new(TruthTable::new(self.ground, budget)?),
            }),
        })
    }

    /// A copy for another thread, with `backend` ready.
    pub fn fork(&mut self, backend: Backend, budget: &Budget) -> Result<Self, Stop> {
        let built = [(backend, self.get(backend, budget)?.fork())].into();
        Ok(Backends { ground: self.ground, built })
    }

    /// The totals over the completions of `given`, by the `preferred` back end unless it refuses.
    pub fn count(
        &mut self,
        preferred: Backend,
        given: &[Lit],
        budget: &Budget,
    ) -> Result<Totals, Stop> {
        match self.get(preferred, budget)?.count(given, budget)? {
            Some(totals) => Ok(totals),
            None => self.count(Backend::Constraints, given, budget),
        }
    }
}

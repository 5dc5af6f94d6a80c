//! The ways to count the completions of a partial structure.

mod program;
mod search;
mod table;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use dashu::rational::RBig;
use worlds_base::{Budget, Stop};
use worlds_counter::Lit;

use self::table::Table;
use crate::instance::Instance;

/// A count for each setting of the tolerances and, within that, for each goal.
pub(crate) type Totals = Vec<RBig>;

/// The most outcomes of one joint distribution of sums.
pub(crate) const OUTCOMES: usize = 1 << 21;

pub(crate) type Boxed<'a> = Box<dyn Finisher<'a> + 'a>;

pub(crate) trait Finisher<'a>: Send {
    /// The totals over the completions of `assumptions`, or `None` if this way cannot find them.
    fn count(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<Option<Totals>, Stop>;

    /// A copy for another thread.
    fn fork(&self) -> Boxed<'a>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Method {
    /// One search for the joint distribution of the counts, which the statistics then filter.
    Tallies,
    /// A search for each setting, with the statistics as linear constraints. It always applies.
    Constraints,
    /// A truth table.
    Table,
}

/// With at most this many atoms, a table is done before a search is set up.
const TINY: usize = 14;
/// About the nanoseconds that a gate adds to setting a finisher up.
const SET_UP: u64 = 500;

/// The finishers of an instance, each built when it is first wanted.
pub(crate) struct Finishers<'a> {
    pub instance: &'a Instance,
    built: BTreeMap<Method, Boxed<'a>>,
}

impl<'a> Finishers<'a> {
    pub fn new(instance: &'a Instance) -> Self {
        Finishers { instance, built: BTreeMap::new() }
    }

    /// The methods that may apply, the likeliest first.
    pub fn methods(&self) -> Vec<Method> {
        let Instance { atoms, sums, weights, .. } = self.instance;
        let mut methods = Vec::from_iter((!sums.is_empty()).then_some(Method::Tallies));
        methods.push(Method::Constraints);
        if weights.is_empty() {
            methods.insert(if atoms.count() <= TINY { 0 } else { methods.len() }, Method::Table);
        }
        methods
    }

    /// About the nanoseconds that [`Finishers::get`] will take.
    pub fn set_up(&self, method: Method) -> u64 {
        let copies = if method == Method::Constraints { self.instance.settings } else { 1 };
        u64::from(!self.built.contains_key(&method))
            * SET_UP
            * (copies * self.instance.gates.nodes()) as u64
    }

    pub fn get(&mut self, method: Method, budget: &Budget) -> Result<&mut Boxed<'a>, Stop> {
        Ok(match self.built.entry(method) {
            Entry::Occupied(built) => built.into_mut(),
            Entry::Vacant(slot) => slot.insert(match method {
                Method::Tallies => search::with_tallies(self.instance, budget)?,
                Method::Constraints => search::with_constraints(self.instance, budget)?,
                Method::Table => Box::new(Table::new(self.instance, budget)?),
            }),
        })
    }

    /// A copy for another thread, with `method` ready.
    pub fn fork(&mut self, method: Method, budget: &Budget) -> Result<Self, Stop> {
        let built = [(method, self.get(method, budget)?.fork())].into();
        Ok(Finishers { instance: self.instance, built })
    }

    /// The totals, by `method` if it can.
    pub fn surely(
        &mut self,
        method: Method,
        given: &[Lit],
        budget: &Budget,
    ) -> Result<Totals, Stop> {
        match self.get(method, budget)?.count(given, budget)? {
            Some(totals) => Ok(totals),
            None => self.surely(Method::Constraints, given, budget),
        }
    }
}

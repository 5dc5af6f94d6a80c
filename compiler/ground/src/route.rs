//! Counting by a route fixed in advance, so that routes can be held against each other.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use dashu::integer::UBig;
use dashu::rational::RBig;
use worlds_base::{Budget, Error, Stop};
use worlds_language::{Counts, Theory, Tolerances};

use crate::count::Job;
use crate::finish::Finishers;
use crate::instance::Instance;
use crate::race::add;
use crate::symmetry::frontier::Frontier;
use crate::symmetry::layers::Layers;
use crate::task::Task;

/// The choices that [`count`](crate::count) makes by cost. Numbers past the last wrap around.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// Which order the atoms are decided in.
    pub plan: usize,
    /// The most layers.
    pub layers: usize,
    /// Which way the completions are counted.
    pub finisher: usize,
}

/// What counting by a [`Route`] found.
#[derive(Clone, Debug)]
pub struct Routed {
    /// The same as [`count`](crate::count) gives.
    pub counts: Vec<Counts>,
    /// How many partial structures were finished.
    pub structures: u64,
    /// How many of those stood for more than one.
    pub merged: u64,
}

impl Route {
    /// Counts by this route, however slow it is.
    pub fn count(
        self,
        theory: &Theory,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Routed, Error> {
        let (structures, merged) = (AtomicU64::new(0), AtomicU64::new(0));
        let job = Job {
            settings,
            budget,
            solve: &|task, instance, _| {
                let frontier = self.frontier(task, instance, budget)?;
                let mut finishers = Finishers::new(instance);
                let methods = finishers.methods();
                let method = methods[self.finisher % methods.len()];
                let mut totals = instance.zeros();
                for state in &frontier.states {
                    let counts = finishers.surely(method, &frontier.assumptions(state), budget)?;
                    add(&mut totals, counts, &RBig::from(state.ways.clone()));
                    structures.fetch_add(1, Relaxed);
                    merged.fetch_add(u64::from(state.ways > UBig::ONE), Relaxed);
                }
                Ok(totals)
            },
        };
        let counts = job.theory(theory, n, None)?;
        Ok(Routed { counts, structures: structures.into_inner(), merged: merged.into_inner() })
    }

    /// A route with no layers does not pay for planning them.
    fn frontier(self, task: &Task, instance: &Instance, budget: &Budget) -> Result<Frontier, Stop> {
        let mut frontier = Frontier::root();
        if self.layers > 0 {
            let layers = Layers::new(task, instance, true, budget)?;
            for _ in 0..self.layers {
                let Some(step) = layers.next(self.plan % layers.plans(), &frontier, budget)? else {
                    break;
                };
                frontier = layers.advance(&frontier, step, budget)?;
            }
        }
        Ok(frontier)
    }
}

//! Partial structures with multiplicities.
//!
//! The invariant: the count is the sum, over the states of a frontier, of the state's `ways` times
//! its completions. Isomorphic states have equally many completions, so merging keeps it.

use dashu::integer::UBig;
use rayon::slice::ParallelSliceMut;
use worlds_counter::{Lit, Var};

use super::bits::Bits;

/// A partial structure that stands for `ways` others.
#[derive(Clone)]
pub(crate) struct State {
    /// The places in [`Frontier::decided`] of the true atoms.
    pub(super) truths: Bits,
    pub ways: UBig,
}

/// States that decide the same atoms, in an order that does not depend on threads.
pub(crate) struct Frontier {
    /// The plan that it follows, once any atom is decided.
    pub plan: Option<usize>,
    pub decided: Vec<Var>,
    pub states: Vec<State>,
    /// If the states stand for all the labelled structures, and only isomorphic ones were merged:
    /// the points that merging may have swapped with the next.
    pub(super) swapped: Option<Vec<usize>>,
}

impl Frontier {
    pub fn root() -> Self {
        let states = vec![State { truths: Bits::default(), ways: UBig::ONE }];
        Frontier { plan: None, decided: Vec::new(), states, swapped: Some(Vec::new()) }
    }

    /// A frontier of only these of its states.
    pub fn only(&self, states: Vec<State>) -> Self {
        Frontier { plan: self.plan, decided: self.decided.clone(), states, swapped: None }.sorted()
    }

    pub(super) fn sorted(mut self) -> Self {
        self.states.par_sort_unstable_by(|a, b| a.truths.cmp(&b.truths));
        self
    }

    pub fn assumptions(&self, state: &State) -> Vec<Lit> {
        let places = self.decided.iter().enumerate();
        places.map(|(place, atom)| atom.lit(state.truths.contains(place))).collect()
    }
}

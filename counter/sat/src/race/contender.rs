//! One search in a race, and a guess at how far it has to go.

use std::sync::Arc;

use worlds_base::{Budget, Stop};

use super::Version;
use crate::decompose::Recipe;
use crate::search::{Algebra, Search};

/// How many turns back progress is measured from.
const MEMORY: usize = 3;
/// The guess for a search that has yet to finish a branch.
const UNKNOWN_DOUBLINGS: f64 = 16.0;

pub(super) struct Contender<'a, A: Algebra> {
    pub(super) version: Arc<Version<'a>>,
    pub(super) recipe: Recipe,
    /// That of its layout.
    pub(super) cost: f64,
    /// The least steps of its first turn.
    pub(super) head_start: u64,
    pub(super) search: Search<A>,
    spent: u64,
    /// After each turn since it first finished a branch: the logarithm of `spent`, and its summit.
    history: Vec<(f64, f64)>,
}

impl<'a, A: Algebra> Contender<'a, A> {
    pub(super) fn new(
        version: Arc<Version<'a>>,
        recipe: Recipe,
        cost: f64,
        head_start: u64,
        search: Search<A>,
    ) -> Self {
        Contender { version, recipe, cost, head_start, search, spent: 0, history: Vec::new() }
    }

    pub(super) fn is_new(&self) -> bool {
        self.spent == 0
    }

    /// Searches for `steps`. It fails with [`Stop::Steps`] if they are not enough.
    pub(super) fn turn(
        &mut self,
        steps: u64,
        threads: usize,
        budget: &Budget,
    ) -> Result<Option<A::Value>, Stop> {
        let allowance = budget.with_steps(steps);
        let outcome = self.search.resume(threads, &allowance);
        self.spent += allowance.steps_spent();
        self.history
            .extend(self.search.summit().map(|summit| ((self.spent as f64).log2(), summit as f64)));
        outcome
    }

    /// How many more times its work must double. Without cache hits each doubling climbs one
    /// decision towards the root; with them it climbs several. A search that has stalled is
    /// expected to stall as long again.
    pub(super) fn doublings(&self) -> f64 {
        let Some(&(now, summit)) = self.history.last() else { return UNKNOWN_DOUBLINGS };
        let (then, earlier) = self.history[self.history.len().saturating_sub(MEMORY + 1)];
        let pace = ((earlier - summit) / (now - then).max(0.5)).max(1.0);
        let reached = self.history.iter().find(|turn| turn.1 == summit).map_or(now, |turn| turn.0);
        summit / pace + (now - reached)
    }
}

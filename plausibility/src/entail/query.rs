//! A solver for one query on one base, and the ranks of System Z (Pearl, 1990) by binary search.

use worlds_base::{Budget, Stop};
use worlds_counter::Lit;

use super::oracle::Oracle;
use super::{Base, Conditional, Layers, World};

/// A query, with a solver whose models are the feasible worlds.
pub struct QuerySolver<'a> {
    pub base: &'a Base,
    pub layers: &'a Layers,
    pub budget: &'a Budget,
    pub query: &'a Conditional,
    /// True in the worlds that verify the query.
    pub verified: Lit,
    /// True in the worlds that falsify it.
    pub falsified: Lit,
    pub oracle: Oracle<'a>,
}

impl<'a> QuerySolver<'a> {
    pub fn new(
        base: &'a Base,
        layers: &'a Layers,
        query: &'a Conditional,
        budget: &'a Budget,
    ) -> Self {
        let mut oracle = Oracle::obeying(base, layers.hard.iter().copied(), budget);
        let [verified, falsified] = [true, false].map(|side| oracle.side(query, side, &[]));
        QuerySolver { base, layers, budget, query, verified, falsified, oracle }
    }

    /// The same query on a new solver. It can take clauses that would slow down every other call.
    pub fn on_new_solver(&self) -> Self {
        QuerySolver::new(self.base, self.layers, self.query, self.budget)
    }

    /// The assumptions that `side` holds and nothing is falsified that `world` keeps.
    pub fn no_worse(&self, world: &World, side: Lit) -> Vec<Lit> {
        let kept = (0..self.base.conditionals.len()).filter(|&c| !world.falsifies(c));
        [vec![side], self.oracle.keeping(kept)].concat()
    }

    /// `assumptions`, and that nothing is falsified from layer `rank` up.
    pub fn within_rank(&self, assumptions: &[Lit], rank: usize) -> Vec<Lit> {
        let upper = self.layers.finite[rank..].iter().flatten().copied();
        [assumptions, &self.oracle.keeping(upper)].concat()
    }

    /// A world of least rank in System Z among those where `side` holds.
    pub fn least_rank(&mut self, side: Lit) -> Result<Option<World>, Stop> {
        let Some(mut best) = self.oracle.solve(&[side])? else { return Ok(None) };
        let mut floor = 0;
        while floor < self.layers.rank(&best) {
            let middle = floor.midpoint(self.layers.rank(&best));
            match self.oracle.solve(&self.within_rank(&[side], middle))? {
                Some(world) => best = world,
                None => floor = middle + 1,
            }
        }
        Ok(Some(best))
    }

    /// Improves `world` until no world that meets `assumptions` is better in the order of System W.
    pub fn undominated(
        &mut self,
        mut world: World,
        mut assumptions: Vec<Lit>,
    ) -> Result<World, Stop> {
        for layer in self.layers.finite.iter().rev() {
            world = self.oracle.shrink(world, layer, &mut assumptions)?;
        }
        Ok(world)
    }
}

//! Which searches run, and their shares of the steps and the memory of each round.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use worlds_base::{Budget, Stop};

use super::configuration::Configuration;
use super::member::{Latest, Version, Winner};
use crate::Problem;
use crate::ablation::Ablation;
use crate::decompose::{Branching, VariableOrder};
use crate::footprint::Footprint;
use crate::preprocess::Reduced;
use crate::search::{Algebra, Search};
use crate::tuning::{
    BETTER_COST, FAVOURITE_PRIOR, FIRST_ROUND, LEAST_SHARE, LONG_ROUND, LOOSE_BAGS, LOOSE_PRIOR,
    MAX_IMPROVING, NARROW_COST, NARROW_PRIOR, OUTDATED_SEARCHES, TEAM_ROUND, THIN_STEPS,
    THIN_WIDTH,
};

/// The ways to branch, in the order in which their searches start. After these, a search starts
/// only for a better decomposition.
const BRANCHINGS: [Branching; 7] = [
    Branching::MinFill,
    Branching::Dynamic,
    Branching::Natural,
    Branching::FailFirst,
    Branching::IncidenceDissection,
    Branching::Reverse,
    Branching::Incidence,
];

pub(super) struct Scheduler<'a, A: Algebra> {
    latest: Latest<'a>,
    /// How many variable orders have been made for the latest version.
    orders: usize,
    /// The most promising first.
    running: Vec<Configuration<'a, A>>,
    algebra: fn(&Problem) -> A,
    /// The bound on all their caches together.
    cache_bytes: usize,
}

impl<'a, A: Algebra> Scheduler<'a, A> {
    pub(super) fn new(
        given: Arc<Version<'a>>,
        algebra: fn(&Problem) -> A,
        cache_bytes: usize,
    ) -> Self {
        let latest = Latest { version: given, order: None };
        Scheduler { latest, orders: 0, running: Vec::new(), algebra, cache_bytes }
    }

    /// The version on which new searches start.
    pub(super) fn latest(&self) -> &Latest<'a> {
        &self.latest
    }

    /// Starts later searches on `reduced`, and drops all but the best of the older ones.
    pub(super) fn adopt(&mut self, reduced: Reduced) {
        let version = Arc::new(Version::Reduced(Box::new(reduced)));
        (self.latest, self.orders) = (Latest { version, order: None }, 0);
        self.running.truncate(OUTDATED_SEARCHES);
    }

    /// Keeps only the most promising search, and halves its cache.
    pub(super) fn shrink(&mut self) {
        self.running.truncate(1);
        self.cache_bytes /= 2;
        self.running.iter().for_each(|best| best.search.bound_cache(self.cache_bytes));
    }

    /// Whether the searches and one more take at most half as much memory as their caches may.
    fn fits_another(&self) -> bool {
        let versions = self.running.iter().map(|member| &member.version);
        let bytes: usize = versions.chain([&self.latest.version]).map(|v| v.search_bytes()).sum();
        self.running.is_empty() || bytes <= self.cache_bytes / 2
    }

    /// A search of the latest version. Memory is reserved first, since the weights take much.
    fn search(&self, order: VariableOrder, budget: &Budget) -> Result<Search<A>, Stop> {
        let problem = self.latest.version.problem();
        Footprint::SEARCH.reserve(problem.dimensions(), budget)?;
        Search::new(problem, order, (self.algebra)(problem), self.cache_bytes, budget)
    }

    /// Starts new searches, for about a quarter of `steps`.
    pub(super) fn start_searches(&mut self, steps: u64, budget: &Budget) -> Result<(), Stop> {
        let version = self.latest.version.clone();
        let (problem, setup) = (version.problem(), version.setup());
        let effort = budget.with_steps(u64::MAX);
        // A large problem is preprocessed first, which costs less than decomposing it.
        let urgent = matches!(*version, Version::Reduced(_)) || setup <= 4 * steps;
        while urgent && (self.orders == 0 || self.running.is_empty())
            || steps > FIRST_ROUND
                && effort.steps_spent() + setup <= steps / 4
                && self.fits_another()
        {
            let improving = self.orders >= BRANCHINGS.len();
            let (branching, tries) = match BRANCHINGS.get(self.orders) {
                Some(&branching) => (branching, steps / 32),
                None if effort.steps_spent() > 0 => break,
                None => (
                    [Branching::MinFill, Branching::Dissection][self.orders % 2],
                    MAX_IMPROVING.min(steps / 12),
                ),
            };
            if !branching.is_primal() && Ablation::OtherOrders.is_in_force() {
                self.orders += 1;
                continue;
            }
            let order = branching.variable_order(problem, self.orders as u64, tries, &effort);
            self.orders += 1;
            let order = match order {
                Err(Stop::Memory) if !self.running.is_empty() => break,
                // The first search can branch without a decomposition.
                Err(Stop::Memory) => {
                    self.orders = 1;
                    continue;
                }
                order => order?,
            };
            let cost = order.cost;
            let best_cost = self.latest.order.as_ref().map_or(f64::INFINITY, |best| best.cost);
            if improving && cost >= best_cost - BETTER_COST {
                break;
            }
            if branching.is_primal() {
                self.latest.order = Some(Arc::new(order.clone()));
            }
            let is_thin =
                branching.is_primal() && order.width.is_some_and(|width| width <= THIN_WIDTH);
            let head_start = if is_thin { (THIN_STEPS * cost.exp2()) as u64 } else { 0 };
            let search = match self.search(order, &effort) {
                Err(Stop::Memory) if !self.running.is_empty() => break,
                Err(stop) => {
                    self.orders -= 1;
                    return Err(stop);
                }
                Ok(search) => search,
            };
            self.running.push(Configuration::new(
                version.clone(),
                branching,
                cost,
                head_start,
                search,
            ));
        }
        Ok(())
    }

    /// A search's share of the steps of a round, before the shares are scaled to a sum of one.
    fn weight(&self, member: &Configuration<A>, steps: u64) -> f64 {
        let is_loose = self.latest.order.as_ref().is_some_and(|order| order.fits_in(LOOSE_BAGS));
        let prior = match member.branching {
            Branching::Dynamic if is_loose => FAVOURITE_PRIOR,
            branching if !branching.is_primal() => 1.0,
            _ if is_loose => LOOSE_PRIOR,
            _ if steps >= LONG_ROUND && member.cost <= NARROW_COST => NARROW_PRIOR,
            _ => FAVOURITE_PRIOR,
        };
        let outdated = if Arc::ptr_eq(&member.version, &self.latest.version) { 1.0 } else { 0.25 };
        prior * outdated / (2.0 + member.doublings()).powi(3)
    }

    /// Shares about `steps` among the running searches, and returns the first that finishes.
    pub(super) fn round(
        &mut self,
        steps: u64,
        threads: usize,
        budget: &Budget,
    ) -> Result<Option<Winner<'a, A>>, Stop> {
        let weights = self.running.iter().map(|member| self.weight(member, steps)).collect_vec();
        let total = weights.iter().sum::<f64>();
        // Memory is shared as steps are, but a quarter is shared equally, so that one poor round
        // does not empty a cache.
        for (member, weight) in self.running.iter().zip(&weights) {
            let share = 0.75 * weight / total + 0.25 / weights.len() as f64;
            member.search.bound_cache((share * self.cache_bytes as f64) as usize);
        }
        let unit = steps as f64 / total;
        let turn = |(place, member): (usize, &mut Configuration<A>), threads| {
            let least = match (member.is_new(), member.branching) {
                (true, Branching::MinFill) => member.head_start.max(steps / 3),
                (true, _) => steps / 16,
                (false, _) => steps / LEAST_SHARE / if steps < LONG_ROUND { 1 } else { 2 },
            };
            let allowed = least.max((weights[place] * unit) as u64);
            let outcome = budget.attempt(allowed, |allowance| member.turn(threads, allowance));
            outcome.map(|finished| Some((place, finished?))).transpose()
        };
        let outcome = if threads > 1 && weights.len() >= threads && steps < TEAM_ROUND {
            let entries = self.running.par_iter_mut().enumerate().with_max_len(1);
            entries.find_map_any(|entry| turn(entry, 1))
        } else {
            let threads = if steps > FIRST_ROUND { threads } else { 1 };
            self.running.iter_mut().enumerate().find_map(|entry| turn(entry, threads))
        };
        if let Some(Ok((place, value))) = outcome {
            let Configuration { version, search, .. } = &mut self.running[place];
            let (algebra, statistics) = (search.algebra().clone(), search.statistics());
            return Ok(Some(Winner { version: version.clone(), algebra, value, statistics }));
        }
        let mut running = std::mem::take(&mut self.running);
        running.sort_by(|a, b| self.weight(b, steps).total_cmp(&self.weight(a, steps)));
        self.running = running;
        outcome.transpose().map(|_| None)
    }
}

impl<A: Algebra> Drop for Scheduler<'_, A> {
    /// Freeing large caches takes long enough to delay an answer, so it is left to the pool.
    fn drop(&mut self) {
        for Configuration { search, .. } in self.running.drain(..) {
            if search.statistics().steps > TEAM_ROUND {
                rayon::spawn(move || drop(search));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use dashu::integer::UBig;

    use super::*;
    use crate::number::WeightedSums;
    use crate::tests::grid;

    fn scheduler(cache_bytes: usize, rounds: usize) -> Scheduler<'static, WeightedSums<UBig>> {
        let given = Arc::new(Version::Given(Box::leak(Box::new(grid(24)))));
        let mut scheduler = Scheduler::new(given, |_| WeightedSums::new([]), cache_bytes);
        for _ in 0..rounds {
            scheduler.start_searches(40_000_000, &Budget::unlimited()).unwrap();
            assert!(scheduler.round(40_000_000, 1, &Budget::unlimited()).unwrap().is_none());
        }
        scheduler
    }

    #[test]
    fn the_caches_share_one_bound() {
        let scheduler = scheduler(4 << 20, 8);
        let held: usize = scheduler.running.iter().map(|c| c.search.cached_bytes()).sum();
        assert!(scheduler.running.len() > 2);
        assert!((1 << 20..=4 << 20).contains(&held), "{held}");
    }

    #[test]
    fn one_search_runs_where_more_would_not_fit() {
        assert_eq!(scheduler(1 << 19, 2).running.len(), 1);
    }
}

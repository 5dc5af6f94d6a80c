//! The searches that are in a race, and their shares of each round.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use worlds_base::{Budget, Stop};

use super::contender::Contender;
use super::{FIRST_ROUND, Version, Winner};
use crate::Problem;
use crate::decompose::{Layout, Recipe};
use crate::footprint::Footprint;
use crate::preprocess::Reduced;
use crate::search::{Algebra, Search};

/// In longer rounds threads share one search; in shorter ones each takes a search of its own.
const TEAM_ROUND: u64 = 60_000_000;
/// By this round lucky orders have had their chance, and a narrow decomposition is the safer bet.
const LONG_ROUND: u64 = 250_000_000;
/// The highest cost of a narrow decomposition: a width of about 30.
const NARROW: f64 = 19.0;
/// A decomposition of at most this width is all but sure to win, so its first turn is long enough
/// to finish: this many steps for each case that its cost counts.
const THIN: u32 = 8;
const THIN_STEPS: f64 = 30_000.0;
/// The order in which recipes enter. After these, only better decompositions do.
const RECIPES: [Recipe; 7] = [
    Recipe::MinFill,
    Recipe::Dynamic,
    Recipe::Natural,
    Recipe::FailFirst,
    Recipe::IncidenceDissection,
    Recipe::Reverse,
    Recipe::Incidence,
];
/// The most steps spent in one round on looking for a better decomposition.
const MAX_IMPROVING: u64 = 1 << 28;
/// How many searches of older versions stay when a new version comes.
const OUTDATED: usize = 2;

pub(super) struct Field<'a, A: Algebra> {
    latest: Arc<Version<'a>>,
    /// How many layouts of the latest version have been made.
    layouts: usize,
    /// The lowest cost among its decompositions of the primal graph.
    best_cost: f64,
    /// The most promising first.
    contenders: Vec<Contender<'a, A>>,
    algebra: fn(&Problem) -> A,
    /// The bound on all their caches together.
    cache_bytes: usize,
}

impl<'a, A: Algebra> Field<'a, A> {
    pub(super) fn new(
        given: Arc<Version<'a>>,
        algebra: fn(&Problem) -> A,
        cache_bytes: usize,
    ) -> Self {
        Field {
            latest: given,
            layouts: 0,
            best_cost: f64::INFINITY,
            contenders: Vec::new(),
            algebra,
            cache_bytes,
        }
    }

    pub(super) fn adopt(&mut self, reduced: Reduced) {
        self.latest = Arc::new(Version::Reduced(Box::new(reduced)));
        (self.layouts, self.best_cost) = (0, f64::INFINITY);
        self.contenders.truncate(OUTDATED);
    }

    /// Keeps only the most promising search, and halves its cache.
    pub(super) fn shrink(&mut self) {
        self.contenders.truncate(1);
        self.cache_bytes /= 2;
        self.contenders.iter().for_each(|best| best.search.bound_cache(self.cache_bytes));
    }

    /// Whether the searches and one more take at most half as much memory as their caches may.
    fn has_room(&self) -> bool {
        let versions = self.contenders.iter().map(|contender| &contender.version);
        let bytes: usize = versions.chain([&self.latest]).map(|v| v.search_bytes()).sum();
        self.contenders.is_empty() || bytes <= self.cache_bytes / 2
    }

    /// A search of the latest version. Its room is asked for first, since weights take much of it.
    fn search(&self, layout: Layout, budget: &Budget) -> Result<Search<A>, Stop> {
        let problem = self.latest.problem();
        Footprint::SEARCH.reserve(problem.dimensions(), budget)?;
        Search::new(problem, layout, (self.algebra)(problem), self.cache_bytes, budget)
    }

    /// Starts new searches, for about a quarter of `steps`.
    fn enter(&mut self, steps: u64, budget: &Budget) -> Result<(), Stop> {
        let (problem, setup) = (self.latest.problem(), self.latest.setup());
        let effort = budget.with_steps(u64::MAX);
        // A large problem is preprocessed first, which costs less than decomposing it.
        let urgent = matches!(*self.latest, Version::Reduced(_)) || setup <= 4 * steps;
        while urgent && (self.layouts == 0 || self.contenders.is_empty())
            || steps > FIRST_ROUND && effort.steps_spent() + setup <= steps / 4 && self.has_room()
        {
            let improving = self.layouts >= RECIPES.len();
            let (recipe, tries) = match RECIPES.get(self.layouts) {
                Some(&recipe) => (recipe, steps / 32),
                None if effort.steps_spent() > 0 => break,
                None => (
                    [Recipe::MinFill, Recipe::Dissection][self.layouts % 2],
                    MAX_IMPROVING.min(steps / 12),
                ),
            };
            let layout = recipe.layout(problem, self.layouts as u64, tries, &effort);
            self.layouts += 1;
            let layout = match layout {
                Err(Stop::Memory) if !self.contenders.is_empty() => break,
                // Some recipes need no decomposition.
                Err(Stop::Memory) => {
                    self.layouts = 1;
                    continue;
                }
                layout => layout?,
            };
            let cost = layout.cost;
            if improving && cost >= self.best_cost - 0.4 {
                break;
            }
            if recipe.is_primal() {
                self.best_cost = cost;
            }
            let is_thin = recipe.is_primal() && layout.width.is_some_and(|width| width <= THIN);
            let head_start = if is_thin { (THIN_STEPS * cost.exp2()) as u64 } else { 0 };
            let search = match self.search(layout, &effort) {
                Err(Stop::Memory) if !self.contenders.is_empty() => break,
                Err(stop) => {
                    self.layouts -= 1;
                    return Err(stop);
                }
                Ok(search) => search,
            };
            let version = self.latest.clone();
            self.contenders.push(Contender::new(version, recipe, cost, head_start, search));
        }
        Ok(())
    }

    /// A contender's claim on the steps of a round.
    fn weight(&self, contender: &Contender<A>, steps: u64) -> f64 {
        let prior = match contender.recipe.is_primal() {
            true if steps >= LONG_ROUND && contender.cost <= NARROW => 10.0,
            true => 3.0,
            false => 1.0,
        };
        let outdated = if Arc::ptr_eq(&contender.version, &self.latest) { 1.0 } else { 0.25 };
        prior * outdated / (2.0 + contender.doublings()).powi(3)
    }

    /// Shares about `steps` among the contenders.
    pub(super) fn round(
        &mut self,
        steps: u64,
        threads: usize,
        budget: &Budget,
    ) -> Result<Option<Winner<'a, A>>, Stop> {
        self.enter(steps, budget)?;
        let weights =
            self.contenders.iter().map(|contender| self.weight(contender, steps)).collect_vec();
        let total = weights.iter().sum::<f64>();
        // Memory is shared as steps are, except for an equal part, which outlasts a poor round.
        for (contender, weight) in self.contenders.iter().zip(&weights) {
            let share = 0.75 * weight / total + 0.25 / weights.len() as f64;
            contender.search.bound_cache((share * self.cache_bytes as f64) as usize);
        }
        let unit = steps as f64 / total;
        let turn = |(place, contender): (usize, &mut Contender<A>), threads| {
            let least = match (contender.is_new(), contender.recipe) {
                (true, Recipe::MinFill) => contender.head_start.max(steps / 3),
                (true, _) => steps / 16,
                (false, _) => steps / if steps < LONG_ROUND { 32 } else { 64 },
            };
            let allowed = least.max((weights[place] * unit) as u64);
            match contender.turn(allowed, threads, budget) {
                Err(Stop::Steps) => budget.check().err().map(Err),
                outcome => Some(outcome.map(|value| (place, value))),
            }
        };
        let outcome = if threads > 1 && weights.len() >= threads && steps < TEAM_ROUND {
            let entries = self.contenders.par_iter_mut().enumerate().with_max_len(1);
            entries.find_map_any(|entry| turn(entry, 1))
        } else {
            let threads = if steps > FIRST_ROUND { threads } else { 1 };
            self.contenders.iter_mut().enumerate().find_map(|entry| turn(entry, threads))
        };
        if let Some(Ok((place, value))) = outcome {
            let Contender { version, search, .. } = &mut self.contenders[place];
            let (algebra, statistics) = (search.algebra().clone(), search.statistics());
            return Ok(Some(Winner { version: version.clone(), algebra, value, statistics }));
        }
        let mut contenders = std::mem::take(&mut self.contenders);
        contenders.sort_by(|a, b| self.weight(b, steps).total_cmp(&self.weight(a, steps)));
        self.contenders = contenders;
        outcome.transpose().map(|_| None)
    }
}

impl<A: Algebra> Drop for Field<'_, A> {
    /// Freeing large caches takes long enough to delay an answer, so it is left to the pool.
    fn drop(&mut self) {
        for Contender { search, .. } in self.contenders.drain(..) {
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
    use crate::number::Weights;
    use crate::tests::grid;

    fn field(cache_bytes: usize, rounds: usize) -> Field<'static, Weights<UBig>> {
        let given = Arc::new(Version::Given(Box::leak(Box::new(grid(24)))));
        let mut field = Field::new(given, |_| Weights::new([]), cache_bytes);
        for _ in 0..rounds {
            assert!(field.round(40_000_000, 1, &Budget::unlimited()).unwrap().is_none());
        }
        field
    }

    #[test]
    fn the_caches_share_one_bound() {
        let field = field(4 << 20, 8);
        let held: usize = field.contenders.iter().map(|c| c.search.cached_bytes()).sum();
        assert!(field.contenders.len() > 2);
        assert!((1 << 20..=4 << 20).contains(&held), "{held}");
    }

    #[test]
    fn one_search_runs_where_more_would_not_fit() {
        assert_eq!(field(1 << 19, 2).contenders.len(), 1);
    }
}

//! Choosing an engine for each part of a theory, and multiplying their counts.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rayon::prelude::*;
use worlds_base::{Budget, Diagnostic, Error, Stop, Wide};
use worlds_compiler::limits::MAX_SIZE;
use worlds_compiler::{Counts, Theory, Tolerances, enumerate};
use worlds_counter::Problem;
use worlds_lifted::Plan;

use crate::factors::{Factors, Part};
use crate::precision::Number;

/// How worlds are to be counted.
#[derive(Clone, Debug, Default)]
pub enum Engine {
    /// By the cheaper of `Lifted` and `Ground`, part by part.
    #[default]
    Auto,
    /// By grounding, up to symmetry. It applies to everything, at small sizes.
    Ground,
    /// In time polynomial in the size, where the theory allows it.
    Lifted,
    /// By trying every world.
    Enumerate,
    /// By giving each grounding to another counter.
    External(Arc<dyn ModelCounter>),
}

/// A #SAT tool other than ours.
pub trait ModelCounter: Debug + Send + Sync {
    /// The plain number of models.
    fn count(&self, problem: &Problem, budget: &Budget) -> Result<UBig, Error>;
}

/// A theory made ready for counting at many sizes and tolerances.
pub struct Engines<'a> {
    theory: &'a Theory,
    engine: Engine,
    factors: Factors,
    /// For each part, its lifted plan or what keeps it from having one.
    plans: Vec<Result<Plan, Diagnostic>>,
}

/// Below this many nanoseconds a lifted count is not worth racing.
const CHEAP: f64 = 5e7;
/// The largest size at which grounding has a chance against a lifted plan.
const RACED_SIZES: usize = 16;

impl<'a> Engines<'a> {
    /// Fails if `engine` does not apply.
    pub fn new(theory: &'a Theory, engine: Engine) -> Result<Self, Diagnostic> {
        let factors = Factors::new(theory);
        let plan = |part: &Part| match engine {
            Engine::Auto | Engine::Lifted => {
                Plan::new(&part.restriction.theory).map_err(Into::into)
            }
            _ => Err(Diagnostic::new("another engine than the lifted one was asked for")),
        };
        let plans = factors.parts.par_iter().map(plan).collect();
        let engines = Engines { theory, engine, factors, plans };
        if let (Engine::Lifted, Some(obstacle)) = (&engines.engine, engines.obstacles().next()) {
            return Err(obstacle.clone());
        }
        Ok(engines)
    }

    /// For each part that cannot be lifted, the statement to blame.
    pub fn obstacles(&self) -> impl Iterator<Item = &Diagnostic> {
        self.plans.iter().filter_map(|plan| plan.as_ref().err())
    }

    /// The number of independent parts.
    pub fn parts(&self) -> usize {
        self.plans.len()
    }

    /// How the cost of the dearest lifted part grows with the size, in words.
    pub fn growth(&self) -> Option<String> {
        let tau = RBig::from_parts(1.into(), 20u8.into());
        let costs = self.lifted().map(|(part, plan)| {
            (plan.cost(100, &[Tolerances::uniform(&part.restriction.theory, &tau)]), plan)
        });
        costs.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plan)| plan.growth())
    }

    fn lifted(&self) -> impl Iterator<Item = (&Part, &Plan)> {
        let both = self.factors.parts.iter().zip(&self.plans);
        both.filter_map(|(part, plan)| Some((part, plan.as_ref().ok()?)))
    }

    /// The nanoseconds that [`Engines::estimate`] should take, known only if every part is lifted.
    pub fn estimate_cost(&self, n: usize, settings: &[Tolerances]) -> Option<f64> {
        let cost =
            |(part, plan): (&Part, &Plan)| plan.estimate_cost(n, &own_settings(part, settings).0);
        self.obstacles().next().is_none().then(|| self.lifted().map(cost).sum())
    }

    /// The exact counts at size `n`, for each setting.
    pub fn count(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts>, Error> {
        Ok(self.count_by(n, settings, budget)?.0)
    }

    /// The counts to at least nine digits, for each setting.
    pub fn estimate(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts<Wide>>, Error> {
        Ok(self.count_by(n, settings, budget)?.0)
    }

    /// The counts, and the names of the engines that were used.
    pub(crate) fn count_by<T: Number>(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<(Vec<Counts<T>>, String), Error> {
        if !(1..=MAX_SIZE).contains(&n) {
            return Err(
                Diagnostic::new(format!("a domain has from 1 to {MAX_SIZE} elements")).into()
            );
        }
        let (counts, name) = match &self.engine {
            Engine::Enumerate => (enumerate(self.theory, n, settings, budget)?, "enumerate"),
            Engine::External(counter) => {
                let count = |tau| self.count_externally(&**counter, n, tau, budget);
                (settings.iter().map(count).try_collect()?, "external")
            }
            _ => return self.count_parts(n, settings, budget),
        };
        Ok((counts.into_iter().map(T::convert).collect(), name.to_owned()))
    }

    fn count_externally(
        &self,
        counter: &dyn ModelCounter,
        n: usize,
        tau: &Tolerances,
        budget: &Budget,
    ) -> Result<Counts, Error> {
        let count = |query| -> Result<RBig, Error> {
            let grounding = worlds_ground::grounding(self.theory, n, tau, query, budget)?;
            Ok(counter.count(&grounding.problem, budget)?.into())
        };
        let kb = count(None)?;
        let queries = self.theory.queries.iter().map(|query| count(Some(&query.formula)));
        let queries: Vec<RBig> = queries.try_collect()?;
        if queries.iter().any(|worlds| *worlds > kb) {
            let message = "the counter is wrong: it finds more worlds with a query than without";
            return Err(Diagnostic::new(message).into());
        }
        Ok(Counts { kb, queries })
    }

    fn count_parts<T: Number>(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<(Vec<Counts<T>>, String), Error> {
        let mut names = BTreeSet::new();
        let mut by_setting = vec![Vec::new(); settings.len()];
        for (part, plan) in self.factors.parts.iter().zip(&self.plans) {
            budget.check()?;
            let (own, which) = own_settings(part, settings);
            let (counts, name) =
                self.count_part(&part.restriction.theory, plan, n, &own, budget)?;
            names.insert(name);
            by_setting.iter_mut().zip(which).for_each(|(all, i)| all.push(counts[i].clone()));
        }
        if names.is_empty() {
            names.insert(if matches!(self.engine, Engine::Ground) { "ground" } else { "lifted" });
        }
        let free = self.factors.free_factor(self.theory, n, budget)?;
        let queries = self.theory.queries.len();
        let counts = by_setting.iter().map(|parts| self.factors.product(n, &free, parts, queries));
        Ok((counts.collect(), names.iter().join("+")))
    }

    /// The ground engine has no model of its cost, so where lifting is dear it gets a trial, with
    /// a fraction of what lifting would take.
    fn count_part<T: Number>(
        &self,
        theory: &Theory,
        plan: &Result<Plan, Diagnostic>,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<(Vec<Counts<T>>, &'static str), Error> {
        let ground = |budget: &Budget| {
            let counts = worlds_ground::count(theory, n, settings, budget)?;
            Ok((counts.into_iter().map(T::convert).collect(), "ground"))
        };
        let Ok(plan) = plan else { return ground(budget) };
        let cost = T::cost(plan, n, settings);
        if matches!(self.engine, Engine::Auto) && cost > CHEAP && n <= RACED_SIZES {
            match ground(&budget.with_steps((cost / 4.0) as u64)) {
                Err(Error::Input(_) | Error::Stopped(Stop::Steps | Stop::Memory)) => {
                    budget.check()?
                }
                settled => return settled,
            }
        }
        Ok((T::count(plan, n, settings, budget)?, "lifted"))
    }
}

/// The different settings of a part's own tolerances, and which of them each of `settings` is.
fn own_settings(part: &Part, settings: &[Tolerances]) -> (Vec<Tolerances>, Vec<usize>) {
    let all = settings.iter().map(|tau| Tolerances(part.restriction.select(&tau.0))).collect_vec();
    let own = all.iter().unique().cloned().collect_vec();
    let which = all.iter().filter_map(|tau| own.iter().position(|known| known == tau)).collect();
    (own, which)
}

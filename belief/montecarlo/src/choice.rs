//! Choosing, for each independent part of a theory, between counting and sampling.
//!
//! A part is counted, in floating point, if that takes a small share of the time. The parts that are
//! left share the rest. The belief in a query is the product of those in its conjuncts, and so are
//! its bounds, which errs on the wide side.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;
use worlds_base::{Budget, Error, Stop};
use worlds_finite::{ConfidenceInterval, Engine, Engines};
use worlds_language::{Factorisation, Theory, Tolerances};

use crate::estimate::{Doubt, Estimate};
use crate::sampler::Sampling;
use crate::tuning::{
    COUNTING_SHARE, GROUND_SHARE, LIFTED_SHARE, MOST_GROUND_BITS, MOST_SKIPPING, ROUNDING,
    USUAL_TIME, USUAL_WIDTH,
};

/// How beliefs are estimated.
#[derive(Clone, Debug)]
pub struct Estimator {
    /// What counts the parts that can be counted. [`Engine::MonteCarlo`] counts none.
    pub engine: Engine,
    /// The time that the work is planned for. The budget of a call is what ends it.
    pub time: Duration,
    /// How the other parts are sampled.
    pub sampling: Sampling,
}

impl Estimator {
    /// An estimator that aims for narrower intervals if it has more than the usual time.
    pub fn new(engine: Engine, time: Duration, seed: u64) -> Self {
        let width = USUAL_WIDTH * USUAL_TIME.div_duration_f64(time.max(USUAL_TIME)).sqrt();
        Estimator { engine, time, sampling: Sampling { seed, width } }
    }

    /// Tries an exact count for a small share of the time. It is `None` if that is too little.
    pub fn try_exactly<T>(
        &self,
        budget: &Budget,
        count: impl FnOnce(&Budget) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.attempt(GROUND_SHARE, &share_of(budget, COUNTING_SHARE), count)
    }

    fn attempt<T>(
        &self,
        share: f64,
        budget: &Budget,
        count: impl FnOnce(&Budget) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        if matches!(self.engine, Engine::MonteCarlo) {
            return Ok(None);
        }
        match budget.attempt((share * self.time.as_nanos() as f64) as u64, count) {
            Err(Error::TooLarge(_) | Error::Stopped(Stop::Time | Stop::Memory)) => Ok(None),
            outcome => outcome,
        }
    }

    /// The beliefs of a theory, and the names of the engines that gave them.
    pub fn estimate(
        &self,
        theory: &Theory,
        n: usize,
        tolerances: &Tolerances,
        budget: &Budget,
    ) -> Result<(Estimate, String), Error> {
        let factorisation = Factorisation::new(theory);
        let factors = factorisation.factors.iter();
        let keys = factors.map(|it| (it.twin, Tolerances(it.restriction.select(&tolerances.0))));
        let keys = keys.collect_vec();
        let part = |twin: usize| &factorisation.factors[twin].restriction.theory;
        // A part with no query only has to have a world, which is soon known, so it goes first.
        let jobs = keys.iter().unique().sorted_by_key(|it| !part(it.0).queries.is_empty());

        let (mut found, mut hard, mut names) = (Vec::new(), Vec::new(), BTreeSet::new());
        let counting = share_of(budget, COUNTING_SHARE);
        for key in jobs {
            match self.count(part(key.0), n, &key.1, &counting)? {
                Some((estimate, name)) => {
                    names.insert(name);
                    found.push((key, estimate));
                }
                None => hard.push(key),
            }
        }
        let is_crowded = factorisation.correction(&theory.vocabulary, n) == [(0, 1)];
        let is_empty = is_crowded || found.iter().any(|it| it.1.obstacle.is_some());
        for (index, &key) in hard.iter().enumerate().filter(|_| !is_empty) {
            let budget = share_of(budget, 1.0 / (hard.len() - index) as f64);
            let sampling =
                Sampling { seed: self.sampling.seed ^ (index as u64) << 48, ..self.sampling };
            found.push((key, sampling.sample(part(key.0), n, &key.1, &budget)?));
            names.insert(Engine::MonteCarlo.name().to_owned());
        }

        let obstacle = found.iter().find_map(|it| it.1.obstacle.clone());
        let obstacle = if is_empty { Some(Doubt::NoWorld) } else { obstacle };
        let certain = obstacle.clone().map_or(Ok(ConfidenceInterval::around(1.0, 0.0)), Err);
        let mut beliefs = vec![certain; theory.queries.len()];
        for (factor, key) in factorisation.factors.iter().zip(&keys).filter(|_| obstacle.is_none())
        {
            let (_, estimate) = found.iter().find(|it| it.0 == key).expect("each part is done");
            for (&query, own) in factor.queries.iter().zip(&estimate.beliefs) {
                beliefs[query] = beliefs[query].clone().and_then(|it| Ok(it.times(own.clone()?)));
            }
        }
        let is_widened = found.iter().any(|it| it.1.is_widened);
        Ok((Estimate { beliefs, obstacle, is_widened }, names.iter().join("+")))
    }

    /// The beliefs of one part to nine digits, if they come cheaply.
    fn count(
        &self,
        part: &Theory,
        n: usize,
        tolerances: &Tolerances,
        budget: &Budget,
    ) -> Result<Option<(Estimate, String)>, Error> {
        let (engines, settings) = (Engines::new(part, self.engine.clone()), [tolerances.clone()]);
        let plan = |budget: &Budget| Ok(engines.estimate_cost(n, &settings, budget));
        let most = MOST_SKIPPING * LIFTED_SHARE * self.time.as_nanos() as f64;
        let share = match self.attempt(GROUND_SHARE, budget, plan)?.flatten() {
            Some(cost) if cost <= most => LIFTED_SHARE,
            _ if part.vocabulary.bits(n) <= MOST_GROUND_BITS => GROUND_SHARE,
            _ => return Ok(None),
        };
        let points =
            self.attempt(share, budget, |it| engines.estimated_points(n, &settings, it))?;
        Ok(points.into_iter().flatten().next().map(|point| {
            let obstacle = point.beliefs.is_none().then_some(Doubt::NoWorld);
            let beliefs = point.beliefs.into_iter().flatten();
            let beliefs =
                beliefs.map(|belief| Ok(ConfidenceInterval::around(belief, ROUNDING))).collect();
            (Estimate { beliefs, obstacle, is_widened: false }, point.engine)
        }))
    }
}

/// The budget, with this share of the time that it has left.
pub fn share_of(budget: &Budget, share: f64) -> Budget {
    budget.time_left().map_or_else(|| budget.clone(), |left| budget.with_time(left.mul_f64(share)))
}

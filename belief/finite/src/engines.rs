//! Choosing an engine for each part of a theory, and multiplying their counts.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Diagnostic, Error, Stop, Wide};
use worlds_counter::Problem;
use worlds_language::limits::MAX_SIZE;
use worlds_language::{Counts, Theory, Tolerances, enumerate};
use worlds_lifted::{Obstacle, Plan, Reason};

use crate::factors::{Factors, Part};
use crate::precision::Precision;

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
    /// For each part that is its own twin, once it is known: its lifted plan, or why it has none.
    plans: Vec<OnceLock<Box<Planned>>>,
}

type Planned = Result<Plan, Obstacle>;

/// How far the lifted engine applies to a theory.
#[derive(Clone, Debug)]
pub struct Lifting {
    /// How the cost of the dearest lifted part grows with the size, in words.
    pub growth: Option<String>,
    /// For each kind of part that cannot be lifted, the statement to blame.
    pub obstacles: Vec<Diagnostic>,
}

/// A trial of grounding with fewer steps than this is not worth starting.
const LEAST_TRIAL: f64 = 5e6;
/// The steps in the first turns of planning and of grounding.
const FIRST_TURN: u64 = 2_000_000;
/// The largest sizes at which grounding has a fair chance against lifting, and a slight one.
const RACED_SIZES: [usize; 2] = [16, 64];

impl<'a> Engines<'a> {
    /// Nothing is planned until it is needed, so an `engine` that does not apply fails at a count.
    pub fn new(theory: &'a Theory, engine: Engine) -> Self {
        let factors = Factors::new(theory);
        let plans = factors.parts.iter().map(|_| OnceLock::new()).collect();
        Engines { theory, engine, factors, plans }
    }

    /// The number of independent parts.
    pub fn parts(&self) -> usize {
        self.plans.len()
    }

    /// The plan of a part that is its own twin.
    fn plan(&self, part: usize, budget: &Budget) -> Result<&Planned, Stop> {
        if let Some(known) = self.plans[part].get() {
            return Ok(known);
        }
        match Plan::within(&self.factors.parts[part].restriction.theory, budget) {
            Err(Obstacle { reason: Reason::Stopped(stop), .. }) => Err(stop),
            plan => Ok(self.plans[part].get_or_init(|| Box::new(plan))),
        }
    }

    /// One part of each shape, with its plan.
    fn all_plans(&self, budget: &Budget) -> Result<Vec<(&Part, &Planned)>, Stop> {
        let parts =
            self.factors.parts.par_iter().enumerate().filter(|(index, part)| part.twin == *index);
        parts.map(|(index, part)| Ok((part, self.plan(index, budget)?))).collect()
    }

    /// Plans every part, and says how that went.
    pub fn lifting(&self, budget: &Budget) -> Result<Lifting, Stop> {
        let (mut degrees, mut obstacles) = (Vec::new(), Vec::new());
        for (_, plan) in self.all_plans(budget)? {
            budget.check()?;
            match plan {
                Ok(plan) => degrees.push(plan.degree(budget).unwrap_or(u32::MAX)),
                Err(obstacle) => obstacles.push(obstacle.clone().into()),
            }
        }
        let growth = degrees.into_iter().max().map(|degree| match degree {
            0 => "a fixed number of terms".into(),
            1 => "about N terms".into(),
            u32::MAX => "a number of terms that is polynomial in N".into(),
            _ => format!("about N^{degree} terms"),
        });
        Ok(Lifting { growth, obstacles })
    }

    /// The nanoseconds that [`Engines::estimate`] should take, known only if every part is lifted
    /// and can be planned within `budget`.
    pub fn estimate_cost(&self, n: usize, settings: &[Tolerances], budget: &Budget) -> Option<f64> {
        if !matches!(self.engine, Engine::Auto | Engine::Lifted) {
            return None;
        }
        let plans = self.all_plans(budget).ok()?.into_iter();
        let plans: FxHashMap<_, _> = plans
            .map(|(part, plan)| Some((part.twin, plan.as_ref().ok()?)))
            .collect::<Option<_>>()?;
        let jobs =
            self.factors.parts.iter().map(|part| (part.twin, own_settings(part, settings).0));
        Some(jobs.unique().map(|(twin, own)| plans[&twin].estimate_cost(n, &own, budget)).sum())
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
    pub(crate) fn count_by<T: Precision>(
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

    fn count_parts<T: Precision>(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<(Vec<Counts<T>>, String), Error> {
        if matches!(self.engine, Engine::Lifted)
            && let Some(obstacle) =
                self.all_plans(budget)?.iter().find_map(|entry| entry.1.as_ref().err())
        {
            return Err(obstacle.clone().into());
        }
        let mut names = BTreeSet::new();
        let mut by_setting = vec![Vec::new(); settings.len()];
        let mut known = FxHashMap::default();
        for part in &self.factors.parts {
            budget.check()?;
            let (own, which) = own_settings(part, settings);
            let counts: &Vec<_> = match known.entry((part.twin, own)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let (counts, name) = self.count_part(part.twin, n, &entry.key().1, budget)?;
                    names.insert(name);
                    entry.insert(counts)
                }
            };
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

    /// Neither planning nor grounding knows its cost, so at small sizes they take ever longer turns.
    /// Where there is a plan and it is dear, grounding gets a fraction of what that would take.
    fn count_part<T: Precision>(
        &self,
        part: usize,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<(Vec<Counts<T>>, &'static str), Error> {
        let theory = &self.factors.parts[part].restriction.theory;
        let ground = |budget: &Budget| {
            let counts = worlds_symmetric::count(theory, n, settings, budget)?;
            Ok((counts.into_iter().map(T::convert).collect(), "ground"))
        };
        let trial = |steps| match ground(&budget.with_steps(steps)) {
            Err(Error::Stopped(Stop::Steps | Stop::Memory)) => None,
            Err(error) if error.refusal().is_some() => None,
            settled => Some(settled),
        };
        if matches!(self.engine, Engine::Ground) {
            return ground(budget);
        }
        let [is_raced, has_chance] =
            RACED_SIZES.map(|most| matches!(self.engine, Engine::Auto) && n <= most);
        let mut turn = FIRST_TURN;
        while is_raced && matches!(self.plan(part, &budget.with_steps(turn)), Err(Stop::Steps)) {
            budget.check()?;
            if let Some(settled) = trial(turn) {
                return settled;
            }
            turn *= 4;
        }
        let plan = match self.plan(part, budget) {
            Ok(Ok(plan)) => plan,
            Ok(Err(_)) => return ground(budget),
            Err(Stop::Memory) if is_raced => return ground(budget),
            Err(stop) => return Err(stop.into()),
        };
        let cost = if has_chance { T::cost(plan, n, settings, budget) } else { 0.0 };
        let share = cost / if is_raced { 4.0 } else { 64.0 };
        if let Some(settled) = (share > LEAST_TRIAL).then(|| trial(share as u64)).flatten() {
            return settled;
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

//! Running the chains of one theory until its intervals are narrow, or the budget is spent.
//!
//! The runs advance in rounds, each to a fixed amount of work, and only whole rounds count. So an
//! estimate depends on the seed and on the number of rounds, and never on the threads.

use itertools::Itertools;
use rayon::prelude::*;
use worlds_base::{Budget, Error, Stop};
use worlds_finite::ConfidenceInterval;
use worlds_language::{Theory, Tolerances};

use crate::cases::cases;
use crate::course::Course;
use crate::estimate::{Doubt, Estimate};
use crate::network::CountNetwork;
use crate::random::Random;
use crate::run::ChainRun;
use crate::scout::{scout_case, scout_weight};
use crate::start::Snapshot;
use crate::tuning::{
    FEWEST_RUNS, LEAST_BATCHES, PEAK_STEPS, ROUND_GROWTH, TEMPERED_RUNS, USUAL_WIDTH,
    shortest_batch,
};
use crate::verdict::Verdict;

/// How an estimate is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The seed of the random numbers.
    pub seed: u64,
    /// Sampling stops once the interval of a belief near 1/2 is this narrow. Those near 0 or 1 must be
    /// up to five times narrower.
    pub width: f64,
}

impl Default for Sampling {
    fn default() -> Self {
        Sampling { seed: 0, width: USUAL_WIDTH }
    }
}

impl Sampling {
    /// Estimates the beliefs of a theory by Monte Carlo. When the time or the steps of the budget run
    /// out, it returns what is known by then.
    pub fn sample(
        self,
        theory: &Theory,
        n: usize,
        tolerances: &Tolerances,
        budget: &Budget,
    ) -> Result<Estimate, Error> {
        let mut verdict = Verdict::doubtful(theory.queries.len(), Doubt::TooFewWorlds);
        let mut obstacle = Some(Doubt::TooFewWorlds);
        match self.rounds(theory, n, tolerances, budget, &mut verdict, &mut obstacle) {
            Ok(()) | Err(Error::Stopped(Stop::Time | Stop::Steps)) => {
                Ok(Estimate { beliefs: verdict.beliefs, obstacle, is_widened: verdict.has_cover })
            }
            Err(error) => Err(error),
        }
    }

    fn rounds(
        self,
        theory: &Theory,
        n: usize,
        tolerances: &Tolerances,
        budget: &Budget,
        verdict: &mut Verdict,
        obstacle: &mut Option<Doubt>,
    ) -> Result<(), Error> {
        let mut course = Course::new(CountNetwork::new(theory, None, n, tolerances, budget)?);
        let mut seeds = Random::new(self.seed);
        if !course.is_tempered() {
            let trial = budget.with_steps(PEAK_STEPS);
            course.peaks =
                worlds_relational::typical_worlds(theory, n, tolerances, seeds.seed(), &trial);
        }
        let count = if course.is_tempered() { TEMPERED_RUNS } else { FEWEST_RUNS };
        let mut runs = launch(&course, (0..count).map(|_| None), &mut seeds, budget)?;
        let mut is_scouted = theory.queries.is_empty();

        let (mut steps, mut was_enough) = (4.0 * shortest_batch(course.sweep()), false);
        loop {
            runs.par_iter_mut()
                .with_max_len(1)
                .try_for_each(|run| run.advance(steps as u64, budget))?;
            *obstacle = missing_world(&course, &runs);
            if obstacle.is_none() && !std::mem::replace(&mut is_scouted, true) {
                *verdict = Verdict::doubtful(theory.queries.len(), Doubt::TooFewWorlds);
                let origins = unvisited(theory, n, tolerances, &course, &runs, &mut seeds, budget)?;
                runs.extend(launch(&course, origins.into_iter().map(Some), &mut seeds, budget)?);
                continue;
            }
            *verdict = match obstacle {
                Some(doubt) => Verdict::doubtful(theory.queries.len(), doubt.clone()),
                None if theory.queries.is_empty() => return Ok(()),
                None => Verdict::new(&course, &runs),
            };
            let batch = runs.iter().map(ChainRun::shortest_batch).fold(0.0, f64::max);
            let discarded = runs.iter().map(ChainRun::discarded_steps).fold(0, u64::max);
            let is_enough = verdict.is_settled
                && steps >= discarded as f64 + LEAST_BATCHES * batch
                && verdict.beliefs.iter().all(|it| it.as_ref().is_ok_and(|it| self.is_narrow(it)));
            if is_enough && was_enough {
                return Ok(());
            }
            (steps, was_enough) = ((steps * ROUND_GROWTH).max(steps + 2.0 * batch), is_enough);
        }
    }

    fn is_narrow(self, interval: &ConfidenceInterval) -> bool {
        let p = interval.probability;
        interval.width() <= self.width * (2.0 * (p * (1.0 - p)).sqrt()).max(0.2)
    }
}

/// A run for each origin. One with none starts where the course says.
fn launch<'a>(
    course: &'a Course,
    origins: impl Iterator<Item = Option<Snapshot>>,
    seeds: &mut Random,
    budget: &Budget,
) -> Result<Vec<ChainRun<'a>>, Stop> {
    let plans = origins.map(|origin| (origin, seeds.seed())).collect_vec();
    let plans = plans.into_par_iter().enumerate();
    plans
        .map(|(number, (origin, seed))| ChainRun::new(course, number, origin, seed, budget))
        .collect()
}

/// A world for each case that no run is in and each weight that leads away from the runs, as far as one
/// is found.
fn unvisited(
    theory: &Theory,
    n: usize,
    tolerances: &Tolerances,
    course: &Course,
    runs: &[ChainRun],
    seeds: &mut Random,
    budget: &Budget,
) -> Result<Vec<Snapshot>, Error> {
    let worlds = runs.iter().filter_map(ChainRun::last_world).collect_vec();
    let known = worlds.iter().map(Snapshot::of).collect_vec();
    let unasked = theory.with(theory.statements.clone(), Vec::new());
    let cases = cases(theory).into_iter().map(|case| (case, seeds.seed())).collect_vec();
    let found = cases.into_par_iter().map(|(case, seed)| {
        let network = CountNetwork::new(&unasked, Some(case), n, tolerances, budget)?;
        Ok(scout_case(network, &known, seed, budget)?)
    });
    // A local rule ties too few atoms together to make a phase.
    let weights = course.network.weights().filter(|(node, _)| !node.is_local);
    let weights = weights.map(|(node, weight)| ((node.start, weight), seeds.seed())).collect_vec();
    let pulled = weights
        .into_par_iter()
        .map(|(weight, seed)| Ok(scout_weight(course, weight, &worlds, seed, budget)?));
    found.chain(pulled).filter_map(Result::transpose).collect()
}

/// If no run has found a world, the statement that most of them are stuck on.
fn missing_world(course: &Course, runs: &[ChainRun]) -> Option<Doubt> {
    if runs.iter().any(ChainRun::has_world) {
        return None;
    }
    let counts = runs.iter().map(ChainRun::obstacle).counts();
    let (usual, _) = counts.into_iter().max_by_key(|&(obstacle, runs)| (runs, obstacle))?;
    Some(Doubt::NoWorldFound(course.network.constraints[usual].span.clone()))
}

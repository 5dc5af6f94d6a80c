//! Extrapolation from Monte Carlo estimates, for theories that cannot be lifted.
//!
//! Estimates show less than counts. They cannot tell whether a statistic binds, nor see an event
//! gain while it is still rare, and their noise can hide a slow drift. So they always give a trend,
//! but a verdict only for a theory with no comparison, whose events are all seen to go both ways.

use itertools::Itertools;
use worlds_base::{Budget, Error};
use worlds_finite::Interval;
use worlds_language::{Statement, Theory};
use worlds_method::explanation::{Extrapolation, ExtrapolationObstacle as Obstacle, Quote};
use worlds_method::{Belief, Finding, Range};

use super::counts::Counter;
use super::regime::{events, has_comparison};
use super::richardson::{Estimate, extrapolate};
use super::scales::Scales;
use super::tuning::{MAX_WIDTH, SAMPLED_SIZES, SAMPLED_WIDTHS};

const TOP: usize = SAMPLED_SIZES[SAMPLED_SIZES.len() - 1];

/// Samples at growing sizes, for so many steps in all, and gives a verdict on each query.
pub fn climb(
    counter: &mut Counter,
    steps: f64,
    budget: &Budget,
) -> Result<Vec<Result<Finding, Obstacle>>, Error> {
    let (theory, setting) = (counter.theory, counter.usual_setting(TOP));
    let queries = 0..theory.queries.len();
    if has_comparison(theory) || Scales::new(theory).size > TOP as f64 {
        counter.sample(theory, &SAMPLED_SIZES, &setting, SAMPLED_WIDTHS.trend, steps, budget)?;
        return Ok(vec![Err(Obstacle::SmallSizes); queries.len()]);
    }
    let watched = queries.clone().flat_map(|query| events(theory, query)).unique().collect_vec();
    let span = &theory.queries[0].span;
    let asked = watched.iter().map(|&event| Statement::new(event.clone(), span.clone()));
    let asked = theory.queries.iter().cloned().chain(asked).collect();
    let extended = Theory { queries: asked, ..theory.clone() };
    let rungs = counter.sample(
        &extended,
        &SAMPLED_SIZES,
        &setting,
        SAMPLED_WIDTHS.verdict,
        steps,
        budget,
    )?;
    let verdict = |query| {
        if rungs.len() < SAMPLED_SIZES.len() {
            return Err(Obstacle::Unmixed);
        }
        for event in events(theory, query) {
            let place = watched.iter().position(|&it| it == event).expect("it is watched");
            let mut seen = rungs.iter().map(|rung| rung[theory.queries.len() + place]);
            if !seen.any(|it| it.lower > 0.0 && it.upper < 1.0) {
                return Err(Obstacle::OneSided(Quote::of(event, theory)));
            }
        }
        limit(rungs.iter().map(|rung| rung[query]))
    };
    Ok(queries.map(verdict).collect())
}

/// The limit of some beliefs, one at each of the sizes.
fn limit(beliefs: impl Iterator<Item = Interval>) -> Result<Finding, Obstacle> {
    let sample = |(n, belief): (usize, Interval)| {
        (1.0 / n as f64, Estimate { value: belief.probability, error: belief.width() / 2.0 })
    };
    let samples = SAMPLED_SIZES.into_iter().zip(beliefs).map(sample).collect_vec();
    let Estimate { value, error } = extrapolate(&samples).ok_or(Obstacle::Unsettled)?;
    // A drift like 1 / log N, whose last step the noise hides, has log N such steps to go.
    let error = error + (TOP as f64).log2() * samples[samples.len() - 1].1.error;
    let value = value.clamp(0.0, 1.0);
    let range = Range::new((value - error).max(0.0), (value + error).min(1.0));
    if range.upper - range.lower > MAX_WIDTH {
        return Err(Obstacle::TooWide);
    }
    let finding = Finding::estimated(Belief::Value(value, range));
    Ok(finding.explained(Extrapolation::Sampled(SAMPLED_SIZES[0], TOP)))
}

//! Counting one problem, as fast as possible.

use dashu::base::{Gcd, UnsignedAbs};
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use worlds_base::{Budget, Semiring, Stop};

use crate::batches::{Batch, batches, solve_all};
use crate::footprint::default_cache_bytes;
use crate::long::{narrowed, revealed, shortcut};
use crate::number::WeightedSums;
use crate::portfolio::{Version, Winner, run_portfolio};
use crate::preprocess::Goal;
use crate::simplify::simplified;
use crate::symmetry::break_symmetry;
use crate::tuning::{INTERCHANGEABLE, LONG_CLAUSE};
use crate::{Problem, Statistics};

/// The answer to a [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Count {
    /// The number of models, or their weight. It is a whole number if there are no weights.
    pub value: RBig,
    /// Whether there is a model. With weights, there may be one although the value is zero.
    pub satisfiable: bool,
    /// The work of the searches that found it.
    pub statistics: Statistics,
}

/// Counts `problem` under its weights and projection, on the threads of rayon's current pool.
pub fn count(problem: &Problem, budget: &Budget) -> Result<Count, Stop> {
    let problem = simplified(problem, budget)?;
    let (threads, cache_bytes) = (rayon::current_num_threads(), default_cache_bytes(budget));
    let mut count = match batches(&problem, budget)? {
        Some(batches) => count_batches(&problem, &batches, budget)?,
        None => count_whole(&problem, threads, cache_bytes, budget)?,
    };
    if !problem.factor().is_one() {
        count.value *= problem.factor();
    }
    Ok(count)
}

pub(crate) fn count_batches(
    whole: &Problem,
    batches: &[Batch],
    budget: &Budget,
) -> Result<Count, Stop> {
    let counts = solve_all(whole, batches, budget, |problem, cache_bytes| {
        Ok(Some(count_whole(problem, 1, cache_bytes, budget)?).filter(|count| count.satisfiable))
    })?;
    let statistics = counts.iter().flatten().map(|count| count.statistics).sum();
    let value = counts.map(|counts| RBig::product_of(counts.into_iter().map(|count| count.value)));
    Ok(Count { satisfiable: value.is_some(), value: value.unwrap_or_default(), statistics })
}

fn count_whole(
    problem: &Problem,
    threads: usize,
    cache_bytes: usize,
    budget: &Budget,
) -> Result<Count, Stop> {
    let by_portfolio =
        |problem: &Problem, budget: &Budget| by_portfolio(problem, threads, cache_bytes, budget);
    if let Some(narrow) =
        narrowed(revealed(problem, LONG_CLAUSE).as_ref().unwrap_or(problem), LONG_CLAUSE)
        && let Some(count) = shortcut(problem, budget, |budget| by_portfolio(&narrow, budget))?
    {
        return Ok(count);
    }
    by_portfolio(break_symmetry(problem, INTERCHANGEABLE).as_ref().unwrap_or(problem), budget)
}

fn by_portfolio(
    problem: &Problem,
    threads: usize,
    cache_bytes: usize,
    budget: &Budget,
) -> Result<Count, Stop> {
    let algebra = |problem: &Problem| whole_weights(problem).0;
    let Winner { version, value, statistics, .. } =
        run_portfolio(problem, Goal::Count, threads, cache_bytes, algebra, budget)?;
    let mut factor = whole_weights(version.problem()).1;
    if let Version::Reduced(reduced) = &*version {
        factor *= &reduced.factor;
    }
    let satisfiable = value.is_some();
    Ok(Count { value: factor * value.unwrap_or_default(), satisfiable, statistics })
}

/// Coprime whole weights for each variable of the projection, and the factor taken out of them.
fn whole_weights(problem: &Problem) -> (WeightedSums<IBig>, RBig) {
    let (mut weights, mut above, mut below) = (Vec::new(), Vec::new(), Vec::new());
    for (var, on, off) in problem.weights().filter(|weights| problem.is_shown(weights.0)) {
        if on == off {
            above.push(on.numerator().clone());
            below.push(on.denominator().clone());
            continue;
        }
        let (whole_on, whole_off) =
            (on.numerator() * off.denominator(), off.numerator() * on.denominator());
        let common = (&whole_on).unsigned_abs().gcd((&whole_off).unsigned_abs());
        weights.push((var, whole_on / &common, whole_off / &common));
        let factor = RBig::from_parts(common.into(), on.denominator() * off.denominator());
        above.push(factor.numerator().clone());
        below.push(factor.denominator().clone());
    }
    let above = IBig::product_of(above.into_iter());
    (WeightedSums::new(weights), RBig::from_parts(above, UBig::product_of(below.into_iter())))
}

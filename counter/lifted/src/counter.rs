//! The public face of the crate: a compiled theory, the cost of a count, and the count.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, Stoppable, Wide};
use worlds_language::{Counts, Theory, Tolerances};

use crate::cells::build::Techniques;
use crate::compile::{Compiled, compile};
use crate::normal_form::graphs::relational_variants;
use crate::normal_form::relational::Relational;
use crate::number::{Exact, Number};
use crate::strategy::{FALLBACKS, Strategy, strategies};
use crate::sum::cost::Cost;
use crate::sum::evaluate::Evaluator;
use crate::sum::program::Program;
use crate::tuning::{
    BOUND_SHARE, CLEAR_GAIN, LEAST_COMPILING_STEPS, LONG_THEORY, MOST_CANCELLED, MOST_SECONDS,
    NOTABLE_STEPS, PRUNED_STEPS, SEARCH_STEPS, SEARCH_STEPS_WITH_NAMES, STRATEGY_DIVISOR,
};
use crate::{Failure, Fault, Obstacle, Reason};

/// Counts the worlds of one theory, at any size and any tolerances.
///
/// There are several ways to compile a theory into sums. Where the first is slow at some size,
/// others are compiled, and the cheapest is used.
pub struct LiftedCounter {
    theory: Arc<Relational>,
    /// The setting at which the growth of the cost is judged.
    typical: Tolerances,
    /// The program of the first strategy that gave one.
    usual: Compiled,
    others: Vec<Alternative>,
}

/// A strategy that is compiled when it is first wanted.
struct Alternative {
    theory: Arc<Relational>,
    strategy: Strategy,
    compiled: OnceLock<Option<Box<Compiled>>>,
    /// The most steps that were not enough to compile it.
    too_few: AtomicU64,
}

impl Alternative {
    fn new(theory: &Arc<Relational>, strategy: Strategy) -> Self {
        Alternative {
            theory: theory.clone(),
            strategy,
            compiled: OnceLock::new(),
            too_few: AtomicU64::new(0),
        }
    }

    /// Its program, if compiling takes at most `steps`, whether or not it was compiled before.
    fn within(&self, steps: u64, budget: &Budget) -> Option<&Compiled> {
        if self.compiled.get().is_none() && self.too_few.load(Relaxed) < steps {
            let work = |budget: &Budget| compile(&self.theory, self.strategy, budget);
            match budget.without_steps().attempt(steps, work) {
                Ok(None) => _ = self.too_few.fetch_max(steps, Relaxed),
                Err(Fault { reason: Reason::Stopped(_), .. }) => {}
                compiled => _ = self.compiled.set(compiled.ok().flatten().map(Box::new)),
            }
        }
        self.compiled.get()?.as_deref().filter(|compiled| compiled.steps <= steps)
    }
}

impl std::fmt::Debug for LiftedCounter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("LiftedCounter").field(&self.techniques()).finish_non_exhaustive()
    }
}

impl LiftedCounter {
    /// Compiles the count of `theory` and of each of its queries.
    pub fn new(theory: &Theory) -> Result<Self, Obstacle> {
        Self::within(theory, &Budget::unlimited())
    }

    /// As [`LiftedCounter::new`], but it fails with [`Reason::Stopped`] if `budget` runs out.
    pub fn within(theory: &Theory, budget: &Budget) -> Result<Self, Obstacle> {
        let (variants, refusals): (Vec<_>, Vec<_>) =
            relational_variants(theory).into_iter().map_ok(Arc::new).partition_result();
        let Some(main) = variants.first() else { return Err(refusals[0].clone()) };
        let strategies = strategies(!main.order.is_empty());
        let usual = variants.iter().map(|variant| Alternative::new(variant, strategies[0]));
        let others = strategies[1..].iter().map(|&strategy| Alternative::new(main, strategy));
        let mut others = usual.chain(others).collect_vec();
        // Another variant may succeed whatever the obstacle, another strategy if it is one of size,
        // and a name table if the constants are to blame.
        let fallbacks = if main.knowledge.len() > LONG_THEORY { 0 } else { FALLBACKS };
        let mut first_obstacle: Option<Obstacle> = None;
        for tried in 0.. {
            let reason = first_obstacle.as_ref().map(|first| first.reason);
            let is_large = reason.is_some_and(Reason::is_about_size);
            let next = if tried < variants.len() + if is_large { fallbacks } else { 0 } {
                Some(0)
            } else if reason == Some(Reason::ManyNames) || is_large && main.has_many_loose_names() {
                others.iter().position(|other| other.strategy.naming.tabulates)
            } else {
                None
            };
            let Some(next) = next else { break };
            let Alternative { theory: variant, strategy, .. } = others.remove(next);
            match compile(&variant, strategy, budget) {
                Ok(usual) => {
                    let typical =
                        Tolerances::uniform(theory, &RBig::from_parts(1.into(), 20u8.into()));
                    return Ok(LiftedCounter { theory: variant, typical, usual, others });
                }
                Err(fault) if fault.stop().is_some() => {
                    return Err(Obstacle::new(fault, &variant.spans));
                }
                Err(fault) => {
                    _ = first_obstacle.get_or_insert(Obstacle::new(fault, &variant.spans))
                }
            }
        }
        Err(first_obstacle.expect("something was compiled"))
    }

    /// A counter for each other way to nest the sums, held to that way. They give the same counts,
    /// so each is a check on the others.
    pub fn alternatives(&self) -> impl Iterator<Item = Self> {
        let mut seen = vec![&self.usual];
        self.others.iter().filter_map(move |other| {
            let compiled = other.within(u64::MAX, &Budget::unlimited());
            seen.push(compiled.filter(|new| new.is_unlike(&seen))?);
            let (theory, typical) = (other.theory.clone(), self.typical.clone());
            Some(LiftedCounter { theory, typical, usual: compiled?.clone(), others: Vec::new() })
        })
    }

    /// The techniques that its usual program uses.
    pub fn techniques(&self) -> Techniques {
        self.usual.techniques
    }

    /// The cost of `program` for all of `settings`, from a few of them.
    fn price(&self, program: &Program, n: usize, settings: &[Tolerances], rival: f64) -> Cost {
        let mut total = Cost::default();
        let looked_at = settings.iter().step_by(settings.len().div_ceil(4).max(1));
        let share = settings.len() as f64 / looked_at.len() as f64;
        for cost in looked_at.map(|setting| program.cost(n, setting, rival)) {
            total.terms += share * cost.terms;
            total.exact += share * cost.exact;
            total.float += share * cost.float;
            total.bytes = total.bytes.max(cost.bytes);
        }
        // Bringing a fraction to lowest terms takes quadratic time.
        let words = self.theory.denominator_bits(n) / 64.0;
        total.exact += 1.5 * words * words * (settings.len() * program.roots.len()) as f64;
        // Negative terms need a second pass, to see how much has cancelled.
        total.float *= if program.has_signs() { 2.0 } else { 1.0 };
        total
    }

    /// The cheapest program in arithmetic `T` that is worth looking for, and its cost. The search
    /// takes at most `longest` steps, and at most a fifth of the time of the best count so far.
    fn choose<T: Number>(
        &self,
        n: usize,
        settings: &[Tolerances],
        longest: f64,
        budget: &Budget,
    ) -> (&Program, Cost) {
        let (usual, mut seen, mut spent) = (&self.usual.program, vec![&self.usual], 0.0);
        let mut best = (usual, self.price(usual, n, settings, f64::INFINITY));
        let compiling = LEAST_COMPILING_STEPS + self.usual.steps as f64;
        for other in &self.others {
            let left = (best.1.steps::<T>() / STRATEGY_DIVISOR).min(longest) - spent;
            if left < compiling || budget.check().is_err() {
                break;
            }
            // Half is kept back, in case this strategy is the one that is slow to compile.
            let steps = (left / 2.0).max(compiling);
            let Some(compiled) = other.within(steps as u64, budget) else {
                spent += steps.min(20.0 * compiling);
                continue;
            };
            spent += compiled.steps as f64;
            if compiled.is_unlike(&seen) {
                seen.push(compiled);
                spent += compiled.program.survey_time() * settings.len().min(4) as f64;
                let rival = best.1.float / settings.len() as f64;
                let cost = self.price(&compiled.program, n, settings, rival);
                if cost.steps::<T>() < CLEAR_GAIN * best.1.steps::<T>() {
                    best = (&compiled.program, cost);
                }
            }
        }
        best
    }

    /// The most steps of that search before a count.
    fn search_steps(&self) -> f64 {
        if self.theory.has_many_loose_names() { SEARCH_STEPS_WITH_NAMES } else { SEARCH_STEPS[0] }
    }

    /// About the nanoseconds that [`LiftedCounter::count_in`] takes, unless signs cancel. It is
    /// computed, not measured. The search for a cheaper way ends early if `budget` runs out.
    pub fn cost_in<T: Number>(&self, n: usize, settings: &[Tolerances], budget: &Budget) -> f64 {
        self.choose::<T>(n, settings, self.search_steps(), budget).1.steps::<T>()
    }

    /// About the nanoseconds that [`LiftedCounter::count`] takes.
    pub fn cost(&self, n: usize, settings: &[Tolerances], budget: &Budget) -> f64 {
        self.cost_in::<Exact>(n, settings, budget)
    }

    /// About the nanoseconds that [`LiftedCounter::estimate`] takes if it can skip no terms.
    pub fn estimate_cost(&self, n: usize, settings: &[Tolerances], budget: &Budget) -> f64 {
        self.cost_in::<Wide>(n, settings, budget)
    }

    /// The cheapest program at a typical size, with that size and its cost there.
    fn typical_choice(&self, budget: &Budget) -> (&Program, usize, Cost) {
        let (n, typical) =
            (200 + 4 * self.theory.constants.len(), std::slice::from_ref(&self.typical));
        let (program, cost) = self.choose::<Exact>(n, typical, SEARCH_STEPS[1], budget);
        (program, n, cost)
    }

    /// As [`LiftedCounter::cost`], for many sizes, with no search for a cheaper way at each.
    pub fn cost_curve(&self, budget: &Budget) -> impl Fn(usize, Tolerances) -> f64 {
        let (program, ..) = self.typical_choice(budget);
        move |n, setting| self.price(program, n, &[setting], f64::INFINITY).exact
    }

    /// The power of N that the number of terms grows as, if it can be told.
    pub fn degree(&self, budget: &Budget) -> Option<u32> {
        let (program, n, cost) = self.typical_choice(budget);
        let later = program.cost(4 * n, &self.typical, f64::INFINITY);
        let degree = ((later.terms + 1.0) / (cost.terms + 1.0)).log2() / 2.0;
        degree.is_finite().then(|| degree.round() as u32)
    }

    /// The exact counts at size `n`, for each setting of the tolerances.
    pub fn count(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts>, Error> {
        self.count_in::<Exact>(n, settings, budget)
    }

    /// The counts at size `n` to at least nine digits, for each setting. Zero means exactly zero.
    pub fn estimate(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts<Wide>>, Error> {
        self.count_in::<Wide>(n, settings, budget)
    }

    /// The counts at size `n` in arithmetic `T`, for each setting. A floating-point count whose
    /// terms cancel too much is done again exactly.
    pub fn count_in<T: Number>(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts<T::Value>>, Error> {
        if n == 0 {
            return Err(Diagnostic::new("the domain must have at least one element").into());
        }
        let (program, cost) = self.choose::<T>(n, settings, self.search_steps(), budget);
        if cost.terms.is_infinite() {
            return Err(Failure::Overflow.at(n));
        }
        if T::IS_EXACT {
            prepare_exact(cost, n, budget).map_err(|failure| match failure.at(n) {
                Error::TooLarge(why) if self.theory.has_many_loose_names() => {
                    Error::TooLarge(why.help(
                        "if the constants name different elements, list them after `distinct`",
                    ))
                }
                error => error,
            })?;
        }
        let (mut signed, mut unsigned, mut exact) =
            (Evaluator::<T>::new(program, n, false, budget), None, None);
        if !T::IS_EXACT && cost.float > PRUNED_STEPS {
            signed.bound_steps = BOUND_SHARE * cost.float;
        }
        let mut value = |setting: &Tolerances, root: usize| {
            let value = signed.root(setting, root)?;
            if !T::IS_EXACT && program.dependencies[root].has_signs {
                let unsigned = unsigned
                    .get_or_insert_with(|| Evaluator::<Wide>::new(program, n, true, budget));
                if unsigned.root(setting, root)?
                    > value.to_wide().abs() * Wide::from(MOST_CANCELLED)
                {
                    prepare_exact(cost, n, budget)?;
                    let exact = exact
                        .get_or_insert_with(|| Evaluator::<Exact>::new(program, n, false, budget));
                    return Ok(exact.root(setting, root)?.convert::<T>().into_value());
                }
            }
            Ok(value.into_value())
        };
        let counts = |setting| {
            let mut queries: Vec<_> = program
                .roots
                .iter()
                .map(|&root| value(setting, root))
                .collect::<Result<_, Failure>>()?;
            Ok(Counts { kb: queries.remove(0), queries })
        };
        settings.iter().map(counts).try_collect().map_err(|failure: Failure| failure.at(n))
    }
}

/// Whether a count of so many steps is refused: it would take days, and no deadline allows for that.
pub fn is_too_long(steps: f64, budget: &Budget) -> bool {
    let allowed = budget.time_left().unwrap_or_default().as_secs_f64();
    steps / 1e9 > (allowed * rayon::current_num_threads() as f64).max(MOST_SECONDS)
}

/// Checks that there is the memory and the time that an exact count should need, and announces a
/// long count.
fn prepare_exact(cost: Cost, n: usize, budget: &Budget) -> Result<(), Failure> {
    budget.check()?;
    if budget.reserve(cost.bytes as u64).is_err() {
        return Err(Failure::Memory { needed: cost.bytes, left: budget.memory_left() });
    }
    let seconds = cost.exact / 1e9;
    if is_too_long(cost.exact, budget) {
        return Err(Failure::Time(seconds));
    }
    if cost.exact > NOTABLE_STEPS {
        budget.report(format!("counting at N = {n}, which may take {seconds:.0e} seconds"));
    }
    Ok(())
}

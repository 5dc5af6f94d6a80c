//! The public face of the crate: a plan, its cost and its value.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use dashu::rational::RBig;
use worlds_base::{Budget, Diagnostic, Error, Stop, Wide};
use worlds_language::{Counts, Theory, Tolerances};

use crate::compile::{Compiled, FALLBACKS, STRATEGIES, compile};
use crate::number::Exact;
use crate::sentence::effort::PLANNING_STEP;
use crate::sentence::relational::Relational;
use crate::sum::Program;
use crate::sum::cost::Cost;
use crate::sum::evaluate::{Evaluator, Failure};
use crate::{Fault, Methods, Obstacle, Reason};

/// The most nanoseconds spent on looking for a cheaper program.
const LONGEST_SEARCH: f64 = 3e9;
/// The same, where only the growth of the cost is asked for.
const BRIEF_SEARCH: f64 = 2e8;
/// A theory with more conjuncts than this is not planned again if it is too large.
const LONG: usize = 500;
/// A count of more nanoseconds than this says so in its progress.
const NOTABLE: f64 = 3e10;
/// A float sum whose terms cancel by more than this is done again exactly.
const MOST_CANCELLED: f64 = 300.0;

/// How to count a theory's worlds at any size. It is independent of N and of the tolerances.
///
/// There are several orders in which to nest the sums. Where the first is slow at some size, more
/// are planned, and the cheapest is used.
pub struct Plan {
    theory: Arc<Relational>,
    /// The setting at which growth is judged.
    typical: Tolerances,
    programs: [OnceLock<Option<Box<Compiled>>>; STRATEGIES.len()],
    /// For each strategy, the most steps that were not enough to plan it.
    too_few: [AtomicU64; STRATEGIES.len()],
    /// The first strategy that gave a program.
    first: usize,
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plan").field("methods", &self.methods()).finish_non_exhaustive()
    }
}

impl Plan {
    /// Plans the count of `theory` and of each of its queries.
    pub fn new(theory: &Theory) -> Result<Plan, Obstacle> {
        Plan::within(theory, &Budget::unlimited())
    }

    /// As [`Plan::new`], but it fails with [`Reason::Stopped`] if `budget` runs out.
    pub fn within(theory: &Theory, budget: &Budget) -> Result<Plan, Obstacle> {
        let blame = |fault| Obstacle::new(fault, theory);
        let relational = Relational::new(theory).map_err(blame)?;
        let (mut first, mut result) = (0, compile(&relational, STRATEGIES[0], budget));
        // These make other choices about names and flags, which may give fewer cases.
        let fallbacks = if relational.knowledge.len() > LONG { 0 } else { FALLBACKS };
        for (index, &strategy) in (1..).zip(&STRATEGIES[1..=fallbacks]) {
            if let Err(Fault { reason: Reason::TooLarge, .. }) = result {
                let other = compile(&relational, strategy, budget);
                if matches!(other, Ok(_) | Err(Fault { reason: Reason::Stopped(_), .. })) {
                    (first, result) = (index, other);
                }
            }
        }
        let compiled = result.map_err(blame)?;
        let mut programs = [const { OnceLock::new() }; STRATEGIES.len()];
        programs[first] = OnceLock::from(Some(Box::new(compiled)));
        let typical = Tolerances::uniform(theory, &RBig::from_parts(1.into(), 20u8.into()));
        Ok(Plan {
            theory: Arc::new(relational),
            typical,
            programs,
            too_few: Default::default(),
            first,
        })
    }

    /// The program of a strategy, if planning it takes at most `steps`. The answer does not depend on
    /// what was asked before.
    fn program(&self, strategy: usize, steps: u64, budget: &Budget) -> Option<&Compiled> {
        let slot = &self.programs[strategy];
        if slot.get().is_none() && self.too_few[strategy].load(Relaxed) < steps {
            let budget = budget.without_steps().with_steps(steps);
            match compile(&self.theory, STRATEGIES[strategy], &budget) {
                Err(Fault { reason: Reason::Stopped(Stop::Steps), .. }) => {
                    self.too_few[strategy].fetch_max(steps, Relaxed);
                }
                Err(Fault { reason: Reason::Stopped(_), .. }) => {}
                compiled => _ = slot.set(compiled.ok().map(Box::new)),
            }
        }
        slot.get()?.as_deref().filter(|compiled| PLANNING_STEP * compiled.work <= steps)
    }

    /// About the nanoseconds that making a program takes.
    fn planning(&self) -> f64 {
        2e5 + (PLANNING_STEP * self.usual().work) as f64
    }

    fn usual(&self) -> &Compiled {
        self.programs[self.first].get().and_then(Option::as_deref).expect("a plan has a program")
    }

    /// A plan for each other way to nest the sums, held to that way. They give the same counts, so
    /// each is a check on the others.
    pub fn alternatives(&self) -> impl Iterator<Item = Plan> {
        let mut seen = vec![self.usual()];
        (self.first + 1..STRATEGIES.len()).filter_map(move |first| {
            let compiled = self
                .program(first, u64::MAX, &Budget::unlimited())
                .filter(|new| new.is_unlike(&seen))?;
            seen.push(compiled);
            let only = |strategy| (strategy == first).then(|| Box::new(compiled.clone())).into();
            Some(Plan {
                theory: self.theory.clone(),
                typical: self.typical.clone(),
                programs: std::array::from_fn(only),
                too_few: Default::default(),
                first,
            })
        })
    }

    /// The methods that it uses.
    pub fn methods(&self) -> Methods {
        self.usual().methods
    }

    /// The cheapest program that is worth looking for, and its cost for all of `settings`.
    fn choose(
        &self,
        n: usize,
        settings: &[Tolerances],
        (time, longest): (fn(&Cost) -> f64, f64),
        budget: &Budget,
    ) -> (&Program, Cost) {
        let cost = |program: &Program, rival| {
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
            // Signs need a second pass, to see how much cancelled.
            total.float *= if program.has_signs() { 2.0 } else { 1.0 };
            total
        };
        let mut seen = vec![self.usual()];
        let mut best = (&self.usual().program, cost(&self.usual().program, f64::INFINITY));
        let mut spent = 0.0;
        for strategy in self.first + 1..STRATEGIES.len() {
            let left = (time(&best.1) / 5.0).min(longest) - spent;
            if left < self.planning() || budget.check().is_err() {
                break;
            }
            // Half is kept back, in case this strategy is the one that is slow to plan.
            let steps = (left / 2.0).max(self.planning());
            let Some(compiled) = self.program(strategy, steps as u64, budget) else {
                spent += steps.min(20.0 * self.planning());
                continue;
            };
            spent += (PLANNING_STEP * compiled.work) as f64;
            if compiled.is_unlike(&seen) {
                seen.push(compiled);
                spent += compiled.program.glance() * settings.len().min(4) as f64;
                let cost = cost(&compiled.program, best.1.float / settings.len() as f64);
                if time(&cost) < 0.8 * time(&best.1) {
                    best = (&compiled.program, cost);
                }
            }
        }
        best
    }

    /// About the nanoseconds that [`Plan::count`] takes. It is computed, not measured. The search
    /// for a cheaper way to count ends early if `budget` runs out.
    pub fn cost(&self, n: usize, settings: &[Tolerances], budget: &Budget) -> f64 {
        self.choose(n, settings, (|cost| cost.exact, LONGEST_SEARCH), budget).1.exact
    }

    /// About the nanoseconds that [`Plan::estimate`] takes, unless signs cancel.
    pub fn estimate_cost(&self, n: usize, settings: &[Tolerances], budget: &Budget) -> f64 {
        self.choose(n, settings, (|cost| cost.float, LONGEST_SEARCH), budget).1.float
    }

    /// The power of N that the number of terms grows as, if it can be told.
    pub fn degree(&self, budget: &Budget) -> Option<u32> {
        let (n, typical) = (200 + 4 * self.theory.constants, std::slice::from_ref(&self.typical));
        let (program, cost) = self.choose(n, typical, (|cost| cost.exact, BRIEF_SEARCH), budget);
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
        let (program, cost) = self.choose(n, settings, (|cost| cost.exact, LONGEST_SEARCH), budget);
        budget.reserve(cost.bytes as u64)?;
        if cost.exact > NOTABLE {
            let seconds = cost.exact / 1e9;
            budget.report(format!("counting at N = {n}, which may take {seconds:.0e} seconds"));
        }
        let mut exact = Evaluator::<Exact>::new(program, n, false, budget);
        each_root(program, cost, n, settings, |setting, root| {
            Ok(exact.root(setting, root)?.into_rational())
        })
    }

    /// The counts at size `n` to at least nine digits, for each setting. Zero means exactly zero.
    pub fn estimate(
        &self,
        n: usize,
        settings: &[Tolerances],
        budget: &Budget,
    ) -> Result<Vec<Counts<Wide>>, Error> {
        let (program, cost) = self.choose(n, settings, (|cost| cost.float, LONGEST_SEARCH), budget);
        let float = |absolute| Evaluator::<Wide>::new(program, n, absolute, budget);
        let (mut signed, mut unsigned, mut exact) = (float(false), None, None);
        each_root(program, cost, n, settings, |setting, root| {
            let value = signed.root(setting, root)?;
            if !program.traits[root].has_signs
                || unsigned.get_or_insert_with(|| float(true)).root(setting, root)?
                    <= value.abs() * Wide::from(MOST_CANCELLED)
            {
                return Ok(value);
            }
            budget.reserve(cost.bytes as u64)?;
            let exact =
                exact.get_or_insert_with(|| Evaluator::<Exact>::new(program, n, false, budget));
            Ok(exact.root(setting, root)?.to_wide())
        })
    }
}

fn each_root<T>(
    program: &Program,
    cost: Cost,
    n: usize,
    settings: &[Tolerances],
    mut value: impl FnMut(&Tolerances, usize) -> Result<T, Failure>,
) -> Result<Vec<Counts<T>>, Error> {
    if n == 0 {
        return Err(Diagnostic::new("the domain must have at least one element").into());
    }
    let counts = |setting| {
        if cost.terms.is_infinite() {
            return Err(Failure::Overflow);
        }
        let kb = value(setting, program.roots[0])?;
        let queries = program.roots[1..]
            .iter()
            .map(|&root| value(setting, root))
            .collect::<Result<_, _>>()?;
        Ok(Counts { kb, queries })
    };
    settings.iter().map(counts).collect::<Result<_, _>>().map_err(|failure| match failure {
        Failure::Stopped(stop) => stop.into(),
        Failure::Overflow => Diagnostic::new(format!("at N = {n}, a number of tuples or a comparison has too many digits for the lifted engine"))
            .help("use a smaller N, or numbers and tolerances with fewer digits")
            .into(),
    })
}

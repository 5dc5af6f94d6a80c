//! Estimating the limit from counts at finite sizes: in N at each tolerance first, and then in τ.
//!
//! The sizes follow from the engines' cost models and from steps, never from the clock.

mod curves;
mod evidence;
mod fit;
mod judge;
mod paths;
mod scales;
mod sizes;

use std::ops::Range;

pub use curves::curves;
use evidence::{Evidence, MAX_GROUND_SIZE, Wanted, want};
use itertools::Itertools;
use judge::{Doubt, Judge, value_of};
use paths::{Paths, tau};
use scales::Scales;
use sizes::{Ladder, Rhythm, from_small_sizes};
use worlds_base::{Budget, Error, Stop};
use worlds_finite::{Engines, Point};
use worlds_language::{Theory, Tolerances};
use worlds_method::{Belief, Finding, Options, Reason};

/// The shares of the effort for a first look and for the full sweep. The rest is a margin for
/// errors in the cost models and for a busy machine.
const SHARES: [f64; 2] = [0.01, 0.35];
/// The share at which counting is given up, whatever the cost models said.
const MAX_SHARE: f64 = 0.6;
/// The share for a trend that can give no verdict.
const TREND_SHARE: f64 = 0.03;
/// A first look is enough if it reaches a size this large, with intervals this narrow.
const LARGE: usize = 200;
const NARROW: f64 = 0.004;
/// The top of a ladder is at least this many times any scale of the theory, or one over a tolerance.
const WELL_PAST: f64 = 8.0;
const MIN_BASE: usize = 4;
const MAX_BASE: usize = 10_000;
/// With no tolerance to shrink, a first look needs no larger base than this.
const FIRST_BASE: usize = 80;
const MAX_LEVELS: usize = 6;
/// The fewest sizes, and the widest interval, for an answer from grounding alone.
const MIN_SMALL_SIZES: usize = 7;
const MAX_SMALL_WIDTH: f64 = 0.02;

/// An estimated limit for each query, and the counts that they rest on.
pub fn find(
    theory: &Theory,
    options: &Options,
    budget: &Budget,
) -> Result<(Vec<Finding>, Vec<Point>), Error> {
    let mut sweep = Sweep::new(theory, options, budget);
    let mut verdicts = vec![Err("no size could be counted"); theory.queries.len()];
    let stop = match sweep.run(options.steps() as f64, &mut verdicts) {
        Ok(()) => None,
        Err(Error::Stopped(stop)) => Some(stop),
        Err(error) => return Err(error),
    };
    let finding = |(query, verdict): (usize, Result<Finding, Doubt>)| {
        verdict.unwrap_or_else(|doubt| {
            let reason = stop.map_or(Reason::Undecided(doubt.to_owned().into()), Reason::Stopped);
            Finding {
                notes: Vec::from_iter(sweep.trend(query).map(Into::into)),
                ..Finding::declined(reason)
            }
        })
    };
    Ok((verdicts.into_iter().enumerate().map(finding).collect(), sweep.evidence.points))
}

struct Sweep<'a> {
    theory: &'a Theory,
    evidence: Evidence<'a>,
    paths: Paths,
    scales: Scales,
    /// The ladders that have been priced, from the smallest, with their nanoseconds.
    prices: Vec<(Ladder, f64)>,
}

type Verdicts = Vec<Result<Finding, Doubt>>;

impl<'a> Sweep<'a> {
    fn new(theory: &'a Theory, options: &Options, budget: &Budget) -> Self {
        let budget = budget.with_steps((options.steps() as f64 * MAX_SHARE) as u64);
        let evidence = Evidence::new(Engines::new(theory, options.engine.clone()), budget);
        Sweep {
            theory,
            evidence,
            paths: Paths::new(theory, options),
            scales: Scales::new(theory),
            prices: Vec::new(),
        }
    }

    fn run(&mut self, effort: f64, verdicts: &mut Verdicts) -> Result<(), Error> {
        let first = if self.paths.free.is_empty() { FIRST_BASE } else { MAX_BASE };
        let least = self.scales.bases(MAX_BASE).into_iter().find(|&base| base >= MIN_BASE);
        let cheap = self.affordable(effort * SHARES[0], first.max(least.unwrap_or(0)))?;
        let smallest = self.prices.first().copied().filter(|pair| pair.1 <= effort * SHARES[1]);
        let Some((first, price)) = cheap.or(smallest) else {
            *verdicts = self.stay_small(effort)?;
            return Ok(());
        };
        *verdicts = self.climb(first)?;
        let is_final = |finding: &Finding| !matches!(finding.belief(), Some(Belief::Value(_, range)) if range.upper > range.lower + NARROW);
        if first.top() >= LARGE && verdicts.iter().all(|v| v.as_ref().is_ok_and(is_final)) {
            return Ok(());
        }
        // The first look also shows how far the cost models can be trusted.
        let overrun = (self.evidence.taken as f64 / price).max(1.0);
        let full = self.affordable(effort * SHARES[1] / overrun, MAX_BASE)?.map(|pair| pair.0);
        if let Some(full) = full.filter(|&full| full.base > first.base && self.is_long(full)) {
            *verdicts = self.climb(full)?;
        }
        Ok(())
    }

    /// Whether a ladder reaches well past every scale of the theory.
    fn is_long(&self, ladder: Ladder) -> bool {
        let Scales { elements, gap, .. } = self.scales;
        let finest = self.paths.finest(self.levels(ladder).start);
        ladder.top() as f64 >= WELL_PAST * elements.max(1.0 / gap).max(1.0 / finest)
    }

    /// The levels of tolerance that are below the theory's gaps and that this ladder can resolve.
    fn levels(&self, ladder: Ladder) -> Range<usize> {
        if self.paths.free.is_empty() {
            return 0..1;
        }
        // The exceptions to an exception are a share of about τ², so τ stays near 1/√N.
        let top = ladder.top() as f64;
        let resolved =
            |&level: &usize| self.paths.finest(level) * top >= WELL_PAST.max(top.sqrt() / 3.0);
        let end = (0..32).take_while(resolved).count().max(1);
        let start = (0..end - 1).take_while(|&level| tau(level) > self.scales.gap * 1.001).count();
        start.max(end.saturating_sub(MAX_LEVELS))..end
    }

    /// The settings that every query needs, and the one at which a period is looked for.
    fn settings(&self, ladder: Ladder) -> (Vec<Tolerances>, Tolerances) {
        let settings =
            self.levels(ladder).map(|level| self.paths.setting(level, &[], 0)).collect_vec();
        let probe = settings[settings.len().saturating_sub(3)].clone();
        (settings, probe)
    }

    /// The nanoseconds that a ladder should take. The middle of a run stands for all of it.
    fn price(&self, ladder: Ladder) -> Result<f64, Stop> {
        let ((mut settings, probe), levels) = (self.settings(ladder), self.levels(ladder));
        if levels.len() >= 3 {
            settings.extend(Judge::detours(&self.paths, &levels).into_iter().flatten());
        }
        let rungs = ladder.rungs(1, 0).map(|n| self.evidence.cost(n, &settings));
        let runs = ladder.runs().map(|run| {
            let each = self
                .evidence
                .cost(run.start().midpoint(*run.end()), std::slice::from_ref(&probe))?;
            Ok(each * run.count() as f64)
        });
        rungs.into_iter().chain(runs).sum()
    }

    /// The tallest ladder within `allowance` whose base is at most `largest`, and its price.
    fn affordable(
        &mut self,
        allowance: f64,
        largest: usize,
    ) -> Result<Option<(Ladder, f64)>, Stop> {
        let bases = self.scales.bases(largest).into_iter().filter(|&base| base >= MIN_BASE);
        let mut best = None;
        for (i, ladder) in bases.map(|base| Ladder { base }).enumerate() {
            if i == self.prices.len() {
                self.prices.push((ladder, self.price(ladder)?));
            }
            if self.prices[i].1 > allowance {
                break;
            }
            best = Some(self.prices[i]);
        }
        Ok(best)
    }

    fn climb(&mut self, ladder: Ladder) -> Result<Verdicts, Error> {
        let ((settings, probe), levels) = (self.settings(ladder), self.levels(ladder));
        let mut groundwork = Wanted::new();
        want(&mut groundwork, ladder.rungs(1, 0), &settings);
        want(&mut groundwork, ladder.runs().into_iter().flatten(), std::slice::from_ref(&probe));
        self.evidence.gather(groundwork)?;
        if !self.is_long(ladder) {
            let doubt =
                "the sizes within reach are not well past the numbers in the knowledge base";
            return Ok(vec![Err(doubt); self.theory.queries.len()]);
        }
        let mut verdicts = Vec::new();
        for query in 0..self.theory.queries.len() {
            let rhythm = Rhythm::new(&self.evidence, ladder, &probe, query);
            let judge = Judge { paths: &self.paths, ladder, rhythm, query };
            let at_rungs = |settings: &[Tolerances]| {
                judge.rhythm.sizes(ladder).map(|n| (n, settings.to_vec())).collect()
            };
            self.evidence.gather(at_rungs(&settings))?;
            let sharp = judge.sharp_levels(&self.evidence, levels.clone());
            if let Some(sharp) = &sharp {
                self.evidence
                    .gather(at_rungs(Judge::detours(&self.paths, sharp).as_flattened()))?;
            }
            verdicts.push(judge.verdict(&self.evidence, sharp));
        }
        Ok(verdicts)
    }

    /// A relation can change a belief's course far beyond the sizes that grounding reaches, and a
    /// tolerance needs sizes well past its inverse. So few theories get a verdict here.
    fn stay_small(&mut self, effort: f64) -> Result<Verdicts, Error> {
        let (setting, vocabulary) = (self.paths.setting(0, &[], 0), &self.theory.vocabulary);
        let needed = MIN_SMALL_SIZES.max((2.0 * self.scales.elements) as usize);
        let is_tame = vocabulary.symbols().all(|symbol| vocabulary[symbol].arity <= 1)
            && self.paths.finest(0) >= 1.0
            && self.scales.gap >= 1.0
            && needed <= MAX_GROUND_SIZE;
        let steps = effort * if is_tame { SHARES[1] } else { TREND_SHARE };
        let top = self.evidence.climb(std::slice::from_ref(&setting), steps as u64)?;
        let is_tame = is_tame && top >= needed;
        let verdict = |query| {
            let estimate = is_tame.then(|| from_small_sizes(&self.evidence, top, &setting, query));
            let estimate = estimate
                .flatten()
                .ok_or("only small sizes can be counted, and they do not reveal the limit")?;
            let how = format!("Estimated from exact counts at sizes 1 to {top}.");
            Ok(value_of(estimate, MAX_SMALL_WIDTH)?.explained(how))
        };
        Ok((0..self.theory.queries.len()).map(verdict).collect())
    }

    /// The trend at the tolerance that has the most points.
    fn trend(&self, query: usize) -> Option<String> {
        let points = &self.evidence.points;
        let inhabited = points.iter().filter(|point| point.beliefs.is_some());
        let sizes = inhabited.clone().counts_by(|point| &point.tau);
        let last = inhabited.clone().max_by_key(|point| (sizes[&point.tau], point.n))?;
        let series =
            inhabited.filter(|point| point.tau == last.tau).sorted_by_key(|point| !point.n);
        let spaced = series.coalesce(|kept, next| {
            if 10 * next.n > 9 * kept.n + 9 { Ok(kept) } else { Err((kept, next)) }
        });
        let shown = spaced.filter_map(|point| Some((point.n, point.beliefs.as_ref()?[query])));
        let shown = shown.take(5).collect_vec().into_iter().rev();
        let trend = shown.map(|(n, belief)| format!("{belief:.4} at N = {n}")).join(", ");
        let at = self
            .paths
            .free
            .iter()
            .map(|t| &last.tau.0[t.0])
            .max()
            .map(|tau| format!(" at τ = {tau}"));
        Some(format!("The trend{} is {trend}.", at.unwrap_or_default()))
    }
}

//! The limit as the tolerances shrink, where the solution at τ = 0 does not give it.
//!
//! A path makes each tolerance a multiple of a power of one ε. It is followed to an ε so small that
//! the belief no longer moves. Two paths that disagree show that there is no degree of belief; that
//! all agree is for [`proof`](super::proof) to show.

use std::rc::Rc;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use worlds_base::Stop;

use crate::concentration::{Answer, SAME, answer, tolerances};
use crate::context::Context;
use crate::proof::{Proof, prove};
use crate::prop::Prop;
use crate::region::Region;
use crate::system::{Setting, Tau};
use crate::{Attempt, Halt, Obstacle, unsure};

/// Tolerance t is `factors[t] * ε^powers[t]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub powers: Vec<usize>,
    pub factors: Vec<u64>,
}

pub enum Finding {
    /// The belief at τ = 0, to which every path leads.
    Continuous(f64),
    /// The same where a product of proportions binds, and whether its peak is provably the highest.
    LocalMaximum(f64, bool),
    /// The belief on the only path.
    OnePath(f64),
    /// The belief on every path.
    Proved(f64),
    /// The belief on so many paths, and none with another was found.
    Agreed(f64, usize),
    /// Paths with the lowest and the highest belief.
    Differs([(Path, f64); 2]),
    Oscillates(f64, f64),
    /// The only path has no worlds.
    NoWorlds,
}

const RANDOM_PATHS: usize = 60;
/// Beyond this power, an `f64` no longer holds the multipliers to enough places.
const MAX_POWER: usize = 1 << 20;
/// The work spent on widening a range that already shows a dependence.
const STEPS_FOR_RANGE: u64 = 30_000_000;

pub struct Paths<'a> {
    context: &'a Context<'a>,
    regions: &'a [Rc<Region>],
    query: Prop,
    pub tolerances: Vec<usize>,
    /// ε is 2 to minus this.
    depth: usize,
    /// The power that stands for "high enough" in a priority.
    power: usize,
    samples: Vec<(Path, Answer)>,
    /// Whether some path had no worlds.
    pub skipped: bool,
    /// Whether some path could not be followed.
    failed: bool,
}

impl<'a> Paths<'a> {
    pub fn new(context: &'a Context, regions: &'a [Rc<Region>], query: Prop) -> Self {
        let tolerances = tolerances(context, regions, query);
        Paths {
            context,
            regions,
            query,
            tolerances,
            depth: depth(context) + context.props.atoms(query).len(),
            power: high_power(context),
            samples: Vec::new(),
            skipped: false,
            failed: false,
        }
    }

    /// Raises powers until each is `power` times those that it has priority over, and `more` again.
    fn respect_priorities(&self, mut path: Path, power: usize, more: &[usize]) -> Path {
        for &(strong, weak) in &self.context.priorities {
            let least = path.powers[weak].saturating_mul(power * more.get(strong).unwrap_or(&1));
            path.powers[strong] = path.powers[strong].max(least);
        }
        path
    }

    /// A path from the power and factor of each relevant tolerance, by its place among them.
    fn path(&self, mut each: impl FnMut(usize) -> (usize, u64)) -> Path {
        let count = self.context.tolerances;
        let mut path = Path { powers: vec![1; count], factors: vec![1; count] };
        for (place, &tolerance) in self.tolerances.iter().enumerate() {
            (path.powers[tolerance], path.factors[tolerance]) = each(place);
        }
        let more = path.powers.clone();
        self.respect_priorities(path, self.power, &more)
    }

    fn setting(path: &Path, depth: usize) -> Setting {
        let taus = path.powers.iter().zip(&path.factors);
        Setting(
            taus.map(|(power, &factor)| Tau { factor, shift: power.saturating_mul(depth) })
                .collect(),
        )
    }

    fn follow(&self, context: &Context, path: &Path, depth: usize) -> Attempt<Option<Answer>> {
        if self.tolerances.iter().any(|&tolerance| path.powers[tolerance] > MAX_POWER) {
            return unsure(Obstacle::FarApart);
        }
        answer(context, self.regions, self.query, &Self::setting(path, depth))
    }

    /// Adds a path to the samples, unless it cannot be followed within `work`.
    fn sample(&mut self, context: &Context, path: Path) -> Attempt<()> {
        if self.samples.iter().all(|sample| sample.0 != path) {
            match self.follow(context, &path, self.depth) {
                Ok(Some(answer)) => self.samples.push((path, answer)),
                Ok(None) => self.skipped = true,
                Err(Halt::Unsure(_) | Halt::Stopped(Stop::Steps)) => self.failed = true,
                Err(stop) => return Err(stop),
            }
        }
        Ok(self.context.budget.check()?)
    }

    /// The samples with the lowest upper bound and the highest lower bound, if those are apart.
    fn extremes(&self) -> Option<[&(Path, Answer); 2]> {
        let low =
            self.samples.iter().reduce(|a, b| if b.1.upper < a.1.upper - SAME { b } else { a })?;
        let high =
            self.samples.iter().reduce(|a, b| if b.1.lower > a.1.lower + SAME { b } else { a })?;
        (high.1.lower - low.1.upper > 10.0 * SAME).then_some([low, high])
    }

    /// The belief that all samples give, if none is in doubt.
    fn agreed(&self) -> Option<f64> {
        let value = self.samples.first()?.1.value();
        let agrees =
            |answer: &Answer| answer.is_point() && (answer.lower - value).abs() <= 10.0 * SAME;
        self.samples.iter().all(|sample| agrees(&sample.1)).then_some(value)
    }

    /// Goes along a path until a far smaller ε changes nothing. A belief near 0 or 1 must also stop
    /// moving in proportion, or keep falling towards that end, which is then its exact limit.
    fn settle(&mut self, path: Path) -> Attempt<()> {
        let (mut depth, mut was_falling) = (self.depth, false);
        let mut before = self.follow(self.context, &path, depth)?;
        for growth in [2, 2, 4, 4, 4, 4, 4] {
            let after = self.follow(self.context, &path, growth * depth)?;
            if before.is_none() && after.is_none() {
                self.skipped = true;
                return Ok(());
            }
            if let (Some(a), Some(b)) = (&before, &after)
                && (a.lower - b.lower).abs().max((a.upper - b.upper).abs()) <= SAME
            {
                let end = b.value().round();
                let [far, near] = [a, b].map(|answer| (answer.value() - end).abs());
                let is_falling = near <= far / 256.0 && b.is_point();
                if is_falling && (was_falling || near == 0.0) {
                    let mut limit = b.clone();
                    (limit.lower, limit.upper) = (end, end);
                    self.samples.push((path, limit));
                    return Ok(());
                }
                if (far - near).abs() <= 1e-3 * near + 2.0 * f64::EPSILON * end {
                    self.samples.push((path, b.clone()));
                    return Ok(());
                }
                was_falling = is_falling;
            } else {
                self.depth = growth * depth;
            }
            (before, depth) = (after, growth * depth);
        }
        unsure(Obstacle::NoOrders)
    }

    pub fn find(&mut self) -> Attempt<Finding> {
        let factors = [1].into_iter().chain(primes()).take(self.tolerances.len()).collect_vec();
        self.settle(self.path(|place| (1, factors[place])))?;
        if self.tolerances.len() > 1 {
            let backwards = |place: usize| factors[factors.len() - 1 - place];
            let first = [
                self.path(|place| (1, backwards(place))),
                self.path(|place| (1 + place % 3, factors[place])),
                self.path(|place| (3 - place % 3, backwards(place))),
            ];
            for path in first {
                self.sample(&self.context.limited(self.context.effort / 20), path)?;
            }
            if let Some(value) = self.agreed()
                && self.is_proved(value)?
            {
                return Ok(Finding::Proved(value));
            }
            self.search()?;
        }
        self.conclude()
    }

    fn is_proved(&mut self, value: f64) -> Attempt<bool> {
        let mut settings =
            self.samples.iter().map(|s| Self::setting(&s.0, self.depth)).collect_vec();
        settings.push(Self::setting(&self.samples[0].0, 2 * self.depth));
        let context = self.context.limited(self.context.effort / 5);
        for region in self.regions {
            match prove(&context, region, (self.query, value), &settings, self.power) {
                Ok(Proof::Complete) => continue,
                Ok(Proof::Suspect(powers)) => {
                    let factors = primes().take(powers.len()).collect();
                    let path = self.respect_priorities(Path { powers, factors }, self.power, &[]);
                    self.sample(&self.context.limited(self.context.effort / 20), path)?;
                }
                Err(Halt::Unsure(_) | Halt::Stopped(Stop::Steps)) => {}
                Err(stop) => return Err(stop),
            }
            return Ok(false);
        }
        Ok(true)
    }

    /// Tries equal tolerances, each as by far the smallest and the largest, and then random orders.
    fn search(&mut self) -> Attempt<()> {
        let far = self.context.inequalities.len() + 2;
        let mut paths = vec![self.path(|_| (1, 1))];
        for (chosen, &tolerance) in self.tolerances.iter().enumerate().rev().take(RANDOM_PATHS) {
            let mut strong = self.path(|_| (1, 1));
            strong.powers[tolerance] =
                strong.powers.iter().fold(1, |a, &b| b.max(a)).saturating_mul(far);
            paths.push(self.respect_priorities(strong, self.power, &[]));
            paths.push(self.path(|place| (if place == chosen { 1 } else { far }, 1)));
        }
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for round in 0..RANDOM_PATHS {
            let powers = &[1, 2, 3, 5, 9, 20, 45][..2 + round % 6];
            paths.push(
                self.path(|_| {
                    (*powers.choose(&mut random).unwrap_or(&1), random.random_range(1..16))
                }),
            );
        }
        let (context, mut widening) = (self.context.limited(self.context.effort / 10), None);
        for path in paths {
            match self.extremes() {
                Some([low, high]) if high.1.lower - low.1.upper > 1.0 - SAME => break,
                Some(_) => drop(widening.get_or_insert_with(|| context.limited(STEPS_FOR_RANGE))),
                None if self.samples.iter().filter(|s| !s.1.is_point()).count() > 3 => break,
                None => {}
            }
            self.sample(widening.as_ref().unwrap_or(&context), path)?;
        }
        Ok(())
    }

    fn conclude(&self) -> Attempt<Finding> {
        let sure =
            self.samples.iter().map(|sample| &sample.1).filter(|answer| answer.doubt.is_none());
        if sure.clone().any(|answer| answer.upper - answer.lower > 10.0 * SAME) {
            let range =
                sure.fold((1f64, 0f64), |all, one| (all.0.min(one.lower), all.1.max(one.upper)));
            return Ok(Finding::Oscillates(range.0, range.1));
        }
        if let Some([low, high]) = self.extremes() {
            // The difference must survive a smaller ε and a higher power in each priority.
            let again = |(path, _): &(Path, Answer)| {
                let path = self.respect_priorities(path.clone(), 4 * self.power, &[]);
                self.follow(self.context, &path, 2 * self.depth)
            };
            return match (again(low)?, again(high)?) {
                (Some(a), Some(b)) if b.lower - a.upper > (high.1.lower - low.1.upper) * 0.9999 => {
                    Ok(Finding::Differs([(low.0.clone(), a.upper), (high.0.clone(), b.lower)]))
                }
                _ => unsure(Obstacle::NoOrders),
            };
        }
        match self.agreed() {
            Some(value) if self.tolerances.len() == 1 => Ok(Finding::OnePath(value)),
            Some(value) if !self.failed => Ok(Finding::Agreed(value, self.samples.len())),
            None if self.samples.is_empty() && self.tolerances.len() == 1 => Ok(Finding::NoWorlds),
            None if self.samples.is_empty() => unsure(Obstacle::NoPathHasWorlds),
            _ => {
                let doubt = self.samples.iter().find_map(|sample| sample.1.doubt);
                unsure(doubt.unwrap_or(Obstacle::NotEveryPath))
            }
        }
    }
}

/// The bits of an ε that is small beside every number that the theory can make.
fn depth(context: &Context) -> usize {
    let total: usize = context.digits.iter().map(|digits| digits.saturating_sub(1)).sum();
    32 + context.predicates + context.digits.iter().max().unwrap_or(&0) + total / 2
}

/// A power above the number of violations that can add up, if the chains of priorities allow it.
fn high_power(context: &Context) -> usize {
    let mut heights = vec![0; context.tolerances];
    for &(strong, weak) in &context.priorities {
        heights[strong] = heights[strong].max(heights[weak] + 1);
    }
    let affordable = 4096f64.powf(1.0 / f64::from(heights.into_iter().max().unwrap_or(1)));
    (4 + 2 * (context.inequalities.len() + context.constants)).min(affordable as usize).max(3)
}

/// Factors with no simple ratio, so that no two constraints coincide by chance.
fn primes() -> impl Iterator<Item = u64> {
    (2u64..).filter(|n| (2..=n.isqrt()).all(|divisor| n % divisor != 0))
}

/// All tolerances equal and small.
pub fn equal_setting(context: &Context) -> Setting {
    Setting(vec![Tau { factor: 1, shift: 2 * depth(context) }; context.tolerances])
}

//! The limit in N at one setting of the tolerances. The region of highest entropy takes all the
//! belief; on a tie, powers of N decide, and then constant factors where they are known.

use std::rc::Rc;

use dashu::integer::UBig;
use itertools::Itertools;
use worlds_base::Wide;
use worlds_base::linalg::{Field, lcm};

use crate::context::Context;
use crate::lattice::Compensation;
use crate::mode::{Fit, Mode, Profile};
use crate::nonlinear::{LocalMaxima, TIED};
use crate::number::{MACHINE_BITS, Real};
use crate::optimum::margin;
use crate::prop::{Atom, Prop};
use crate::region::Region;
use crate::system::Setting;
use crate::weight::{QueryWeight, Trust, read, share};
use crate::{Attempt, Halt, Obstacle, unsure};

/// Beliefs that are closer than this are taken to be equal.
pub const SAME: f64 = 1e-6;
const MAX_BITS: usize = 16_000;
const MAX_PERIODS: usize = 6;

/// Bounds on the lim inf and the lim sup over N.
#[derive(Clone, Debug)]
pub struct Answer {
    pub lower: f64,
    pub upper: f64,
    /// Why the bounds may not be attained.
    pub doubt: Option<Obstacle>,
    /// Whether more precision could remove the doubt.
    blurred: bool,
}

impl Answer {
    fn open(reason: Obstacle, blurred: bool) -> Answer {
        Answer { lower: 0.0, upper: 1.0, doubt: Some(reason), blurred }
    }

    fn hull(self, other: Answer) -> Answer {
        Answer {
            lower: self.lower.min(other.lower),
            upper: self.upper.max(other.upper),
            doubt: self.doubt.or(other.doubt),
            blurred: self.blurred || other.blurred,
        }
    }

    /// The bound that is farther from certainty.
    pub fn value(&self) -> f64 {
        if self.upper < 0.5 { self.upper } else { self.lower }
    }

    pub fn is_point(&self) -> bool {
        self.upper - self.lower <= SAME
    }
}

/// The tolerances that a query's belief can depend on.
pub fn tolerances(context: &Context, regions: &[Rc<Region>], query: Prop) -> Vec<usize> {
    let asked = context.props.atoms(query).into_iter().filter_map(|atom| match atom {
        Atom::Inequality(row) => context.inequalities[row].tolerance,
        _ => None,
    });
    regions
        .iter()
        .flat_map(|region| region.tolerances(context))
        .chain(asked)
        .sorted()
        .dedup()
        .collect()
}

/// `None` if there are no worlds at `setting`. The zero setting stands for the limit as the
/// tolerances vanish: an answer without doubt there holds on every path.
pub fn answer(
    context: &Context,
    regions: &[Rc<Region>],
    query: Prop,
    setting: &Setting,
) -> Attempt<Option<Answer>> {
    let tolerances = tolerances(context, regions, query);
    let shift = tolerances.iter().map(|&t| setting.of(Some(t)).shift).max().unwrap_or(0);
    let shift = shift + context.digits.iter().max().unwrap_or(&0);
    let is_limit = setting.is_zero() && !tolerances.is_empty();
    let mut present = Vec::new();
    for region in regions {
        present.extend(region.at(context, setting)?);
    }
    if present.is_empty() {
        return Ok(None);
    }
    // With so many bits, the rarest cell and the square of the least tolerance are both in sight.
    let mut enough = 256 + 6 * shift;
    let (mut bits, mut answer) = (MACHINE_BITS, Answer::open(Obstacle::Imprecise, true));
    while answer.blurred && bits <= MAX_BITS {
        let mut modes = Vec::new();
        for region in &present {
            let Some(optimum) = region.optimum(context, setting, bits)? else { continue };
            let range: f64 = optimum.weights.iter().map(|weight| weight.wide().ln().abs()).sum();
            enough = enough.max(256 + 6 * shift + (range / 16.0) as usize * 64);
            if optimum.sharp {
                modes.push(Mode::new(context, region.clone(), setting, optimum));
            }
        }
        if modes.len() == present.len() {
            let trust = if bits >= enough { Trust::Exact } else { Trust::Rounded };
            answer = by_remainder(&modes, query, if is_limit { Trust::Limit } else { trust })?;
        }
        bits = match bits {
            MACHINE_BITS => 256 + 3 * shift,
            _ if bits < enough => enough.min(4 * bits),
            _ if answer.doubt == Some(Obstacle::Imprecise) && bits < 2 * enough => 4 * bits,
            _ => break,
        };
    }
    Ok(Some(answer))
}

/// Exact equalities confine a region to the multiples of some size, so the winner may vary with N.
fn by_remainder(modes: &[Mode], query: Prop, trust: Trust) -> Attempt<Answer> {
    if let [mode] = modes {
        return highest(&[mode], query, trust);
    }
    let periods: Vec<&UBig> =
        modes.iter().map(|mode| mode.region.period(mode.context)).try_collect()?;
    let distinct = periods.iter().copied().unique().collect_vec();
    if distinct.len() > MAX_PERIODS {
        return unsure(Obstacle::TooManyPeriods);
    }
    let sizes = distinct.into_iter().powerset().map(lcm);
    let mut answers = Vec::new();
    for size in sizes.unique() {
        let possible = modes.iter().zip(&periods).filter(|pair| (&size % *pair.1).is_zero());
        let possible = possible.map(|pair| pair.0).collect_vec();
        if !possible.is_empty() {
            answers.push(highest(&possible, query, trust)?);
        }
    }
    Ok(answers.into_iter().reduce(Answer::hull).expect("some size suits every peak"))
}

fn highest(modes: &[&Mode], query: Prop, trust: Trust) -> Attempt<Answer> {
    let totals = modes.iter().map(|mode| &mode.optimum.total);
    let best = totals.max().expect("there is a peak");
    let is_tied = |mode: &&&Mode| {
        best.minus(&mode.optimum.total).over(best).wide() <= margin(mode.optimum.bits)
    };
    let tied = modes.iter().filter(is_tied).copied().collect_vec();
    let (whole, is_rounded) = (tied.len() > 1, trust == Trust::Rounded);

    // Peaks with one profile are added up. Each is also given the power of √N in its worlds.
    let mut groups: Vec<(Option<Profile>, QueryWeight, Option<usize>)> = Vec::new();
    for mode in tied {
        let Mode { context, region, optimum, .. } = mode;
        if let Some(reason) = region.doubt {
            return Ok(Answer::open(reason, whole && is_rounded));
        }
        let sides = mode.nonlinear()?;
        if sides > Fit::Exact || sides == Fit::Exact && optimum.bits == MACHINE_BITS {
            let blurred = sides == Fit::Exact || is_rounded && (whole || sides == Fit::Borderline);
            return Ok(Answer::open(Obstacle::NotConvex, blurred));
        }
        if !region.regular {
            return Ok(Answer::open(Obstacle::NeedsRoom, false));
        }
        let mut is_weighed = whole && sides == Fit::Slack;
        let mut found = share(mode, &read(mode, query, is_weighed, trust)?, is_weighed)?;
        if found.is_err() && is_weighed {
            (found, is_weighed) = (share(mode, &read(mode, query, false, trust)?, false)?, false);
        }
        let mut found = match found {
            Ok(found) => found,
            Err(reason) => return Ok(Answer::open(reason, whole && is_rounded)),
        };
        let cut = if is_weighed && trust == Trust::Exact { mode.cut()? } else { None };
        let mut tight = optimum.tight.clone();
        if let Some(cut) = cut.as_ref().filter(|cut| cut.halvings == 1) {
            (tight, found) = (cut.binding.clone(), found.halved());
        }
        let is_exact = is_weighed && region.compensation(context, &tight)? == Compensation::Full;
        let profile = if is_exact { Some(mode.profile(tight)?) } else { None };
        match groups.iter_mut().find(|group| profile.is_some() && group.0 == profile) {
            Some(group) => group.1.add(found),
            None => groups.push((profile, found, cut.map(|cut| cut.rank))),
        }
    }
    if groups.iter().all(|group| group.2.is_some()) {
        // Each independent constraint that binds leaves a slice of width 1 out of a peak of width √N.
        let order = |group: &(_, QueryWeight, Option<usize>)| {
            2 * group.1.degree - group.2.unwrap_or(0) as i128
        };
        groups = groups.into_iter().max_set_by_key(order);
    }
    let range = |group: &(_, QueryWeight, _)| {
        let ((lower, upper), is_open) = (group.1.range(), group.1.open != Wide::ZERO);
        Answer { lower, upper, doubt: is_open.then_some(Obstacle::Borderline), blurred: false }
    };
    let mut answer =
        groups.iter().map(range).reduce(Answer::hull).expect("the best is tied with itself");
    answer.doubt = (!answer.is_point()).then(|| answer.doubt.unwrap_or(Obstacle::TiedCases));
    answer.blurred = answer.doubt.is_some() && is_rounded;
    Ok(answer)
}

/// The belief as the tolerances vanish, where a row that is not linear binds, and whether it is
/// proved. The highest summits must agree, since what breaks their tie is not known.
pub fn at_local_maxima(
    context: &Context,
    regions: &[Rc<Region>],
    query: Prop,
) -> Attempt<(f64, bool)> {
    let zero = Setting::default();
    let mut relaxed = Vec::new();
    for region in regions {
        let Some(optimum) = region.optimum(context, &zero, MACHINE_BITS)? else {
            return unsure(Obstacle::Imprecise);
        };
        relaxed.push((region, optimum));
    }
    relaxed.sort_by(|a, b| b.1.total.cmp(&a.1.total));
    let (mut modes, mut lower_bound, mut is_proved) = (Vec::new(), Wide::ZERO, true);
    for (region, optimum) in relaxed {
        if optimum.total.wide() < lower_bound {
            break;
        }
        let is_periodic = regions.len() > 1 && !region.period(context)?.is_one();
        let local_maxima = match region.nonlinear[..] {
            _ if is_periodic || !region.regular || region.doubt.is_some() => {
                return unsure(Obstacle::NotConvex);
            }
            [] if optimum.sharp => LocalMaxima { optima: vec![optimum], is_proved: true },
            [] => return unsure(Obstacle::Imprecise),
            _ => region.local_maxima(context)?,
        };
        is_proved &= local_maxima.is_proved;
        for optimum in local_maxima.optima {
            let height = optimum.total.wide() * Wide::from(1.0 - TIED);
            lower_bound = if height > lower_bound { height } else { lower_bound };
            modes.push(Mode::new(context, region.clone(), &zero, optimum));
        }
    }
    let mut ends = Vec::new();
    for mode in modes.iter().filter(|mode| mode.optimum.total.wide() >= lower_bound) {
        let found = share(mode, &read(mode, query, false, Trust::Limit)?, false)?;
        ends.extend(<[f64; 2]>::from(found.map_err(Halt::Unsure)?.range()));
    }
    match ends.into_iter().minmax().into_option() {
        Some((lower, upper)) if upper - lower <= SAME => Ok((lower, is_proved)),
        _ => unsure(Obstacle::TiedMaxima),
    }
}

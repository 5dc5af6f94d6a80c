//! From what the method found about one query to a [`Finding`], with its reasoning as data.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use worlds_language::Theory;
use worlds_method::explanation::{Lines, Maxent, PathTolerance};
use worlds_method::{Belief, Consistency, Finding, Outcome, Range, Remark};

use crate::branch_and_bound::Candidates;
use crate::concentration::{answer, at_local_maxima, tolerances};
use crate::context::Context;
use crate::number::MACHINE_BITS;
use crate::paths::{self, Path, Paths};
use crate::prop::Prop;
use crate::region::Region;
use crate::system::Setting;
use crate::{Attempt, Caveat, Halt, Obstacle};

/// The work spent on finding which sizes have worlds, for a note.
const STEPS_FOR_NOTE: u64 = 50_000_000;

pub fn finding(
    context: &Context,
    theory: &Theory,
    candidates: &Candidates,
    query: Prop,
) -> Attempt<Finding> {
    let regions = &candidates.regions[..];
    let Some(first) = answer(context, regions, query, &Setting::default())? else {
        return Ok(Finding::proved(Belief::Inconsistent));
    };
    let bounds = Range::new(rounded(first.lower), rounded(first.upper));
    let declined = |halt: Halt| {
        let has_worlds = regions.iter().any(|region| region.is_plain());
        let consistency = if has_worlds { Consistency::Proved } else { Consistency::Unchecked };
        Ok(Finding { consistency, ..Outcome::Declined(halt.into(), bounds).into() })
    };
    let mut steps = describe(context, theory, candidates)?;
    let (mut paths, mut notes) = (Paths::new(context, regions, query), Vec::new());
    let maximum = (first.doubt == Some(Obstacle::NotConvex))
        .then(|| at_local_maxima(context, regions, query));
    let found = match first.doubt {
        _ if let Some(Ok((belief, is_proved))) = maximum => {
            paths::Finding::LocalMaximum(belief, is_proved)
        }
        None if first.is_point() => paths::Finding::Continuous(first.value()),
        None => paths::Finding::Oscillates(first.lower, first.upper),
        Some(reason) if paths.tolerances.is_empty() => return declined(Halt::Unsure(reason)),
        Some(reason) => {
            steps.push(Maxent::NeedsPaths(reason));
            match paths.find() {
                Ok(found) => found,
                Err(halt) => return declined(halt),
            }
        }
    };
    let value = |value| Belief::exactly(rounded(value));
    let (belief, step) = match found {
        paths::Finding::NoWorlds => return Ok(Finding::proved(Belief::Inconsistent)),
        paths::Finding::Continuous(found) => {
            steps.extend((!paths.tolerances.is_empty()).then_some(Maxent::Continuous));
            (value(found), Maxent::Drawn)
        }
        paths::Finding::LocalMaximum(found, is_proved) => {
            steps.extend(is_proved.then_some(Maxent::GlobalMaximum));
            notes.extend((!is_proved).then_some(Maxent::Estimate(Caveat::LocalMaximum)));
            (value(found), Maxent::Drawn)
        }
        paths::Finding::OnePath(found) => (value(found), Maxent::OnePath),
        paths::Finding::Proved(found) => (value(found), Maxent::EveryRanking),
        paths::Finding::Agreed(found, _) => {
            let mut finding = declined(Halt::Unsure(Obstacle::NotEveryPath))?;
            finding.notes.push(Maxent::PathsAgreed(rounded(found)).into());
            return Ok(finding);
        }
        paths::Finding::Oscillates(lower, upper) => {
            (Belief::Oscillates(Range::new(fixed(lower), fixed(upper))), Maxent::Oscillates)
        }
        paths::Finding::Differs([low, high]) => {
            let on_path = |(path, belief): &(Path, f64)| {
                let each = |&t: &usize| PathTolerance {
                    name: theory.tolerances[t].clone(),
                    factor: path.factors[t],
                    power: path.powers[t],
                    level: 0,
                };
                Maxent::OnPath(paths.tolerances.iter().map(each).collect(), fixed(*belief))
            };
            steps.push(on_path(&low));
            (Belief::ToleranceDependent(Range::new(fixed(low.1), fixed(high.1))), on_path(&high))
        }
    };
    steps.push(step);
    let finding =
        if notes.is_empty() { Finding::proved(belief) } else { Finding::estimated(belief) };
    notes.extend(paths.skipped.then_some(Maxent::PathsSkipped));
    notes.extend(skipped_sizes(&context.limited(STEPS_FOR_NOTE), regions));
    let [explanation, notes] =
        [steps, notes].map(|all| all.into_iter().map(Remark::from).collect());
    Ok(Finding { explanation, notes, consistency: consistency(context, regions), ..finding })
}

/// For regions of which the winner has been seen to have worlds.
fn consistency(context: &Context, regions: &[Rc<Region>]) -> Consistency {
    let is_everywhere = regions.iter().all(|region| region.regular)
        || regions.iter().any(|region| region.is_plain())
        || tolerances(context, regions, Prop::TRUE).len() == 1;
    if is_everywhere { Consistency::Proved } else { Consistency::Witnessed }
}

fn skipped_sizes(context: &Context, regions: &[Rc<Region>]) -> Option<Maxent> {
    let periods = regions.iter().map(|region| region.period(context).ok()).unique().collect_vec();
    match periods[..] {
        _ if periods.iter().flatten().any(|period| period.is_one()) => None,
        [Some(period)] if regions.iter().all(|region| region.regular) => {
            Some(Maxent::SizesSkipped(Some(period.clone())))
        }
        _ => Some(Maxent::SizesSkipped(None)),
    }
}

/// Without the digits that are only rounding error. Nothing becomes 0 or 1 that was not.
fn rounded(belief: f64) -> f64 {
    let zeros = -belief.min(1.0 - belief).max(f64::MIN_POSITIVE).log10();
    format!("{belief:.*}", 9 + zeros as usize).parse().unwrap_or(belief)
}

/// For the end of a range, which is read at one small ε.
fn fixed(belief: f64) -> f64 {
    (belief * 1e8).round() / 1e8
}

/// Where the worlds gather, and which statements put them there.
fn describe(context: &Context, theory: &Theory, candidates: &Candidates) -> Attempt<Vec<Maxent>> {
    let mut steps = vec![Maxent::Concentration];
    steps.extend(candidates.had_losers.then_some(Maxent::LowerCasesDropped));
    let [region] = &candidates.regions[..] else { return Ok(steps) };
    if region.nonlinear.is_empty()
        && let Some(optimum) = region.optimum(context, &Setting::default(), MACHINE_BITS)?
    {
        let top = context.cells(region.top, &region.system.classes)?.present();
        let (mut binding, mut idle) = (BTreeSet::new(), BTreeSet::new());
        for (index, constraint) in region.system.constraints.iter().enumerate() {
            let is_idle = !constraint.is_default()
                && constraint.touches(&top)
                && !optimum.tight.contains(&index);
            if is_idle { &mut idle } else { &mut binding }.insert(context.sources[constraint.row]);
        }
        if !idle.is_subset(&binding) && region.top == region.large {
            steps.push(Maxent::Slack(Lines::of(theory, idle.difference(&binding).copied())));
        }
    }
    steps.extend((region.small != Prop::FALSE).then_some(Maxent::FiniteClass));
    Ok(steps)
}

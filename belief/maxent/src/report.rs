//! From what the method found to a verdict, with its reasons in words.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use worlds_language::{Statement, Theory};

use crate::branch_and_bound::Candidates;
use crate::concentration::{answer, at_local_maxima, tolerances};
use crate::context::Context;
use crate::nonlinear::NOT_CONVEX;
use crate::number::MACHINE_BITS;
use crate::paths::{Finding, Path, Paths};
use crate::prop::Prop;
use crate::region::Region;
use crate::system::Setting;
use crate::{Attempt, declined};
use worlds_method::wording::lines;
use worlds_method::{Basis, Consistency, Limit, Verdict};

/// The most tolerances that a sentence lists.
const MAX_LISTED: usize = 8;
/// The work spent on finding which sizes have worlds, for a note.
const STEPS_FOR_NOTE: u64 = 50_000_000;

pub fn limit(
    context: &Context,
    theory: &Theory,
    candidates: &Candidates,
    (statement, query): (&Statement, Prop),
) -> Attempt<Limit> {
    let regions = &candidates.regions[..];
    let Some(first) = answer(context, regions, query, &Setting::default())? else {
        return Ok(Limit::inconsistent(statement));
    };
    let undecided = |reason| {
        let (lower, upper) = (Some(rounded(first.lower)), Some(rounded(first.upper)));
        Ok(Limit { lower, upper, ..declined(statement, reason) })
    };
    let mut explanation = describe(context, theory, candidates)?;
    let (mut paths, mut notes) = (Paths::new(context, regions, query), Vec::new());
    let maximum =
        (first.doubt == Some(NOT_CONVEX)).then(|| at_local_maxima(context, regions, query));
    let finding = match first.doubt {
        _ if let Some(Ok((belief, is_proved))) = maximum => {
            Finding::LocalMaximum(belief, is_proved)
        }
        None if first.is_point() => Finding::Continuous(first.value()),
        None => Finding::Oscillates(first.lower, first.upper),
        Some(reason) if paths.tolerances.is_empty() => return undecided(reason),
        Some(reason) => {
            explanation.push(format!("The solution at τ = 0 does not settle it: {reason}."));
            match paths.find() {
                Ok(finding) => finding,
                Err(halt) => return undecided(halt.reason()?),
            }
        }
    };
    let value = |value| Limit::value(statement, Basis::MaximumEntropy, rounded(value));
    let range = |verdict, lower, upper| {
        Limit::range(statement, verdict, Basis::MaximumEntropy, fixed(lower), fixed(upper))
    };
    let (limit, reason) = match finding {
        Finding::NoWorlds => return Ok(Limit::inconsistent(statement)),
        Finding::Continuous(found) if paths.tolerances.is_empty() => {
            (value(found), DRAWN.to_owned())
        }
        Finding::Continuous(found) => (value(found), format!("{DRAWN} {CONTINUOUS}")),
        Finding::LocalMaximum(found, true) => (value(found), format!("{ONE_SUMMIT} {DRAWN}")),
        Finding::LocalMaximum(found, false) => {
            notes.push(BEST_SUMMIT.to_owned());
            (Limit { basis: Some(Basis::Extrapolation), ..value(found) }, DRAWN.to_owned())
        }
        Finding::OnePath(found) => (value(found), ONE_PATH.to_owned()),
        Finding::Proved(found) => (value(found), PROVED.to_owned()),
        Finding::Agreed(found, count) => {
            notes.push("Maximum entropy gives this on every path of tolerances tried, but not provably on all.".to_owned());
            let limit = Limit { basis: Some(Basis::Extrapolation), ..value(found) };
            (limit, format!("The belief was followed along {count} paths."))
        }
        Finding::Oscillates(lower, upper) => {
            (range(Verdict::Oscillates, lower, upper), OSCILLATES.to_owned())
        }
        Finding::Differs(ends) => {
            let spell = |(path, belief): &(Path, f64)| {
                let (path, belief) =
                    (spell(theory, path, &paths.tolerances), (belief * 1e6).round() / 1e6);
                format!("With {path}, the belief tends to {belief}.")
            };
            (
                range(Verdict::ToleranceDependent, ends[0].1, ends[1].1),
                ends.iter().map(spell).join(" "),
            )
        }
    };
    explanation.push(reason);
    notes.extend(
        paths.skipped.then(|| "Paths of tolerances that have no worlds were skipped.".to_owned()),
    );
    notes.extend(skipped_sizes(&context.limited(STEPS_FOR_NOTE), regions));
    Ok(Limit { explanation, notes, consistency: consistency(context, regions), ..limit })
}

/// For regions of which the winner has been seen to have worlds.
fn consistency(context: &Context, regions: &[Rc<Region>]) -> Consistency {
    let is_plain = |region: &Rc<Region>| {
        region.regular && region.doubt.is_none() && region.nonlinear.is_empty()
    };
    let is_everywhere = regions.iter().all(|region| region.regular)
        || regions.iter().any(is_plain)
        || tolerances(context, regions, Prop::TRUE).len() == 1;
    if is_everywhere { Consistency::Proved } else { Consistency::Witnessed }
}

fn skipped_sizes(context: &Context, regions: &[Rc<Region>]) -> Option<String> {
    let periods = regions.iter().map(|region| region.period(context).ok()).unique().collect_vec();
    match periods[..] {
        _ if periods.iter().flatten().any(|period| period.is_one()) => None,
        [Some(period)] if regions.iter().all(|region| region.regular) => Some(format!(
            "Only sizes that are multiples of {period} have worlds; the others were skipped."
        )),
        _ => Some(
            "Exact equalities may leave some sizes without worlds; any such were skipped."
                .to_owned(),
        ),
    }
}

const ONE_SUMMIT: &str = "The products of proportions bend too little to make a second peak.";
const BEST_SUMMIT: &str = "Proportions are multiplied, so the entropy may have several modes. This is \
    the belief at the highest that was found from many starts.";
const ONE_PATH: &str = "One tolerance matters, and the belief settles as it shrinks.";
const OSCILLATES: &str =
    "An exact equality has worlds only at some sizes, so the winning case varies with N.";
const DRAWN: &str = "Each constant is a draw from those proportions, given what is known of it.";
const CONTINUOUS: &str = "The proportions tend to one limit however the tolerances shrink.";
const PROVED: &str = "The exceptions to the defaults can be rare to different orders, but every order \
    that the tolerances allow gives the same belief.";

/// Without the digits that are only rounding error. Nothing becomes 0 or 1 that was not.
fn rounded(belief: f64) -> f64 {
    let zeros = -belief.min(1.0 - belief).max(f64::MIN_POSITIVE).log10();
    format!("{belief:.*}", 9 + zeros as usize).parse().unwrap_or(belief)
}

/// For the end of a range, which is read at one small ε.
fn fixed(belief: f64) -> f64 {
    (belief * 1e8).round() / 1e8
}

fn spell(theory: &Theory, path: &Path, tolerances: &[usize]) -> String {
    let spell = |&tolerance: &usize| {
        let factor = Some(path.factors[tolerance]).filter(|&factor| factor > 1);
        let power = Some(path.powers[tolerance])
            .filter(|&power| power > 1)
            .map(|power| format!("^{power}"));
        let (factor, name) = (factor.into_iter().join(""), &theory.tolerances[tolerance]);
        format!("τ_{name} = {factor}ε{}", power.unwrap_or_default())
    };
    let shown = tolerances.iter().take(MAX_LISTED).map(spell).join(", ");
    match tolerances.len().saturating_sub(MAX_LISTED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Where the worlds gather, and which statements put them there.
fn describe(context: &Context, theory: &Theory, candidates: &Candidates) -> Attempt<Vec<String>> {
    let mut sentences = vec![
        "Every predicate is unary, so nearly all worlds have the proportions of highest entropy."
            .to_owned(),
    ];
    if candidates.had_losers {
        sentences.push(
            "Of the cases that the knowledge base allows, those of lower entropy have no weight."
                .to_owned(),
        );
    }
    let [region] = &candidates.regions[..] else { return Ok(sentences) };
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
            let place = lines(theory, idle.difference(&binding).copied());
            sentences.push(format!(
                "Those proportions satisfy {place} with room to spare, so nothing rests on that."
            ));
        }
    }
    if region.small != Prop::FALSE {
        sentences.push("A class that must stay finite is as full as it can be, and its members are weighted like any others.".to_owned());
    }
    Ok(sentences)
}

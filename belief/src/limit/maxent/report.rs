//! From what the method found to a verdict, with its reasons in words.

use itertools::Itertools;
use worlds_compiler::{Statement, Theory};

use super::contest::Contest;
use super::number::MACHINE_BITS;
use super::paths::{Finding, Path, Paths};
use super::point::{answer, tolerances};
use super::prop::Prop;
use super::system::Setting;
use super::work::Work;
use super::{Attempt, declined};
use crate::limit::{Basis, Consistency, Limit, Verdict};

/// The most lines or tolerances that a sentence lists.
const MOST_LISTED: usize = 8;
/// The work spent on finding which sizes have worlds, for a note.
const STEPS_FOR_NOTE: u64 = 50_000_000;

pub fn limit(
    work: &Work,
    theory: &Theory,
    contest: &Contest,
    query: (&Statement, Prop),
) -> Attempt<Limit> {
    let (regions, (statement, query)) = (&contest.regions[..], query);
    let Some(first) = answer(work, regions, query, &Setting::default())? else {
        return Ok(Limit::inconsistent(statement));
    };
    let value = |value: f64| Limit::value(statement, Basis::MaximumEntropy, value);
    let range = |verdict, lower, upper| {
        Limit::range(statement, verdict, Basis::MaximumEntropy, fixed(lower), fixed(upper))
    };
    let mut explanation = describe(work, contest)?;
    let mut limit = match first.doubt {
        None if first.is_point() => {
            explanation.push(CONTINUOUS.to_owned());
            value(format!("{:.9e}", first.lower).parse().unwrap_or(first.lower))
        }
        None => range(Verdict::Oscillates, first.lower, first.upper),
        Some(reason) if tolerances(work, regions, query).is_empty() => {
            let (lower, upper) = (Some(fixed(first.lower)), Some(fixed(first.upper)));
            return Ok(Limit { lower, upper, ..declined(statement, reason) });
        }
        Some(reason) => {
            explanation.push(format!(
                "The solution with every tolerance at 0 does not settle it: {reason}."
            ));
            let mut paths = Paths::new(work, regions, query);
            let mut limit = match paths.find() {
                Ok(Finding::NoWorlds) => return Ok(Limit::inconsistent(statement)),
                Ok(Finding::OnePath(found)) => {
                    explanation.push(
                        "One tolerance matters, and the belief settles as it shrinks.".to_owned(),
                    );
                    value(fixed(found))
                }
                Ok(Finding::Proved(found)) => {
                    explanation.push(PROVED.to_owned());
                    value(fixed(found))
                }
                Ok(Finding::Agreed(found, count)) => Limit {
                    basis: Some(Basis::Extrapolation),
                    notes: vec![format!(
                        "Maximum entropy gives this on all {count} paths of tolerances that were tried; \
                         it is not proved for every path."
                    )],
                    ..value(fixed(found))
                },
                Ok(Finding::Oscillates(lower, upper)) => range(Verdict::Oscillates, lower, upper),
                Ok(Finding::Differs(ends)) => {
                    explanation.extend(ends.iter().map(|(path, belief)| {
                        let path = spell(theory, path, &paths.tolerances);
                        format!(
                            "With {path}, the belief tends to {}.",
                            (belief * 1e6).round() / 1e6
                        )
                    }));
                    range(Verdict::ToleranceDependent, ends[0].1, ends[1].1)
                }
                Err(halt) => {
                    let (lower, upper) = (Some(fixed(first.lower)), Some(fixed(first.upper)));
                    return Ok(Limit { lower, upper, ..declined(statement, halt.reason()?) });
                }
            };
            if paths.skipped {
                limit
                    .notes
                    .push("Paths of tolerances that have no worlds were skipped.".to_owned());
            }
            limit
        }
    };
    if limit.verdict == Verdict::Oscillates {
        explanation.push(
            "An exact equality has worlds only at some sizes, so the winning case varies with N."
                .to_owned(),
        );
    }
    let noting = work.limited(STEPS_FOR_NOTE);
    let periods =
        regions.iter().filter(|region| region.regular).map(|region| region.period(&noting).ok());
    let periods = periods.unique().collect_vec();
    match periods[..] {
        _ if contest.had_losers || periods.iter().flatten().any(|period| period.is_one()) => {}
        [] => {}
        [Some(period)] => limit.notes.push(format!(
            "Only sizes that are multiples of {period} have worlds; the others were skipped."
        )),
        _ => limit.notes.push(
            "Exact equalities may leave some sizes without worlds; any such were skipped."
                .to_owned(),
        ),
    }
    let is_everywhere = regions.iter().any(|region| region.regular)
        || tolerances(work, regions, Prop::TRUE).len() == 1;
    let consistency = if is_everywhere { Consistency::Proved } else { Consistency::Witnessed };
    Ok(Limit { explanation, consistency, ..limit })
}

const CONTINUOUS: &str = "Each constant is a draw from those proportions, given what is known of it. \
    The proportions tend to one limit however the tolerances shrink.";
const PROVED: &str = "The exceptions to the defaults can be rare to different orders, but every order \
    that the tolerances allow gives the same belief.";

/// Without the digits that are only rounding error.
fn fixed(belief: f64) -> f64 {
    (belief * 1e8).round() / 1e8
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_LISTED);
    let shown = items.take(MOST_LISTED).join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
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
    list(tolerances.iter().map(spell))
}

/// Where the worlds gather, and which statements put them there.
fn describe(work: &Work, contest: &Contest) -> Attempt<Vec<String>> {
    let mut sentences = vec![
        "Every predicate is unary, so nearly all worlds have the proportions of highest entropy."
            .to_owned(),
    ];
    if contest.had_losers {
        sentences.push(
            "Of the cases that the knowledge base allows, those of lower entropy have no weight."
                .to_owned(),
        );
    }
    let [region] = &contest.regions[..] else { return Ok(sentences) };
    if let Some(optimum) = region.optimum(work, &Setting::default(), MACHINE_BITS)? {
        let top = work.cells(region.top, &region.system.classes)?.present();
        let (mut binding, mut idle) = (Vec::new(), Vec::new());
        for (index, constraint) in region.system.constraints.iter().enumerate() {
            let is_idle = !constraint.is_default()
                && constraint.touches(&top)
                && !optimum.tight.contains(&index);
            if is_idle { &mut idle } else { &mut binding }.push(work.lines[constraint.row]);
        }
        let idle =
            idle.into_iter().filter(|line| !binding.contains(line)).sorted().dedup().collect_vec();
        if !idle.is_empty() && region.top == region.large {
            let (noun, lines) = (
                if idle.len() == 1 { "line" } else { "lines" },
                list(idle.iter().map(usize::to_string)),
            );
            sentences.push(format!("Those proportions satisfy {noun} {lines} with room to spare, so nothing rests on that."));
        }
    }
    if region.small != Prop::FALSE {
        sentences.push("A class that must stay finite is as full as it can be, and its members are weighted like any others.".to_owned());
    }
    Ok(sentences)
}

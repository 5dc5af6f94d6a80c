//! The cases of a knowledge base: the truth values of the sentences that shape its large worlds.

use std::collections::BTreeMap;

use itertools::Itertools;
use worlds_base::Meter;
use worlds_language::{Formula, Pred};

use super::normal::{Meaning, NormalForm};
use super::slots::{atoms, truth};
use crate::halt::{Attempt, Obstacle, ensure};
use crate::tuning::{MAX_CASES, STEPS_PER_FORMULA};

/// The truth of some predicates, by predicate.
pub type Case = Vec<Option<bool>>;

/// The least number of tuples that satisfy a body, and the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub least: u64,
    pub most: Option<u64>,
}

/// What some truth values say of each body that they count.
pub fn bounds(form: &NormalForm, truths: &[Option<bool>]) -> BTreeMap<usize, Bounds> {
    let mut found = BTreeMap::new();
    for (meaning, value) in form.meanings.iter().zip(truths) {
        if let (&Meaning::AtLeast(count, body), &Some(value)) = (meaning, value) {
            let bounds = found.entry(body).or_insert(Bounds { least: 0, most: None });
            match value {
                true => bounds.least = bounds.least.max(count),
                false => bounds.most = Some(bounds.most.unwrap_or(count).min(count - 1)),
            }
        }
    }
    found
}

/// Every way to give truth values to `open`, beside those that are `known`, that refutes no rule and
/// does not contradict itself. It gives up past `most` of them.
pub fn assignments(
    form: &NormalForm,
    known: Case,
    open: &[Pred],
    rules: &[Formula],
    most: usize,
    meter: &mut Meter,
) -> Attempt<Vec<Case>> {
    let (mut found, mut pending) = (Vec::new(), vec![(known, 0)]);
    while let Some((truths, decided)) = pending.pop() {
        meter.tick(STEPS_PER_FORMULA * (1 + rules.len() as u64))?;
        let is_refuted = |rule| truth(rule, &mut |pred, _| truths[pred.0]) == Some(false);
        if rules.iter().any(is_refuted) || !is_coherent(form, &truths) {
            continue;
        }
        let Some(next) = open.get(decided) else {
            found.push(truths);
            ensure(found.len() <= most, Obstacle::TooLarge)?;
            continue;
        };
        for value in [false, true] {
            let mut extended = truths.clone();
            extended[next.0] = Some(value);
            pending.push((extended, decided + 1));
        }
    }
    Ok(found)
}

/// Whether no count is both below one number and above a larger one, and no difference is both above
/// τ and below -τ.
fn is_coherent(form: &NormalForm, truths: &[Option<bool>]) -> bool {
    let broken = form.meanings.iter().zip(truths).filter_map(|pair| match pair {
        (Meaning::Side { statistic, .. }, Some(false)) => Some(statistic),
        _ => None,
    });
    let is_possible = |bounds: Bounds| bounds.most.is_none_or(|most| bounds.least <= most);
    broken.into_iter().all_unique() && bounds(form, truths).into_values().all(is_possible)
}

/// The cases of some sentences, of which the `active` predicates are part.
///
/// An atom about pinned names alone is left open, to be summed over with the evidence, unless it can
/// change the entropy at order N. It can if it bears on an unnamed element, or takes a place in a
/// class whose share is stated.
pub fn cases(
    form: &NormalForm,
    sentences: &[Formula],
    active: &[Pred],
    meter: &mut Meter,
) -> Attempt<Vec<Case>> {
    let mut deciding = Vec::new();
    for &pred in active {
        let formulas = match form.meanings[pred.0] {
            Meaning::Atom(..) => continue,
            Meaning::AtLeast(..) => form.definiens(pred),
            Meaning::Side { statistic, .. } => {
                let summands = form.statistics[statistic].summands.iter();
                let weighty = summands.filter(|summand| summand.slots > 0 || summand.order == 1);
                weighty.flat_map(|summand| &summand.counted).map(|(_, formula)| formula).collect()
            }
        };
        deciding.push(pred);
        deciding.extend(formulas.into_iter().flat_map(atoms).map(|atom| atom.0));
    }
    let open = deciding.into_iter().unique().filter(|&pred| form.arity(pred) == 0).collect_vec();
    assignments(form, vec![None; form.meanings.len()], &open, sentences, MAX_CASES, meter)
}

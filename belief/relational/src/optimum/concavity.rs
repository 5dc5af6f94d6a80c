//! When the entropy is concave, so that a peak is the only one.
//!
//! In terms of the numbers of tuples with each outcome, every linear statistic is a linear constraint,
//! and the entropy is concave in those numbers and the numbers of tuples of each kind together. The
//! only obstacle is that the tuples of a kind are a product of shares. So the problem is concave when
//! the statistics about single elements fix all but one factor of each such product.

use itertools::Itertools;
use worlds_base::linalg::Echelon;
use worlds_language::{Formula, Pred};

use super::statistics::linear;
use crate::logic::{Meaning, simplified, truth};
use crate::model::{Feature, Model, Table};
use crate::question::Question;

/// A linear form in the shares of the cells.
pub type Form = Vec<f64>;

/// Whether the entropy is concave on the cells of `support`.
pub fn is_concave(model: &Model, question: &Question, support: &[bool]) -> bool {
    let is_linear = |pred: usize| match model.form.meanings[pred] {
        Meaning::Side { statistic, .. } if model.case[pred].is_some() => {
            linear(&model.form.statistics[statistic]).is_some()
        }
        _ => true,
    };
    let fixed = fixed_forms(model, question, support);
    let rank = |forms: Vec<Form>| Echelon::new(forms, model.cells.len(), &1e-9).rank();
    let known = rank(fixed.clone());
    let are_fixed = |forms: Vec<Form>| rank(fixed.iter().cloned().chain(forms).collect()) == known;
    let has_linear_kinds = |table: &Table| {
        (0..table.views.of.len()).filter(|&slot| !are_fixed(factors(table, slot))).count() <= 1
    };
    !model.is_linked()
        && (0..model.case.len()).all(is_linear)
        && (0..model.groups.len()).all(|number| {
            has_linear_kinds(&model.tables[number])
                || has_only_edges(&model.tables[number])
                    && (has_short_paths(model) || are_fixed(vertex_classes(model, number)))
        })
}

/// The forms whose value the statements fix as the tolerances go to 0.
fn fixed_forms(model: &Model, question: &Question, support: &[bool]) -> Vec<Form> {
    let size = model.cells.len();
    let unit = |cell: usize| (0..size).map(|other| f64::from(cell == other)).collect_vec();
    let mut forms = vec![vec![1.0; size]];
    forms.extend((0..size).filter(|&cell| !support[cell]).map(unit));
    for (number, statistic) in model.form.statistics.iter().enumerate() {
        let holds = |is_upper| {
            let side =
                model.form.meanings.get_index_of(&Meaning::Side { statistic: number, is_upper });
            side.is_some_and(|pred| model.case[pred] == Some(true))
        };
        let leading = statistic.summands.iter().filter(|summand| summand.order == 0).exactly_one();
        let (Some(coefficients), Ok(summand)) = (linear(statistic), leading) else { continue };
        if summand.slots != 1
            || !holds(true)
            || !question.options.least(statistic.tolerance).is_zero()
        {
            continue;
        }
        let mut form = vec![0.0; size];
        for (count, formula) in &summand.counted {
            let formula: Formula = simplified(formula, &model.case);
            let coefficient =
                coefficients.iter().find(|entry| entry.0 == *count).map_or(0.0, |entry| entry.1);
            for (cell, entry) in model.cells.iter().zip(&mut form) {
                *entry += coefficient
                    * f64::from(
                        truth(&formula, &mut |pred: Pred, _| cell.truths[pred.0]) == Some(true),
                    );
            }
        }
        let largest = form.iter().map(|entry| entry.abs()).fold(0.0, f64::max);
        if form.iter().all(|&entry| entry >= 0.0)
            || holds(false) && form.iter().all(|&entry| entry <= 0.0)
        {
            // A default leaves no share to any of its exceptions.
            forms.extend(form.iter().positions(|&entry| entry != 0.0).map(unit));
        } else if holds(false) {
            forms.push(form.iter().map(|entry| entry / largest).collect());
        }
    }
    forms
}

/// The forms through which one slot enters the number of tuples of each kind.
fn factors(table: &Table, slot: usize) -> Vec<Form> {
    let tuples = table.views.tuples().zip(&table.tuples).map(|(mut views, (kind, _))| {
        let own = views.remove(slot);
        ((views, *kind), own)
    });
    let sets = tuples.into_group_map().into_values().sorted().dedup();
    sets.map(|set| table.views.of[slot].iter().map(|view| f64::from(set.contains(view))).collect())
        .collect()
}

/// Whether the pairs that are not edges have no entropy, and are counted by nothing.
fn has_only_edges(table: &Table) -> bool {
    table.kinds.iter().all(|kind| {
        let is_inert = |feature: &Feature| !matches!(feature, Feature::Count { .. });
        kind.dense() == 1
            && kind.outcomes[0].ways == 1
            && kind.outcomes[0].features.keys().all(is_inert)
    })
}

/// Whether no element has more than two edges. The graph is then made of paths and cycles, and its
/// entropy is that of a Markov chain, which is concave.
fn has_short_paths(model: &Model) -> bool {
    let has_loose_end = |table: &Table| {
        let edges =
            table.kinds.iter().flat_map(|kind| &kind.outcomes).filter(|outcome| outcome.is_edge);
        let ends = |feature: (&Feature, &u32)| {
            u32::from(matches!(feature.0, Feature::Port { .. })) * feature.1
        };
        edges.into_iter().any(|edge| edge.features.iter().map(ends).sum::<u32>() < 2)
    };
    model.cells.iter().all(|cell| cell.degrees.values().sum::<u64>() <= 2)
        && !model.tables.iter().any(has_loose_end)
}

/// The shares of the elements with each degree and each value of the theory's own predicates that a
/// sparse group sees. Once they are fixed, Bethe's entropy is concave in the kinds of edges.
fn vertex_classes(model: &Model, number: usize) -> Vec<Form> {
    let group = &model.groups[number];
    let own = group
        .seen
        .iter()
        .flatten()
        .filter(|pred| matches!(model.form.meanings[pred.0], Meaning::Atom(..)));
    let classes = model.cells.iter().map(|cell| {
        let degrees = [0, 1].map(|end| cell.ports(number, end).map(|port| port.1).sum::<u64>());
        (own.clone().map(|pred| cell.truths[pred.0]).collect_vec(), degrees)
    });
    let classes = classes.collect_vec();
    classes
        .iter()
        .unique()
        .map(|class| classes.iter().map(|other| f64::from(other == class)).collect())
        .collect()
}

//! The edges that arrive at an element, such as the children of a person under `mother`.
//!
//! No cell fixes how many there are. Each other element sends one with a probability of order 1/N, so
//! those of each kind have a Poisson distribution, and the kinds are independent.

use std::collections::BTreeMap;

use itertools::Itertools;
use worlds_base::Meter;
use worlds_language::{Formula, Pred};

use super::extension::{Law, Scene};
use super::typical::Readings;
use crate::halt::Attempt;
use crate::logic::Meaning;
use crate::tuning::MAX_DEGREE;

/// The mean number of unnamed neighbours of each kind. A kind says which of some bodies they satisfy.
pub type Rates = BTreeMap<Vec<bool>, Readings>;

impl<'a> Law<'a> {
    /// The count and the formula of a predicate that says "at least so many others are related to me thus".
    pub fn row(self, pred: Pred) -> Option<(u64, &'a Formula)> {
        let Meaning::AtLeast(count, body) = self.form.meanings[pred.0] else { return None };
        let body = &self.form.bodies[body];
        ((body.arity, body.bound) == (1, 1) && count <= MAX_DEGREE)
            .then_some((count, &body.formula))
    }

    /// The rates for some rows of an element in this cell, if nothing but arrivals can satisfy them.
    pub fn arrivals(self, rows: &[Pred], cell: usize, meter: &mut Meter) -> Attempt<Option<Rates>> {
        let (model, mut rates) = (self.typical.model(), Rates::new());
        let alone = Scene { cells: vec![cell], settings: Vec::new() };
        // A second edge between the same two elements costs a further factor of N.
        for found in self.extensions(rows, &[0, 1], &alone, meter)?.iter().filter(|it| it.edges < 2)
        {
            let bodies = rows.iter().filter_map(|&pred| self.row(pred));
            let truths = bodies.map(|(_, body)| self.truth(body, &[0, 1], &found.scene, meter));
            let Some(kind) = truths.collect::<Result<Option<Vec<bool>>, _>>()? else {
                return Ok(None);
            };
            if !kind.contains(&true) {
                continue;
            }
            let uses_port = found.scene.settings.iter().any(|((group, elements), bits)| {
                let cells =
                    elements.iter().map(|&element| found.scene.cells[element]).collect_vec();
                let entry = model.settings(*group, &cells).1.iter().find(|it| it.bits == *bits);
                let slot = elements.iter().position(|&element| element == 0);
                entry.zip(slot).is_some_and(|(entry, slot)| {
                    let port = (*group, model.groups[*group].end(slot), entry.bodies[slot]);
                    model.cells[cell].degrees.contains_key(&port)
                })
            });
            if found.edges == 0 || uses_port {
                return Ok(None);
            }
            let rate = rates.entry(kind).or_default();
            *rate = std::array::from_fn(|i| rate[i] + found.chance[i]);
        }
        Ok(Some(rates))
    }
}

/// The Poisson probability of each count below `most`, and then of all the others together.
pub fn poisson(rate: f64, most: u64) -> Vec<f64> {
    let next =
        |&(count, chance): &(u64, f64)| Some((count + 1, chance * rate / (count + 1) as f64));
    let mut terms = std::iter::successors(Some((0, (-rate).exp())), next).map(|term| term.1);
    let mut chances = terms.by_ref().take(most as usize).collect_vec();
    let head: f64 = chances.iter().sum();
    // A small tail is summed, since subtraction would lose its digits.
    chances.push(if head < 0.5 { 1.0 - head } else { terms.take(100 + most as usize).sum() });
    chances
}

//! The questions put to one part of a knowledge base, taken through each method in turn.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use worlds_base::{Budget, Error};

use super::{Basis, Limit, Verdict, direct};
use worlds_method::Part;
use worlds_method::wording::{lines, quote, stopped};

/// How far outside proved bounds an answer may lie through rounding alone.
const ROUNDING: f64 = 1e-6;

/// Why direct inference says nothing.
pub const NO_CLASS: &str = "no statistic has a class that holds all that is known of these \
                            individuals, or one that they inherit from";

pub struct Inquiry {
    /// Its queries are the questions.
    pub part: Part,
    /// One for each question. Those that are still open are unknown, with proved bounds.
    pub answers: Vec<Limit>,
    /// The statements of the whole theory that each answer rests on.
    pub used: Vec<Rc<BTreeSet<usize>>>,
}

impl Inquiry {
    pub fn new(part: Part) -> Self {
        let open = |query| Limit { notes: Vec::new(), ..Limit::unknown(query, "") };
        let answers = part.theory.queries.iter().map(open).collect_vec();
        Inquiry { used: answers.iter().map(|_| Rc::default()).collect(), answers, part }
    }

    /// The questions that have no verdict yet.
    pub fn open(&self) -> Vec<usize> {
        self.answers.iter().positions(|answer| answer.verdict == Verdict::Unknown).collect()
    }

    /// Applies direct inference, giving each question so many steps.
    pub fn infer(&mut self, steps: u64, budget: &Budget) {
        let Part { theory, options, origin } = &self.part;
        for (i, bounds) in direct::solve(theory, options, steps, budget).into_iter().enumerate() {
            let direct::Bounds { interval, support } = bounds;
            let answer = &mut self.answers[i];
            let [lower, upper] = [&interval.lower, &interval.upper].map(|end| end.to_f64().value());
            if interval.lower > interval.upper {
                *answer = Limit::inconsistent(&theory.queries[i]);
            } else if interval.is_settled() {
                *answer = Limit::value(&theory.queries[i], Basis::DirectInference, lower);
            } else {
                (answer.lower, answer.upper) = (Some(lower), Some(upper));
            }
            answer.explanation = support.steps;
            if answer.explanation.is_empty() && interval.is_settled() {
                let (query, truth) = (quote(&theory.queries[i].formula, theory), lower == 1.0);
                answer.explanation.push(match support.statements.is_empty() {
                    true => format!("{query} is {truth} in every world."),
                    false => {
                        let place = lines(theory, support.statements.iter().copied());
                        format!("{query} is {truth} in every world of {place}.")
                    }
                });
            }
            self.used[i] = Rc::new(support.statements.iter().map(|&claim| origin[claim]).collect());
        }
    }

    /// Puts the open questions to a method, which may decline any of them.
    pub fn consult(
        &mut self,
        method: impl FnOnce(&Part) -> Result<Vec<Option<Limit>>, Error>,
    ) -> Result<(), Error> {
        let open = self.open();
        if open.is_empty() {
            return Ok(());
        }
        let all = (0..self.part.origin.len()).collect_vec();
        let everything = Rc::new(self.part.origin.iter().copied().collect());
        let queries = open.iter().map(|&i| self.part.theory.queries[i].clone()).collect();
        for (i, found) in open.into_iter().zip(method(&self.part.select(&all, queries))?) {
            if let Some(found) = found {
                self.answers[i] = refine(&self.answers[i], found);
                self.used[i] = Rc::clone(&everything);
            }
        }
        Ok(())
    }

    /// Records why direct inference, the only method asked for, left questions open.
    pub fn close(&mut self, budget: &Budget) {
        if let Err(stop) = budget.check() {
            return self.excuse("Direct inference", &stop.into());
        }
        for i in self.open() {
            let note = match self.answers[i].says_nothing() {
                true => format!("Direct inference does not apply: {NO_CLASS}."),
                false => "Direct inference proves these bounds, but no one value.".to_owned(),
            };
            self.answers[i].notes.push(note);
        }
    }

    /// Records, on each open question, why a method gave nothing.
    pub fn excuse(&mut self, method: &str, error: &Error) {
        let note = match error {
            Error::Stopped(stop) => stopped(method, *stop),
            Error::Input(diagnostic)
            | Error::DoesNotApply(diagnostic)
            | Error::TooLarge(diagnostic) => {
                format!("{method} does not apply: {}.", diagnostic.message)
            }
            Error::Io(error) => format!("{method} failed: {error}."),
        };
        for i in self.open() {
            if !self.answers[i].notes.contains(&note) {
                self.answers[i].notes.push(note.clone());
            }
        }
    }
}

/// What a later method `found`, held within the bounds that were proved `before`.
fn refine(before: &Limit, mut found: Limit) -> Limit {
    let (Some(least), Some(most), Some(lower), Some(upper)) =
        (before.lower, before.upper, found.lower, found.upper)
    else {
        return found;
    };
    if lower > most + ROUNDING || upper < least - ROUNDING {
        let mut kept = before.clone();
        let estimate = format!("An estimate of {lower:.4} to {upper:.4}");
        kept.notes.push(format!("{estimate} was set aside: it is outside the proved bounds."));
        return kept;
    }
    for value in [&mut found.lower, &mut found.upper, &mut found.estimate].into_iter().flatten() {
        *value = value.clamp(least, most);
    }
    if matches!(found.basis, None | Some(Basis::Extrapolation)) {
        found.explanation.splice(..0, before.explanation.iter().cloned());
    }
    if found.verdict == Verdict::Unknown {
        found.notes = before.notes.iter().chain(&found.notes).unique().cloned().collect();
        found.consistency = found.consistency.min(before.consistency);
    }
    found
}

//! All that can be said of a space, as plain data: its properties, and the answers to its questions.

use itertools::Itertools;
use serde::{Serialize, Serializer};
use worlds_base::{Budget, Error};

use super::{Reply, Space};
use crate::check::{Check, Checker, Property};
use crate::measure::{Event, Measure, Order};

/// What was found about a [`Space`]. It serialises as the JSON that the manual describes.
#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    /// The kind of measure, as the file names it.
    pub measure: String,
    /// The names of the worlds.
    pub worlds: Vec<String>,
    /// Why nothing was checked or answered, if the measure rests on a limit that is undecided.
    pub undecided: Option<String>,
    /// Every property, with those of one topic together.
    pub properties: Vec<CheckedProperty>,
    /// The file's questions, in its order.
    pub answers: Vec<AnsweredQuestion>,
    /// Sentences that qualify the results.
    pub notes: Vec<String>,
}

/// A property, and whether the measure has it.
#[derive(Clone, Debug, Serialize)]
pub struct CheckedProperty {
    /// Its [name](Property::name), such as `A3`.
    pub property: &'static str,
    /// Its [topic](Property::topic), such as `defaults`.
    pub topic: &'static str,
    /// Its [meaning](Property::meaning) in a few plain words.
    pub meaning: &'static str,
    /// Its [statement](Property::statement), in the letters of the counterexample.
    pub statement: &'static str,
    /// It is `None` if the property was not checked.
    pub holds: Option<bool>,
    /// If it fails, each letter of the statement with its event, as in `("A", "{bus, train}")`.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    pub counterexample: Vec<(&'static str, String)>,
    /// Why it was not checked, as a clause in lower case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A question of the file, with its answer.
#[derive(Clone, Debug, Serialize)]
pub struct AnsweredQuestion {
    /// Its key in the table `[ask]`.
    pub ask: String,
    /// Its text.
    pub question: String,
    /// It is `None` if the measure is undecided.
    pub answer: Option<Reply>,
}

fn as_map<S: Serializer>(pairs: &[(&str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl Space {
    /// Checks every property, and answers the file's questions.
    pub fn survey(&self, budget: &Budget) -> Result<Survey, Error> {
        let measure = self.measure.as_deref().ok();
        let checks =
            measure.map(|measure| check_all(measure, Property::ALL, budget)).transpose()?;
        let checked = |(&property, check): (&Property, Check)| {
            let (holds, counterexample, reason) = match check {
                Check::Holds => (Some(true), Vec::new(), None),
                Check::Fails(found) => (Some(false), self.names.show_all(&found), None),
                Check::Refused(reason) => (None, Vec::new(), Some(reason)),
            };
            let (topic, meaning) = (property.topic(), property.meaning());
            let (property, statement) = (property.name(), property.statement());
            CheckedProperty { property, topic, meaning, statement, holds, counterexample, reason }
        };
        let answers = self.questions.iter().map(|(ask, text, question)| AnsweredQuestion {
            ask: ask.clone(),
            question: text.clone(),
            answer: measure.map(|measure| question.reply(measure, &self.names)),
        });
        Ok(Survey {
            measure: self.kind.clone(),
            worlds: self.names.worlds.clone(),
            undecided: self.why_undecided(),
            properties: Property::ALL.iter().zip(checks.unwrap_or_default()).map(checked).collect(),
            answers: answers.collect(),
            notes: self.notes.clone(),
        })
    }

    pub(super) fn why_undecided(&self) -> Option<String> {
        let open = self.measure.as_ref().err()?;
        let sentence = format!(
            "The order is undecided, so nothing is checked, answered or drawn. It is open whether \
             the belief in {} is 0, given {}.",
            self.names.worlds[open.world],
            self.names.show(open.condition)
        );
        Some([&sentence].into_iter().chain(&open.notes).join(" "))
    }
}

/// Checks each of `properties` of a measure that a [`Space`] gave.
pub(super) fn check_all(
    measure: &dyn Measure,
    properties: &[Property],
    budget: &Budget,
) -> Result<Vec<Check>, Error> {
    // Formal fractions depend on the order alone, which is far quicker to consult as a table.
    let is_formal = measure.value_given(Event::EMPTY.given(Event::EMPTY)).is_none();
    let table = is_formal.then(|| Order::of(measure).ok()).flatten();
    let checker = Checker::new(table.as_ref().map_or(measure, |table| table));
    let check = |&property: &Property| {
        budget.report(format!("checking {}", property.name()));
        Ok(budget.check().map(|()| checker.check(property))?)
    };
    properties.iter().map(check).collect()
}

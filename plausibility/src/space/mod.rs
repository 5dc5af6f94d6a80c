//! A plausibility space with named worlds and events, and questions about it, from a TOML file.

mod ask;
mod hasse;
mod kinds;
mod knowledge;
mod names;
pub mod random_worlds;
mod survey;
#[cfg(test)]
pub(crate) mod tests;
mod text;

use itertools::Itertools;
use worlds_base::fields::Fields;
use worlds_base::{Budget, Diagnostic, Error, Source};

use crate::measure::{Dual, Event, MAX_WORLDS, Measure, Minimal, PossibilityRule, limit_size};
use ask::Ask;
pub use ask::Reply;
use knowledge::Knowledge;
pub use names::Names;
use random_worlds::Undecided;
pub use survey::{AnsweredQuestion, CheckedProperty, Survey};
use text::Text;

/// What a file describes.
pub struct Space {
    /// The kind of measure, as the file names it.
    pub kind: String,
    /// The worlds and events.
    pub names: Names,
    /// The measure, unless it rests on a limit that is undecided.
    pub measure: Result<Box<dyn Measure>, Undecided>,
    /// What the file asks: the kind of each question, its text and its meaning.
    questions: Vec<(String, String, Ask)>,
    /// Sentences that qualify the results.
    pub notes: Vec<String>,
}

const COMMON: [&str; 5] = ["measure", "conditioning", "dual", "events", "ask"];

impl Space {
    /// Reads a file. A knowledge base that it names is found relative to it, and then counted.
    pub fn parse(source: &Source, budget: &Budget) -> Result<Space, Error> {
        Fields::read(source, |file| Space::read(source, file, budget))
    }

    fn read(source: &Source, file: Fields, budget: &Budget) -> Result<Space, Error> {
        let kinds = kinds::KINDS.map(|(kind, _)| kind);
        let kind = file.item("measure")?.ok_or_else(|| {
            (file.error("measure", "the file does not say what its `measure` is"))
                .help(format!("the choices are {}", kinds.join(", ")))
        })?;
        let kind = kind.among("measure", &kinds)?;
        let own = kinds::KINDS.iter().filter(|entry| entry.0 == kind).flat_map(|entry| entry.1);
        file.only(&own.chain(&COMMON).copied().collect_vec())?;
        let is_dual = file.flag("dual")? == Some(true);
        let rules: &[&str] = if kind == "possibility" && !is_dual {
            &["minimal", "product", "min"]
        } else {
            &["minimal"]
        };
        let rule =
            file.item("conditioning")?.map(|rule| rule.among("conditioning", rules)).transpose()?;

        let knowledge =
            (kind == "random-worlds").then(|| Knowledge::read(source, file)).transpose()?;
        let mut names =
            knowledge.as_ref().map_or_else(|| worlds(file), |known| Ok(known.names()?))?;
        define_events(file, &mut names)?;
        let questions = questions(file, &names)?;
        let mut notes = Vec::new();
        let measure = match knowledge {
            Some(knowledge) => knowledge.measure(&mut notes, budget)?,
            None => {
                let is_min = rule.as_deref() == Some("min");
                let rule = if is_min { PossibilityRule::Min } else { PossibilityRule::Product };
                Ok(kinds::read(&kind, rule, file, &names)?)
            }
        };
        let measure = measure.map(|measure| -> Box<dyn Measure> {
            match rule.as_deref() {
                _ if is_dual => Box::new(Dual(measure)),
                Some("minimal") => Box::new(Minimal(measure)),
                _ => measure,
            }
        });
        Ok(Space { kind, names, measure, questions, notes })
    }
}

fn worlds(file: Fields) -> Result<Names, Error> {
    let worlds = file.list("worlds")?;
    if worlds.is_empty() {
        let error = file.error("worlds", "a space needs at least one world");
        return Err(error.help("list them, as in `worlds = [\"a\", \"b\"]`").into());
    }
    limit_size(worlds.len(), MAX_WORLDS, "a space")
        .map_err(|e| kinds::placed(e, file, "worlds"))?;
    let mut names = Names::new(worlds.iter().map(|world| world.text.clone()).collect());
    worlds.iter().enumerate().try_for_each(|(i, world)| names.define(world, Event::of(i)))?;
    Ok(names)
}

fn define_events(file: Fields, names: &mut Names) -> Result<(), Diagnostic> {
    for table in file.tables("events")? {
        for name in table.keys() {
            let parts = table.list(&name.text)?;
            let mut parts = parts.iter().map(|part| Text::read(part, names, Text::event));
            let event = parts.fold_ok(Event::EMPTY, |union, part| union | part)?;
            names.define(&name, event)?;
        }
    }
    Ok(())
}

fn questions(file: Fields, names: &Names) -> Result<Vec<(String, String, Ask)>, Diagnostic> {
    let mut questions = Vec::new();
    for table in file.tables("ask")? {
        for kind in table.keys() {
            let kind = kind.among("question", &ask::KINDS)?;
            for item in table.list(&kind)? {
                let question = Text::read(&item, names, |text| Ask::read(&kind, text))?;
                questions.push((kind.clone(), item.text.split_whitespace().join(" "), question));
            }
        }
    }
    Ok(questions)
}

//! The settings of a space that comes from a knowledge base.

use std::path::Path;

use itertools::Itertools;
use worlds_base::fields::{Fields, Item};
use worlds_base::{Budget, Diagnostic, Error, Source};
use worlds_finite::{Tau, describe_setting};
use worlds_language::tuning::MAX_SIZE;
use worlds_language::{KnowledgeBase, Theory, Tolerances};
use worlds_limit as limit;

use super::random_worlds::{self, Undecided, sentence_event};
use super::{Names, kinds};
use crate::measure::Measure;
use crate::tuning::{MAX_SENTENCES, MAX_SENTENCES_IN_LIMIT};

pub struct Knowledge {
    /// Its queries are the sentences.
    theory: Theory,
    /// The name of each sentence.
    labels: Vec<Item>,
    scale: Scale,
    warnings: Vec<String>,
}

enum Scale {
    Size(usize, Tolerances),
    Limit(limit::Options),
}

impl Knowledge {
    pub fn read(source: &Source, file: Fields) -> Result<Self, Diagnostic> {
        let path = file.item("file")?;
        let path = path
            .ok_or_else(|| file.error("file", "this measure needs a `file`: the knowledge base"))?;
        let (size, table) = (file.number("n", MAX_SIZE)?, kinds::table(file, "sentences")?);
        let labels = table.keys();
        let most = if size.is_some() { MAX_SENTENCES } else { MAX_SENTENCES_IN_LIMIT };
        if !(1..=most).contains(&labels.len()) {
            return Err(
                file.error("sentences", format!("this space takes from 1 to {most} sentences"))
            );
        }
        let sentences: Vec<Item> =
            labels.iter().map(|label| table.item(&label.text)).flatten_ok().try_collect()?;
        let texts = sentences.iter().map(|sentence| sentence.text.clone()).collect_vec();

        let folder = Path::new(source.name()).parent().unwrap_or(Path::new(""));
        let text = Source::read(folder.join(&path.text))
            .map_err(|error| if error.span.is_none() { error.at(path.span) } else { error })?;
        // A sentence is parsed apart from the file that it stands in, so its errors are moved there.
        let moved = |error: Diagnostic| {
            let parsed = error.span.as_ref().map(|span| span.source.text());
            match sentences.iter().find(|sentence| Some(sentence.text.as_str()) == parsed) {
                Some(sentence) => error.at(sentence.span.clone()),
                None => error,
            }
        };
        let knowledge = KnowledgeBase::parse(&text, &[], &texts).map_err(moved)?;
        let warnings = knowledge
            .strangers()
            .into_iter()
            .map(|warning| format!("Note that {}.", warning.message))
            .collect();
        let theory = knowledge.theory;

        let tau: Vec<Tau> =
            file.list("tau")?.iter().map(|tau| tau.parse(str::parse)).try_collect()?;
        let at_tau = |error: Diagnostic| {
            error.help.into_iter().fold(file.error("tau", error.message), Diagnostic::help)
        };
        // If every sort has a fixed size, there is no limit to take, and any N gives the same counts.
        let scale = match size.or((!theory.vocabulary.has_open_sort()).then_some(1)) {
            Some(n) => Tau::settings_at(&tau, &theory, n)
                .map_err(at_tau)?
                .into_iter()
                .map(|tau| Scale::Size(n, tau))
                .collect_vec(),
            None => {
                let grid = Tau::grid(&tau, &theory).map_err(at_tau)?.into_iter();
                grid.map(|tau| Scale::Limit(limit::Options { tau, ..Default::default() })).collect()
            }
        };
        let scale = scale.into_iter().exactly_one();
        let scale =
            scale.map_err(|_| file.error("tau", "a space takes one value for each tolerance"))?;
        Ok(Knowledge { theory, labels, scale, warnings })
    }

    /// A world is named by its combination, as in `bird&!flies`, and each sentence names an event.
    pub fn names(&self) -> Result<Names, Diagnostic> {
        let count = self.labels.len();
        let name = |world| {
            let sign = |i| if sentence_event(i, count).has(world) { "" } else { "!" };
            self.labels
                .iter()
                .enumerate()
                .map(|(i, label)| format!("{}{}", sign(i), label.text))
                .join("&")
        };
        let mut names = Names::new((0..1 << count).map(name).collect());
        for (i, label) in self.labels.iter().enumerate() {
            names.define(label, sentence_event(i, count))?;
        }
        Ok(names)
    }

    pub fn measure(
        self,
        notes: &mut Vec<String>,
        budget: &Budget,
    ) -> Result<Result<Box<dyn Measure>, Undecided>, Error> {
        notes.extend(self.warnings);
        match self.scale {
            Scale::Size(n, tau) => {
                let size = self.theory.vocabulary.has_open_sort().then(|| format!("N = {n}"));
                let setting = describe_setting(&self.theory, &tau);
                let setting = (!tau.0.is_empty()).then(|| format!("τ = {setting}"));
                let place = size.into_iter().chain(setting).join(" and ");
                let at = if place.is_empty() { "" } else { " at " };
                notes.push(format!("The measure is the exact share of the worlds{at}{place}."));
                Ok(Ok(Box::new(random_worlds::at_size(&self.theory, n, &tau, budget)?)))
            }
            Scale::Limit(options) => {
                let order = random_worlds::in_the_limit(&self.theory, &options, budget)?;
                notes.push("A ≤ B when the degree of belief in B, given A or B, is 1.".to_owned());
                if order.as_ref().is_ok_and(|order| order.is_estimated) {
                    notes
                        .push("That some beliefs are above 0 is estimated, not proved.".to_owned());
                }
                Ok(order.map(|order| Box::new(order) as _))
            }
        }
    }
}

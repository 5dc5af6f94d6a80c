//! The names of a space's worlds and events.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::fields::Item;
use worlds_base::{Diagnostic, nearest_name};
use worlds_language::text::{in_word, length_while, normal};

use crate::check::{Counterexample, Witness};
use crate::measure::Event;

/// The words of a question, which cannot be names.
pub const KEYWORDS: [&str; 8] = ["all", "none", "not", "and", "or", "vs", "from", "to"];

/// The bytes of the name or keyword at the start of `text`. A hyphen counts unless it starts `->`.
pub fn word_length(text: &str) -> usize {
    let length = length_while(text, |c| in_word(c) || "-'".contains(c));
    length - usize::from(text[..length].ends_with('-') && text[length..].starts_with('>'))
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && word_length(text) == text.len() && !KEYWORDS.contains(&text)
}

/// Worlds and events share one set of names.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// In the order of their bits.
    pub worlds: Vec<String>,
    events: FxHashMap<String, Event>,
}

impl Names {
    pub(super) fn new(worlds: Vec<String>) -> Self {
        Names { worlds, events: FxHashMap::default() }
    }

    pub(super) fn whole(&self) -> Event {
        Event::whole(self.worlds.len())
    }

    pub(super) fn define(&mut self, name: &Item, event: Event) -> Result<(), Diagnostic> {
        let text = normal(&name.text);
        if !is_name(&text) {
            return Err(name.span.error(format!("`{text}` cannot be a name")).help(
                "use letters, digits, `_` and `-`, and none of the words of a question: all, none, \
                 not, and, or, vs, from, to",
            ));
        }
        match self.events.insert(text, event) {
            Some(_) => Err(name.span.error(format!("`{}` is defined twice", name.text))),
            None => Ok(()),
        }
    }

    /// The event of this name, or else the name that was probably meant.
    pub(super) fn get(&self, name: &str) -> Result<Event, Option<&str>> {
        let known = || self.events.keys().map(String::as_str).sorted_unstable();
        self.events.get(name).copied().ok_or_else(|| nearest_name(name, known()))
    }

    /// An event as the set of its worlds.
    pub fn show(&self, event: Event) -> String {
        format!("{{{}}}", event.worlds().map(|world| &self.worlds[world]).join(", "))
    }

    /// Each letter of a counterexample, with its event or its family in brackets.
    pub fn show_all(&self, counterexample: &Counterexample) -> Vec<(&'static str, String)> {
        let show = |witness: &Witness| match witness {
            Witness::Event(event) => self.show(*event),
            Witness::Family(family) => {
                format!("[{}]", family.iter().map(|&e| self.show(e)).join(", "))
            }
        };
        counterexample.0.iter().map(|(letter, witness)| (*letter, show(witness))).collect()
    }
}

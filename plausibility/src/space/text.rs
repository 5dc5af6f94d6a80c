//! Events, relations and questions as they are written inside the strings of a file.

use std::collections::VecDeque;

use unicode_normalization::UnicodeNormalization;
use worlds_base::Diagnostic;
use worlds_base::fields::Item;
use worlds_compiler::limits::MAX_NESTING;

use super::Names;
use crate::measure::{Event, Given};

const KEYWORDS: [&str; 8] = ["all", "none", "not", "and", "or", "vs", "from", "to"];

/// The symbols that are longer than one character or stand for another token.
const SPELLINGS: [(&str, &str); 19] = [
    ("->", "->"),
    ("~>", "->"),
    ("→", "->"),
    ("<=", "<="),
    ("≤", "<="),
    (">=", ">="),
    ("≥", ">="),
    ("!", "not"),
    ("¬", "not"),
    ("&", "and"),
    ("∧", "and"),
    ("∩", "and"),
    ("∨", "or"),
    ("∪", "or"),
    ("∅", "none"),
    ("⊥", "none"),
    ("⊤", "all"),
    ("∣", "|"),
    ("≻", ">"),
];

/// The bytes of the name or keyword at the start of `text`. A hyphen counts unless it starts `->`.
fn word_length(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        !(c.is_alphanumeric() || "_-'".contains(c)) || text[at..].starts_with("->")
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && word_length(text) == text.len() && !KEYWORDS.contains(&text)
}

/// That `low` is at most, or strictly below, `high`.
pub struct Relation {
    pub low: Event,
    pub high: Event,
    pub strict: bool,
}

/// A reader of one string.
pub struct Text<'a> {
    item: &'a Item,
    names: &'a Names,
    tokens: VecDeque<String>,
    depth: usize,
}

impl<'a> Text<'a> {
    /// Reads the whole of `item` with `read`.
    pub fn read<T>(
        item: &'a Item,
        names: &'a Names,
        read: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let text: String = item.text.nfc().collect();
        let (mut rest, mut tokens) = (text.trim(), VecDeque::new());
        while !rest.is_empty() {
            let plain = &rest[..word_length(rest).max(rest.ceil_char_boundary(1))];
            let spelling = SPELLINGS.into_iter().find(|(written, _)| rest.starts_with(written));
            let (written, token) = spelling.unwrap_or((plain, plain));
            tokens.push_back(token.to_owned());
            rest = rest[written.len()..].trim_start();
        }
        let mut text = Text { item, names, tokens, depth: 0 };
        let value = read(&mut text)?;
        if text.tokens.is_empty() { Ok(value) } else { Err(text.unexpected("nothing more")) }
    }

    pub fn sees(&self, token: &str) -> bool {
        self.tokens.front().is_some_and(|next| next == token)
    }

    pub fn take(&mut self, token: &str) -> bool {
        self.tokens.pop_front_if(|next| next == token).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Diagnostic> {
        if self.take(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found = self.tokens.front().map_or("the end".to_owned(), |next| format!("`{next}`"));
        let error = self.item.span.error(format!("expected {wanted}, found {found}"));
        if self.sees("|") {
            error.help("a bar means \"given\"; a union is written `or`")
        } else {
            error
        }
    }

    /// Names joined by `or`, `and` and `not`, with brackets. `{a, b}` is a union too.
    pub fn event(&mut self) -> Result<Event, Diagnostic> {
        if self.depth > MAX_NESTING {
            return Err(self
                .item
                .span
                .error(format!("brackets nest more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let (mut union, mut meet) = (Event::EMPTY, self.factor()?);
        loop {
            if self.take("and") {
                meet = meet & self.factor()?;
            } else if self.take("or") {
                (union, meet) = (union | meet, self.factor()?);
            } else {
                self.depth -= 1;
                return Ok(union | meet);
            }
        }
    }

    fn factor(&mut self) -> Result<Event, Diagnostic> {
        let mut negated = false;
        while self.take("not") {
            negated = !negated;
        }
        let event = if self.take("all") {
            self.names.whole()
        } else if self.take("none") {
            Event::EMPTY
        } else if self.take("(") {
            let inner = self.event()?;
            self.expect(")").map(|()| inner)?
        } else if self.sees("{") {
            self.list("{", "}")?.into_iter().fold(Event::EMPTY, |union, event| union | event)
        } else {
            self.named()?
        };
        Ok(if negated { self.names.whole() - event } else { event })
    }

    fn named(&mut self) -> Result<Event, Diagnostic> {
        let name = self.tokens.pop_front_if(|next| is_name(next));
        let name = name.ok_or_else(|| self.unexpected("an event"))?;
        self.names.get(&name).map_err(|nearest| {
            let error = self.item.span.error(format!("no world or event is named `{name}`"));
            error.help(nearest.map_or("an event is defined before it is used".to_owned(), |near| {
                format!("did you mean `{near}`?")
            }))
        })
    }

    /// Events between two brackets, with commas.
    pub fn list(&mut self, open: &str, close: &str) -> Result<Vec<Event>, Diagnostic> {
        self.expect(open)?;
        let mut events = Vec::new();
        while !self.take(close) {
            if !events.is_empty() && !self.take(",") {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
            events.push(self.event()?);
        }
        Ok(events)
    }

    /// `A` or `A | B`.
    pub fn given(&mut self) -> Result<Given, Diagnostic> {
        let event = self.event()?;
        Ok(event.given(if self.take("|") { self.event()? } else { self.names.whole() }))
    }

    /// A chain such as `A < B = C`.
    pub fn relations(&mut self) -> Result<Vec<Relation>, Diagnostic> {
        let (mut left, mut relations) = (self.event()?, Vec::new());
        while let Some(sign) = ["<", "<=", "=", ">=", ">"].into_iter().find(|sign| self.take(sign))
        {
            let (right, strict) = (self.event()?, !sign.ends_with('='));
            if !sign.starts_with('>') {
                relations.push(Relation { low: left, high: right, strict });
            }
            if !sign.starts_with('<') {
                relations.push(Relation { low: right, high: left, strict });
            }
            left = right;
        }
        if relations.is_empty() {
            Err(self.unexpected("one of < <= = >= >"))
        } else {
            Ok(relations)
        }
    }
}

//! Typed access to a TOML table, with errors that point at the place.

use std::ops::Range;

use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::tuning::MAX_TOML_MEBIBYTES;
use crate::{Diagnostic, Source, Span, nearest_name};

/// A string, number or Boolean of the file, as text.
#[derive(Clone, Debug)]
pub struct Item {
    /// A string without its quotes, or anything else as written.
    pub text: String,
    /// Its place.
    pub span: Span,
}

impl Item {
    /// Reads it with a parser. An error points at the item.
    pub fn parse<T>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        parse(&self.text).map_err(|error| error.at(self.span.clone()))
    }

    /// Requires it to be one of `names`. An error calls it a `what`, as in "unknown engine".
    pub fn among(&self, what: &str, names: &[&str]) -> Result<String, Diagnostic> {
        if names.contains(&self.text.as_str()) {
            return Ok(self.text.clone());
        }
        let help = match nearest_name(&self.text, names.iter().copied()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the choices are {}", names.iter().join(", ")),
        };
        Err(self.span.error(format!("unknown {what} `{}`", self.text)).help(help))
    }
}

/// A table of a TOML file.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    source: &'a Source,
    table: &'a DeTable<'a>,
}

type Value<'a> = Spanned<DeValue<'a>>;

impl<'a> Fields<'a> {
    /// Parses a TOML file, and hands its top table to `read`.
    pub fn read<T, E: From<Diagnostic>>(
        source: &Source,
        read: impl FnOnce(Fields) -> Result<T, E>,
    ) -> Result<T, E> {
        if source.text().len() > MAX_TOML_MEBIBYTES << 20 {
            let message =
                format!("{} is past the limit of {MAX_TOML_MEBIBYTES} MiB", source.name());
            return Err(Diagnostic::new(message).into());
        }
        let spaced;
        let (source, table) = match DeTable::parse(source.text()) {
            // Text pasted from a web page may have no-break spaces, which TOML allows only in
            // strings. A file that is valid as it stands keeps them.
            Err(_) if source.text().contains('\u{a0}') => {
                spaced = Source::new(source.name(), source.text().replace('\u{a0}', " "));
                (&spaced, DeTable::parse(spaced.text()))
            }
            table => (source, table),
        };
        let table = table.map_err(|error| not_toml(source, &error))?;
        read(Fields { source, table: table.get_ref() })
    }

    /// The keys, in the order of the file.
    pub fn keys(&self) -> Vec<Item> {
        let keys = self.table.keys().sorted_by_key(|key| key.span().start);
        keys.map(|key| self.item_at(key.get_ref(), key.span())).collect()
    }

    /// Refuses keys other than these.
    pub fn only(self, names: &[&str]) -> Result<Self, Diagnostic> {
        self.keys().iter().try_for_each(|key| key.among("setting", names).map(drop))?;
        Ok(self)
    }

    /// Whether the table has this key.
    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    /// An error that points at the value of `key`, or else at the start of the table.
    pub fn error(&self, key: &str, message: impl Into<String>) -> Diagnostic {
        let first = || self.keys().first().map_or(0..0, |key| key.span.range.clone());
        self.source.error(self.table.get(key).map_or_else(first, Spanned::span), message)
    }

    /// The one item of `key`, if it is there.
    pub fn item(&self, key: &str) -> Result<Option<Item>, Diagnostic> {
        self.table.get(key).map(|value| self.scalar(value)).transpose()
    }

    /// That item, read with a parser.
    pub fn parse<T>(
        &self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        self.item(key)?.map(|item| item.parse(parse)).transpose()
    }

    /// `true` or `false`.
    pub fn flag(&self, key: &str) -> Result<Option<bool>, Diagnostic> {
        self.parse(key, |text| text.parse().map_err(|_| Diagnostic::new("expected true or false")))
    }

    /// A whole number from 1 to `most`.
    pub fn number(&self, key: &str, most: usize) -> Result<Option<usize>, Diagnostic> {
        self.parse(key, |text| {
            let number = text.parse().ok().filter(|number| (1..=most).contains(number));
            number
                .ok_or_else(|| Diagnostic::new(format!("expected a whole number from 1 to {most}")))
        })
    }

    /// The items of a list. One item needs no brackets, and a missing list is empty.
    pub fn list(&self, key: &str) -> Result<Vec<Item>, Diagnostic> {
        self.values(key).iter().map(|value| self.scalar(value)).collect()
    }

    /// Whether `key` holds a list in brackets.
    pub fn is_list(&self, key: &str) -> bool {
        self.table.get(key).is_some_and(|value| value.get_ref().is_array())
    }

    /// The table `[key]`, or the tables `[[key]]`.
    pub fn tables(&self, key: &str) -> Result<Vec<Fields<'a>>, Diagnostic> {
        let table = |value: &'a Value<'a>| match value.get_ref() {
            DeValue::Table(table) => Ok(Fields { table, ..*self }),
            _ => Err(self.source.error(value.span(), format!("`{key}` must be a table"))),
        };
        self.values(key).iter().map(table).collect()
    }

    fn values(&self, key: &str) -> &'a [Value<'a>] {
        match self.table.get(key) {
            Some(value) => {
                value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list)
            }
            None => &[],
        }
    }

    fn scalar(&self, value: &Value) -> Result<Item, Diagnostic> {
        let text = match value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            _ => return Err(self.source.error(value.span(), "expected one string or number")),
        };
        Ok(self.item_at(&text, value.span()))
    }

    fn item_at(&self, text: &str, range: Range<usize>) -> Item {
        Item { text: text.to_owned(), span: self.source.span(range) }
    }
}

fn not_toml(source: &Source, error: &toml::de::Error) -> Diagnostic {
    let text = source.text();
    let at = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    let error = source.error(at..text.ceil_char_boundary(at + 1), error.message());
    match text[at..].starts_with(',') && text[..at].ends_with(|c: char| c.is_ascii_digit()) {
        true => error.help("write a decimal with a point, not a comma, and a list in brackets"),
        false => error,
    }
}

//! Text to tokens. Line ends are only white space in these formats.

use worlds_base::{Diagnostic, Source, Span};

use crate::formula::Operator;
use crate::text::{length_while, number_length, skip_blanks, unexpected_character};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Forall,
    Exists,
    /// `_{` after `\exists`.
    Subscript,
    Modulo,
    Not,
    And,
    Bar,
    Implies,
    Iff,
    Compare(Operator),
    /// One of `( ) [ ] { } , : . + -`.
    Mark(char),
    End,
}

use Kind::*;

/// A spelling comes before any that is a prefix of it.
const OPERATORS: &[(Kind, &[&str])] = &[
    (Forall, &["\\forall", "∀"]),
    (Exists, &["\\exists", "∃"]),
    (Iff, &["<->", "↔", "⇔"]),
    (Implies, &["->", "→", "⇒"]),
    (Compare(Operator::AtMost), &["<=", "≤"]),
    (Compare(Operator::AtLeast), &[">=", "≥"]),
    (Compare(Operator::Unequal), &["!=", "≠"]),
    (Compare(Operator::Equal), &["="]),
    (Compare(Operator::Less), &["<"]),
    (Compare(Operator::Greater), &[">"]),
    (Not, &["~", "¬"]),
    (And, &["&", "∧"]),
    (Bar, &["|", "∨"]),
    (Mark('-'), &["−", "–"]),
];

/// The tokens of a source, the last of which is `End`.
pub fn tokens(source: &Source) -> Result<Vec<(Kind, Span)>, Diagnostic> {
    let text = source.text();
    let mut tokens = Vec::<(Kind, Span)>::new();
    let mut start = 0;
    loop {
        start = skip_blanks(text, start);
        let rest = &text[start..];
        if rest.is_empty() {
            let end = tokens.last().map_or(0, |(_, span)| span.range.end);
            tokens.push((End, source.span(end..end)));
            return Ok(tokens);
        }
        if rest.starts_with(['\n', '\r']) {
            start += 1;
            continue;
        }
        let before = |back: usize| tokens.len().checked_sub(back).map(|i| tokens[i].0);
        let (kind, length) = if before(1) == Some(Exists) && rest.starts_with("_{") {
            (Subscript, 2)
        } else if before(2) == Some(Subscript) && rest.starts_with("mod") {
            (Modulo, 3)
        } else {
            token(rest).ok_or_else(|| unexpected_character(source, start))?
        };
        if kind == Number {
            crate::text::reject_decimal_comma(source, start..start + length)?;
        }
        tokens.push((kind, source.span(start..start + length)));
        start += length;
    }
}

fn token(rest: &str) -> Option<(Kind, usize)> {
    let number = number_length(rest);
    if number > 0 {
        let trailing_point = rest[number..].starts_with('.') && !rest[..number].contains('.');
        return Some((Number, number + usize::from(trailing_point)));
    }
    let in_name = |c: char| {
        c == '_' || c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)
    };
    let name = length_while(rest, in_name);
    if name > 0 {
        return Some((Name, name));
    }
    let mark = || rest.chars().next().filter(|&c| "()[]{},:.+-".contains(c));
    crate::text::operator(rest, OPERATORS).or_else(|| Some((Mark(mark()?), 1)))
}

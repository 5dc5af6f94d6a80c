//! The tokens of WFOMC's formats, in which a line end is only white space.

use worlds_base::{Diagnostic, Source};

use crate::cursor::{Cursor, Token};
use crate::formula::Operator;
use crate::text::{
    blank_length, in_word, is_blank, length_while, number_length, operator, reject_decimal_comma,
    unexpected_character,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Forall,
    Exists,
    /// The `_` after `\exists`.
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

impl Token for Kind {
    const END: Kind = End;
    const END_NAME: &str = "the end of the file";
}

pub fn tokens(source: &Source) -> Result<Cursor<Kind>, Diagnostic> {
    Cursor::new(source, |start, cursor: &Cursor<Kind>| {
        let rest = &source.text()[start..];
        if let blank @ 1.. = blank_length(rest).max(length_while(rest, is_blank)) {
            return Ok((None, blank));
        }
        // In a subscript, `_` and `mod` are no parts of names, as in `\exists_1mod2`.
        let after_remainder = matches!(
            [3, 2, 1].map(|places| cursor.behind(places)),
            [_, Subscript, Number] | [Subscript, Mark('{'), Number]
        );
        let (kind, length) = if cursor.behind(1) == Exists && rest.starts_with('_') {
            (Subscript, 1)
        } else if after_remainder && rest.starts_with("mod") {
            (Modulo, 3)
        } else {
            token(rest).ok_or_else(|| unexpected_character(source, start))?
        };
        if kind == Number {
            reject_decimal_comma(source, start..start + length)?;
        }
        Ok((Some(kind), length))
    })
}

fn token(rest: &str) -> Option<(Kind, usize)> {
    let number = number_length(rest);
    if number > 0 {
        let trailing_point = rest[number..].starts_with('.') && !rest[..number].contains('.');
        return Some((Number, number + usize::from(trailing_point)));
    }
    let name = length_while(rest, in_word);
    if name > 0 {
        return Some((Name, name));
    }
    let mark = || rest.chars().next().filter(|&c| "()[]{},:.+-".contains(c));
    operator(rest, OPERATORS).or_else(|| Some((Mark(mark()?), 1)))
}

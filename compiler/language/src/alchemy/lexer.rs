//! The tokens of Alchemy's dialect. A statement ends with its line, unless more must follow.

use worlds_base::{Diagnostic, Source};

use crate::cursor::{Cursor, Token};
use crate::model::connectives::Connective::{self, *};
use crate::text::{
    in_word, is_blank, length_while, line_length, number_length, operator, quoted_length,
    unexpected_character,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A word, a text in quotation marks, or `?` and a word.
    Name,
    Number,
    /// `#` and a word, such as `#include`.
    Directive,
    Joins(Connective),
    Not,
    Equal,
    Unequal,
    Ellipsis,
    /// Any other punctuation.
    Mark(char),
    End,
}

use Kind::*;

/// A spelling comes before any that is a prefix of it.
const OPERATORS: &[(Kind, &[&str])] = &[
    (Joins(Iff), &["<=>", "↔", "⇔"]),
    (Joins(Implies), &["=>", "→", "⇒"]),
    (Joins(If), &["<="]),
    (Joins(And), &["^", "∧"]),
    (Joins(Or), &["∨"]),
    (Unequal, &["!=", "=/=", "≠"]),
    (Equal, &["="]),
    (Not, &["!", "¬"]),
    (Ellipsis, &["...", "…"]),
    (Mark('-'), &["−", "–"]),
];

impl Token for Kind {
    const END: Kind = End;
    const END_NAME: &str = "the end of the line";

    fn advice(cursor: &Cursor<Kind>) -> Option<&'static str> {
        Some(match cursor.peek() {
            Mark(':') if cursor.ahead(1) == Mark('-') => {
                "definite clauses (`:-`) are not supported"
            }
            Mark('-') if cursor.ahead(1) == Mark('>') => "implication is written `=>`",
            Mark('&') => "conjunction is written `^`",
            Mark('|') => "disjunction is written `v`, and ProbCog's `|` is not supported",
            Mark('~') => "negation is written `!`",
            Mark('*') if cursor.ahead(1) == Name && cursor.touches(0) => {
                "the template `*P` is supported only in a rule with a weight"
            }
            Name if cursor.text(0) == "in" => "Forclift's subdomains (`x in d`) are not supported",
            Mark('$') => "weight variables (`$`) are not supported",
            Mark('<' | '>' | '+' | '-' | '*' | '/' | '%') | Joins(If) => {
                "built-in arithmetic and comparisons are not supported"
            }
            _ => return None,
        })
    }
}

pub fn tokens(source: &Source) -> Result<Cursor<Kind>, Diagnostic> {
    let mut brackets = 0usize;
    Cursor::new(source, |start, cursor: &Cursor<Kind>| {
        let (rest, previous) = (&source.text()[start..], cursor.behind(1));
        let unclosed =
            |what| source.error(start..start + 1, format!("this {what} is never closed"));
        if rest.starts_with(['\n', '\r']) {
            let goes_on = brackets > 0 || matches!(previous, Joins(_) | Equal | Mark(','));
            return Ok(((!goes_on).then_some(End), 1));
        } else if let blanks @ 1.. = length_while(rest, |c| is_blank(c) && !"\n\r".contains(c)) {
            return Ok((None, blanks));
        } else if rest.starts_with("//") {
            return Ok((None, line_length(rest)));
        } else if let Some(comment) = rest.strip_prefix("/*") {
            return Ok((None, comment.find("*/").ok_or_else(|| unclosed("comment"))? + 4));
        } else if rest.starts_with('"') {
            return Ok((Some(Name), quoted_length(rest).ok_or_else(|| unclosed("quotation"))?));
        }
        let (kind, length) = match previous {
            End => weight(rest).or_else(|| marked_variable(rest, true)),
            Directive => Some((Name, length_while(rest, |c| !is_blank(c)))),
            Number => marked_variable(rest, true),
            Mark('(' | ',') => marked_variable(rest, false).or_else(|| odd_argument(rest)),
            _ => marked_variable(rest, false),
        }
        .or_else(|| token(rest, brackets > 0))
        .ok_or_else(|| unexpected_character(source, start))?;
        match kind {
            Mark('(' | '[' | '{') => brackets += 1,
            Mark(')' | ']' | '}') => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        // The word `v` is the connective where it follows an operand, and otherwise a name.
        let follows_operand = match previous {
            Name => {
                !is_quantifier(source.text()[..start].trim_end().rsplit(|c| !in_word(c)).next())
            }
            Number => cursor.behind(2) == Equal || cursor.behind(2) == Unequal,
            _ => matches!(previous, Mark(')' | ']')),
        };
        Ok((Some(if follows_operand && &rest[..length] == "v" { Joins(Or) } else { kind }), length))
    })
}

/// Whether a word is `FORALL` or `EXIST`, in any letter case.
pub fn is_quantifier(word: Option<&str>) -> bool {
    word.is_some_and(|word| ["forall", "exist"].iter().any(|it| it.eq_ignore_ascii_case(word)))
}

/// The number that starts a line. It may end in a point, and its rule may follow without a blank.
fn weight(rest: &str) -> Option<(Kind, usize)> {
    let length = Some(number_length(rest)).filter(|&length| length > 0)?;
    let has_last_point = rest[length..].starts_with('.') && !rest[..length].contains('.');
    Some((Number, length + usize::from(has_last_point)))
}

/// A variable as pracmln's second grammar writes it: `?x`. At the start of a line it must be
/// compared with something, since in the evidence `?P` is an atom that is unknown.
fn marked_variable(rest: &str, starts_line: bool) -> Option<(Kind, usize)> {
    let length = 1 + word_length(rest.strip_prefix('?')?, false);
    let is_compared =
        matches!(operator(rest[length..].trim_start(), OPERATORS), Some((Equal | Unequal, _)));
    (length > 1 && (is_compared || !starts_line)).then_some((Name, length))
}

/// A whole argument with a `!` inside it, as in the `ja!_` of a text that
/// pracmln has learnt from. A `!` at its end is the mark of a declaration.
fn odd_argument(rest: &str) -> Option<(Kind, usize)> {
    let word = &rest[..length_while(rest, |c| in_word(c) || "-'’.!".contains(c))];
    let is_whole = rest[word.len()..].starts_with([',', ')']);
    let is_odd = word.contains('!') && word.starts_with(in_word) && word.ends_with(in_word);
    (is_whole && is_odd).then_some((Name, word.len()))
}

/// The length of the word that `text` starts with. In brackets it may have inner points, as in
/// `cup.n.01`, since no rule can end there.
fn word_length(text: &str, is_bracketed: bool) -> usize {
    let (mut length, mut next) = (0, 0);
    while text[next..].starts_with(in_word) {
        length = next + length_while(&text[next..], |c| in_word(c) || "-'’".contains(c));
        next = length + usize::from(is_bracketed && text[length..].starts_with('.'));
    }
    length
}

fn token(rest: &str, is_bracketed: bool) -> Option<(Kind, usize)> {
    let sign = usize::from(is_bracketed && rest.starts_with('-'));
    let (number, name) = (number_length(&rest[sign..]), word_length(rest, is_bracketed));
    if number > 0 && number >= name {
        return Some((Number, sign + number));
    } else if name > 0 {
        return Some((Name, name));
    } else if let Some(directive) = rest.strip_prefix('#') {
        return Some((Directive, 1 + word_length(directive, false)));
    }
    let mark = || rest.chars().next().filter(char::is_ascii_punctuation);
    operator(rest, OPERATORS).or_else(|| Some((Mark(mark()?), 1)))
}

//! The tokens of a `.kb` file. A line end becomes a token only where it ends a statement.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;
use worlds_base::{Diagnostic, Source};

use crate::cursor::Cursor;
use crate::text::{
    blank_length, length_while, number_length, operator, quoted_length, reject_decimal_comma,
    unexpected_character,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    /// The `_name` of a tolerance, straight after its operator.
    Label,
    /// `@LINE:COLUMN`.
    Position,
    Query,
    Distinct,
    Tolerance,
    True,
    False,
    Forall,
    Exists,
    Not,
    And,
    Or,
    Implies,
    Iff,
    Default,
    About,
    AboutAtMost,
    AboutAtLeast,
    Equal,
    Unequal,
    AtMost,
    AtLeast,
    Less,
    Greater,
    MuchLess,
    PlusMinus,
    Plus,
    Minus,
    Times,
    Slash,
    Percent,
    Comma,
    Colon,
    Open,
    Close,
    OpenBrace,
    CloseBrace,
    Given,
    OpenBars,
    /// `||_`.
    CloseBars,
    /// The end of a statement.
    End,
}

use Kind::*;

/// A spelling comes before any that is a prefix of it.
const OPERATORS: &[(Kind, &[&str])] = &[
    (Open, &["("]),
    (Close, &[")"]),
    (Comma, &[","]),
    (Iff, &["<->", "<=>", "↔", "⇔", "⟷", "⟺"]),
    (Implies, &["->", "=>", "→", "⇒", "⟶", "⟹"]),
    (Default, &["~>", "⇝"]),
    (About, &["~=", "≈"]),
    (AboutAtMost, &["<~", "⪯", "≼", "≲"]),
    (AboutAtLeast, &[">~", "⪰", "≽", "≳"]),
    (AtMost, &["<=", "≤", "⩽"]),
    (AtLeast, &[">=", "≥", "⩾"]),
    (Unequal, &["!=", "≠", "=\u{338}"]),
    (MuchLess, &["<<", "≪"]),
    (Equal, &["="]),
    (Less, &["<"]),
    (Greater, &[">"]),
    (Not, &["~", "!", "¬"]),
    (And, &["&", "∧"]),
    (Or, &["∨"]),
    (Forall, &["∀"]),
    (Exists, &["∃"]),
    (True, &["⊤"]),
    (False, &["⊥"]),
    (PlusMinus, &["+-", "±", "+/-", "+−", "+–"]),
    (Plus, &["+"]),
    (Minus, &["-", "−", "–"]),
    (Times, &["*", "×", "·", "⋅", "∗"]),
    (Slash, &["/", "⁄", "∕"]),
    (Percent, &["%"]),
    (Colon, &[":"]),
    (OpenBrace, &["{"]),
    (CloseBrace, &["}"]),
    (OpenBars, &["||", "‖", "∥", "∣∣"]),
    (Given, &["|", "∣"]),
];

const KEYWORDS: &[(&str, Kind)] = &[
    ("query", Query),
    ("distinct", Distinct),
    ("tolerance", Tolerance),
    ("true", True),
    ("false", False),
    ("forall", Forall),
    ("exists", Exists),
    ("not", Not),
    ("and", And),
    ("or", Or),
];

impl Kind {
    pub fn takes_tolerance(self) -> bool {
        matches!(self, Default | About | AboutAtMost | AboutAtLeast)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, About | AboutAtMost | AboutAtLeast)
            || matches!(self, Equal | Unequal | AtMost | AtLeast | Less | Greater)
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Plus | Minus | Times | Slash)
    }

    fn ends_operand(self) -> bool {
        matches!(self, Name | Number | Position | True | False | Percent | Close | CloseBrace)
    }

    fn continues_line(self) -> bool {
        !self.ends_operand() && !matches!(self, Query | Distinct | Tolerance)
    }
}

/// The tokens of a source. Every statement, the last included, closes with one `End`.
pub fn tokens(source: &Source) -> Result<Cursor<Kind>, Diagnostic> {
    let mut depth = 0usize;
    Cursor::new(source, |start, cursor: &Cursor<Kind>| {
        let (rest, previous) = (&source.text()[start..], cursor.behind(1));
        if rest.starts_with(['\n', '\r']) {
            let ends = depth == 0 && !previous.continues_line();
            return Ok((ends.then_some(End), length_while(rest, char::is_whitespace)));
        }
        if let blank @ 1.. = blank_length(rest) {
            return Ok((None, blank));
        }
        let (kind, length) = token(rest, previous).ok_or_else(|| stray(source, start))?;
        match kind {
            Open | OpenBrace | OpenBars => depth += 1,
            Close | CloseBrace | CloseBars => depth = depth.saturating_sub(1),
            _ => {}
        }
        reject_misreadings(source, kind, start..start + length)?;
        Ok((Some(kind), length))
    })
}

fn token(rest: &str, previous: Kind) -> Option<(Kind, usize)> {
    if previous.takes_tolerance()
        && let Some(length) = label(rest)
    {
        return Some((Label, length));
    }
    if let Some(length) = quoted_length(rest) {
        return Some((Name, length));
    }
    let (name, number) = (name_length(rest), number_length(rest));
    if number > 0 && number >= name {
        return Some((Number, number));
    }
    if name > 0 {
        let keyword = KEYWORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(&rest[..name]));
        return Some((keyword.map_or(Name, |&(_, kind)| kind), name));
    }
    if let Some(position) = rest.strip_prefix('@') {
        return Some((Position, 1 + length_while(position, |c| c.is_ascii_digit() || c == ':')));
    }
    // In `|||`, the first bar means "given" and the others open a proportion.
    if previous.ends_operand() && rest.starts_with("|||") {
        return Some((Given, 1));
    }
    let (kind, length) = operator(rest, OPERATORS)?;
    let after = length + blank_length(&rest[length..]);
    if kind == OpenBars && previous.ends_operand() && rest[after..].starts_with('_') {
        return Some((CloseBars, after + 1));
    }
    Some((kind, length))
}

/// Whether `text` reads as one name without quotation marks.
pub fn is_bare_name(text: &str) -> bool {
    !text.starts_with('"') && token(text, Open) == Some((Name, text.len()))
}

fn name_length(text: &str) -> usize {
    let in_name = |(i, c): (usize, char)| match c {
        '-' | '‐' | '‑' => i > 0 && text[i + c.len_utf8()..].starts_with(char::is_alphabetic),
        '\'' | '’' | '′' => i > 0,
        _ => c == '_' || c.is_alphanumeric() || (i > 0 && is_combining_mark(c)),
    };
    text.char_indices().find(|&next| !in_name(next)).map_or(text.len(), |(i, _)| i)
}

/// The length of `_name`, `_{name}` or a run of subscript digits.
fn label(text: &str) -> Option<usize> {
    if let Some(inner) = text.strip_prefix("_{") {
        let length = name_length(inner);
        return (length > 0 && inner[length..].starts_with('}')).then_some(length + 3);
    }
    let length = match text.strip_prefix('_') {
        Some(name) => Some(name_length(name)).filter(|&length| length > 0)? + 1,
        None => length_while(text, |c| ('₀'..='₉').contains(&c)),
    };
    (length > 0).then_some(length)
}

/// Refuses a token whose next characters show that something else was meant.
fn reject_misreadings(source: &Source, kind: Kind, range: Range<usize>) -> Result<(), Diagnostic> {
    let (this, next) = (&source.text()[range.clone()], &source.text()[range.end..]);
    match kind {
        Number => reject_decimal_comma(source, range),
        Label if next.starts_with('.') => Err(source
            .error(range, "the name of this tolerance runs into a number")
            .help("put a space after the name")),
        And | Equal if matches!(this, "&" | "=") && next.starts_with(this) => Err(source
            .error(range.start..range.end + 1, format!("`{this}{this}` is not an operator"))
            .help(format!("write `{this}`"))),
        _ => Ok(()),
    }
}

fn stray(source: &Source, start: usize) -> Diagnostic {
    let error = unexpected_character(source, start);
    match source.text()[start..].chars().next() {
        Some('.') => error.help("a statement needs no full stop, and a quantifier takes a colon"),
        Some('∈') => error.help("a variable gets its sort as in `forall x in Person`"),
        Some(';') => error.help("write one statement a line, with nothing after it"),
        Some('[' | ']') => error.help("group with round brackets"),
        Some('"') => source.error(start..start + 1, "this quotation is never closed"),
        Some('\'' | '“' | '‘') => {
            error.help("a name is quoted with straight double marks: \"Ann Lee\"")
        }
        Some('\\') => error.help("write `forall`, `exists`, `and` and `or` without a backslash"),
        _ => error,
    }
}

//! What the lexers of all our formats share.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use worlds_base::{Diagnostic, Source, Span};

/// Whether this is white space, or a character of no width that comes with pasted text.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// Whether every format allows this inside a name.
pub fn in_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c)
}

/// The length of the first line of `text`, without its end.
pub fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// The length of the blanks and the `#` comment that `text` starts with, up to the end of the line.
pub(crate) fn blank_length(text: &str) -> usize {
    let blanks = length_while(text, |c| is_blank(c) && !matches!(c, '\n' | '\r'));
    blanks + if text[blanks..].starts_with('#') { line_length(&text[blanks..]) } else { 0 }
}

/// The error for a character that starts no token.
pub(crate) fn unexpected_character(source: &Source, start: usize) -> Diagnostic {
    let character = source.text()[start..].chars().next().unwrap_or_default();
    let shown = match character.is_ascii_graphic() {
        true => character.to_string(),
        false => character.escape_debug().to_string(),
    };
    source.error(start..start + character.len_utf8(), format!("unexpected character `{shown}`"))
}

/// The length of the longest prefix whose characters are all accepted.
pub fn length_while(text: &str, accept: impl Fn(char) -> bool) -> usize {
    text.find(|c| !accept(c)).unwrap_or(text.len())
}

/// The length of the unsigned decimal that `text` starts with, or 0.
pub(crate) fn number_length(text: &str) -> usize {
    let digits = |from: usize| length_while(&text[from..], |c| c.is_ascii_digit());
    let mut length = digits(0);
    if text[length..].starts_with('.') && digits(length + 1) > 0 {
        length += 1 + digits(length + 1);
    }
    if length > 0 && text[length..].starts_with(['e', 'E']) {
        let exponent = length + 1 + usize::from(text[length + 1..].starts_with(['+', '-']));
        if digits(exponent) > 0 {
            length = exponent + digits(exponent);
        }
    }
    length
}

/// The first operator of the table that `text` starts with, and its length.
pub fn operator<K: Copy>(text: &str, table: &[(K, &[&str])]) -> Option<(K, usize)> {
    table.iter().find_map(|&(kind, spellings)| {
        Some((kind, spellings.iter().find(|&spelling| text.starts_with(spelling))?.len()))
    })
}

/// Fails if the number at `range` goes on with a comma and more digits.
pub(crate) fn reject_decimal_comma(source: &Source, range: Range<usize>) -> Result<(), Diagnostic> {
    let (before, next) = (&source.text()[range.clone()], &source.text()[range.end..]);
    let next = next.strip_prefix(',').unwrap_or_default();
    let after = &next[..length_while(next, |c| c.is_ascii_digit())];
    if after.is_empty() {
        return Ok(());
    }
    Err(source
        .error(range.start..range.end + 1 + after.len(), "this number has a comma in it")
        .help(format!("write `{before}.{after}` for a decimal, or `{before}{after}`")))
}

/// The text of a statement on one line, without its comments.
pub fn one_line(text: &str) -> String {
    let (mut line, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => line_length(rest),
            _ => quoted_length(rest).unwrap_or(first.len_utf8()),
        };
        if first != '#' && !first.is_whitespace() {
            line += &rest[..length];
        } else if !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
        rest = &rest[length..];
    }
    line.trim_end().to_owned()
}

/// The length of the name in quotation marks that `text` starts with, if it is closed on its line.
/// Inside it, two marks stand for one.
pub(crate) fn quoted_length(text: &str) -> Option<usize> {
    let mut rest = text;
    while let Some(inner) = rest.strip_prefix('"') {
        rest = inner[inner.find(['"', '\n', '\r'])?..].strip_prefix('"')?;
    }
    Some(text.len() - rest.len()).filter(|&length| length > 0)
}

/// `name` in quotation marks. It must stay on one line, so a line end becomes its visible symbol.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace('\n', "␊").replace('\r', "␍"))
}

/// The text that a name stands for, with or without quotation marks.
pub fn unquoted(name: &str) -> String {
    match name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\"").replace('␊', "\n").replace('␍', "\r"),
        None => name.to_owned(),
    }
}

/// Whether a bare name in a `.kb` file is a variable.
pub(crate) fn is_variable(name: &str) -> bool {
    name.starts_with(char::is_lowercase)
}

/// `name` with its first letter in upper case, which makes a variable a constant, or starts a sentence.
pub fn capitalised(name: impl ToString) -> String {
    let name = name.to_string();
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

/// The [`normal`] form of the name at `span`, by which names are compared.
pub(crate) fn normal_name(span: &Span) -> String {
    normal(span.text())
}

/// `text` with one spelling for each accent, prime and hyphen, which can be typed in several ways.
pub fn normal(text: &str) -> String {
    let plain = |c| match c {
        '’' | '′' => '\'',
        '‐' | '‑' => '-',
        other => other,
    };
    if text.is_ascii() { text.to_owned() } else { text.nfc().map(plain).collect() }
}

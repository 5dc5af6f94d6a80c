//! What the lexers of all our formats share.

use worlds_base::{Diagnostic, Source};

/// The first offset from `start` that is not in a blank or a `#` comment. Line ends are neither.
pub fn skip_blanks(text: &str, start: usize) -> usize {
    let is_end = |c| matches!(c, '\n' | '\r');
    let invisible = |c| matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}');
    let rest =
        text[start..].trim_start_matches(|c: char| c.is_whitespace() && !is_end(c) || invisible(c));
    let comment = if rest.starts_with('#') { rest.find(is_end).unwrap_or(rest.len()) } else { 0 };
    text.len() - rest.len() + comment
}

/// The error for a character that starts no token.
pub fn unexpected_character(source: &Source, start: usize) -> Diagnostic {
    let character = source.text()[start..].chars().next().unwrap_or_default();
    let error = source.error(
        start..start + character.len_utf8(),
        format!("unexpected character `{}`", character.escape_debug()),
    );
    if character == '\0' {
        error.help("the file is not UTF-8 text: save it as that")
    } else {
        error
    }
}

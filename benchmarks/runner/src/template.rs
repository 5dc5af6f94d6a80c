//! Commands with placeholders. No shell sees them, and what is filled in never splits a word.

use worlds_base::{Diagnostic, Remedy};

/// Splits a command into words, with a shell's quotes and none of its expansions.
pub(crate) fn split(command: &str) -> Result<Vec<String>, Diagnostic> {
    let words = shlex::split(&command.replace('\u{a0}', " "));
    let words = words.ok_or_else(|| Diagnostic::new("a quote in this command is never closed"))?;
    match words.iter().find(|word| ["|", "<", ">", ">>", "&&", "2>&1"].contains(&word.as_str())) {
        Some(word) => {
            Err(Diagnostic::new(format!("commands run without a shell: put `{word}` in a script")))
        }
        None => Ok(words),
    }
}

/// Replaces each `{name}` that `value` knows, in one pass. Other braces stay.
pub(crate) fn fill(text: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((value(name)?, rest))) {
            Some((value, rest)) => filled.extend([&value, rest]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

/// Each `{name}` in the text.
pub(crate) fn names(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0));
    names.filter(|name| {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    })
}

/// The remedy for text that still holds a `{name}`.
pub(crate) fn unset(text: &str) -> Option<Remedy> {
    names(text).next().map(|name| Remedy::SetVariable(name.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_filled_in_is_not_read_again() {
        let value = |name: &str| match name {
            "" => Some("a {n}.cnf".to_owned()),
            "n" => Some("3".to_owned()),
            _ => None,
        };
        assert_eq!(fill("-i={} {{n}} ${x} {", value), "-i=a {n}.cnf {3} ${x} {");
    }

    #[test]
    fn shell_syntax_is_refused() {
        assert_eq!(split("'my tool' -x {}").unwrap(), ["my tool", "-x", "{}"]);
        assert!(split("tool {} | tail").unwrap_err().message.contains("without a shell"));
        assert!(split("tool 'x").is_err());
    }
}

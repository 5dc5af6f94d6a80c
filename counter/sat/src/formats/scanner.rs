//! A scanner that reads words and integers line by line, without copying the text.

use worlds_base::{Budget, Diagnostic, Source, Stop};

use crate::tuning::{BYTES_PER_CHECK, MAX_VARIABLES};
use crate::{Lit, Var};

/// A place in a text. Only [`Scanner::next_line`] moves it to another line.
#[derive(Clone)]
pub(super) struct Scanner<'a> {
    source: &'a Source,
    text: &'a str,
    at: usize,
    /// Where the latest word or integer began.
    start: usize,
    /// Where the budget is next looked at.
    checkpoint: usize,
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}' | '\u{1a}')
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a Source) -> Self {
        Scanner { source, text: source.text(), at: 0, start: 0, checkpoint: BYTES_PER_CHECK }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    #[inline]
    pub fn check(&mut self, budget: &Budget) -> Result<(), Stop> {
        if self.at < self.checkpoint {
            return Ok(());
        }
        self.checkpoint = self.at + BYTES_PER_CHECK;
        budget.check()
    }

    /// The first byte of the line's next word.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' => self.at += 1,
                b'\n' | b'\r' => return None,
                byte @ b'!'..=b'~' => return Some(byte),
                byte => match self.text[self.at..].chars().next() {
                    Some(blank) if is_blank(blank) => self.at += blank.len_utf8(),
                    _ => return Some(byte),
                },
            }
        }
    }

    /// Moves to the next word, on this line or a later one, and says whether there is one.
    #[inline]
    pub fn next_line(&mut self) -> bool {
        while self.peek().is_none() {
            if self.at == self.text.len() {
                return false;
            }
            self.at += 1;
        }
        true
    }

    pub fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at +=
            rest.iter().position(|&byte| byte == b'\n' || byte == b'\r').unwrap_or(rest.len());
    }

    /// The longest run of the line's next characters that are `wanted` and not blank.
    pub fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.peek();
        let rest = &self.text[self.at..];
        let length = rest.find(|c| is_blank(c) || !wanted(c)).unwrap_or(rest.len());
        (self.start, self.at) = (self.at, self.at + length);
        &rest[..length]
    }

    /// Moves past `prefix` if it comes next.
    pub fn eat(&mut self, prefix: &str) -> bool {
        let found = self.peek().is_some() && self.text[self.at..].starts_with(prefix);
        if found {
            (self.start, self.at) = (self.at, self.at + prefix.len());
        }
        found
    }

    /// The line's next word.
    pub fn word(&mut self) -> Option<&'a str> {
        Some(self.take(|_| true)).filter(|word| !word.is_empty())
    }

    /// The line's next word, which must be an integer. `what` names it in the error.
    #[inline]
    pub fn integer(&mut self, what: &str) -> Result<i64, Diagnostic> {
        let negative = self.peek() == Some(b'-');
        let bytes = self.text.as_bytes();
        let first = self.at + usize::from(negative);
        let (mut end, mut value) = (first, 0i64);
        while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            end += 1;
        }
        if !(1..=18).contains(&(end - first)) || !bytes.get(end).is_none_or(u8::is_ascii_whitespace)
        {
            return self.unusual_integer(what);
        }
        (self.start, self.at) = (self.at, end);
        Ok(if negative { -value } else { value })
    }

    #[cold]
    fn unusual_integer(&mut self, what: &str) -> Result<i64, Diagnostic> {
        let word = self.take(|_| true);
        word.replace('−', "-").parse().map_err(|_| self.expected(what))
    }

    /// The line's next word, which must be an integer from 0 up.
    #[inline]
    pub fn natural(&mut self, what: &str) -> Result<usize, Diagnostic> {
        usize::try_from(self.integer(what)?).map_err(|_| self.expected(what))
    }

    /// The line's next word, as a number of variables within the limit.
    pub fn variable_count(&mut self) -> Result<usize, Diagnostic> {
        let count = self.natural("the number of variables")?;
        if count > MAX_VARIABLES {
            Err(self.unknown_variable(count, MAX_VARIABLES))
        } else {
            Ok(count)
        }
    }

    /// The line's next word, as a literal over `variables` variables, or `None` for 0.
    #[inline]
    pub fn literal(&mut self, variables: usize) -> Result<Option<Lit>, Diagnostic> {
        let number = self.integer("a literal")?;
        match number.unsigned_abs() as usize {
            0 => Ok(None),
            var if var <= variables => Ok(Some(Var::new(var - 1).lit(number > 0))),
            var => Err(self.unknown_variable(var, variables)),
        }
    }

    /// The error for the latest word being a variable past the last one.
    #[cold]
    pub fn unknown_variable(&self, var: usize, variables: usize) -> Diagnostic {
        if var > MAX_VARIABLES {
            return self.error(format!("{var} is past the limit of {MAX_VARIABLES} variables"));
        }
        self.error(format!("variable {var} is above the {variables} that were declared")).help(
            "correct the number of variables: each one that nothing mentions doubles the count",
        )
    }

    /// Fails if the line has another word.
    #[inline]
    pub fn end_of_line(&mut self) -> Result<(), Diagnostic> {
        if self.peek().is_none() { Ok(()) } else { Err(self.expected_next("the end of the line")) }
    }

    /// An error at the latest word.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.start..self.at.max(self.start), message)
    }

    /// The error for the latest word not being `what`.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = &self.text[self.start..self.at];
        let found = &found[..found.floor_char_boundary(40)];
        match found {
            "" => self.error(format!("expected {what}, but the line ends")),
            _ => self.error(format!("expected {what}, found `{}`", found.escape_debug())),
        }
    }

    /// The error for the next word not being `what`.
    #[cold]
    pub fn expected_next(&mut self, what: &str) -> Diagnostic {
        self.word();
        self.expected(what)
    }
}

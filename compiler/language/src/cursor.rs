//! The tokens of a source and a position in them. Every recursive-descent reader uses it, and so
//! keeps to the same limits on tokens and nesting.

use std::ops::Range;

use worlds_base::{Diagnostic, Source, Span};

use crate::tuning::{MAX_NESTING, MAX_TOKENS};

/// What a reader has read, or the first error in its input.
pub type Parsed<T> = Result<T, Diagnostic>;

/// The kinds of token of one format.
pub trait Token: Copy + PartialEq {
    /// The token that comes last, and that a format may also put after each statement. It has no
    /// text, and two of them in a row count as one.
    const END: Self;
    /// What an error calls [`Token::END`].
    const END_NAME: &str;

    /// The likely fix when the next token of `cursor` is out of place.
    fn advice(_cursor: &Cursor<Self>) -> Option<&'static str> {
        None
    }
}

/// A position in the tokens of one source.
pub struct Cursor<K> {
    source: Source,
    tokens: Vec<(K, Range<usize>)>,
    /// The index of the next token.
    pub position: usize,
    depth: usize,
}

impl<K: Token> Cursor<K> {
    /// Splits `source` into tokens. Given an offset and a cursor that is past the tokens so far,
    /// `next` returns the token that starts there, or `None` for a blank, and its length.
    pub fn new(
        source: &Source,
        mut next: impl FnMut(usize, &Self) -> Result<(Option<K>, usize), Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut cursor =
            Cursor { source: source.clone(), tokens: Vec::new(), position: 0, depth: 0 };
        let mut start = 0;
        while start < source.text().len() {
            let (kind, length) = next(start, &cursor)?;
            if let Some(kind) = kind {
                cursor.push(kind, start..start + length);
            }
            if cursor.position > MAX_TOKENS {
                let message = format!("the file is past the limit of {MAX_TOKENS} tokens");
                return Err(source.error(start..start + length, message));
            }
            start += length;
        }
        cursor.push(K::END, start..start);
        Ok(Cursor { position: 0, ..cursor })
    }

    fn push(&mut self, kind: K, range: Range<usize>) {
        if kind != K::END {
            self.tokens.push((kind, range));
        } else if self.behind(1) != K::END {
            let end = self.tokens[self.position - 1].1.end;
            self.tokens.push((kind, end..end));
        }
        self.position = self.tokens.len();
    }

    /// Whether every token is taken, the last [`Token::END`] included.
    pub fn is_done(&self) -> bool {
        self.position >= self.tokens.len()
    }

    /// How many tokens are still to be taken.
    pub fn remaining(&self) -> usize {
        self.tokens.len().saturating_sub(self.position)
    }

    /// The kind of the next token.
    pub fn peek(&self) -> K {
        self.ahead(0)
    }

    /// The kind of the token so many places after the next.
    pub fn ahead(&self, places: usize) -> K {
        self.tokens.get(self.position + places).map_or(K::END, |token| token.0)
    }

    /// The text of the token so many places after the next.
    pub fn text(&self, places: usize) -> &str {
        self.tokens
            .get(self.position + places)
            .map_or("", |token| &self.source.text()[token.1.clone()])
    }

    /// Whether there is no blank between the token so many places after the next and the one after.
    pub fn touches(&self, places: usize) -> bool {
        let pair = self.tokens.get(self.position + places..).unwrap_or_default();
        matches!(pair, [(_, first), (_, second), ..] if first.end == second.start)
    }

    /// The kind of the token so many places before the next.
    pub fn behind(&self, places: usize) -> K {
        let token = self.position.checked_sub(places).and_then(|at| self.tokens.get(at));
        token.map_or(K::END, |token| token.0)
    }

    /// The place of the next token.
    pub fn here(&self) -> Span {
        self.span_ahead(0)
    }

    /// The place of the token so many places after the next.
    pub fn span_ahead(&self, places: usize) -> Span {
        let token = self.tokens.get(self.position + places);
        self.source.span(token.map_or(0..0, |token| token.1.clone()))
    }

    /// The place of the tokens from `start` up to the next.
    pub fn since(&self, start: usize) -> Span {
        self.source.span(self.tokens[start].1.start..self.tokens[self.position - 1].1.end)
    }

    /// The kind and the text of each token from `start` up to the next.
    pub fn tokens_since(&self, start: usize) -> impl Iterator<Item = (K, &str)> {
        let tokens = self.tokens[start..self.position].iter();
        tokens.map(|(kind, range)| (*kind, &self.source.text()[range.clone()]))
    }

    /// Takes the next token.
    pub fn advance(&mut self) -> Span {
        let span = self.here();
        self.position += 1;
        span
    }

    /// Takes the next token if it is of this kind.
    pub fn take(&mut self, kind: K) -> Option<Span> {
        (self.peek() == kind).then(|| self.advance())
    }

    /// Takes every token of this kind that comes next, and says whether their number is odd.
    pub fn take_odd(&mut self, kind: K) -> bool {
        std::iter::from_fn(|| self.take(kind)).count() % 2 == 1
    }

    /// Takes the next token, which must be of this kind. An error calls it `wanted`.
    pub fn expect(&mut self, kind: K, wanted: &str) -> Result<Span, Diagnostic> {
        self.take(kind).ok_or_else(|| self.expected(wanted))
    }

    /// The error for finding the next token where `wanted` should be.
    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let here = self.here();
        let found = if self.peek() == K::END {
            K::END_NAME.to_owned()
        } else {
            format!("`{}`", here.text())
        };
        let error = here.error(format!("expected {wanted}, found {found}"));
        K::advice(self).into_iter().fold(error, Diagnostic::help)
    }

    /// Goes one level further in. Every cycle of a reader's recursion must pass through here.
    pub fn descend(&mut self) -> Result<(), Diagnostic> {
        if self.depth == MAX_NESTING {
            let message = format!("this is nested deeper than the limit of {MAX_NESTING}");
            return Err(self.here().error(message).help("give an inner part a name of its own"));
        }
        self.depth += 1;
        Ok(())
    }

    /// Undoes one [`Cursor::descend`].
    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}

//! A position in the tokens of one source, and the errors that come from what stands there.

use std::ops::Range;

use worlds_base::{Diagnostic, Source, Span};

use super::lexer::{Kind, Token, tokens};

pub struct Cursor<'a> {
    source: &'a Source,
    tokens: Vec<Token>,
    /// The index of the next token.
    pub position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Source) -> Result<Self, Diagnostic> {
        Ok(Cursor { source, tokens: tokens(source)?, position: 0 })
    }

    pub fn is_done(&self) -> bool {
        self.position == self.tokens.len()
    }

    /// The kind of the next token.
    pub fn peek(&self) -> Kind {
        self.tokens.get(self.position).map_or(Kind::End, |token| token.kind)
    }

    /// Takes the next token if it is of this kind.
    pub fn take(&mut self, kind: Kind) -> Option<Span> {
        (self.peek() == kind).then(|| self.advance())
    }

    pub fn advance(&mut self) -> Span {
        let span = self.here();
        self.position += 1;
        span
    }

    /// The place of the next token.
    pub fn here(&self) -> Span {
        self.source.span(self.tokens.get(self.position).map_or(0..0, |token| token.range.clone()))
    }

    /// The place of the tokens from `start` up to the next.
    pub fn since(&self, start: usize) -> Span {
        self.source.span(self.tokens[start].range.start..self.tokens[self.position - 1].range.end)
    }

    /// Takes the token that closes the bracket at `open`.
    pub fn close(&mut self, kind: Kind, spelling: &str, open: &Span) -> Result<(), Diagnostic> {
        if self.take(kind).is_some() {
            return Ok(());
        }
        let gap = self.tokens[self.position - 1].range.end..self.here().range.start;
        if self.peek() == Kind::End || self.has_line_end(gap) {
            return Err(open
                .error(format!("this `{}` is never closed", open.text()))
                .help(format!("add `{spelling}` where it should end")));
        }
        Err(self.expected(&format!("`{spelling}`")))
    }

    fn has_line_end(&self, range: Range<usize>) -> bool {
        self.source.text()[range].contains(['\n', '\r'])
    }

    /// The error for finding the next token where `wanted` should be.
    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let here = self.here();
        let found = match self.peek() {
            Kind::End => "the end of the statement".to_owned(),
            _ => format!("`{}`", here.text()),
        };
        let error = here.error(format!("expected {wanted}, found {found}"));
        let starts_statement =
            self.position == 0 || self.tokens[self.position - 1].kind == Kind::End;
        error.help(match self.peek() {
            Kind::Given => "a bar only means \"given\", once in a proportion: for \"or\", write `or`",
            Kind::OpenBars => "a proportion closes with its variables, as in `||P(x)||_x`; for \"or\", write `or`",
            Kind::End => "a statement goes on to the next line only inside brackets, or after an operator, a comma or a colon",
            Kind::Default => "a default is a whole statement, with no quantifier or brackets around it; inside a formula, write `||ψ | φ||_x ~= 1`",
            Kind::Slash => "only numbers can be divided; for a conditional proportion, write `||φ | ψ||_x`",
            Kind::Query | Kind::Distinct | Kind::Tolerance => "this word starts a statement, and cannot be a name",
            Kind::Not => "approximate comparisons are `~=`, `<~` and `>~`; `not` goes before its formula",
            Kind::Comma => "join formulas with `and`, and put several variables of a subscript in braces: `_{x,y}`",
            Kind::Close | Kind::CloseBrace | Kind::CloseBars => "check that the brackets pair up, and that no operand is missing",
            _ if starts_statement => "to continue a statement, put the operator at the end of the line before",
            _ => "check for a missing operator or comma; a name has no spaces, and each statement has its own line",
        })
    }
}

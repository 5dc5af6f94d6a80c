//! The likely fix for a token that is out of place, or missing.

use worlds_base::{Diagnostic, Span};

use super::lexer::Kind;
use crate::cursor::{Cursor, Token};

impl Token for Kind {
    const END: Kind = Kind::End;
    const END_NAME: &str = "the end of the statement";

    fn advice(cursor: &Cursor<Kind>) -> Option<&'static str> {
        let starts_statement = cursor.behind(1) == Kind::End;
        Some(match cursor.peek() {
            Kind::Given => {
                "a bar only means \"given\", once in a proportion: for \"or\", write `or`"
            }
            Kind::OpenBars => {
                "a proportion closes with its variables, as in `||P(x)||_x`; for \"or\", write `or`"
            }
            Kind::End => {
                "a statement goes on to the next line only inside brackets, or after an operator, a comma or a colon"
            }
            Kind::Default => {
                "a default is a whole statement, with no quantifier or brackets around it; inside a formula, write `||ψ | φ||_x ~= 1`"
            }
            Kind::Slash => {
                "only numbers can be divided; for a conditional proportion, write `||φ | ψ||_x`"
            }
            Kind::Query | Kind::Distinct | Kind::Tolerance => {
                "this word starts a statement, and cannot be a name"
            }
            Kind::Not => {
                "approximate comparisons are `~=`, `<~` and `>~`; `not` goes before its formula"
            }
            Kind::Comma => {
                "join formulas with `and`, and put several variables of a subscript in braces: `_{x,y}`"
            }
            Kind::Close | Kind::CloseBrace | Kind::CloseBars => {
                "check that the brackets pair up, and that no operand is missing"
            }
            _ if starts_statement => {
                "to continue a statement, put the operator at the end of the line before"
            }
            _ => {
                "check for a missing operator or comma; a name has no spaces, and each statement has its own line"
            }
        })
    }
}

impl Cursor<Kind> {
    /// Takes the token that closes the bracket at `open`.
    pub(super) fn close(
        &mut self,
        kind: Kind,
        spelling: &str,
        open: &Span,
    ) -> Result<(), Diagnostic> {
        if self.take(kind).is_some() {
            return Ok(());
        }
        if self.peek() == Kind::End || self.since(self.position - 1).line() < self.here().line() {
            return Err(open
                .error(format!("this `{}` is never closed", open.text()))
                .help(format!("add `{spelling}` where it should end")));
        }
        Err(self.expected(&format!("`{spelling}`")))
    }
}

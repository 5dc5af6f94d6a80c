//! The likely fix for a token that is out of place, or missing.

use worlds_base::{Diagnostic, Span};

use super::lexer::Kind;
use crate::cursor::{Cursor, Token};

/// How each kind of declaration is written.
pub const LET_FORMS: &str = "`let rate = 0.3`, with one name a line";
pub const SORT_FORMS: &str =
    "`sort Person`, `sort Film = 50` or `sort Blood = {A, B, AB, O}`, with one sort a line";
pub const DECLARE_FORMS: &str = "`declare Likes(Person, Film), blood(Person): Blood, Ann: Person`";

/// The fix for any misuse of `+-`.
pub const INTERVAL: &str =
    "an interval is written `a ~= b +- d`, and ends with the one number d; to subtract, write `-`";

impl Token for Kind {
    const END: Kind = Kind::End;
    const END_NAME: &str = "the end of the statement";

    fn advice(cursor: &Cursor<Kind>) -> Option<&'static str> {
        let starts_statement = cursor.behind(1) == Kind::End;
        Some(match cursor.peek() {
            Kind::Given => {
                "a bar means \"given\", once in a proportion or a query: for \"or\", write `or`"
            }
            Kind::Colon => {
                "a colon only ends the variables of a quantifier; a variable gets its sort as in `x in Person`"
            }
            Kind::PlusMinus => INTERVAL,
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
                "only a plain number can divide; for a conditional proportion, write `||φ | ψ||_x`"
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

/// A doubt about the `: Person (…)` after the variables of a quantifier, which may have been meant
/// as their sort, as other languages write it.
pub enum Annotation {
    /// It has no reading as a formula, or none that anybody would space in this way.
    Certain,
    /// It reads as a predicate of a function, such as `Person(Mortal(x))`, and may be one.
    Possible,
}

impl Cursor<Kind> {
    /// Whether the colon that comes next seems to be followed by a sort.
    pub(super) fn annotation(&self) -> Option<Annotation> {
        use Kind::*;
        match [0, 1, 2].map(|places| self.ahead(places)) {
            [Colon, Name, Name | Colon | Comma | Forall | Exists | Not | OpenBars] => {
                return Some(Annotation::Certain);
            }
            [Colon, Name, Open] => {}
            _ => return None,
        }
        // The tokens inside the bracket, up to the one that closes it, each with its depth.
        let inside = (3..).map(|places| self.ahead(places)).scan(0, |depth: &mut isize, kind| {
            *depth += isize::from(kind == Open) - isize::from(kind == Close);
            (*depth >= 0 && kind != End).then_some((kind, *depth))
        });
        let inside: Vec<_> = inside.collect();
        if self.ahead(3 + inside.len()) != Close {
            return None;
        }
        let is_terms = inside.iter().all(|(kind, _)| matches!(kind, Name | Open | Close | Comma));
        let is_application = inside.len() > 1 && !inside.contains(&(Comma, 0));
        if !is_terms {
            return (!self.touches(1) || self.touches(0)).then_some(Annotation::Certain);
        }
        if !is_application || matches!(self.ahead(4 + inside.len()), Equal | Unequal) {
            return None;
        }
        let is_capital = self.text(3).starts_with(char::is_uppercase);
        match (self.touches(0), self.touches(1)) {
            (tight, false) if tight || is_capital => Some(Annotation::Certain),
            (true, true) if is_capital => Some(Annotation::Possible),
            _ => None,
        }
    }
}

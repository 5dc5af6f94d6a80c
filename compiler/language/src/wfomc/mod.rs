//! The reader of WFOMC's `.wfomcs` and `.mln` files.

mod lexer;
mod order;
mod sections;
mod sentence;
#[cfg(test)]
mod tests;

use worlds_base::{Diagnostic, Source};

use crate::cursor::Parsed;
use crate::{Model, ModelOptions};
use lexer::{Kind, tokens};

/// Reads either format. Under a name that does not say which, an `.mln` is known by the weight or
/// the full stop of its first rule.
pub fn read(source: &Source, options: &ModelOptions) -> Parsed<Model> {
    options.alchemy.reject(source)?;
    if let Some((sort, _)) = options.sizes.first() {
        return Err(Diagnostic::new(format!("there is one domain, and no sort named `{sort}`")));
    }
    let cursor = tokens(source)?;
    let ends_rule = |kind: &Kind| matches!(kind, Kind::Mark('.') | Kind::End);
    let is_mln = match source.extension().as_deref() {
        Some(extension @ ("wfomcs" | "mln")) => extension == "mln",
        _ if matches!(cursor.peek(), Kind::Number | Kind::Mark('+' | '-')) => true,
        _ => (0..).map(|at| cursor.ahead(at)).find(ends_rule) != Some(Kind::End),
    };
    let mut parser = sentence::Parser::new(cursor);
    if is_mln { parser.rules() } else { parser.sentence() }?;
    parser.sections(!is_mln, options)
}

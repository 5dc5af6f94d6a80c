//! Names in quotation marks, which may hold any text.
//!
//! The vocabulary keeps each name as it is best typed: with quotation marks only if it needs them.
//! So `"Ann"` and `Ann` are one constant, and whatever prints a name prints something that parses.

use worlds_base::Span;

use super::lexer::is_bare_name;
use crate::text::{is_variable, normal, quoted, unquoted};

/// How a predicate or a function with this name is written.
pub fn symbol_spelling(name: &str) -> String {
    let name = normal(name);
    if is_bare_name(&name) { name } else { quoted(&name) }
}

/// How a constant with this name is written. Unlike a predicate, it must not look like a variable.
pub fn constant_spelling(name: &str) -> String {
    if is_variable(name) { quoted(&normal(name)) } else { symbol_spelling(name) }
}

/// The name of the predicate or function at `span`.
pub(super) fn symbol_name(span: &Span) -> String {
    respelt(span, symbol_spelling)
}

/// The name of the constant or variable at `span`.
pub(super) fn term_name(span: &Span) -> String {
    respelt(span, constant_spelling)
}

fn respelt(span: &Span, spelling: fn(&str) -> String) -> String {
    let text = span.text();
    if text.starts_with('"') { spelling(&unquoted(text)) } else { normal(text) }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::Theory;

    #[test]
    fn any_text_stays_one_name() {
        let names = [
            "Ann",
            "ann",
            "Ann Lee",
            "ann lee",
            "a  # b",
            "O'Neil",
            "say \"hi\"",
            "\"",
            "",
            "17",
            "1e5",
            "not",
            "True",
            "a\\",
            "A) or Q(B",
            "two\nlines",
            "Zoë",
        ];
        for name in names {
            let (symbol, constant) = (symbol_spelling(name), constant_spelling(name));
            let theory = Theory::from_text(&format!("{symbol}(C)")).unwrap();
            assert_eq!(theory.vocabulary.predicates[0].name, symbol);
            let fact = format!("P({constant})");
            let theory = Theory::from_text(&format!("{fact} # a \" remark")).unwrap();
            assert_eq!(theory.statements[0].text(), fact);
        }
        let facts = names.iter().map(|name| format!("P({})", constant_spelling(name))).join("\n");
        assert_eq!(Theory::from_text(&facts).unwrap().vocabulary.constants.len(), names.len());
    }

    #[test]
    fn needless_quotation_marks_change_nothing() {
        let text = "sort S = {\"A\", \"b\"}\n\"p\"(A) and p(\"A\") and \"f\"(\"b\") = f(A)";
        let vocabulary =
            Theory::from_text(&format!("declare \"f\"(S): S\n{text}")).unwrap().vocabulary;
        let names = vocabulary.symbols().map(|symbol| vocabulary[symbol].name.as_str());
        assert_eq!(names.collect_vec(), ["p", "f", "A", "\"b\""]);
        let unclosed = Theory::from_text("P(\"Ann)\nQ(\"Bob\")").unwrap_err();
        assert_eq!(unclosed.span.unwrap().to_string(), "<text>:1:3");
    }
}

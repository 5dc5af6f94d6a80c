//! What a theory holds, which engines apply to it, and what looks like a slip.

use itertools::Itertools;
use serde_json::{Value, json};
use worlds_base::{Diagnostic, Error, Source};
use worlds_finite::{Engine, Engines, Lifting, Tau};
use worlds_language::Signature;

use crate::knowledge::{Kind, Knowledge};
use crate::session::Session;

pub fn check(session: &Session, source: &Source, knowledge: &Knowledge) -> Result<(), Error> {
    let (theory, warnings) = if knowledge.kind(source)? == Kind::KnowledgeBase {
        let read = knowledge.parse(source)?;
        Tau::grid(&knowledge.tau, &read.theory)?;
        let warnings = read.warnings();
        warnings.iter().for_each(|warning| session.note(format!("{warning}\n")));
        (read.theory, warnings)
    } else {
        let model = knowledge.model(session, source)?;
        (model.theory, model.warnings)
    };
    let engines = Engines::new(&theory, Engine::Auto);
    let Lifting { growth, obstacles } = engines.lifting(&session.budget)?;
    let vocabulary = &theory.vocabulary;
    let kinds = [
        ("predicates", &vocabulary.predicates),
        ("functions", &vocabulary.functions),
        ("constants", &vocabulary.constants),
    ];

    if session.options.json {
        let mut document = json!({
            "kind": "theory",
            "statements": theory.statements.len(),
            "queries": theory.queries.len(),
            "tolerances": theory.tolerances,
            "parts": engines.parts(),
            "engines": &["enumerate", "ground", "lifted"][..2 + usize::from(obstacles.is_empty())],
            "growth": growth,
            "obstacles": obstacles.iter().map(message).collect_vec(),
            "warnings": warnings.iter().map(message).collect_vec(),
        });
        for (kind, symbols) in kinds {
            document[kind] =
                symbols.iter().map(|s| json!({"name": s.name, "arity": s.arity})).collect();
        }
        return session.print_json(&document);
    }
    session.print(|out| {
        writeln!(out, "{} is valid", source.name())?;
        writeln!(
            out,
            "  statements: {}\n  queries: {}",
            theory.statements.len(),
            theory.queries.len()
        )?;
        let shown = |Signature { name, arity, .. }: &Signature| {
            if *arity == 0 { name.clone() } else { format!("{name}/{arity}") }
        };
        let lists = kinds.map(|(kind, symbols)| (kind, symbols.iter().map(shown).join(", ")));
        for (kind, list) in lists.into_iter().chain([("tolerances", theory.tolerances.join(", "))])
        {
            if !list.is_empty() {
                writeln!(out, "  {kind}: {list}")?;
            }
        }
        writeln!(out, "  independent parts: {}", engines.parts())?;
        writeln!(out, "  ground engine: applies; the cost is exponential in N")?;
        match (&growth, obstacles.is_empty()) {
            (Some(growth), true) => writeln!(out, "  lifted engine: applies; {growth}")?,
            (Some(growth), false) => {
                writeln!(out, "  lifted engine: applies to some parts; {growth}")?
            }
            (None, true) => writeln!(out, "  lifted engine: applies")?,
            (None, false) => writeln!(out, "  lifted engine: does not apply")?,
        }
        for Diagnostic { message, span, .. } in &obstacles {
            let place = span.as_ref().map(|span| format!("line {}: ", span.line()));
            writeln!(out, "    {}{message}", place.unwrap_or_default())?;
        }
        Ok(())
    })
}

fn message(diagnostic: &Diagnostic) -> Value {
    json!({
        "message": diagnostic.message,
        "line": diagnostic.span.as_ref().map(|span| span.line()),
        "column": diagnostic.span.as_ref().map(|span| span.column()),
        "help": diagnostic.help,
    })
}

//! The numbers that `let` lines name.

use dashu::rational::RBig;
use rustc_hash::FxHashMap;
use worlds_base::{Diagnostic, Span};

use crate::cursor::Parsed;
use crate::symbols::{SymbolTable, suggest};
use crate::text::{normal, normal_name};

/// The named numbers.
#[derive(Default)]
pub struct Parameters {
    defined: Vec<Parameter>,
    by_name: FxHashMap<String, usize>,
    /// The caller's values, until the `let` lines that they replace are met.
    replacements: FxHashMap<String, RBig>,
}

struct Parameter {
    name: String,
    value: RBig,
    span: Span,
    is_used: bool,
}

impl Parameters {
    pub fn new(replacements: &[(String, RBig)]) -> Self {
        let replacements = replacements.iter().map(|(name, value)| (normal(name), value.clone()));
        Parameters { replacements: replacements.collect(), ..Parameters::default() }
    }

    pub fn contains(&self, name: &str) -> bool {
        !self.defined.is_empty() && self.by_name.contains_key(&normal(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.defined.iter().map(|parameter| parameter.name.as_str())
    }

    /// The value of the parameter that is named at `span`, which now counts as used.
    pub fn value(&mut self, span: &Span) -> Option<RBig> {
        let parameter = &mut self.defined[*self.by_name.get(&normal_name(span))?];
        parameter.is_used = true;
        Some(parameter.value.clone())
    }

    pub fn define(&mut self, span: Span, value: RBig) -> Parsed<()> {
        let name = normal_name(&span);
        if let Some(earlier) = self.by_name.insert(name.clone(), self.defined.len()) {
            let place = &self.defined[earlier].span;
            return Err(span.error(format!("`{name}` already has a value, from {place}")));
        }
        let value = self.replacements.remove(&name).unwrap_or(value);
        self.defined.push(Parameter { name, value, span, is_used: false });
        Ok(())
    }

    /// Fails if a replacement has found no `let` line, or if a bare name could be read as a number
    /// and as a symbol. Doubts each parameter that is never used.
    pub fn check(&self, symbols: &SymbolTable, doubts: &mut Vec<Diagnostic>) -> Parsed<()> {
        if let Some(name) = self.replacements.keys().min() {
            let error = Diagnostic::new(format!("no `let` line defines `{name}`"));
            return Err(suggest(error, name, self.names()));
        }
        for Parameter { name, span, is_used, .. } in &self.defined {
            if let Some(symbol) = symbols.get(name).filter(|&s| symbols.vocabulary[s].arity == 0) {
                let message =
                    format!("`{name}` is a {} here, but a number at {span}", symbol.kind());
                return Err(symbols
                    .entry(symbol)
                    .first_use
                    .error(message)
                    .help("rename one of them"));
            }
            if !is_used {
                doubts.push(span.error(format!("`{name}` is never used")));
            }
        }
        Ok(())
    }

    pub fn into_values(self) -> Vec<(String, RBig)> {
        self.defined.into_iter().map(|parameter| (parameter.name, parameter.value)).collect()
    }
}

//! Symbols are not declared: the first use of a name fixes its kind and arity.

use rustc_hash::FxHashMap;
use worlds_base::{Diagnostic, Span};

use crate::tuning::MAX_ARITY;
use crate::{Const, Func, Pred, Signature, Symbol, Vocabulary};

/// The symbols met so far.
#[derive(Default)]
pub struct SymbolTable {
    pub vocabulary: Vocabulary,
    /// In order of first use.
    pub entries: Vec<Entry>,
    by_name: FxHashMap<String, usize>,
}

pub struct Entry {
    pub symbol: Symbol,
    pub first_use: Span,
    pub uses: usize,
}

fn describe(symbol: Symbol, arity: usize) -> String {
    match (symbol, arity) {
        (Symbol::Const(_), _) => "a constant".to_owned(),
        (_, 1) => format!("a {} of 1 argument", symbol.kind()),
        _ => format!("a {} of {arity} arguments", symbol.kind()),
    }
}

impl SymbolTable {
    pub fn predicate(&mut self, name: &str, arity: usize, at: Span) -> Result<Pred, Diagnostic> {
        let fresh = Symbol::Pred(Pred(self.vocabulary.predicates.len()));
        self.intern(fresh, name, arity, at).map(Pred)
    }

    pub fn function(&mut self, name: &str, arity: usize, at: Span) -> Result<Func, Diagnostic> {
        let fresh = Symbol::Func(Func(self.vocabulary.functions.len()));
        self.intern(fresh, name, arity, at).map(Func)
    }

    pub fn constant(&mut self, name: &str, at: Span) -> Result<Const, Diagnostic> {
        let fresh = Symbol::Const(Const(self.vocabulary.constants.len()));
        self.intern(fresh, name, 0, at).map(Const)
    }

    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).map(|&i| self.entries[i].symbol)
    }

    /// The index of `name` among the symbols of its kind. A new name becomes `fresh`.
    fn intern(
        &mut self,
        fresh: Symbol,
        name: &str,
        arity: usize,
        at: Span,
    ) -> Result<usize, Diagnostic> {
        if arity > MAX_ARITY {
            return Err(at.error(format!("{arity} arguments are past the limit of {MAX_ARITY}")));
        }
        let Some(&known) = self.by_name.get(name) else {
            self.by_name.insert(name.to_owned(), self.entries.len());
            self.entries.push(Entry { symbol: fresh, first_use: at, uses: 1 });
            self.vocabulary.add(fresh, Signature::new(name, arity));
            return Ok(fresh.index());
        };
        let entry = &mut self.entries[known];
        let first_arity = self.vocabulary[entry.symbol].arity;
        if (entry.symbol.kind(), first_arity) != (fresh.kind(), arity) {
            let (here, there) = (describe(fresh, arity), describe(entry.symbol, first_arity));
            return Err(at
                .error(format!("`{name}` is {here} here, but {there} at {}", entry.first_use))
                .help("a name has one kind and one arity: correct one use, or rename it"));
        }
        entry.uses += 1;
        Ok(entry.symbol.index())
    }

    /// Fails if two symbols of one kind differ only in letter case.
    pub fn reject_case_variants(&self) -> Result<(), Diagnostic> {
        let mut seen = FxHashMap::default();
        for entry in &self.entries {
            let name = &self.vocabulary[entry.symbol].name;
            if let Some(other) = seen.insert((entry.symbol.kind(), name.to_lowercase()), entry) {
                let (first, place) = (&self.vocabulary[other.symbol].name, &other.first_use);
                return Err(entry
                    .first_use
                    .error(format!(
                        "`{name}` differs only in letter case from `{first}` at {place}"
                    ))
                    .help(format!("write `{first}`, or choose another name")));
            }
        }
        Ok(())
    }
}

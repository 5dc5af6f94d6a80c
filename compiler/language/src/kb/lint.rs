//! Likely slips: symbols need no declaration, so a misspelt one is silently a new one.

use rustc_hash::{FxHashMap, FxHashSet};
use worlds_base::{Diagnostic, nearest_name};

use super::KnowledgeBase;
use crate::symbols::Entry;
use crate::tuning::MAX_WARNINGS;
use crate::{Statement, Symbol};

/// Short names are near each other by design, and long ones are not typed.
const SUSPECT_LENGTHS: std::ops::Range<usize> = 4..64;

fn mentioned(statements: &[Statement]) -> FxHashSet<Symbol> {
    statements.iter().flat_map(|statement| statement.formula.symbols()).collect()
}

impl KnowledgeBase {
    /// A warning for each symbol of a query that the knowledge base never mentions.
    pub fn strangers(&self) -> Vec<Diagnostic> {
        let (known, asked) = (mentioned(&self.theory.statements), mentioned(&self.theory.queries));
        let entries = || self.symbols.entries.iter();
        let warn = |entry: &Entry| {
            let (name, kind) = (self.name(entry), entry.symbol.kind());
            let alike = entries().filter(|e| e.symbol.kind() == kind && known.contains(&e.symbol));
            let message = format!("the knowledge base never mentions the {kind} `{name}`");
            let warning = entry.first_use.error(message).into_warning();
            match nearest_name(name, alike.map(|other| self.name(other))) {
                Some(near) => warning.help(format!("did you mean `{near}`?")),
                None => warning,
            }
        };
        let strange =
            |entry: &&Entry| asked.contains(&entry.symbol) && !known.contains(&entry.symbol);
        entries().filter(strange).take(MAX_WARNINGS).map(warn).collect()
    }

    /// A warning if the file holds nothing at all, as when the command that made it has failed.
    pub fn emptiness(&self) -> Option<Diagnostic> {
        let is_empty = self.theory.statements.is_empty() && self.theory.queries.is_empty();
        let message = "the knowledge base is empty, so it has one world of each size";
        is_empty.then(|| Diagnostic::new(message).into_warning())
    }

    /// Every warning: near twins among the names, unused variables, impossible shares, the
    /// [`KnowledgeBase::strangers`] and [`KnowledgeBase::emptiness`].
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let doubts = self.doubts.iter().take(MAX_WARNINGS).cloned().map(Diagnostic::into_warning);
        let names = self.twins().into_iter().chain(doubts).chain(self.strangers());
        names.chain(self.emptiness()).collect()
    }

    /// Names one slip apart, of which one is used once. Such names agree once at most one letter
    /// is deleted from each, so a table of deletions finds them without trying every pair.
    fn twins(&self) -> Vec<Diagnostic> {
        let known = mentioned(&self.theory.statements);
        let mut by_deletion = FxHashMap::<_, &Entry>::default();
        let mut warnings = Vec::new();
        for entry in self.symbols.entries.iter().filter(|entry| known.contains(&entry.symbol)) {
            let letters: Vec<char> = self.name(entry).to_lowercase().chars().collect();
            if letters.len() >= SUSPECT_LENGTHS.end {
                continue;
            }
            let mut twin = None;
            for deleted in 0..=letters.len() {
                let kept = letters.iter().enumerate().filter(|&(i, _)| i != deleted);
                let key = (entry.symbol.kind(), kept.map(|(_, c)| c).collect::<String>());
                let other = *by_deletion.entry(key).or_insert(entry);
                twin = twin.or_else(|| self.slip(entry, other));
            }
            warnings.extend(twin);
            if warnings.len() == MAX_WARNINGS {
                break;
            }
        }
        warnings
    }

    fn slip(&self, later: &Entry, earlier: &Entry) -> Option<Diagnostic> {
        let (rare, common) = if later.uses == 1 { (later, earlier) } else { (earlier, later) };
        let (name, other) = (self.name(rare), self.name(common));
        // Numbered or primed names, such as Patient1 and Patient2, differ on purpose.
        let stem = |name: &str| name.chars().filter(|c| c.is_alphabetic()).collect::<String>();
        let long =
            stem(name).chars().count().max(stem(other).chars().count()) >= SUSPECT_LENGTHS.start;
        (rare.uses == 1 && long && stem(name) != stem(other)).then(|| {
            let warning = rare.first_use.error(format!("`{name}` is used only here"));
            warning.help(format!("did you mean `{other}`?")).into_warning()
        })
    }

    fn name(&self, entry: &Entry) -> &str {
        &self.theory.vocabulary[entry.symbol].name
    }
}

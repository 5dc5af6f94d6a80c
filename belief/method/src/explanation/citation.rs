//! How a remark refers to the statements and formulas of a knowledge base.

use std::fmt;

use itertools::Itertools;
use worlds_language::{Formula, Statement, Theory};

use crate::tuning::{MAX_QUOTED, MAX_RUNS};

/// A formula in the user's own names. It displays between backquotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote(String);

impl Quote {
    /// A formula over the vocabulary of `theory`.
    pub fn of(formula: &Formula, theory: &Theory) -> Self {
        Quote(formula.display(theory))
    }

    /// A statement or a query, as it was written.
    pub fn written(statement: &Statement) -> Self {
        Quote(statement.text())
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(MAX_QUOTED) {
            Some((end, _)) => write!(f, "`{}…`", &self.0[..end]),
            None => write!(f, "`{}`", self.0),
        }
    }
}

/// Where some statements are. It displays as "line 3", or as "lines 1, 4-9 and the given `P(A)`".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lines {
    numbers: Vec<usize>,
    /// The statements that were given apart from the file.
    others: Vec<Quote>,
}

impl Lines {
    /// The places of the statements of `theory` that have these indices.
    pub fn of(theory: &Theory, statements: impl IntoIterator<Item = usize>) -> Self {
        let statements = statements.into_iter().map(|i| &theory.statements[i]);
        let (others, written): (Vec<&Statement>, Vec<_>) =
            statements.partition(|statement| statement.is_added());
        Lines {
            numbers: written.iter().map(|s| s.span.line()).sorted().dedup().collect(),
            others: others.into_iter().map(Quote::written).dedup().collect(),
        }
    }

    /// Whether each of the statements has a line in the file.
    pub fn is_in_file(&self) -> bool {
        self.others.is_empty()
    }

    /// How many places there are.
    pub fn count(&self) -> usize {
        self.numbers.len() + self.others.len()
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
            [first, .., last] if run.len() > 5 => vec![format!("{first}-{last}")],
            _ => run.iter().map(usize::to_string).collect(),
        });
        let others = self.others.iter().map(|text| format!("the given {text}"));
        let mut items = runs.chain(others).take(MAX_RUNS + 1).collect_vec();
        if let Some(extra) = items.get_mut(MAX_RUNS) {
            "others".clone_into(extra);
        }
        f.write_str(["", "line ", "lines "][self.numbers.len().min(2)])?;
        match items.split_last() {
            Some((last, rest)) if !rest.is_empty() => write!(f, "{} and {last}", rest.join(", ")),
            _ => f.write_str(&items.concat()),
        }
    }
}

//! Weighted first-order models, as other tools write them: `.wfomcs` files, and the two dialects
//! of `.mln` files. This module holds what their readers share.

pub(crate) mod connectives;
pub(crate) mod rules;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dashu::integer::UBig;
use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Diagnostic, Source};

use crate::{Const, Pred, Question, Theory};

/// A `.wfomcs` or `.mln` file as a weighted theory and a size.
///
/// A soft rule becomes a weighted predicate that is defined by it. In Alchemy's dialect every sort
/// is listed. In WFOMC's the one sort is open, and the named elements are distinct constants.
#[derive(Clone, Debug)]
pub struct Model {
    /// The rules, constraints, evidence and weights. It has no queries.
    pub theory: Theory,
    /// The predicates that are false wherever the evidence is silent.
    pub closed: ClosedWorld,
    /// What is asked, with one question for each row of an open query. Each asks for a belief.
    pub questions: Vec<Question>,
    /// The size of the open sort. It is 1 if there is none.
    pub size: usize,
    /// Whether there are soft rules whose weights e^w are rounded to 112 bits.
    pub is_rounded: bool,
    /// Sentences on how the file was read, where tools differ in a way that changes the answer.
    pub notes: Vec<String>,
    /// What was read, but may not have the effect that was meant.
    pub warnings: Vec<Diagnostic>,
}

/// The closed predicates of a [`Model`], as data that a grounder can join on. Its theory says the
/// same, so an engine may ignore this and still be right.
#[derive(Clone, Debug, Default)]
pub struct ClosedWorld {
    /// For each closed predicate, the tuples at which closing does not make it false.
    pub spared: BTreeMap<Pred, BTreeSet<Vec<Const>>>,
    /// The statements of the theory that say just this.
    pub statements: Range<usize>,
}

/// What a caller adds to a [`Model`]'s file, or changes in it. Formulas are in the file's dialect.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// Formulas, or the names of predicates, which stand for all their atoms.
    pub queries: Vec<String>,
    /// More hard rules.
    pub given: Vec<String>,
    /// The size of the domain, or of every sort that `sizes` does not name.
    pub size: Option<usize>,
    /// The sizes of some sorts.
    pub sizes: Vec<(String, usize)>,
    /// What only Alchemy's dialect takes.
    pub alchemy: AlchemyOptions,
}

/// The evidence for a Markov logic network in Alchemy's dialect, and the conventions to read it by.
#[derive(Clone, Debug, Default)]
pub struct AlchemyOptions {
    /// The `.db` files.
    pub evidence: Vec<Source>,
    /// Predicates whose atoms are unknown, unless the evidence gives them.
    pub open: Vec<String>,
    /// Predicates whose atoms are false, unless the evidence gives them.
    pub closed: Vec<String>,
    /// Whether a rule's weight is divided among its clauses, as Alchemy does.
    pub divide_weights: bool,
}

impl AlchemyOptions {
    /// Fails if any option is set, for a file that is not in Alchemy's dialect.
    pub fn reject(&self, file: &Source) -> Result<(), Diagnostic> {
        let AlchemyOptions { evidence, open, closed, divide_weights } = self;
        if evidence.is_empty() && open.is_empty() && closed.is_empty() && !divide_weights {
            return Ok(());
        }
        let what = "evidence files, open or closed predicates and divided weights";
        let error = Diagnostic::new(format!("{what} do not apply to {}", file.name()));
        Err(error
            .help("they are for .mln files in Alchemy's dialect, which declare their predicates"))
    }
}

impl Model {
    /// The ways to place the named elements in an open domain. The theory counts each of the
    /// file's structures once for each of them, so its count is to be divided by this.
    pub fn placements(&self) -> RBig {
        let named = self.theory.vocabulary.constants.iter().filter(|name| name.member.is_none());
        let ways = (0..named.count()).map(|i| UBig::from(self.size.saturating_sub(i)));
        ways.tree_reduce(|a, b| a * b).unwrap_or(UBig::ONE).into()
    }
}

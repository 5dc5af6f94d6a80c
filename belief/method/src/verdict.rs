//! What is reported about a limit.

use std::fmt;

use serde::{Deserialize, Serialize};
use worlds_finite::{ConfidenceInterval, Point};
use worlds_language::Statement;

/// The limit of each query of a theory, in order.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// One for each query.
    pub limits: Vec<Limit>,
    /// The counts that extrapolation rested on.
    pub evidence: Vec<FiniteCounts>,
}

/// The beliefs at one size and one setting of the tolerances, for some of the queries.
#[derive(Clone, Debug)]
pub struct FiniteCounts {
    /// The count. Its beliefs are those of the queries that were extrapolated together.
    pub point: Point,
    /// For each query of the theory, its place among those beliefs, if it has one.
    pub columns: Vec<Option<usize>>,
}

impl FiniteCounts {
    /// The belief in a query of the theory, if it was asked here and there was a world.
    pub fn belief(&self, query: usize) -> Option<ConfidenceInterval> {
        self.point.belief(self.columns[query]?)
    }
}

/// What is known of one query's degree of belief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// The query, as written.
    pub query: String,
    /// Whether there is a degree of belief.
    pub verdict: Verdict,
    /// The degree of belief, if the verdict is [`Verdict::Value`].
    pub estimate: Option<f64>,
    /// The lower end of the range that the verdict describes.
    pub lower: Option<f64>,
    /// The upper end of that range.
    pub upper: Option<f64>,
    /// The method that decided.
    pub basis: Option<Basis>,
    /// Whether the verdict is proved. It is false for an estimate, and for [`Verdict::Unknown`].
    #[serde(default)]
    pub proved: bool,
    /// How well it is known that the knowledge base has worlds.
    pub consistency: Consistency,
    /// Sentences that qualify the verdict.
    pub notes: Vec<String>,
    /// The reasoning, in a few sentences.
    #[serde(default, skip_serializing)]
    pub explanation: Vec<String>,
}

/// Whether there is a degree of belief. The first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Proved: for small tolerances, no large size has a world.
    Inconsistent,
    /// A gap between the lim inf and the lim sup over N remains as the tolerances shrink.
    Oscillates,
    /// It depends on how the tolerances shrink.
    ToleranceDependent,
    /// The degree of belief exists.
    Value,
    /// The evidence does not settle it.
    Unknown,
}

/// The method behind a verdict, from the plainest to the most elaborate. [`Limit::proved`] says
/// whether it gave a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A theorem about reference classes.
    DirectInference,
    /// A proof that the query, or its denial, has no large world.
    Refutation,
    /// The symmetry of the names.
    Symmetry,
    /// Evaluation in a large random structure.
    ZeroOneLaw,
    /// The proportions of highest entropy.
    MaximumEntropy,
    /// A fit to counts at finite sizes: an estimate.
    Extrapolation,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Basis::DirectInference => "direct inference",
            Basis::Refutation => "refutation",
            Basis::Symmetry => "symmetry",
            Basis::ZeroOneLaw => "the zero-one law",
            Basis::MaximumEntropy => "maximum entropy",
            Basis::Extrapolation => "extrapolation",
        })
    }
}

/// How well it is known that a knowledge base has worlds, from the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Consistency {
    /// The question is settled: there are worlds at arbitrarily large sizes for all small
    /// tolerances or, with [`Verdict::Inconsistent`], there are not.
    Proved,
    /// A solution of the limit problem exhibits arbitrarily large worlds. It was found in floating
    /// point, or it holds only on some paths of the tolerances.
    Witnessed,
    /// Large worlds were neither shown to exist nor ruled out, so there is no verdict.
    Unchecked,
}

impl Limit {
    /// No verdict, with bounds 0 and 1.
    pub fn unknown(query: &Statement, reason: impl Into<String>) -> Self {
        Limit {
            query: query.text(),
            verdict: Verdict::Unknown,
            estimate: None,
            lower: Some(0.0),
            upper: Some(1.0),
            basis: None,
            proved: false,
            consistency: Consistency::Unchecked,
            notes: vec![reason.into()],
            explanation: Vec::new(),
        }
    }
}

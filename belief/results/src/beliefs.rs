//! Degrees of belief, at given sizes or in the limit.

use std::ops::Deref;

use dashu::rational::RBig;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use worlds_method::Limit;

use crate::Number;

/// Values by name, in the order in which the file introduces the names.
pub type Named<T = Number> = IndexMap<String, T>;

/// The answers to one question about a knowledge base.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Beliefs<N = Number> {
    /// An entry for each size and setting that was asked for. In the limit, these are the counts
    /// that an extrapolation rested on.
    pub points: Vec<AtSize<N>>,
    /// In the limit, an entry for each setting and query. It is `None` at given sizes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<Vec<InTheLimit>>,
    /// At given sizes, advice on the sizes that have no world. It is `None` in the limit, where each
    /// entry has notes of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<Vec<String>>,
    /// The names of all the tolerances of the knowledge base. The JSON leaves them out.
    #[serde(skip)]
    pub tolerances: Vec<String>,
}

/// The beliefs at one domain size and one setting of the tolerances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AtSize<N = Number> {
    /// The size of the domain.
    pub n: usize,
    /// The value of each tolerance.
    pub tau: Named,
    /// The engines that counted, such as `lifted` or `ground+lifted`.
    pub engine: String,
    /// An equal share of the time that all the settings at this size took together.
    pub seconds: f64,
    /// The number of worlds of the knowledge base, unless it was computed in floating point.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kb_worlds: Option<N>,
    /// An entry for each query.
    pub queries: Vec<Probability<N>>,
}

/// The belief in one query at one size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probability<N = Number> {
    /// The query, as written.
    pub query: String,
    /// The number of worlds in which both the knowledge base and the query hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worlds: Option<N>,
    /// The fraction of the worlds in which the query holds, or `None` if there is no world.
    pub probability: Option<f64>,
}

impl AtSize {
    /// The tolerances in words: one value if all are equal, and otherwise each by name.
    pub fn tolerances(&self) -> String {
        match self.tau.values().all_equal_value() {
            Ok(value) => value.to_string(),
            Err(_) => self.tau.iter().map(|(name, value)| format!("{name}={value}")).join(", "),
        }
    }

    /// The exact probability of the query with this index, if there are worlds and exact counts.
    pub fn fraction(&self, query: usize) -> Option<RBig> {
        let all = self.kb_worlds.as_ref()?.exact().filter(|all| !all.is_zero())?;
        Some(self.queries.get(query)?.worlds.as_ref()?.exact()? / all)
    }
}

/// The [`Limit`] of one query under one setting. It dereferences to that limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InTheLimit {
    /// The verdict, the estimate and its bounds.
    #[serde(flatten)]
    pub limit: Limit,
    /// The tolerances that were held fixed. The others go to 0.
    #[serde(default, skip_serializing_if = "Named::is_empty")]
    pub tau: Named,
    /// The reasoning in a few sentences, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Vec<String>>,
}

impl Deref for InTheLimit {
    type Target = Limit;

    fn deref(&self) -> &Limit {
        &self.limit
    }
}

//! The number of models of a formula, or of worlds of a knowledge base.

use serde::{Deserialize, Serialize};

use crate::Number;

/// What counting found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Count<N = Number> {
    /// The number of models or worlds, or their total weight.
    pub count: N,
    /// Whether there is a model, which a total weight of 0 does not rule out. It is `None` for an
    /// empty share of a count, since another share may have a model.
    pub satisfiable: Option<bool>,
    /// What was counted, as the Model Counting Competition names it: `mc`, `wmc`, `pmc` or `pwmc`.
    pub task: String,
    /// Sentences on how the input was read.
    pub notes: Vec<String>,
    /// For a knowledge base, the engines that counted, such as `lifted` or `ground+lifted`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// If they were asked for, the probability that each variable is true. A variable has none if
    /// it is outside the projection, or if the models weigh nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marginals: Option<Vec<Option<f64>>>,
}

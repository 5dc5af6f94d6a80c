//! The number of models of a formula, or of worlds of a knowledge base.

use std::fmt;

use serde::{Deserialize, Serialize};
use worlds_base::Wide;

use crate::Number;

/// What counting found. It displays as the lines of the Model Counting Competition.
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
    /// The time that counting took, without reading the input or writing the digits.
    #[serde(default)]
    pub seconds: f64,
    /// For a knowledge base, the engines that counted, such as `lifted` or `ground+lifted`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// If they were asked for, the probability that each variable is true. A variable has none if
    /// it is outside the projection, or if the models weigh nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marginals: Option<Vec<Option<f64>>>,
}

/// A most probable model, as its literals, or a most probable world, as its true atoms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Best<M = Vec<i32>> {
    /// The model, unless none has a positive weight.
    pub model: Option<M>,
    /// What it adds to the count: the product of its literals' weights, or 0 if there is no model.
    pub weight: Number,
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Count { count, task, .. } = self;
        self.notes.iter().try_for_each(|note| writeln!(f, "c o {note}"))?;
        if let Some(satisfiable) = self.satisfiable {
            writeln!(f, "s {}SATISFIABLE", if satisfiable { "" } else { "UN" })?;
        }
        writeln!(f, "c s type {task}")?;
        let log10 = count.rounded().log10();
        let decimals = 15usize.saturating_sub(log10.abs().max(1.0).log10() as usize);
        let sign = if count.rounded() < Wide::ZERO { "neg" } else { "" };
        writeln!(f, "c s {sign}log10-estimate {log10:.decimals$}")?;
        match count {
            Number::Rounded(_) => writeln!(f, "c s approx double prec-sci {count}")?,
            Number::Exact(value) if !value.is_int() => writeln!(f, "c s exact arb frac {count}")?,
            _ if task.contains('w') => writeln!(f, "c s exact arb frac {count}/1")?,
            _ => writeln!(f, "c s exact arb int {count}")?,
        }
        let marginals = self.marginals.iter().flatten().zip(1..);
        let mut known = marginals.filter_map(|(marginal, var)| Some((var, (*marginal)?)));
        known.try_for_each(|(var, marginal)| writeln!(f, "c o marginal {var} {marginal:?}"))
    }
}

//! The count of a `.wfomcs` or `.mln` file.

use dashu::rational::RBig;
use worlds_base::{Budget, Diagnostic, Error, Wide};
use worlds_language::{Model, Tolerances};

use crate::engines::{Engine, Engines};

/// The total weight of a file's structures.
#[derive(Clone, Debug, PartialEq)]
pub enum Weight {
    /// Without soft rules, it is a rational number.
    Exact(RBig),
    /// With soft rules it is irrational, and is given to at least nine digits.
    Rounded(Wide),
}

/// Counts a file's structures.
pub fn count_model(model: &Model, engine: Engine, budget: &Budget) -> Result<Weight, Error> {
    let (n, placements) = (model.size, model.placements());
    if placements.is_zero() {
        let named = model.theory.vocabulary.constants.len();
        return Err(
            Diagnostic::new(format!("the file names {named} elements, and N is only {n}")).into()
        );
    }
    let (engines, settings) = (Engines::new(&model.theory, engine), [Tolerances::default()]);
    Ok(if model.is_rounded {
        Weight::Rounded(engines.estimate(n, &settings, budget)?[0].kb / Wide::from(&placements))
    } else {
        Weight::Exact(&engines.count(n, &settings, budget)?[0].kb / placements)
    })
}

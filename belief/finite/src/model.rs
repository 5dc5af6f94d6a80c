//! The weighted counts of a `.wfomcs` or `.mln` file.
//!
//! The [`Engines`] count once for each query, and can lift. A circuit for the grounding gives every
//! query in one pass, and in floating point, which matters when the weights have 112 bits. Neither
//! cost can be predicted, so the two take ever longer turns.

use dashu::rational::RBig;
use worlds_base::{Budget, Diagnostic, Error, Stop, Wide};
use worlds_counter::circuit::{Distribution, Weights};
use worlds_counter::compile_extended;
use worlds_ground::{grounding_with_queries, with_named_elements};
use worlds_language::{Counts, Model, Tolerances};
use worlds_lifted::Exact;

use crate::engines::{Engine, Engines};
use crate::tuning::{FEW_QUERIES, FIRST_MODEL_TURN};

/// The total weight of some of a file's structures.
#[derive(Clone, Debug, PartialEq)]
pub enum Weight {
    /// A rational number.
    Exact(RBig),
    /// A number that is given to at least nine digits.
    Rounded(Wide),
}

/// The counts of a model, and the names of the engines that found them.
type Counted = (Counts<Weight>, String);

/// Counts a file's structures, and those that satisfy each query of its theory. The total is exact
/// unless the model is rounded, and so are the others if they are few.
pub fn count_model(model: &Model, engine: Engine, budget: &Budget) -> Result<Counted, Error> {
    let Model { theory, size, is_rounded, .. } = model;
    let placements = model.placements();
    if placements.is_zero() {
        let named = theory.vocabulary.constants.len();
        let message = format!("the file names {named} elements, and N is only {size}");
        return Err(Diagnostic::new(message).into());
    }
    let mut tries_circuit = matches!(engine, Engine::Auto | Engine::Ground)
        && (*is_rounded || theory.queries.len() > FEW_QUERIES)
        && theory.weights.iter().all(|(_, on, off)| on.min(off) >= &RBig::ZERO);
    let (engines, settings) = (Engines::new(theory, engine), [Tolerances::default()]);
    let by_engines = |budget: &Budget| -> Result<Counted, Error> {
        Ok(if *is_rounded {
            let (mut counts, name) = engines.count_by::<Wide>(*size, &settings, budget)?;
            let placements = Wide::from(&placements);
            (weights(counts.remove(0), |count| Weight::Rounded(count / placements)), name)
        } else {
            let (mut counts, name) = engines.count_by::<Exact>(*size, &settings, budget)?;
            (weights(counts.remove(0), |count| Weight::Exact(count / &placements)), name)
        })
    };
    let is_too_large =
        |error: &Error| matches!(error, Error::TooLarge(_) | Error::Stopped(Stop::Memory));
    let mut turn = FIRST_MODEL_TURN;
    while tries_circuit {
        match budget.attempt(turn, by_engines).transpose() {
            Some(Err(error)) if is_too_large(&error) => return by_circuit(model, budget),
            Some(outcome) => return outcome,
            None => {}
        }
        match budget.attempt(turn, |budget| by_circuit(model, budget)).transpose() {
            Some(Err(error)) if is_too_large(&error) => tries_circuit = false,
            Some(outcome) => return outcome,
            None => turn = turn.saturating_mul(4),
        }
    }
    by_engines(budget)
}

fn weights<T>(Counts { kb, queries }: Counts<T>, weight: impl Fn(T) -> Weight) -> Counts<Weight> {
    Counts { kb: weight(kb), queries: queries.into_iter().map(weight).collect() }
}

/// Compiles the grounding once, and reads each query as the marginal of its literal.
fn by_circuit(model: &Model, budget: &Budget) -> Result<Counted, Error> {
    let theory = with_named_elements(model, budget)?;
    let (problem, queries) = grounding_with_queries(&theory, model.size, budget)?;
    let (circuit, weights) = (compile_extended(&problem, budget)?, Weights::of(&problem));
    budget.reserve(Distribution::bytes(&circuit))?;
    let mut distribution = Distribution::new(&circuit);
    let total = distribution.weigh(|var| weights.rounded(var));
    let shares = match total.is_zero() {
        true => vec![(Wide::ZERO, Wide::ZERO); problem.variables()],
        false => distribution.wide_marginals().collect(),
    };
    let queries = queries.into_iter().map(|lit| {
        let (if_true, if_false) = shares[lit.var().index()];
        Weight::Rounded(total * if lit == lit.var().positive() { if_true } else { if_false })
    });
    let kb = match model.is_rounded {
        true => Weight::Rounded(total),
        false => Weight::Exact(circuit.count(&weights, budget)?),
    };
    Ok((Counts { kb, queries: queries.collect() }, "ground".to_owned()))
}

//! The weighted counts of a `.wfomcs` or `.mln` file.
//!
//! The [`Engines`] count once for each query, and can lift. A circuit for the ground [`Network`]
//! gives every query in one pass, in floating point, and its size follows the evidence. Neither cost
//! can be predicted, so the two take ever longer turns.

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, Stop, Wide};
use worlds_counter::circuit::{Distribution, Weights};
use worlds_counter::{Lit, compile_extended};
use worlds_ground::Network;
use worlds_language::{Counts, Model, Tolerances};
use worlds_lifted::Exact;

use crate::engines::{Engine, Engines};
use crate::tuning::{EXACT_ROW_BITS, FEW_QUERIES, FIRST_EVIDENCE_TURN, FIRST_MODEL_TURN};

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

/// Counts a file's structures, and those that satisfy each query of its theory. A total alone is
/// exact unless the model is rounded. With queries, the counts are exact only if they are short.
pub fn count_model(model: &Model, engine: Engine, budget: &Budget) -> Result<Counted, Error> {
    let Model { theory, size, closed, .. } = model;
    if model.placements().is_zero() {
        let named = theory.vocabulary.constants.len();
        let message = format!("the file names {named} elements, and N is only {size}");
        return Err(Diagnostic::new(message).into());
    }
    let bits = theory.vocabulary.bits(*size) * model.questions.len() as f64;
    let is_exact = !model.is_rounded && (theory.queries.is_empty() || bits <= EXACT_ROW_BITS);
    // Grounding up to symmetry is no rival to the network here: it ignores the evidence until it has
    // built every instance, and counts again for each query.
    let must_lift = !closed.spared.is_empty() || theory.queries.len() > FEW_QUERIES;
    let mut network = None;
    let mut by_network = |budget: &Budget| {
        if network.is_none() {
            network = Some(Network::new(model, budget)?);
        }
        count_network(network.as_ref().expect("it was just made"), is_exact, budget)
    };
    let mut has_turns = match engine {
        Engine::Ground if must_lift => return by_network(budget),
        Engine::Auto | Engine::Ground => must_lift || !is_exact,
        _ => false,
    };
    let engines = Engines::new(theory, engine);
    let is_out = |error: &Error| {
        matches!(error, Error::TooLarge(_) | Error::DoesNotApply(_) | Error::Stopped(Stop::Memory))
    };
    let mut turn = if must_lift { FIRST_EVIDENCE_TURN } else { FIRST_MODEL_TURN };
    while has_turns {
        let by_engines = |budget: &Budget| {
            if must_lift && let Some(obstacle) = engines.lifting(budget)?.obstacles.pop() {
                return Err(Error::DoesNotApply(obstacle));
            }
            count_by_engines(model, &engines, is_exact, budget)
        };
        match budget.attempt(turn, by_engines).transpose() {
            Some(Err(error)) if is_out(&error) => return by_network(budget),
            Some(outcome) => return outcome,
            None => {}
        }
        match budget.attempt(turn, &mut by_network).transpose() {
            Some(Err(error)) if is_out(&error) => has_turns = false,
            Some(outcome) => return outcome,
            None => turn = turn.saturating_mul(4),
        }
    }
    drop(network);
    count_by_engines(model, &engines, is_exact, budget)
}

fn count_by_engines(
    model: &Model,
    engines: &Engines,
    is_exact: bool,
    budget: &Budget,
) -> Result<Counted, Error> {
    let (placements, settings) = (model.placements(), [Tolerances::default()]);
    Ok(if is_exact {
        let (mut counts, name) = engines.count_by::<Exact>(model.size, &settings, budget)?;
        (weights(counts.remove(0), |count| Weight::Exact(count / &placements)), name)
    } else {
        let (mut counts, name) = engines.count_by::<Wide>(model.size, &settings, budget)?;
        let placements = Wide::from(&placements);
        (weights(counts.remove(0), |count| Weight::Rounded(count / placements)), name)
    })
}

fn weights<T>(Counts { kb, queries }: Counts<T>, weight: impl Fn(T) -> Weight) -> Counts<Weight> {
    Counts { kb: weight(kb), queries: queries.into_iter().map(weight).collect() }
}

/// Compiles the network once, and reads each query as the marginal of its literal. A few queries,
/// or any under a negative weight, take an exact pass each instead.
fn count_network(network: &Network, is_exact: bool, budget: &Budget) -> Result<Counted, Error> {
    let (problem, queries) = network.problem(RBig::ONE, budget)?;
    let (weights, constant) = (Weights::of(&problem), network.constant());
    let fraction = is_exact.then(|| network.constant_fraction(budget)).transpose()?;
    let scaled = |count: RBig| match &fraction {
        Some(fraction) => Weight::Exact(count * fraction),
        None => Weight::Rounded(Wide::from(&count) * constant),
    };
    let is_by_passes = is_exact && queries.len() <= FEW_QUERIES || weights.negative().is_some();
    if is_by_passes && queries.is_empty() {
        let kb = scaled(worlds_counter::count(&problem, budget)?.value);
        return Ok((Counts { kb, queries: Vec::new() }, "ground".to_owned()));
    }
    let circuit = compile_extended(&problem, budget)?;
    let pass = |assumed: Option<Lit>| {
        let mut weights = weights.clone();
        assumed.into_iter().for_each(|lit| weights.assume(lit));
        circuit.count(&weights, budget).map(scaled)
    };
    let counts = if is_by_passes {
        let queries = queries.into_iter().map(|lit| pass(Some(lit))).try_collect()?;
        Counts { kb: pass(None)?, queries }
    } else {
        budget.reserve(Distribution::bytes(&circuit))?;
        let mut distribution = Distribution::new(&circuit);
        let total = distribution.weigh(|var| weights.rounded(var)) * constant;
        let shares = match total.is_zero() {
            true => vec![(Wide::ZERO, Wide::ZERO); problem.variables()],
            false => distribution.wide_marginals().collect(),
        };
        let queries = queries.into_iter().map(|lit| {
            let (if_true, if_false) = shares[lit.var().index()];
            Weight::Rounded(total * if lit.is_positive() { if_true } else { if_false })
        });
        let kb = if is_exact { pass(None)? } else { Weight::Rounded(total) };
        Counts { kb, queries: queries.collect() }
    };
    Ok((counts, "ground".to_owned()))
}

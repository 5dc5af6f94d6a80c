//! The plain grounding, for other tools.

use worlds_base::{Budget, Error};
use worlds_counter::{Lit, Problem};
use worlds_language::{Formula, Theory, Tolerances};

use crate::atoms::Atoms;
use crate::ground_theory::GroundTheory;
use crate::subtheory::Subtheory;

/// A problem with one model for each world.
pub struct Grounding {
    /// Its first variables are the atoms, and they determine the rest. It has weights only if the
    /// theory does.
    pub problem: Problem,
    /// The atoms of every symbol in the vocabulary.
    pub atoms: Atoms,
}

/// Grounds the knowledge base, and `query` with it if there is one. It uses no symmetry.
pub fn grounding(
    theory: &Theory,
    n: usize,
    tolerances: &Tolerances,
    query: Option<&Formula>,
    budget: &Budget,
) -> Result<Grounding, Error> {
    let mut subtheory = Subtheory::new(theory, n);
    subtheory.statements.extend(query);
    let (problem, _, atoms) = ground(&subtheory, tolerances, budget)?;
    Ok(Grounding { problem, atoms })
}

/// The problem of [`grounding`], for a theory without tolerances, and a literal for each query that
/// is true just when the query is.
pub fn grounding_with_queries(
    theory: &Theory,
    n: usize,
    budget: &Budget,
) -> Result<(Problem, Vec<Lit>), Error> {
    let subtheory = Subtheory::with_queries(theory, n);
    let (problem, queries, _) = ground(&subtheory, &Tolerances::default(), budget)?;
    Ok((problem, queries))
}

fn ground(
    subtheory: &Subtheory,
    tolerances: &Tolerances,
    budget: &Budget,
) -> Result<(Problem, Vec<Lit>, Atoms), Error> {
    let vocabulary = &subtheory.theory.vocabulary;
    subtheory.admit(vocabulary.symbols(), budget)?;
    let atoms = Atoms::new(vocabulary, vocabulary.symbols(), subtheory.n);
    Ok(GroundTheory::new(subtheory, atoms, &[tolerances], budget)?.into_problem(budget)?)
}

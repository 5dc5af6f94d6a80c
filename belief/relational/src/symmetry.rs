//! Beliefs that the symmetry of the names settles, with no need for entropy.
//!
//! Renaming the elements maps worlds to worlds. So, whatever the statements without names say, k
//! different names are exchangeable: given the substructure on the k elements that they name, every way
//! to assign the names to those elements is equally likely. That substructure satisfies the universal
//! statements. If the query has the same probability given the facts on each substructure that those
//! allow, then that is the belief. In a total order there is only one.
//!
//! The facts must be possible on each substructure. Their probability is then at least 1/k!, so the worlds
//! in which two names coincide, a share of order 1/N, do not count.

use std::collections::BTreeSet;

use itertools::Itertools;
use worlds_base::{Budget, Error, Meter};
use worlds_counter::{Var, models};
use worlds_ground::{Grounding, grounding};
use worlds_language::syntax::{claims, constants, leaves, universal};
use worlds_language::{Formula, Statement, Symbol, Theory, Tolerances, World};
use worlds_method::explanation::Symmetry;
use worlds_method::{Belief, Finding, Options, Reason};

use crate::tuning::{MAX_EXCHANGED_NAMES, STEPS_PER_FORMULA};

/// The finding for each query of a theory that has one sort and no weights.
pub fn find(theory: &Theory, options: &Options, budget: &Budget) -> Result<Vec<Finding>, Error> {
    let stated = theory.statements.iter().flat_map(|statement| claims(statement.formula.clone()));
    let (facts, general): (Vec<_>, Vec<_>) =
        stated.partition(|claim| constants(&claim.symbols()).next().is_some());
    let finding = |query: &Statement| {
        let belief = |budget: &Budget| belief(theory, (&facts, &general), query, budget);
        Ok(match budget.attempt(options.steps(), belief)? {
            Some(Ok(belief)) => {
                Finding::proved(Belief::exactly(belief)).explained(Symmetry::Applies)
            }
            Some(Err(why)) => Finding::declined(Reason::DoesNotApply(why.into())),
            None => Finding::declined(Reason::DoesNotApply(Symmetry::TooManyNames.into())),
        })
    };
    theory.queries.iter().map(finding).collect()
}

/// Whether a formula has no quantifier, comparison or function.
fn is_plain(formula: &Formula) -> bool {
    let is_atomic = |leaf: &&Formula| {
        matches!(leaf, Formula::Atom(..) | Formula::Equal(..) | Formula::Distinct(_))
    };
    leaves(formula).iter().all(is_atomic)
        && !formula.symbols().iter().any(|symbol| matches!(symbol, Symbol::Func(_)))
}

fn belief(
    theory: &Theory,
    (facts, general): (&[Formula], &[Formula]),
    query: &Statement,
    budget: &Budget,
) -> Result<Result<f64, Symmetry>, Error> {
    let asked = || facts.iter().chain([&query.formula]);
    let symbols: BTreeSet<Symbol> = asked().flat_map(Formula::symbols).collect();
    let size = constants(&symbols).count();
    if !asked().all(is_plain) || size == 0 {
        return Ok(Err(Symmetry::NotAboutNames));
    }
    if size > MAX_EXCHANGED_NAMES {
        return Ok(Err(Symmetry::TooManyNames));
    }
    let laws = general
        .iter()
        .filter(|claim| is_plain(&universal(claim).1) && claim.symbols().is_subset(&symbols));
    let statement = |formula: &Formula| Statement::new(formula.clone(), query.span.clone());
    let whole = Theory {
        vocabulary: theory.vocabulary.clone(),
        statements: laws.map(statement).collect(),
        ..Theory::default()
    };
    let kept = (0..whole.statements.len()).collect_vec();
    let named = whole.restrict(&kept, asked().map(statement).collect()).theory;
    let (query, facts) = named.queries.split_last().expect("the query was added");

    let mut unnamed = Theory { queries: Vec::new(), ..named.clone() };
    unnamed.vocabulary.constants.clear();
    let (exact, mut meter) = (Tolerances::default(), Meter::new(budget));
    let Grounding { problem, atoms } = grounding(&unnamed, size, &exact, None, budget)?;
    let (vars, mut share) = ((0..atoms.count()).map(Var::new).collect_vec(), None);
    for model in models(&problem, &vars, budget)? {
        let model = model?;
        meter.tick(STEPS_PER_FORMULA * vars.len() as u64)?;
        // Of substructures that differ by a renaming, those whose elements are in order of degree will do.
        let firsts = (0..vars.len())
            .filter(|&atom| model[atom].is_positive())
            .filter_map(|atom| atoms.decode(atom).1.first().copied());
        let degrees = firsts.counts();
        if !(0..size).map(|element| degrees.get(&element)).is_sorted() {
            continue;
        }
        let tables = atoms.world(&unnamed.vocabulary, |atom| model[atom].is_positive()).predicates;
        let mut world = World { predicates: tables, ..World::first(&named.vocabulary, size) };
        let (mut possible, mut favourable) = (0u64, 0u64);
        for names in (0..size).permutations(size) {
            meter.tick(5 * STEPS_PER_FORMULA)?;
            world.constants = names;
            if facts.iter().all(|fact| world.satisfies(&fact.formula, &exact)) {
                possible += 1;
                favourable += u64::from(world.satisfies(&query.formula, &exact));
            }
        }
        let (earlier, among) = *share.get_or_insert((favourable, possible));
        if possible == 0 || favourable * among != earlier * possible {
            return Ok(Err(Symmetry::Unsettled));
        }
    }
    Ok(share
        .map(|(favourable, possible)| favourable as f64 / possible as f64)
        .ok_or(Symmetry::Unsettled))
}

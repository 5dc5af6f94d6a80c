//! Maximum entropy for a part that is unary but for some facts that relate its constants.
//!
//! If a relation occurs only in literals about constants, it weighs a world by which of those
//! constants coincide, and by a bounded factor. So it changes no limit if, without it, they differ
//! with belief 1.

use std::collections::BTreeSet;

use itertools::Itertools;
use worlds_base::{Budget, Error};
use worlds_language::syntax::{constants, ground_literal, is_unary_formula};
use worlds_language::{Formula, Statement, Symbol, Term};
use worlds_method::{Finding, Reason};

use crate::subtheory::Subtheory;

/// The most constants that are asked to differ.
const MAX_NAMES: usize = 32;

/// The limit of each query, if the relations are shown to make no difference.
pub fn find(part: &Subtheory, budget: &Budget) -> Result<Vec<Finding>, Error> {
    let theory = &part.theory;
    let is_unary = |statement: &Statement| is_unary_formula(theory, &statement.formula);
    let (kept, facts): (Vec<_>, Vec<_>) =
        (0..part.origin.len()).partition(|&i| is_unary(&theory.statements[i]));
    let facts = facts.into_iter().map(|i| &theory.statements[i].formula).collect_vec();
    let symbols: BTreeSet<Symbol> = facts.iter().flat_map(|fact| fact.symbols()).collect();
    let names = constants(&symbols).map(Term::Const).collect_vec();
    let asked = theory.queries.iter().positions(is_unary).collect_vec();
    let why = "the relations do more than link names that differ".to_owned();
    let mut limits =
        vec![Finding::declined(Reason::DoesNotApply(why.into())); theory.queries.len()];
    if facts.is_empty()
        || asked.is_empty()
        || names.len() > MAX_NAMES
        || facts.iter().any(|fact| ground_literal(fact).is_none())
    {
        return Ok(limits);
    }
    let pairs = names.into_iter().array_combinations();
    let differ = Formula::all(pairs.map(|[a, b]| !Formula::Equal(a, b)));
    let mut queries = asked.iter().map(|&i| theory.queries[i].clone()).collect_vec();
    queries.push(Statement::new(differ, queries[0].span.clone()));
    let unary = part.select(&kept, queries);
    let mut found = worlds_maxent::find(&unary.theory, &unary.options, budget)?;
    if found.pop().is_some_and(|limit| limit.is_certain()) {
        for (i, mut limit) in
            asked.into_iter().zip(found).filter(|(_, limit)| limit.belief().is_some())
        {
            limit.explanation.insert(
                0,
                "The relations only link names that differ anyway, so they are left out."
                    .to_owned()
                    .into(),
            );
            limits[i] = limit;
        }
    }
    Ok(limits)
}

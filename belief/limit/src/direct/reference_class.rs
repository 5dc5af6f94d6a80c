//! The reference class theorem.
//!
//! Let the knowledge base be ψ(c̄) and KB′, where the distinct constants c̄ occur in none of KB′, φ(x̄)
//! and ψ(x̄). Given the rest of a world, c̄ is then uniform over the tuples that satisfy ψ, so φ(c̄)
//! has the probability ‖φ | ψ‖.

use std::collections::BTreeSet;

use itertools::Itertools;
use worlds_base::Stop;
use worlds_language::syntax::{constants, ground_literal, is_inequality};
use worlds_language::{Const, Formula, Symbol, Term};
use worlds_method::explanation::Theorem;

use super::knowledge::{Knowledge, Symmetry};
use super::rule::Application;
use crate::tuning::direct::MAX_SIDE_FACTS;

/// Shows that membership of the class is all that is known of the individuals. The caller shows
/// that they are members.
pub fn applies(
    knowledge: &mut Knowledge,
    application: &Application,
) -> Result<Option<Symmetry>, Stop> {
    let name = |term: &Term| if let Term::Const(name) = term { Some(*name) } else { None };
    let Some(names) = application.terms.iter().map(name).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let mut varied: BTreeSet<Symbol> = names.iter().copied().map(Symbol::Const).collect();
    let statistic = [&application.proportion.body, &application.proportion.condition];
    if varied.len() < names.len() || statistic.iter().any(|f| !f.symbols().is_disjoint(&varied)) {
        return Ok(None);
    }
    let facts: BTreeSet<usize> =
        varied.iter().flat_map(|&name| knowledge.mentioning(name)).copied().collect();
    knowledge.budget.spend(2000 * facts.len() as u64)?;
    let robust = survives_inequalities(application);
    let mut goals = Vec::new();
    for fact in facts {
        let formula = &knowledge.theory.statements[fact].formula;
        match side_fact(knowledge, formula) {
            Some((pred, others)) => {
                varied.insert(pred);
                goals.extend((!robust).then(|| apart(&names, &others)));
            }
            None if robust && is_inequality(formula) => {}
            None if matches!(formula, Formula::Distinct(_)) => {
                goals.push(apart(&names, &constants(&knowledge.symbols[fact]).collect()));
            }
            None => goals.push(formula.clone()),
        }
    }
    let proof = knowledge.prove_without(&names, &[&application.class], &Formula::all(goals))?;
    Ok(proof.map(|support| Symmetry { varied, support, theorem: Theorem::ReferenceClass }))
}

/// Whether the conclusion stands when the tuples are reweighted by which names coincide.
///
/// In a class that is a product of sets, a fixed share of the tuples avoids any coincidence that
/// one tuple avoids. Such reweighting then multiplies the share of exceptions by at most a
/// constant, and that share goes to 0.
fn survives_inequalities(application: &Application) -> bool {
    let mut factors = application.proportion.condition.conjuncts().iter();
    application.rule.default.is_some()
        && application.rule.bounds.is_settled()
        && factors.all(|factor| factor.free_vars().len() <= 1)
}

/// If the formula is a fact about constants whose predicate occurs only in such facts: that
/// predicate, and all their constants. The number of ways to interpret the predicate then depends
/// only on which of those constants coincide.
fn side_fact(knowledge: &Knowledge, formula: &Formula) -> Option<(Symbol, BTreeSet<Const>)> {
    let pred = ground_literal(formula)?;
    let uses = knowledge.mentioning(pred);
    let is_fact = |&i: &usize| ground_literal(&knowledge.theory.statements[i].formula).is_some();
    let names = uses.iter().flat_map(|&i| constants(&knowledge.symbols[i]));
    (uses.len() <= MAX_SIDE_FACTS && uses.iter().all(is_fact)).then(|| (pred, names.collect()))
}

/// "Each of `names` that is in `group` differs from the rest of the group."
fn apart(names: &[Const], group: &BTreeSet<Const>) -> Formula {
    let pairs = names.iter().filter(|name| group.contains(name)).cartesian_product(group);
    let pairs = pairs.filter(|(a, b)| a != b);
    Formula::all(pairs.map(|(&a, &b)| !Formula::Equal(Term::Const(a), Term::Const(b))))
}

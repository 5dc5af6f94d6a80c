//! Finds the tuples of constants that are linked to each other and to no other constant, such as the
//! couples in `Married(A, B)`, `Married(C, D)`, …. If its constants may coincide with any element, such
//! a tuple multiplies the count by the number of tuples of elements that fit its facts.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use worlds_language::syntax::{constants, replace};
use worlds_language::{Const, Formula, Sort, Term, Var};

use super::relational::{Conjunct, Relational, own_variable};
use crate::collections::connected;
use crate::tuning::MAX_TUPLE_NAMES;

/// Some constants or tuples of constants that may coincide, and of which the same is known: a formula
/// about `variables` and pinned constants.
#[derive(Clone)]
pub struct LooseGroup {
    pub facts: Conjunct,
    pub variables: Vec<Var>,
    /// One tuple after another.
    pub names: Vec<Const>,
}

impl LooseGroup {
    pub fn new(facts: Conjunct, sort: Sort, names: Vec<Const>) -> Self {
        LooseGroup { facts, variables: vec![own_variable(sort)], names }
    }

    pub fn tuples(&self) -> std::slice::Chunks<'_, Const> {
        self.names.chunks(self.variables.len())
    }
}

/// Removes the conjuncts about such tuples, and groups the tuples by their facts. A conjunct must
/// mention one constant of its tuple or all of them, and no constant may be `listed` as distinct.
pub fn extract_tuples(
    conjuncts: &mut Vec<Conjunct>,
    theory: &Relational,
    listed: &BTreeSet<Const>,
) -> Vec<LooseGroup> {
    let mentions =
        conjuncts.iter().map(|it| constants(&it.0.symbols()).collect_vec()).collect_vec();
    let (mut groups, mut extracted) = (BTreeMap::new(), BTreeSet::new());
    for indices in connected((0..conjuncts.len()).collect(), |&index| mentions[index].clone()) {
        let names = indices.iter().flat_map(|&index| &mentions[index]).copied().unique();
        let names = names.collect_vec();
        if !(2..=MAX_TUPLE_NAMES).contains(&names.len())
            || names.iter().any(|name| listed.contains(name))
            || indices.iter().any(|&index| ![1, names.len()].contains(&mentions[index].len()))
        {
            continue;
        }
        let reading = |names: Vec<Const>| {
            let variable = |(place, name): (usize, &Const)| Var {
                index: Var::RESERVED.index - place,
                sort: theory.constants[name.0],
            };
            let variables = names.iter().enumerate().map(variable).collect_vec();
            let fact = |&index: &usize| {
                names
                    .iter()
                    .zip(&variables)
                    .fold(conjuncts[index].0.clone(), |fact, (&name, &var)| {
                        replace(&fact, &Term::Const(name), &Term::Var(var))
                    })
            };
            ((indices.iter().map(fact).collect::<BTreeSet<_>>(), variables), names)
        };
        // The least reading does not depend on the order in which the constants were declared.
        let orders = names.iter().copied().permutations(names.len());
        let (facts, names) = orders.map(reading).min().expect("there is an order");
        let link = indices.iter().find(|&&index| mentions[index].len() > 1);
        let origin = conjuncts[*link.expect("the constants are linked")].1;
        groups.entry(facts).or_insert((Vec::new(), origin)).0.extend(names);
        extracted.extend(indices);
    }
    let mut indices = 0..;
    conjuncts.retain(|_| indices.next().is_some_and(|index| !extracted.contains(&index)));
    let group = |((facts, variables), (names, origin))| LooseGroup {
        facts: (Formula::all(facts), origin),
        variables,
        names,
    };
    groups.into_iter().map(group).collect()
}

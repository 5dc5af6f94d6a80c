//! Operations on slot formulas, which are the [formulas without quantifiers](super) that the rest of
//! the method sees.

use std::convert::Infallible;

use itertools::Itertools;
use smallvec::SmallVec;
use worlds_language::syntax::{kleene_truth, map_leaves};
use worlds_language::{Formula, Pred, Term, Var};

/// A tuple of slots, or of whatever fills them.
pub type Slots = SmallVec<[usize; 4]>;

/// The term for a slot.
pub fn slot(number: usize) -> Term {
    Term::Var(Var::new(number))
}

/// The slots among some terms, in order.
pub fn slots_of(terms: &[Term]) -> Slots {
    let number = |term: &Term| if let Term::Var(var) = term { Some(var.index) } else { None };
    terms.iter().filter_map(number).collect()
}

/// Every occurrence of an atom.
pub fn atoms(formula: &Formula) -> Vec<(Pred, Slots)> {
    let mut found = Vec::new();
    formula.visit(&mut |inner| {
        if let Formula::Atom(pred, terms) = inner {
            found.push((*pred, slots_of(terms)));
        }
    });
    found
}

/// The formula with slot `i` replaced by slot `to(i)`.
pub fn renumbered(formula: &Formula, to: impl Fn(usize) -> usize) -> Formula {
    let mut formula = formula.clone();
    formula.rewrite_terms(&mut |term| {
        if let Term::Var(var) = term {
            var.index = to(var.index);
        }
    });
    formula
}

/// The number of slots that a formula uses, and the formula over the first so many.
pub fn compact(formula: &Formula) -> (usize, Formula) {
    let used = formula.free_vars().into_iter().map(|var| var.index).collect_vec();
    (used.len(), renumbered(formula, |old| used.partition_point(|&other| other < old)))
}

/// The [`kleene_truth`] of a slot formula, given that of its atoms.
pub fn truth(
    formula: &Formula,
    atom: &mut impl FnMut(Pred, &[Term]) -> Option<bool>,
) -> Option<bool> {
    kleene_truth(formula, &mut |leaf| match leaf {
        Formula::Atom(pred, terms) => atom(*pred, terms),
        _ => unreachable!("a slot formula has only atoms and connectives"),
    })
}

/// The formula without the propositions whose truth is `known`, which is indexed by predicate.
pub fn simplified(formula: &Formula, known: &[Option<bool>]) -> Formula {
    let Ok(simple) = map_leaves::<Infallible>(formula, &mut |leaf| match leaf {
        Formula::Atom(pred, _) if let Some(&Some(value)) = known.get(pred.0) => {
            Ok(Formula::Bool(value))
        }
        _ => Ok(leaf.clone()),
    });
    simple
}

/// The partitions of `count` things. Each gives the block of every thing, and numbers the blocks in
/// the order of their first members.
pub fn partitions(count: usize) -> Vec<Slots> {
    (0..count).fold(vec![Slots::new()], |partial, _| {
        let extended = partial.iter().flat_map(|blocks| {
            let fresh = blocks.iter().max().map_or(0, |last| last + 1);
            (0..=fresh).map(|block| blocks.iter().copied().chain([block]).collect())
        });
        extended.collect()
    })
}

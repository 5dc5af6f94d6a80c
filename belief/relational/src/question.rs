//! What every step of the method needs to know of the theory.

use std::collections::BTreeSet;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_language::syntax::numbers;
use worlds_language::{Formula, Pred, Symbol, Theory, Tolerance};
use worlds_method::Options;

use crate::halt::Attempt;
use crate::logic::{Meaning, NormalForm, Prepared};
use crate::model::Group;
use crate::tuning::FINEST_COST;

/// A theory that has been prepared, with the options.
pub struct Question<'a> {
    pub prepared: Prepared,
    pub options: &'a Options,
    /// The highest arity whose entropy counts: at least 2.
    pub arity: usize,
    /// The predicates that occur in a claim with a variable.
    constrained: BTreeSet<Pred>,
    /// By tolerance: the size of the smallest numbers that it applies to.
    scales: Vec<f64>,
    /// The least distance of a stated number from 0 or 1.
    rarest: f64,
    /// The stated numbers, in order, whose last digit is too faint for floating point.
    pub fine: Vec<RBig>,
}

/// How far a number is from 0 or 1, whichever is nearer, unless it is one of them.
pub fn rarity(number: &RBig) -> Option<f64> {
    let distance = |number: &RBig| number.to_f64().value().abs();
    Some(distance(number).min(distance(&(RBig::ONE - number))).min(distance(&(RBig::ONE + number))))
        .filter(|&distance| distance > 0.0)
}

impl<'a> Question<'a> {
    pub fn new(theory: &Theory, options: &'a Options) -> Attempt<Self> {
        let prepared = Prepared::new(theory)?;
        let (mut constrained, mut stated) = (BTreeSet::new(), Vec::new());
        for claim in prepared.claims.iter().filter(|claim| claim.is_general) {
            let predicates = claim.formula.symbols().into_iter();
            constrained.extend(
                predicates.filter_map(|s| if let Symbol::Pred(p) = s { Some(p) } else { None }),
            );
            claim.formula.visit(&mut |inner| stated.extend(numbers(inner).cloned()));
        }
        stated.extend(options.tau.iter().flatten().cloned());
        let rarest = stated.iter().filter_map(rarity).fold(1.0, f64::min);
        // Two densities that differ in their last digit cost about this much entropy per pair.
        let cost =
            |number: &RBig| Some(number.denominator().to_f64().value().powi(-2) / rarity(number)?);
        stated.retain(|number| cost(number).is_some_and(|cost| cost * rarest < FINEST_COST));
        let mut scales = vec![1.0f64; theory.tolerances.len()];
        for claim in &prepared.claims {
            claim.formula.visit(&mut |inner| {
                if let Formula::Compare(comparison) = inner
                    && let Some(tolerance) = comparison.tolerance
                {
                    // The exceptions to a default must be rare beside every other class.
                    let own = numbers(inner).filter_map(rarity).reduce(f64::min).unwrap_or(rarest);
                    scales[tolerance.0] = scales[tolerance.0].min(own);
                }
            });
        }
        let arities =
            constrained.iter().map(|pred| prepared.theory.vocabulary.predicates[pred.0].arity);
        Ok(Question {
            arity: arities.fold(2, usize::max),
            prepared,
            options,
            constrained,
            scales,
            rarest,
            fine: stated.into_iter().sorted().dedup().collect(),
        })
    }

    /// The factor by which a tolerance, or the margin of an exact comparison, is made small beside the
    /// numbers that it applies to.
    pub fn scale(&self, tolerance: Option<Tolerance>) -> f64 {
        tolerance.map_or(self.rarest, |tolerance| self.scales[tolerance.0])
    }

    /// Whether only facts and queries speak of a group. Its entropy is then the same in every case.
    pub fn is_unconstrained(&self, form: &NormalForm, group: &Group) -> bool {
        let is_free = |pred: Pred| matches!(&form.meanings[pred.0], Meaning::Atom(p, _) if !self.constrained.contains(p));
        group.conditions.is_empty() && group.atoms.iter().all(|atom| is_free(atom.0))
    }
}

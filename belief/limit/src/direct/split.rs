//! Bounds on a query from the probability of one target.

use std::collections::BTreeSet;

use itertools::Itertools;
use worlds_base::Stop;
use worlds_language::syntax::{both, either, is_connective, signed};
use worlds_language::{Formula, Symbol};

use super::Reasoner;
use super::bounds::{Bounds, mix};
use super::knowledge::Support;
use crate::statistic::Interval;

/// Given `inside`, and any event that mentions none of `varied`, `target` has a probability in `share`.
pub struct Draw {
    pub inside: Formula,
    pub target: Formula,
    pub share: Interval,
    pub varied: BTreeSet<Symbol>,
    pub support: Support,
}

impl Reasoner<'_> {
    /// Bounds from three cases: in the class with the target, in it without, and outside it.
    pub(super) fn split(
        &mut self,
        query: &Formula,
        draw: Draw,
        splits: usize,
    ) -> Result<Bounds, Stop> {
        let Draw { inside, target, share, varied, mut support } = draw;
        if query.symbols().is_disjoint(&varied)
            || inside != Formula::Bool(true)
                && self.knowledge.prove(&[query], &!inside.clone())?.is_some()
        {
            return Ok(Bounds::trivial());
        }
        let mut residues = Vec::new();
        for truth in [true, false] {
            let assumed = both(vec![inside.clone(), signed(target.clone(), truth)]);
            let pair = self.residue(query, &assumed, &varied, &mut support)?;
            residues.push(pair.map(|residue| both(vec![inside.clone(), residue])));
        }
        let mut between = |[sure, possible]: &[Formula; 2]| {
            let (sure, possible) =
                (self.bound(sure, splits + 1)?, self.bound(possible, splits + 1)?);
            support.add(&sure.support);
            support.add(&possible.support);
            Ok(Interval::new(sure.interval.lower, possible.interval.upper))
        };
        let within = mix(&share, &between(&residues[0])?, &between(&residues[1])?);
        let outside = between(&[(); 2].map(|()| both(vec![query.clone(), !inside.clone()])))?;
        let total = Interval::new(within.lower + outside.lower, within.upper + outside.upper);
        Ok(Bounds::new(&total, support))
    }

    /// Two formulas without the `varied` symbols. Given `assumed`, the first implies `formula`, and
    /// `formula` implies the second.
    fn residue(
        &mut self,
        formula: &Formula,
        assumed: &Formula,
        varied: &BTreeSet<Symbol>,
        support: &mut Support,
    ) -> Result<[Formula; 2], Stop> {
        if formula.symbols().is_disjoint(varied) {
            return Ok([formula.clone(), formula.clone()]);
        }
        if let Some((truth, proof)) = self.decide(&[assumed], formula)? {
            support.add(&proof);
            return Ok([truth; 2].map(Formula::Bool));
        }
        let mut children = Vec::new();
        if is_connective(formula) {
            formula.children(|_, child| children.push(child));
        }
        let parts = children.into_iter().map(|child| self.residue(child, assumed, varied, support));
        let (sure, possible): (Vec<_>, Vec<_>) = parts.map_ok(<(_, _)>::from).try_collect()?;
        Ok(match formula {
            Formula::Not(_) => [!possible[0].clone(), !sure[0].clone()],
            Formula::And(_) => [both(sure), both(possible)],
            Formula::Or(_) => [either(sure), either(possible)],
            Formula::Iff(..) if sure == possible => {
                [(); 2].map(|()| sure[0].clone().iff(sure[1].clone()))
            }
            _ => [false, true].map(Formula::Bool),
        })
    }
}

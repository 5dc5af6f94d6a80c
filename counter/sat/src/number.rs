//! Weighted counting in any commutative semiring.

use std::sync::Arc;

use dashu::base::{Gcd, UnsignedAbs};
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Meter, Semiring, Stop};

use crate::search::{Algebra, Branch};
use crate::{Lit, Problem, Var};

/// Sums of products of literals' weights.
#[derive(Clone)]
pub(crate) struct WeightedSums<S> {
    /// For each variable, its weights when true and when false. It may end before the variables do.
    table: Arc<Vec<Option<[S; 2]>>>,
}

impl<S: Semiring> WeightedSums<S> {
    pub(crate) fn new(weights: impl IntoIterator<Item = (Var, S, S)>) -> Self {
        let mut table = Vec::new();
        for (var, on, off) in weights {
            table.resize(table.len().max(var.index() + 1), None);
            table[var.index()] = Some([on, off]);
        }
        WeightedSums { table: Arc::new(table) }
    }

    /// The weight of `lit`, unless its variable has none.
    #[inline]
    pub(crate) fn of(&self, lit: Lit) -> Option<&S> {
        Some(&self.table.get(lit.var().index())?.as_ref()?[usize::from(!lit.is_positive())])
    }

    /// The sum of the two weights of `var`.
    pub(crate) fn of_free(&self, var: Var) -> Option<S> {
        let mut sum = self.of(var.positive())?.clone();
        sum.add_to(self.of(var.negative())?);
        Some(sum)
    }
}

impl<S: Semiring + 'static> Algebra for WeightedSums<S> {
    type Value = S;

    const IS_NUMERIC: bool = true;

    fn marked(&self) -> Vec<Var> {
        self.table.iter().positions(Option::is_some).map(Var::new).collect()
    }

    #[inline]
    fn number(&self, count: u64) -> S {
        S::from_count(count.into())
    }

    #[inline]
    fn product(&mut self, branch: Branch<S>, meter: &mut Meter) -> Result<S, Stop> {
        let lits = branch.lits.iter().filter_map(|&lit| self.of(lit).cloned());
        let free = branch.free.iter().filter_map(|&var| self.of_free(var));
        let factors = branch.lits.len() + branch.free.len() + branch.parts.len();
        let value = S::product_of(lits.chain(free).chain(branch.parts));
        // The factors are multiplied in a balanced tree, each level of which is as long as the value.
        let levels = (2 * factors).checked_ilog2().unwrap_or(0) as usize;
        meter.charge((10 * factors + levels * value.heap_bytes() / 4) as u64);
        Ok(if branch.doublings == 0 { value } else { value.doubled(branch.doublings) })
    }

    #[inline]
    fn sum(&mut self, mut a: S, b: &S, _: &mut Meter) -> Result<S, Stop> {
        a.add_to(b);
        Ok(a)
    }

    #[inline]
    fn bytes(value: &S) -> usize {
        value.heap_bytes()
    }
}

/// The [`coprime_weights`] of the variables of the projection.
pub(crate) fn whole_weights(problem: &Problem) -> (WeightedSums<IBig>, RBig) {
    coprime_weights(problem.weights().filter(|weights| problem.is_shown(weights.0)))
}

/// Coprime whole weights for each variable, and the product of the factors taken out of them.
pub(crate) fn coprime_weights<'a>(
    fractions: impl Iterator<Item = (Var, &'a RBig, &'a RBig)>,
) -> (WeightedSums<IBig>, RBig) {
    let (mut weights, mut above, mut below) = (Vec::new(), Vec::new(), Vec::new());
    for (var, on, off) in fractions {
        if on == off {
            above.push(on.numerator().clone());
            below.push(on.denominator().clone());
            continue;
        }
        let (whole_on, whole_off) =
            (on.numerator() * off.denominator(), off.numerator() * on.denominator());
        let common = (&whole_on).unsigned_abs().gcd((&whole_off).unsigned_abs());
        weights.push((var, whole_on / &common, whole_off / &common));
        let factor = RBig::from_parts(common.into(), on.denominator() * off.denominator());
        above.push(factor.numerator().clone());
        below.push(factor.denominator().clone());
    }
    let above = IBig::product_of(above.into_iter());
    (WeightedSums::new(weights), RBig::from_parts(above, UBig::product_of(below.into_iter())))
}

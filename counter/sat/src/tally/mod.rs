//! Counting models by the values of several sums at once.
//!
//! A constraint on a sum over many variables ties them into one component. A *tally* instead lets
//! each literal multiply by a monomial, so that components stay apart. The value of each is then a
//! polynomial, and multiplying those adds up the sums.

mod packing;
mod polynomial;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use worlds_base::{Budget, Meter, Semiring, Stop};

use self::packing::Packing;
use self::polynomial::{Polynomial, scaled};
use crate::number::WeightedSums;
use crate::search::{Algebra, Branch, Search};
use crate::tuning::REMEMBERED_TERMS;
use crate::{Lit, Options, Problem, Statistics, Var};

/// The values of all the tallies, packed. [`TallyCounter::sums`] reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Outcome(u64);

/// A [`Counter`](crate::Counter) that gives the joint distribution of some sums of literals.
///
/// ```
/// use dashu::integer::UBig;
/// use worlds_base::Budget;
/// use worlds_counter::{Options, Problem, TallyCounter};
///
/// let mut problem = Problem::default();
/// let lits = [(); 3].map(|()| problem.new_var().positive());
/// problem.add_clause(lits);
/// let (budget, tally) = (Budget::unlimited(), lits.map(|lit| (1, lit)).to_vec());
/// let counter = TallyCounter::<UBig>::new(&problem, &Options::default(), [], &[tally], 100, &budget)?;
/// let mut counter = counter.expect("one small tally fits");
/// let distribution = counter.distribution(&[], &budget)?.expect("it has under 100 outcomes");
/// let shown: Vec<_> = distribution
///     .iter()
///     .map(|(outcome, count)| format!("{count} with {:?}", Vec::from_iter(counter.sums(*outcome))))
///     .collect();
/// assert_eq!(shown, ["3 with [1]", "3 with [2]", "1 with [3]"]);
/// # Ok::<(), worlds_base::Stop>(())
/// ```
pub struct TallyCounter<S: Semiring + 'static> {
    search: Search<Tallies<S>>,
    packing: Arc<Packing>,
}

impl<S: Semiring + 'static> TallyCounter<S> {
    /// As [`Counter::new`](crate::Counter::new). Each tally is a sum of amounts, one for each of
    /// its literals that is true, over variables of the projection. No distribution may have more
    /// than `max_outcomes` outcomes. `None` means that the tallies' ranges multiply to 2^64 or more.
    pub fn new(
        problem: &Problem,
        options: &Options,
        weights: impl IntoIterator<Item = (Var, S, S)>,
        tallies: &[Vec<(i64, Lit)>],
        max_outcomes: usize,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let Some(packing) = Packing::new(problem.variables(), tallies).map(Arc::new) else {
            return Ok(None);
        };
        let algebra = Tallies {
            packing: packing.clone(),
            weights: WeightedSums::new(weights),
            limit: max_outcomes,
            overflowed: false,
            powers: FxHashMap::default(),
            remembered: 0,
            gaps: Vec::new(),
        };
        Ok(Some(TallyCounter { search: options.search(problem, algebra, budget)?, packing }))
    }

    /// Each outcome of the models in which `assumptions` hold, in order, with its weight. `None`
    /// means that there are too many outcomes.
    pub fn distribution(
        &mut self,
        assumptions: &[Lit],
        budget: &Budget,
    ) -> Result<Option<Vec<(Outcome, S)>>, Stop> {
        let outcome = self.search.ask(assumptions, budget);
        if std::mem::take(&mut self.search.algebra().overflowed) {
            return Ok(None);
        }
        let terms = outcome?.map_or(Vec::new(), |polynomial| polynomial.expanded());
        Ok(Some(terms.into_iter().map(|term| (Outcome(term.0), term.1)).collect()))
    }

    /// The value of each tally in an outcome of this counter or a fork of it.
    pub fn sums(&self, outcome: Outcome) -> impl ExactSizeIterator<Item = i64> {
        self.packing.sums(outcome.0)
    }

    /// A counter for another thread, which shares this one's cache.
    pub fn fork(&self) -> Self {
        TallyCounter { search: self.search.fork(), packing: self.packing.clone() }
    }

    /// The work of all its calls.
    pub fn statistics(&self) -> Statistics {
        self.search.statistics()
    }
}

#[derive(Clone)]
struct Tallies<S> {
    packing: Arc<Packing>,
    weights: WeightedSums<S>,
    limit: usize,
    /// Set when the search was stopped because a polynomial passed the limit.
    overflowed: bool,
    /// `(1 + x^gap)^power`, by gap and power.
    powers: FxHashMap<(u64, usize), Polynomial<S>>,
    remembered: usize,
    gaps: Vec<u64>,
}

impl<S: Semiring> Tallies<S> {
    fn within_limit(&mut self, value: Option<Polynomial<S>>) -> Result<Polynomial<S>, Stop> {
        let value = value.filter(|value| value.len() <= self.limit);
        self.overflowed |= value.is_none();
        value.ok_or(Stop::Memory)
    }

    fn times(
        &mut self,
        a: Polynomial<S>,
        b: &Polynomial<S>,
        meter: &mut Meter,
    ) -> Result<Polynomial<S>, Stop> {
        let product = a.times(b, self.limit, meter)?;
        self.within_limit(product)
    }

    fn power(&mut self, gap: u64, power: usize, meter: &mut Meter) -> Result<Polynomial<S>, Stop> {
        if let Some(known) = self.powers.get(&(gap, power)) {
            return Ok(known.clone());
        }
        let value = if power == 1 {
            Polynomial::monomial(0, None).plus(&Polynomial::monomial(gap, None))
        } else {
            let half = self.power(gap, power / 2, meter)?;
            let rest = self.power(gap, power - power / 2, meter)?;
            self.times(half, &rest, meter)?
        };
        if self.remembered > REMEMBERED_TERMS {
            (self.powers, self.remembered) = Default::default();
        }
        self.remembered += value.len();
        self.powers.insert((gap, power), value.clone());
        Ok(value)
    }

    fn monomial(&self, lit: Lit) -> Polynomial<S> {
        Polynomial::monomial(self.packing.exponents[lit.index()], self.weights.of(lit).cloned())
    }
}

impl<S: Semiring + 'static> Algebra for Tallies<S> {
    type Value = Polynomial<S>;

    fn marked(&self) -> Vec<Var> {
        let tallied = self.packing.exponents.iter().enumerate().filter(|pair| *pair.1 != 0);
        tallied.map(|pair| Lit::from_index(pair.0).var()).chain(self.weights.marked()).collect()
    }

    fn number(&self, count: u64) -> Polynomial<S> {
        Polynomial::monomial(0, (count != 1).then(|| S::from_count(count.into())))
    }

    fn product(
        &mut self,
        branch: Branch<Polynomial<S>>,
        meter: &mut Meter,
    ) -> Result<Polynomial<S>, Stop> {
        let mut value = Polynomial::monomial(
            0,
            (branch.doublings > 0).then(|| S::one().doubled(branch.doublings)),
        );
        for &lit in branch.lits {
            value.shift += self.packing.exponents[lit.index()];
            value.scale = scaled(value.scale, self.weights.of(lit));
        }
        let mut gaps = std::mem::take(&mut self.gaps);
        for &var in branch.free {
            let (on, off) = (self.monomial(var.positive()), self.monomial(var.negative()));
            if on.scale.is_some() {
                value = self.times(value, &on.plus(&off), meter)?;
            } else {
                value.shift += on.shift.min(off.shift);
                gaps.push(on.shift.abs_diff(off.shift));
            }
        }
        gaps.sort_unstable();
        for same in gaps.chunk_by(u64::eq) {
            let power = self.power(same[0], same.len(), meter)?;
            value = self.times(value, &power, meter)?;
        }
        gaps.clear();
        self.gaps = gaps;
        for part in branch.parts {
            value = self.times(part, &value, meter)?;
        }
        Ok(value)
    }

    fn sum(
        &mut self,
        a: Polynomial<S>,
        b: &Polynomial<S>,
        meter: &mut Meter,
    ) -> Result<Polynomial<S>, Stop> {
        meter.tick(50 + 8 * (a.len() + b.len()) as u64)?;
        self.within_limit(Some(a.plus(b)))
    }

    fn bytes(value: &Polynomial<S>) -> usize {
        value.heap_bytes()
    }
}

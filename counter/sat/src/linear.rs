//! Linear constraints over literals, in normal form.

use std::fmt;

use dashu::base::Gcd;

use crate::Lit;

/// `Σ coefficient · literal ≥ bound`, or, with a gate, `gate ↔ (Σ coefficient · literal ≥ bound)`.
///
/// The terms are sorted and over distinct variables. Coefficients are positive, at most the bound,
/// and share no factor. The bound is positive and at most their sum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    terms: Box<[(i64, Lit)]>,
    bound: i64,
    gate: Option<Lit>,
}

/// The coefficients of a constraint add up to more than [`Linear::LIMIT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overflow;

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the coefficients of a linear constraint add up to more than 2^60")
    }
}

impl std::error::Error for Overflow {}

/// What an inequality comes to in normal form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Normal {
    /// It always holds, or never does.
    Constant(bool),
    /// It depends on its literals.
    Linear(Linear),
}

impl Linear {
    /// The largest sum of coefficients in normal form.
    pub const LIMIT: i64 = 1 << 60;

    /// The coefficients and their literals.
    pub fn terms(&self) -> &[(i64, Lit)] {
        &self.terms
    }

    /// The literals of its terms, and its gate.
    pub(crate) fn lits(&self) -> impl Iterator<Item = Lit> + Clone {
        self.terms.iter().map(|term| term.1).chain(self.gate)
    }

    /// The least sum that meets the inequality.
    pub fn bound(&self) -> i64 {
        self.bound
    }

    /// The literal that is equivalent to the inequality. Without one, the inequality must hold.
    pub fn gate(&self) -> Option<Lit> {
        self.gate
    }

    /// The sum of the coefficients.
    pub fn total(&self) -> i64 {
        self.terms.iter().map(|term| term.0).sum()
    }

    /// Whether every coefficient is 1.
    pub fn is_cardinality(&self) -> bool {
        self.terms.iter().all(|term| term.0 == 1)
    }

    /// Whether the constraint holds when `is_true` says which literals do.
    pub fn holds(&self, is_true: impl Fn(Lit) -> bool) -> bool {
        let sum: i64 = self.terms.iter().filter(|term| is_true(term.1)).map(|term| term.0).sum();
        (sum >= self.bound) == self.gate.is_none_or(is_true)
    }

    /// The same constraint under a one-to-one renaming.
    pub(crate) fn renamed(&self, rename: impl Fn(Lit) -> Lit) -> Linear {
        let mut terms: Box<[_]> = self.terms.iter().map(|term| (term.0, rename(term.1))).collect();
        terms.sort_unstable_by_key(|term| term.1);
        Linear { terms, bound: self.bound, gate: self.gate.map(rename) }
    }

    /// The same constraint as one or two inequalities without a gate. One that always holds is left
    /// out, and one that never does has no terms.
    pub(crate) fn inequalities(&self) -> Vec<Linear> {
        let Some(gate) = self.gate else { return vec![self.clone()] };
        let half = |sign: bool, bound: i64| {
            let terms = self.terms.iter().map(|term| (term.0, term.1.signed(sign)));
            let terms = terms.chain([(bound, gate.signed(!sign))]);
            match Self::normal_within(terms, bound, None, i64::MAX).expect("twice the limit fits") {
                Normal::Linear(linear) => Some(linear),
                Normal::Constant(true) => None,
                Normal::Constant(false) => Some(Linear { terms: [].into(), bound: 1, gate: None }),
            }
        };
        let halves = [half(true, self.bound), half(false, self.total() - self.bound + 1)];
        halves.into_iter().flatten().collect()
    }

    /// The normal form of `Σ coefficient · literal ≥ bound`, under `gate` if it is not constant.
    /// Coefficients may have any sign, and variables may repeat.
    pub fn normal(
        terms: impl IntoIterator<Item = (i64, Lit)>,
        bound: i64,
        gate: Option<Lit>,
    ) -> Result<Normal, Overflow> {
        Self::normal_within(terms, bound, gate, Self::LIMIT)
    }

    fn normal_within(
        terms: impl IntoIterator<Item = (i64, Lit)>,
        bound: i64,
        gate: Option<Lit>,
        limit: i64,
    ) -> Result<Normal, Overflow> {
        let mut given: Vec<_> = terms.into_iter().collect();
        given.sort_unstable_by_key(|term| term.1);
        let mut bound = i128::from(bound);
        let mut terms = Vec::with_capacity(given.len());
        for same in given.chunk_by(|a, b| a.1.var() == b.1.var()) {
            let sum = |sign| -> i128 {
                same.iter().filter(|t| t.1.is_positive() == sign).map(|t| i128::from(t.0)).sum()
            };
            let (on, off) = (sum(true), sum(false));
            bound -= on.min(off);
            if on != off {
                terms.push(((on - off).abs(), same[0].1.var().lit(on > off)));
            }
        }
        if bound <= 0 || terms.iter().map(|term| term.0).sum::<i128>() < bound {
            return Ok(Normal::Constant(bound <= 0));
        }
        // A coefficient that reaches the bound alone may be replaced by any other that does.
        let small = terms.iter().map(|term| term.0).filter(|&coefficient| coefficient < bound);
        let divisor =
            small.map(i128::unsigned_abs).reduce(Gcd::gcd).map_or(bound, |gcd| gcd as i128);
        let scaled = |value: i128| (value.min(bound) + divisor - 1) / divisor;
        if terms.iter().map(|term| scaled(term.0)).sum::<i128>() > i128::from(limit) {
            return Err(Overflow);
        }
        let terms = terms.iter().map(|term| (scaled(term.0) as i64, term.1)).collect();
        Ok(Normal::Linear(Linear { terms, bound: scaled(bound) as i64, gate }))
    }
}

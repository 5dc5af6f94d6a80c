//! Polynomials with rational coefficients: the sizes of classes, and exponents.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::{Add, AddAssign, Mul, Sub};

use dashu::base::Gcd;
use itertools::Itertools;
use smallvec::SmallVec;

use super::symbol::{N, Symbol};

/// A sorted list of symbols, with repeats for powers.
pub type Monomial = SmallVec<[Symbol; 4]>;

/// Sorted non-zero terms over a positive denominator, in lowest terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Poly {
    pub terms: Vec<(Monomial, i128)>,
    pub denominator: i128,
}

impl Default for Poly {
    fn default() -> Self {
        Poly { terms: Vec::new(), denominator: 1 }
    }
}

impl From<i128> for Poly {
    fn from(value: i128) -> Self {
        Poly::new(vec![(Monomial::new(), value)], 1)
    }
}

impl Poly {
    pub fn new(mut terms: Vec<(Monomial, i128)>, mut denominator: i128) -> Self {
        terms.sort_unstable();
        terms.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0 };
            is_same
        });
        terms.retain(|term| term.1 != 0);
        if denominator > 1 {
            let common =
                terms.iter().fold(denominator as u128, |g, term| g.gcd(term.1.unsigned_abs()));
            terms.iter_mut().for_each(|term| term.1 /= common as i128);
            denominator /= common as i128;
        }
        Poly { terms, denominator }
    }

    pub fn symbol(symbol: Symbol) -> Self {
        Poly { terms: vec![([symbol].into_iter().collect(), 1)], denominator: 1 }
    }

    /// The size of a sort, which is N unless it is fixed.
    pub fn size(fixed: Option<usize>) -> Self {
        fixed.map_or(Poly::symbol(N), |size| Poly::from(size as i128))
    }

    pub fn product(factors: impl IntoIterator<Item = impl Borrow<Poly>>) -> Self {
        factors.into_iter().fold(Poly::from(1), |product, factor| &product * factor.borrow())
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn as_constant(&self) -> Option<i128> {
        match &self.terms[..] {
            [] => Some(0),
            [(monomial, value)] if monomial.is_empty() && self.denominator == 1 => Some(*value),
            _ => None,
        }
    }

    /// The symbols that occur, with repeats.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.terms.iter().flat_map(|term| term.0.iter().copied())
    }

    pub fn mentions(&self, symbol: Symbol) -> bool {
        self.symbols().contains(&symbol)
    }

    /// Whether it mentions no count.
    pub fn is_closed(&self) -> bool {
        !self.symbols().any(Symbol::is_count)
    }

    pub fn degree(&self) -> usize {
        self.terms.iter().map(|term| term.0.len()).max().unwrap_or(0)
    }

    fn plus(&self, times: i128, other: &Poly) -> Poly {
        let mine = self.terms.iter().map(|(m, c)| (m.clone(), c * other.denominator));
        let theirs = other.terms.iter().map(|(m, c)| (m.clone(), c * times * self.denominator));
        Poly::new(mine.chain(theirs).collect(), self.denominator * other.denominator)
    }

    pub fn scaled(&self, above: i128, below: i128) -> Poly {
        let terms = self.terms.iter().map(|(monomial, c)| (monomial.clone(), c * above));
        Poly::new(terms.collect(), self.denominator * below)
    }

    /// `self (self - 1) ... (self - factors + 1)`.
    pub fn falling(&self, factors: usize) -> Poly {
        Poly::product((0..factors).map(|i| self - &Poly::from(i as i128)))
    }

    /// The number of tuples of different elements, one from each of the `sets` that have these sizes.
    pub fn arrangements(sets: impl Iterator<Item = usize>, sizes: &[Poly]) -> Poly {
        let places = sets.sorted().dedup_with_count();
        Poly::product(places.map(|(times, set)| sizes[set].falling(times)))
    }

    /// The terms that satisfy `wanted`, and the others.
    pub fn partition(&self, wanted: impl Fn(&Monomial) -> bool) -> (Poly, Poly) {
        let (yes, no) = self.terms.iter().cloned().partition(|term| wanted(&term.0));
        (Poly::new(yes, self.denominator), Poly::new(no, self.denominator))
    }

    /// `(a, b)` such that this is `a * symbol + b`, with no `symbol` in `b`.
    pub fn divide(&self, symbol: Symbol) -> (Poly, Poly) {
        let (mut quotient, remainder) = self.partition(|monomial| monomial.contains(&symbol));
        for (monomial, _) in &mut quotient.terms {
            monomial.remove(monomial.partition_point(|&other| other < symbol));
        }
        quotient.terms.sort_unstable();
        (quotient, remainder)
    }

    /// Replaces each symbol that has a value.
    pub fn substitute<'a>(&mut self, value: impl Fn(Symbol) -> Option<&'a Poly>) {
        if !self.symbols().any(|symbol| value(symbol).is_some()) {
            return;
        }
        let (mut whole, mut fractions) = (Vec::new(), Poly::default());
        for (mut monomial, coefficient) in std::mem::take(&mut self.terms) {
            let values: SmallVec<[_; 4]> = monomial.iter().filter_map(|&s| value(s)).collect();
            if values.is_empty() {
                whole.push((monomial, coefficient));
                continue;
            }
            monomial.retain(|symbol| value(*symbol).is_none());
            let start = Poly { terms: vec![(monomial, coefficient)], denominator: 1 };
            let product = values.into_iter().fold(start, |product, value| &product * value);
            if product.denominator == 1 {
                whole.extend(product.terms)
            } else {
                fractions += &product
            }
        }
        let denominator = self.denominator;
        *self = Poly::new(whole, denominator);
        *self += &fractions.scaled(1, denominator);
    }

    /// The value of a closed polynomial, unless it overflows.
    #[inline]
    pub fn at(&self, values: &[i64]) -> Option<i128> {
        let mut sum = 0i128;
        for (monomial, coefficient) in &self.terms {
            let mut term = *coefficient;
            for &symbol in monomial {
                let value = i128::from(values[symbol.index()]);
                term = match i64::try_from(term) {
                    Ok(small) => i128::from(small) * value,
                    Err(_) => term.checked_mul(value)?,
                };
            }
            sum = sum.checked_add(term)?;
        }
        Some(if self.denominator == 1 { sum } else { sum / self.denominator })
    }
}

impl Add for &Poly {
    type Output = Poly;

    fn add(self, other: &Poly) -> Poly {
        self.plus(1, other)
    }
}

impl AddAssign<&Poly> for Poly {
    /// A few terms are inserted in place, so that building up a long sum does not sort it each
    /// time.
    fn add_assign(&mut self, other: &Poly) {
        if other.is_zero() {
            return;
        }
        if other.terms.len() > 8 || self.denominator > 1 || other.denominator > 1 {
            return *self = &*self + other;
        }
        for (monomial, coefficient) in &other.terms {
            match self.terms.binary_search_by(|term| term.0.cmp(monomial)) {
                Ok(place) if self.terms[place].1 == -coefficient => _ = self.terms.remove(place),
                Ok(place) => self.terms[place].1 += coefficient,
                Err(place) => self.terms.insert(place, (monomial.clone(), *coefficient)),
            }
        }
    }
}

/// Adds `amount` to the entry for `key`. No entry is left at zero.
pub fn accumulate<K: Ord>(sums: &mut BTreeMap<K, Poly>, key: K, amount: &Poly) {
    let mut sum = sums.remove(&key).unwrap_or_default();
    sum += amount;
    sums.extend((!sum.is_zero()).then_some((key, sum)));
}

impl Sub for &Poly {
    type Output = Poly;

    fn sub(self, other: &Poly) -> Poly {
        self.plus(-1, other)
    }
}

impl Mul for &Poly {
    type Output = Poly;

    fn mul(self, other: &Poly) -> Poly {
        let pairs = self.terms.iter().cartesian_product(&other.terms);
        let terms = pairs.map(|((m, c), (n, d))| (m.iter().merge(n).copied().collect(), c * d));
        Poly::new(terms.collect(), self.denominator * other.denominator)
    }
}

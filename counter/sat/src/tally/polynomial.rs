//! Sparse polynomials whose exponents are packed into one machine word.

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use worlds_base::{Meter, Semiring, Stop};

use crate::tuning::DENSE_SLOTS;

/// `scale · x^shift · terms`. Multiplying by a monomial shares the terms, and allocates nothing.
#[derive(Clone)]
pub(super) struct Polynomial<S> {
    pub(super) shift: u64,
    /// `None` stands for one.
    pub(super) scale: Option<S>,
    /// By increasing exponent, the first being 0. `None` stands for one.
    terms: Option<Arc<Vec<(u64, S)>>>,
}

/// The product of two numbers for which `None` stands for one.
#[inline]
pub(super) fn scaled<S: Semiring>(a: Option<S>, b: Option<&S>) -> Option<S> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.times(b)),
        (a, b) => a.or_else(|| b.cloned()),
    }
}

impl<S: Semiring> Polynomial<S> {
    #[inline]
    pub(super) fn monomial(shift: u64, scale: Option<S>) -> Self {
        Polynomial { shift, scale, terms: None }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.terms.as_ref().map_or(1, |terms| terms.len())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        // The middle coefficient is usually among the largest.
        let terms = self.terms.as_ref().map_or(0, |terms| {
            64 + terms.capacity() * size_of::<(u64, S)>()
                + terms.len() * terms[terms.len() / 2].1.heap_bytes()
        });
        terms + self.scale.as_ref().map_or(0, S::heap_bytes)
    }

    /// Its exponents and coefficients, in increasing order.
    pub(super) fn expanded(&self) -> Vec<(u64, S)> {
        let one = [(0, S::one())];
        self.terms_or(&one)
            .iter()
            .map(|term| (term.0 + self.shift, self.coefficient(&term.1)))
            .collect()
    }

    #[inline]
    fn terms_or<'a>(&'a self, one: &'a [(u64, S)]) -> &'a [(u64, S)] {
        self.terms.as_ref().map_or(one, |terms| terms)
    }

    #[inline]
    fn coefficient(&self, unscaled: &S) -> S {
        self.scale.as_ref().map_or_else(|| unscaled.clone(), |scale| scale.times(unscaled))
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let shared = self.terms.as_ref().map(Arc::as_ptr) == other.terms.as_ref().map(Arc::as_ptr);
        if shared && self.shift == other.shift {
            let mut scale = self.coefficient(&S::one());
            scale.add_to(&other.coefficient(&S::one()));
            return Polynomial { shift: self.shift, scale: Some(scale), terms: self.terms.clone() };
        }
        let (one, shift) = ([(0, S::one())], self.shift.min(other.shift));
        let (mut left, mut right) = (self.terms_or(&one), other.terms_or(&one));
        let (left_shift, right_shift) = (self.shift - shift, other.shift - shift);
        let span =
            (left[left.len() - 1].0 + left_shift).max(right[right.len() - 1].0 + right_shift);
        let mut terms =
            Vec::with_capacity(((left.len() + right.len()) as u64).min(span + 1) as usize);
        while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
            match (a.0 + left_shift).cmp(&(b.0 + right_shift)) {
                Ordering::Less => {
                    terms.push((a.0 + left_shift, self.coefficient(&a.1)));
                    left = left_rest;
                }
                Ordering::Greater => {
                    terms.push((b.0 + right_shift, other.coefficient(&b.1)));
                    right = right_rest;
                }
                Ordering::Equal => {
                    let mut sum = self.coefficient(&a.1);
                    match &other.scale {
                        Some(scale) => sum.add_to(&scale.times(&b.1)),
                        None => sum.add_to(&b.1),
                    }
                    terms.push((a.0 + left_shift, sum));
                    (left, right) = (left_rest, right_rest);
                }
            }
        }
        terms.extend(left.iter().map(|a| (a.0 + left_shift, self.coefficient(&a.1))));
        terms.extend(right.iter().map(|b| (b.0 + right_shift, other.coefficient(&b.1))));
        Polynomial { shift, scale: None, terms: Some(Arc::new(terms)) }
    }

    /// The product, or `None` if it has more than `limit` terms.
    #[inline]
    pub(super) fn times(
        self,
        other: &Self,
        limit: usize,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stop> {
        let terms = match (self.terms, &other.terms) {
            (Some(a), Some(b)) => match convolve(&a, b, limit, meter)? {
                Some(terms) if terms.len() <= limit => Some(Arc::new(terms)),
                _ => return Ok(None),
            },
            (a, b) => a.or_else(|| b.clone()),
        };
        let scale = scaled(self.scale, other.scale.as_ref());
        Ok(Some(Polynomial { shift: self.shift + other.shift, scale, terms }))
    }
}

/// The sum of the coefficients, if each is a count and it fits in a word.
fn total<S: Semiring>(terms: &[(u64, S)]) -> Option<u64> {
    terms.iter().try_fold(0u64, |sum, term| sum.checked_add(term.1.to_count().filter(|&c| c > 0)?))
}

/// May give up with `None` once the product is past `limit` terms.
fn convolve<S: Semiring>(
    a: &[(u64, S)],
    b: &[(u64, S)],
    limit: usize,
    meter: &mut Meter,
) -> Result<Option<Vec<(u64, S)>>, Stop> {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let span = short[short.len() - 1].0 + long[long.len() - 1].0 + 1;
    let dense = span <= DENSE_SLOTS.min(8 * short.len() as u64 * long.len() as u64);
    meter.tick(100 + 10 * long.len() as u64 + if dense { span } else { 0 })?;
    let count = |value: &S| value.to_count().unwrap_or(0);
    if dense && total(short).and(total(long)).is_some() {
        let long: Vec<_> = long.iter().map(|term| (term.0 as usize, count(&term.1))).collect();
        let mut sums = vec![0u128; span as usize];
        for (shift, factor) in short {
            let (sums, factor) = (&mut sums[*shift as usize..], u128::from(count(factor)));
            long.iter().for_each(|&(at, value)| sums[at] += factor * u128::from(value));
            meter.tick(long.len() as u64)?;
        }
        let terms = (0..).zip(sums).filter(|term| term.1 != 0);
        return Ok(Some(terms.map(|(at, sum)| (at, S::from_count(sum))).collect()));
    }
    let accumulate = |sum: &mut Option<S>, term: S| match sum {
        Some(sum) => sum.add_to(&term),
        None => *sum = Some(term),
    };
    let mut slots = vec![None; if dense { span as usize } else { 0 }];
    let mut scattered = FxHashMap::default();
    for (shift, factor) in short {
        for (at, value) in long {
            let sum = if dense {
                &mut slots[(shift + at) as usize]
            } else {
                scattered.entry(shift + at).or_default()
            };
            accumulate(sum, factor.times(value));
        }
        meter.tick((long.len() * (20 + factor.heap_bytes())) as u64)?;
        if scattered.len() > limit {
            return Ok(None);
        }
    }
    let sums = (0..).zip(slots).chain(scattered);
    let mut terms: Vec<_> = sums.filter_map(|(at, sum)| Some((at, sum?))).collect();
    terms.sort_unstable_by_key(|term| term.0);
    Ok(Some(terms))
}

//! Packing the sums of several tallies into the digits of one exponent.

use std::collections::BTreeMap;

use dashu::base::Gcd;
use rustc_hash::FxHashMap;

use crate::{Lit, Var};

/// A tally's sum is `offset + step * (exponent / stride % radix)`.
struct Digit {
    offset: i128,
    step: i128,
    stride: u64,
    radix: u64,
}

pub(super) struct Packing {
    digits: Vec<Digit>,
    /// For each literal, what it adds to the exponent.
    pub(super) exponents: Vec<u64>,
}

impl Packing {
    /// `None` if the digits do not fit in a word. Tallies that differ only by a factor and a
    /// constant share a digit.
    pub(super) fn new(variables: usize, tallies: &[Vec<(i64, Lit)>]) -> Option<Self> {
        let mut packing = Packing { digits: Vec::new(), exponents: vec![0; 2 * variables] };
        let (mut known, mut next_stride) = (FxHashMap::default(), 1u64);
        for tally in tallies {
            let (mut offset, mut gains) = (0, BTreeMap::<Var, i128>::new());
            for &(amount, lit) in tally {
                let amount = i128::from(amount);
                offset += if lit.is_positive() { 0 } else { amount };
                *gains.entry(lit.var()).or_default() +=
                    if lit.is_positive() { amount } else { -amount };
            }
            gains.retain(|_, gain| *gain != 0);
            let divisor =
                gains.values().map(|gain| gain.unsigned_abs()).reduce(Gcd::gcd).unwrap_or(1);
            let step = divisor as i128 * gains.values().next().map_or(1, |gain| gain.signum());
            let mut terms = Vec::new();
            for (var, gain) in gains {
                offset += if gain / step < 0 { gain } else { 0 };
                terms.push((u64::try_from((gain / step).abs()).ok()?, var.lit(gain / step > 0)));
            }
            let radix = terms.iter().try_fold(1u64, |sum, term| sum.checked_add(term.0))?;
            if !known.contains_key(&terms) {
                let stride = next_stride;
                next_stride = stride.checked_mul(radix)?;
                terms.iter().for_each(|term| packing.exponents[term.1.index()] += term.0 * stride);
                known.insert(terms.clone(), stride);
            }
            let ends = [offset, offset + step * i128::from(radix - 1)];
            ends.iter().all(|&end| i64::try_from(end).is_ok()).then_some(())?;
            packing.digits.push(Digit { offset, step, stride: known[&terms], radix });
        }
        Some(packing)
    }

    pub(super) fn sums(&self, exponent: u64) -> impl ExactSizeIterator<Item = i64> {
        let digits = self.digits.iter();
        digits.map(move |d| (d.offset + d.step * i128::from(exponent / d.stride % d.radix)) as i64)
    }
}

//! Polynomials in a few counts, with all the exponents of a term packed into one word (Monagan and
//! Pearce 2007). The terms are sorted, and multiplying by a monomial keeps them so. A product is
//! therefore made by merging, with no hashing.

use dashu::base::BitTest;
use dashu::integer::IBig;
use worlds_base::{Meter, Stop};

use crate::tuning::{LEAST_RESERVED_BYTES, MAX_PACKED_TERMS, PACKED_TERM_STEP};
use crate::{Fault, Reason};

/// The bits of a word that hold one exponent. No exponent may outgrow them.
#[derive(Clone, Copy)]
pub struct Field {
    shift: u32,
    bits: u32,
}

impl Field {
    /// A field for the values up to `most`, after the `used` bits, if the word has room for it.
    pub fn new(used: &mut u32, most: u64) -> Option<Field> {
        let field = Field { shift: *used, bits: most.max(1).ilog2() + 1 };
        *used += field.bits;
        (*used <= u128::BITS && field.bits < i32::BITS).then_some(field)
    }

    pub fn get(self, word: u128) -> i32 {
        (word >> self.shift) as i32 & (i32::MAX >> (i32::BITS - 1 - self.bits))
    }

    /// The word whose wrapping addition adds `amount` to this field.
    pub fn adding(self, amount: i32) -> u128 {
        (i128::from(amount) << self.shift) as u128
    }
}

const TERM_BYTES: usize = size_of::<(u128, IBig)>();

/// Fails if terms of so many more bytes would pass the cap on memory.
pub fn reserve(bytes: usize, meter: &Meter) -> Result<(), Stop> {
    if bytes < LEAST_RESERVED_BYTES { Ok(()) } else { meter.budget().reserve(bytes as u64) }
}

/// The terms, in the order of their words, which all differ.
#[derive(Default)]
pub struct Packed(pub Vec<(u128, IBig)>);

impl Packed {
    /// The sum of `terms`, in any order.
    pub fn sum(mut terms: Vec<(u128, IBig)>) -> Packed {
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, kept| {
            let is_alike = later.0 == kept.0;
            if is_alike {
                kept.1 += &later.1;
            }
            is_alike
        });
        Packed(terms)
    }

    /// About the bytes of a copy of the terms, judging their weights by the middle one.
    pub fn bytes(&self) -> usize {
        let digits = self.0.get(self.0.len() / 2).map_or(0, |term| term.1.bit_len() / 8);
        self.0.len() * (TERM_BYTES + digits)
    }

    /// Adds the product of `short` and `long`. Only `short` may have negative exponents.
    pub fn add_product(
        &mut self,
        short: &Packed,
        long: &Packed,
        meter: &mut Meter,
    ) -> Result<(), Fault> {
        for (shift, factor) in &short.0 {
            let most = self.0.len() + long.0.len();
            meter.tick(PACKED_TERM_STEP * most as u64)?;
            reserve(self.0.len() * TERM_BYTES + long.bytes(), meter)?;
            let old = std::mem::replace(&mut self.0, Vec::with_capacity(most));
            let mut old = old.into_iter().peekable();
            for (word, weight) in &long.0 {
                let word = word.wrapping_add(*shift);
                while let Some(term) = old.next_if(|term| term.0 < word) {
                    self.0.push(term);
                }
                let alike = old.next_if(|term| term.0 == word);
                let mut sum = alike.map_or(IBig::ZERO, |term| term.1);
                if factor.is_one() {
                    sum += weight
                } else {
                    sum += weight * factor
                }
                self.0.push((word, sum));
            }
            self.0.extend(old);
            if self.0.len() > MAX_PACKED_TERMS {
                return Err(Reason::ManyNames.into());
            }
        }
        Ok(())
    }
}

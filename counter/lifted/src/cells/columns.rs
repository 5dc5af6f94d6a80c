//! The columns of a [name table](super::name_table), as the fields of a [packed](super::packed) word.

use std::ops::Range;

use dashu::integer::IBig;
use worlds_base::{Meter, Stop};

use super::packed::{Field, Packed, reserve};
use crate::tuning::PACKED_TERM_STEP;

/// The weights of some lists of amounts.
pub type Amounts = Vec<(Vec<i32>, IBig)>;

/// The field of each column of a table, and its least value. The first column has the highest bits.
pub struct Columns(Vec<(Field, i32)>);

impl Columns {
    /// Room for the least and the greatest value of each column, if a word has it.
    pub fn new(ranges: &[[i64; 2]]) -> Option<Columns> {
        let mut used = 0;
        let field = |&[least, most]: &[i64; 2]| {
            Some((Field::new(&mut used, most.abs_diff(least))?, least as i32))
        };
        let fields: Vec<_> = ranges.iter().rev().map(field).collect::<Option<_>>()?;
        Some(Columns(fields.into_iter().rev().collect()))
    }

    pub fn zero(&self) -> u128 {
        self.0.iter().map(|&(field, least)| field.adding(-least)).sum()
    }

    /// The word whose wrapping addition adds `amounts` to the first columns.
    pub fn adding(&self, amounts: &[i32]) -> u128 {
        let parts = self.0.iter().zip(amounts).map(|(it, &amount)| it.0.adding(amount));
        parts.fold(0, u128::wrapping_add)
    }

    /// The polynomial whose product with a table adds one of `outcomes` to it.
    pub fn factor(&self, outcomes: impl IntoIterator<Item = (Vec<i32>, IBig)>) -> Packed {
        Packed::sum(outcomes.into_iter().map(|it| (self.adding(&it.0), it.1)).collect())
    }

    pub fn values(&self, word: u128) -> impl Iterator<Item = i32> {
        self.0.iter().map(move |&(field, least)| field.get(word) + least)
    }

    /// The first `columns` of each term.
    pub fn unpack(
        &self,
        total: Packed,
        columns: usize,
        meter: &mut Meter,
    ) -> Result<Amounts, Stop> {
        meter.tick(PACKED_TERM_STEP * (total.0.len() * columns) as u64)?;
        reserve(
            total.0.len() * (size_of::<(Vec<i32>, IBig)>() + columns * size_of::<i32>()),
            meter,
        )?;
        let row = |word| self.values(word).take(columns).collect();
        Ok(total.0.into_iter().map(|(word, weight)| (row(word), weight)).collect())
    }

    /// `word` with the bits of some columns cleared.
    pub fn without(&self, word: u128, columns: Range<usize>) -> u128 {
        word - self.0[columns].iter().map(|it| it.0.adding(it.0.get(word))).sum::<u128>()
    }
}

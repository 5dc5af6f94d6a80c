//! Removes one dimension from a [name table](super::name_table), once N is known.
//!
//! The entries of a table differ in how many members the names have taken from a class. Taking further
//! members without names changes no count, so all entries can be brought up to the same number. This is
//! degree elevation, as for polynomials in Bernstein form. Many entries then merge, and the sums over
//! the other members all have the same size, so they share far more of their values.

use std::mem::take;

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::{Meter, Stop};

use super::columns::{Amounts, Columns};
use super::packed::{Packed, reserve};
use super::poly::Poly;
use crate::collections::scramble;
use crate::tuning::{ELEVATED_ENTRIES, MOST_ELEVATED, PACKED_TERM_STEP};
use crate::{Fault, Reason};

/// The class that is elevated. The first count of its table is the number of its taken members.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Elevation {
    pub size: Poly,
    /// What one more member can add to the counts.
    pub outcomes: Amounts,
    /// Bounds on each count, which leave room for those members.
    pub ranges: Vec<[i64; 2]>,
}

impl Elevation {
    /// A table that stands for sorted `tallies`, times the ways to choose their members among `size`.
    /// It is found by Horner's rule. Entries that have multiplied too much are left at their degree.
    pub fn apply(&self, tallies: &Amounts, size: i64, meter: &mut Meter) -> Result<Amounts, Stop> {
        let packing = Columns::new(&self.ranges).expect("the table was made in these ranges");
        let (member, zero) = (packing.factor(self.outcomes.clone()), packing.zero());
        let (mut done, mut total, mut ways) = (Vec::new(), Packed::default(), IBig::ONE);
        for degree in 0..=top(tallies, size) {
            let [from, to] = [0, 1].map(|i| tallies.partition_point(|it| it.0[0] < degree + i));
            meter.tick(PACKED_TERM_STEP * (to - from) as u64)?;
            let own = tallies[from..to].iter();
            let own = own.map(|it| (zero.wrapping_add(packing.adding(&it.0)), &it.1 * &ways));
            let (own, lower) = (Packed(own.collect()), take(&mut total));
            let is_short = lower.0.len() <= MOST_ELEVATED * tallies.len();
            match is_short.then(|| total.add_product(&member, &lower, meter)) {
                Some(Ok(())) => {
                    reserve(total.bytes() + own.bytes(), meter)?;
                    total = Packed::sum(total.0.into_iter().chain(own.0).collect());
                }
                Some(Err(Fault { reason: Reason::Stopped(stop), .. })) => return Err(stop),
                _ => {
                    done.extend(packing.unpack(lower, self.ranges.len(), meter)?);
                    total = own;
                }
            }
            ways *= size - i64::from(degree);
        }
        done.extend(packing.unpack(total, self.ranges.len(), meter)?);
        Ok(done)
    }

    /// About how many entries are left of `tallies`.
    pub fn entries(tallies: &Amounts) -> usize {
        let degrees = tallies.chunk_by(|a, b| a.0[0] == b.0[0]);
        tallies.len().min(ELEVATED_ENTRIES * degrees.map(<[_]>::len).max().unwrap_or(0))
    }

    /// Raises `counts` to one of the entries that elevation makes of it, for predictions of cost.
    /// `seed` chooses which.
    pub fn example(&self, tallies: &Amounts, size: i64, counts: &mut [i32], seed: u64) {
        for degree in counts[0]..top(tallies, size) {
            let index = scramble(seed << 16 | degree as u64) as usize % self.outcomes.len();
            counts.iter_mut().zip_eq(&self.outcomes[index].0).for_each(|(sum, more)| *sum += more);
        }
    }
}

/// The most members that an entry takes from a class of `size`.
fn top(tallies: &Amounts, size: i64) -> i32 {
    size.clamp(-1, tallies.last().map_or(0, |last| last.0[0]).into()) as i32
}

//! A systematic scan of a relation, in which each atom in turn may be negated.
//!
//! A scan forgets a state about twice as fast as the same number of atoms drawn at random, and it needs
//! no drawing. Every atom with the rarer value is tried, and about as many with the other, so a sparse
//! relation costs its tuples and not its size. Half the scans run backwards, which makes the move reversible.

use std::f64::consts::LN_2;

use super::walker::{Landscape, Walker};
use crate::network::table::{ones, population};
use crate::state::{State, Thinning};
use crate::tuning::{MOST_SWEPT_WORDS, READ_STEPS};

impl State<'_> {
    /// Suits the thinning of each table to its density.
    pub fn tune_sweeps(&mut self) {
        let tables = self.network.tables.iter().zip(&mut self.thinning);
        for (table, thinning) in tables.filter(|it| it.0.is_base()) {
            let [sites, held] = [&self.network.sites, &self.bits]
                .map(|bits| population(&bits[table.words()]) as f64);
            let odds = ((held + 1.0) / ((sites - held).max(0.0) + 1.0)).log2();
            *thinning = Thinning { common: odds > 0.0, halvings: odds.abs().round() as u32 };
        }
    }
}

impl Walker<'_, '_> {
    /// Scans some consecutive rows of a table. Returns the share of the tries that were accepted.
    pub(super) fn sweep(&mut self, index: usize, landscape: Landscape) -> f64 {
        let network = self.state.network;
        let (table, Thinning { common, halvings }) =
            (&network.tables[index], self.state.thinning[index]);
        let (axis, rows) = (table.last_axis(), table.rows());
        let (length, first) = (table.row_words(axis), self.random.below(rows));
        let count = (MOST_SWEPT_WORDS / length).clamp(1, rows);
        let is_backward = self.random.coin();
        let nth = |i: usize, of: usize| if is_backward { of - 1 - i } else { i };
        let (mut tried, mut accepted) = (0u32, 0u32);
        for row in (0..count).map(|i| (first + nth(i, count)) % rows) {
            let mut tuple = table.tuple(row, 0);
            // A symmetric atom is tried only in the earlier of its two rows.
            let least = if table.is_symmetric { row } else { 0 };
            for part in (0..length).map(|i| nth(i, length)).filter(|&part| part >= least / 64) {
                let word = table.layouts[axis].start + row * length + part;
                let held = self.state.bits[word];
                let drawn = (0..halvings).fold(u64::MAX, |drawn, _| drawn & self.random.seed());
                // Where the values are equally likely, trying every atom would only negate the table.
                let rare = if common { !held } else { held };
                let chosen = if halvings == 0 { self.random.seed() } else { rare | drawn };
                let chosen =
                    chosen & network.sites[word] & u64::MAX << least.saturating_sub(64 * part);
                self.state.steps += READ_STEPS + u64::from(halvings);
                for place in ones(if is_backward { chosen.reverse_bits() } else { chosen }) {
                    let bit = nth(place, 64);
                    tuple[axis] = 64 * part + bit;
                    self.state.flip(index, &tuple);
                    let sign = if (held >> bit & 1 == 1) == common { 1.0 } else { -1.0 };
                    let is_accepted = self.decide(sign * f64::from(halvings) * LN_2, landscape);
                    (tried, accepted) = (tried + 1, accepted + u32::from(is_accepted));
                }
            }
        }
        self.state.steps += 2 * READ_STEPS * u64::from(tried);
        f64::from(accepted) / f64::from(tried.max(1))
    }
}

//! Sums in binary, as networks of full adders (Warners, 1998).
//!
//! A network's size is linear in the bits of the coefficients, however large those are.

use dashu::base::{BitTest, Sign, UnsignedAbs};
use dashu::integer::{IBig, UBig};

use crate::Lit;
use crate::literal::{FALSE, TRUE};

/// Something that can build a full adder, and hence any sum. Its signals include the constants.
pub trait Adder {
    /// The low and the high bit of the sum of three bits.
    fn add(&mut self, bits: [Lit; 3]) -> (Lit, Lit);

    /// The bits, lowest first, of a sum in which each signal of `columns[k]` weighs 2^k.
    fn binary(&mut self, mut columns: Vec<Vec<Lit>>) -> Vec<Lit> {
        let mut bits = Vec::new();
        while bits.len() < columns.len() {
            let mut column = std::mem::take(&mut columns[bits.len()]).into_iter();
            let mut sum = column.next().unwrap_or(FALSE);
            while let Some(next) = column.next() {
                let carry;
                (sum, carry) = self.add([sum, next, column.next().unwrap_or(FALSE)]);
                columns.resize(columns.len().max(bits.len() + 2), Vec::new());
                columns[bits.len() + 1].push(carry);
            }
            bits.push(sum);
        }
        bits
    }

    /// The signal for `Σ coefficient · signal ≥ bound`. The numbers may have any sign and size.
    fn inequality(&mut self, terms: impl IntoIterator<Item = (IBig, Lit)>, mut bound: IBig) -> Lit {
        let mut positive = Vec::new();
        for (coefficient, signal) in terms {
            let is_negative = coefficient.sign() == Sign::Negative;
            if is_negative {
                bound -= &coefficient;
            }
            match (coefficient.unsigned_abs(), signal.signed(!is_negative)) {
                (size, TRUE) => bound -= size,
                (_, FALSE) => {}
                term => positive.push(term),
            }
        }
        let total: UBig = positive.iter().map(|term| &term.0).sum();
        let bound = match UBig::try_from(bound) {
            Ok(bound) if bound > total => return FALSE,
            Ok(bound) if !bound.is_zero() => bound,
            _ => return TRUE,
        };
        // Adding 2^top - bound makes bit `top` the answer, and the sum has no higher bit.
        let top = total.bit_len();
        positive.push(((UBig::ONE << top) - bound, TRUE));
        let mut columns = vec![Vec::new(); top + 1];
        for (coefficient, signal) in positive {
            let set = (0..coefficient.bit_len()).filter(|&k| coefficient.bit(k));
            set.for_each(|k| columns[k].push(signal));
        }
        self.binary(columns)[top]
    }
}

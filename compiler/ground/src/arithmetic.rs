//! Gates for what a linear constraint cannot say: remainders, products and huge coefficients.

use dashu::base::{BitTest, UnsignedAbs};
use dashu::integer::{IBig, UBig};
use itertools::Itertools;
use worlds_base::{Budget, Stop};
use worlds_counter::Lit;
use worlds_language::Polynomial;

use crate::gates::{FALSE, Gates, TRUE};
use crate::tuning::ADDER_BYTES;

/// Something that can build adders.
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
                place(&mut columns, bits.len() + 1, carry);
            }
            bits.push(sum);
        }
        bits
    }

    /// `Σ coefficient · signal ≥ bound`, where the bound is positive and at most their `total`.
    fn threshold(&mut self, terms: Vec<(UBig, Lit)>, bound: UBig, total: &UBig) -> Lit {
        // Adding 2^top - bound makes bit `top` the answer, and the sum has no higher one.
        let top = total.bit_len();
        let mut columns = vec![Vec::new(); top + 1];
        for (coefficient, signal) in terms.into_iter().chain([((UBig::ONE << top) - bound, TRUE)]) {
            let set = (0..coefficient.bit_len()).filter(|&k| coefficient.bit(k));
            set.for_each(|k| columns[k].push(signal));
        }
        self.binary(columns)[top]
    }
}

fn place(columns: &mut Vec<Vec<Lit>>, column: usize, signal: Lit) {
    if columns.len() <= column {
        columns.resize(column + 1, Vec::new());
    }
    columns[column].push(signal);
}

impl Adder for Gates {
    fn add(&mut self, [a, b, c]: [Lit; 3]) -> (Lit, Lit) {
        let differ = self.xor(a, b);
        let carries = [self.and([a, b]), self.and([differ, c])];
        (self.xor(differ, c), self.or(carries))
    }
}

impl Gates {
    /// The number of true `inputs` leaves this remainder.
    pub fn modulo(&mut self, inputs: &[Lit], remainder: u64, modulus: u64) -> Lit {
        if modulus > inputs.len() as u64 {
            return self.exactly(inputs, remainder);
        }
        if modulus == 2 {
            return inputs.iter().fold(TRUE.signed(remainder == 0), |even, &x| self.xor(even, x));
        }
        let mut residues = (0..modulus).map(|residue| TRUE.signed(residue == 0)).collect_vec();
        for &input in inputs {
            let before = residues.clone();
            for (residue, signal) in residues.iter_mut().enumerate() {
                let lower = before[(residue + before.len() - 1) % before.len()];
                let ways = [self.and([input, lower]), self.and([!input, *signal])];
                *signal = self.or(ways);
            }
        }
        residues[remainder as usize]
    }

    /// A polynomial is at most 0, when its unknown `i` is the number of true signals in `sums[i]`.
    pub fn at_most_zero(
        &mut self,
        polynomial: &Polynomial<IBig>,
        sums: &[Vec<Lit>],
        budget: &Budget,
    ) -> Result<Lit, Stop> {
        let mut terms = Vec::new();
        for (monomial, coefficient) in polynomial {
            budget.spend(100 * monomial.iter().map(|&i| sums[i].len() as u64).sum::<u64>())?;
            if let [only] = monomial[..] {
                terms.extend(sums[only].iter().map(|&signal| (-coefficient, signal)));
            } else {
                let bits = monomial.iter().fold(vec![TRUE], |bits, &i| self.times(&bits, &sums[i]));
                terms.extend(bits.into_iter().enumerate().map(|(k, bit)| (-coefficient << k, bit)));
            }
        }
        let small = terms.iter().map(|(c, signal)| Some((i64::try_from(c).ok()?, *signal)));
        match small.collect::<Option<Vec<_>>>().and_then(|terms| self.linear(terms, 0).ok()) {
            Some(signal) => Ok(signal),
            None => self.at_least_zero(terms, budget),
        }
    }

    /// The bits of a binary number times the number of true `inputs`.
    fn times(&mut self, bits: &[Lit], inputs: &[Lit]) -> Vec<Lit> {
        let factor = self.binary(vec![inputs.to_vec()]);
        let mut columns = Vec::new();
        for ((i, &a), (j, &b)) in
            bits.iter().enumerate().cartesian_product(factor.iter().enumerate())
        {
            place(&mut columns, i + j, self.and([a, b]));
        }
        let mut product = self.binary(columns);
        product.truncate(bits.len() + factor.len());
        product
    }

    fn at_least_zero(&mut self, terms: Vec<(IBig, Lit)>, budget: &Budget) -> Result<Lit, Stop> {
        let (mut bound, mut positive) = (IBig::ZERO, Vec::new());
        for (coefficient, signal) in terms {
            let negative = coefficient < IBig::ZERO;
            if negative {
                bound -= &coefficient;
            }
            match (coefficient.unsigned_abs(), signal.signed(!negative)) {
                (size, TRUE) => bound -= size,
                (_, FALSE) => {}
                term => positive.push(term),
            }
        }
        let total: UBig = positive.iter().map(|term| &term.0).sum();
        match UBig::try_from(bound) {
            Ok(bound) if bound > total => Ok(FALSE),
            Ok(bound) if !bound.is_zero() => {
                let adders = (positive.len() * total.bit_len()) as u64;
                budget.reserve(adders * ADDER_BYTES)?;
                budget.spend(adders * 100)?;
                Ok(self.threshold(positive, bound, &total))
            }
            _ => Ok(TRUE),
        }
    }
}

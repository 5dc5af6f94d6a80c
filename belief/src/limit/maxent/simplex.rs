//! Farkas' lemma, decided exactly: a target lies in the cone of some columns, or a vector separates
//! it from them. Columns are supplied on demand, so there may be exponentially many.

use dashu::base::Signed;
use dashu::integer::IBig;
use itertools::Itertools;
use worlds_base::Budget;

use super::Attempt;

/// The nonzero entries of a vector.
pub type Column = Vec<(usize, IBig)>;

pub fn dot(vector: &[IBig], column: &Column) -> IBig {
    column.iter().map(|(place, entry)| &vector[*place] * entry).sum()
}

/// The first phase of the revised simplex method, in integers over one denominator.
#[derive(Clone)]
pub struct Cone {
    /// The inverse of the basis, each row followed by the value of its variable.
    rows: Vec<Vec<IBig>>,
    artificial: Vec<bool>,
    denominator: IBig,
}

impl Cone {
    pub fn new(target: &[IBig]) -> Self {
        let row = |(place, entry): (usize, &IBig)| {
            let sign = if entry.is_negative() { IBig::NEG_ONE } else { IBig::ONE };
            let mut row = vec![IBig::ZERO; target.len()];
            row.push(entry * &sign);
            row[place] = sign;
            row
        };
        let rows = target.iter().enumerate().map(row).collect();
        Cone { rows, artificial: vec![true; target.len()], denominator: IBig::ONE }
    }

    /// A vector whose product is negative with the target and not with any column, if there is one.
    /// `against` returns a column whose product with its argument is negative, if there is one. It
    /// may know more columns in a later call.
    pub fn separate(
        &mut self,
        mut against: impl FnMut(&[IBig]) -> Attempt<Option<Column>>,
        budget: &Budget,
    ) -> Attempt<Option<Vec<IBig>>> {
        let size = self.rows.len();
        loop {
            let mut separator = vec![IBig::ZERO; size + 1];
            for (row, _) in self.rows.iter().zip(&self.artificial).filter(|pair| *pair.1) {
                separator.iter_mut().zip(row).for_each(|(sum, entry)| *sum -= entry);
            }
            if separator.pop().is_some_and(|shortfall| shortfall.is_zero()) {
                return Ok(None);
            }
            let Some(column) = against(&separator)? else { return Ok(Some(separator)) };
            let words = self.denominator.as_sign_words().1.len() as u64;
            budget.spend(500 + (size * size) as u64 * (10 + 30 * words + 2 * words * words))?;
            self.enter(&column);
        }
    }

    fn enter(&mut self, column: &Column) {
        let size = self.rows.len();
        let entries = self.rows.iter().map(|row| dot(row, column)).collect_vec();
        // The lexicographic rule: no basis comes back.
        let order = |&a: &usize, &b: &usize| {
            let ratio = |at: usize| {
                (&self.rows[a][at] * &entries[b]).cmp(&(&self.rows[b][at] * &entries[a]))
            };
            let places = [size].into_iter().chain(0..size);
            places.map(ratio).find(|order| order.is_ne()).unwrap_or(a.cmp(&b))
        };
        let leaving = (0..size).filter(|&row| entries[row] > IBig::ZERO).min_by(order);
        let leaving = leaving.expect("the column improves a bounded objective");
        let (pivot_row, pivot) = (self.rows[leaving].clone(), &entries[leaving]);
        for (place, (row, entry)) in self.rows.iter_mut().zip(&entries).enumerate() {
            if place != leaving && !(entry.is_zero() && *pivot == self.denominator) {
                for (value, other) in row.iter_mut().zip(&pivot_row) {
                    *value = (&*value * pivot - entry * other) / &self.denominator;
                }
            }
        }
        self.artificial[leaving] = false;
        self.denominator = pivot.clone();
    }
}

//! The fewest linear forms of the variables that determine some polynomials.

use std::collections::BTreeMap;

use dashu::base::Gcd;
use smallvec::SmallVec;

use crate::system::poly::{N, Poly, Symbol};

type Form = BTreeMap<Symbol, i128>;

/// Linearly independent forms. No two have the same last variable.
#[derive(Clone, Debug, Default)]
pub struct Forms(Vec<Vec<(Symbol, i64)>>);

pub type Key = SmallVec<[i64; 4]>;

impl Forms {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn mentions(&self, variable: Symbol) -> bool {
        self.0.iter().flatten().any(|entry| entry.0 == variable)
    }

    #[inline]
    pub fn at(&self, values: &[i64]) -> Key {
        let value =
            |form: &Vec<(Symbol, i64)>| form.iter().map(|&(v, c)| c * values[v as usize]).sum();
        self.0.iter().map(value).collect()
    }

    fn insert(&mut self, mut form: Form) {
        loop {
            form.retain(|_, c| *c != 0);
            let Some((&last, &mine)) = form.last_key_value() else { return };
            let common =
                form.values().fold(mine.unsigned_abs(), |g, c| g.gcd(c.unsigned_abs())) as i128;
            form.values_mut().for_each(|c| *c /= common);
            // Finer keys are as right, and small coefficients cannot overflow.
            if form.values().any(|c| c.abs() > 1 << 10) {
                return form.keys().for_each(|&variable| self.insert([(variable, 1)].into()));
            }
            let Some(pivot) = self.0.iter().find(|known| known[known.len() - 1].0 == last) else {
                return self
                    .0
                    .push(form.into_iter().map(|(variable, c)| (variable, c as i64)).collect());
            };
            form.values_mut().for_each(|c| *c *= i128::from(pivot[pivot.len() - 1].1));
            for &(variable, c) in pivot {
                *form.entry(variable).or_default() -= i128::from(c) * mine / common;
            }
        }
    }

    /// Adds the forms of `other`, without the variables that are `bound`.
    pub fn include(&mut self, other: &Forms, bound: impl Fn(Symbol) -> bool) {
        for form in &other.0 {
            self.insert(
                form.iter().filter(|entry| !bound(entry.0)).map(|&(v, c)| (v, c.into())).collect(),
            );
        }
    }

    /// Adds the span of the gradients of `poly`: it is constant in every other direction.
    pub fn include_poly(&mut self, poly: &Poly) {
        let mut gradients = BTreeMap::<_, Form>::new();
        for (monomial, coefficient) in &poly.terms {
            for (position, &variable) in monomial.iter().enumerate().filter(|entry| *entry.1 != N) {
                let mut rest = monomial.clone();
                rest.remove(position);
                *gradients.entry(rest).or_default().entry(variable).or_default() += coefficient;
            }
        }
        gradients.into_values().for_each(|form| self.insert(form));
    }
}

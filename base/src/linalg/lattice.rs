//! Row echelon form over the integers, by the extended Euclidean algorithm.

use std::collections::BTreeMap;

use dashu::base::{ExtendedGcd, Gcd};
use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;

/// The nonzero entries of a vector of integers, sorted by their places.
pub type SparseVector = Vec<(usize, IBig)>;

/// The integer combinations of some vectors. Its basis is also a basis of their rational span.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    /// Each vector of the basis, by the place of its first entry.
    basis: BTreeMap<usize, SparseVector>,
}

impl Lattice {
    /// Adds a vector, and says whether that made the lattice larger.
    pub fn insert(&mut self, mut vector: SparseVector) -> bool {
        let mut is_new = false;
        while let Some((place, entry)) = vector.first() {
            let Some(row) = self.basis.get_mut(place) else {
                self.basis.insert(*place, vector);
                return true;
            };
            let pivot = &row[0].1;
            if (entry % pivot).is_zero() {
                vector = combine(&-(entry / pivot), row, &IBig::ONE, &vector);
            } else {
                let (divisor, a, b) = pivot.gcd_ext(entry);
                let rest = combine(&-(entry / &divisor), row, &(pivot / &divisor), &vector);
                (*row, vector, is_new) = (combine(&a, row, &b, &vector), rest, true);
            }
        }
        is_new
    }

    /// Independent vectors that generate the lattice. Each starts at a later place than the last.
    pub fn basis(&self) -> impl DoubleEndedIterator<Item = &SparseVector> + ExactSizeIterator {
        self.basis.values()
    }
}

/// `a * x + b * y`
fn combine(a: &IBig, x: &SparseVector, b: &IBig, y: &SparseVector) -> SparseVector {
    let [x, y] = [(a, x), (b, y)].map(|(by, of)| of.iter().map(move |(at, e)| (*at, by * e)));
    let pairs = x.merge_join_by(y, |x, y| x.0.cmp(&y.0));
    let sums = pairs.map(|pair| pair.reduce(|x, y| (x.0, x.1 + y.1)));
    sums.filter(|entry| !entry.1.is_zero()).collect()
}

/// The least common multiple of some positive numbers.
pub fn lcm<'a>(numbers: impl IntoIterator<Item = &'a UBig>) -> UBig {
    numbers.into_iter().fold(UBig::ONE, |all, number| &all / (&all).gcd(number) * number)
}

/// `values` times the least common multiple of their denominators.
pub fn clear_denominators<'a>(values: impl IntoIterator<Item = &'a RBig> + Clone) -> Vec<IBig> {
    let scale = lcm(values.clone().into_iter().map(RBig::denominator));
    values.into_iter().map(|value| value.numerator() * (&scale / value.denominator())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vector(entries: [i32; 3]) -> SparseVector {
        let entries = entries.into_iter().map(IBig::from).enumerate();
        entries.filter(|entry| !entry.1.is_zero()).collect()
    }

    #[test]
    fn only_integer_combinations_are_members() {
        let mut lattice = Lattice::default();
        assert!(lattice.insert(vector([4, 2, 0])) && lattice.insert(vector([6, 0, 3])));
        assert!(!lattice.insert(vector([2, -2, 3])) && !lattice.insert(vector([0, -6, 6])));
        assert!(lattice.insert(vector([2, 1, 0])));
        assert_eq!(lattice.basis().map(|row| row[0].0).collect_vec(), [0, 1]);
    }

    #[test]
    fn denominators_are_cleared_by_their_least_common_multiple() {
        let values: [RBig; 3] = ["1/4", "-5/6", "0"].map(|text| text.parse().unwrap());
        assert_eq!(clear_denominators(&values), [3, -10, 0].map(IBig::from));
    }
}

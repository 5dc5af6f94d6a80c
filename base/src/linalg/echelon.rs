//! Gaussian elimination with complete pivoting, which reveals the rank of a matrix as it solves it
//! (Golub and Van Loan, *Matrix Computations*).

use itertools::Itertools;

use super::Field;

/// A matrix in row echelon form, up to the order of its columns.
pub struct Echelon<T> {
    unknowns: usize,
    /// The column of each pivot, and its row scaled to make the pivot 1. A row is zero in the
    /// columns of the pivots before it.
    pivots: Vec<(usize, Vec<T>)>,
}

impl<T: Field> Echelon<T> {
    /// Eliminates the first `unknowns` columns of `rows`, until no entry that is left outweighs
    /// `negligible`. Later columns are right-hand sides. Zeros cost almost nothing, so a matrix of
    /// independent blocks is about as cheap as its blocks.
    pub fn new(rows: Vec<Vec<T>>, unknowns: usize, negligible: &T) -> Self {
        let largest = |row: &[T]| {
            (1..unknowns).fold(0, |best, at| if row[at].outweighs(&row[best]) { at } else { best })
        };
        let mut open = rows.into_iter().map(|row| (largest(&row), row)).collect_vec();
        let mut pivots = Vec::new();
        while pivots.len() < unknowns && !open.is_empty() {
            let entry = |at: usize| &open[at].1[open[at].0];
            let best =
                (1..open.len()).fold(0, |a, b| if entry(b).outweighs(entry(a)) { b } else { a });
            if !entry(best).outweighs(negligible) {
                break;
            }
            let (column, mut pivot) = open.swap_remove(best);
            let inverse = T::one().over(&std::mem::replace(&mut pivot[column], T::zero()));
            let used = pivot.iter().positions(|entry| !entry.is_zero()).collect_vec();
            used.iter().for_each(|&at| pivot[at] = pivot[at].times(&inverse));
            for (best, row) in open.iter_mut().filter(|open| !open.1[column].is_zero()) {
                let factor = std::mem::replace(&mut row[column], T::zero());
                for &at in &used {
                    row[at] = row[at].minus(&factor.times(&pivot[at]));
                }
                *best = largest(row);
            }
            pivot[column] = T::one();
            pivots.push((column, pivot));
        }
        Echelon { unknowns, pivots }
    }

    /// The number of pivots.
    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    /// The solution for the first right-hand side in which every unknown without a pivot is zero.
    /// Rows without a pivot are not consulted, so it solves them only if the system is consistent.
    pub fn solution(&self) -> Vec<T> {
        let mut solution = vec![T::zero(); self.unknowns];
        for (column, row) in self.pivots.iter().rev() {
            let known = row.iter().zip(&solution).filter(|pair| !pair.0.is_zero());
            solution[*column] =
                known.fold(row[self.unknowns].clone(), |rest, (a, x)| rest.minus(&a.times(x)));
        }
        solution
    }
}

/// A solution of `matrix * x = target` for a symmetric positive semi-definite matrix, such as the
/// covariance in a Newton step. The diagonal is first scaled to 1, so the units of the unknowns do
/// not matter. An unknown that the others determine to within rounding is set to zero.
pub fn solve_semidefinite(matrix: &[Vec<f64>], target: &[f64]) -> Vec<f64> {
    let size = target.len();
    let scale = |at: usize| if matrix[at][at] > 0.0 { matrix[at][at].sqrt().recip() } else { 0.0 };
    let scales = (0..size).map(scale).collect_vec();
    let equation = |at: usize| {
        let entries = matrix[at].iter().zip(&scales).map(|(entry, scale)| entry * scale);
        entries.chain([target[at]]).map(|entry| entry * scales[at]).collect()
    };
    let rounding = 16.0 * size as f64 * f64::EPSILON;
    let solution = Echelon::new((0..size).map(equation).collect(), size, &rounding).solution();
    solution.into_iter().zip(scales).map(|(x, scale)| x * scale).collect()
}

#[cfg(test)]
mod tests {
    use dashu::rational::RBig;

    use super::*;
    use crate::linalg::Residue;

    /// The third row is the sum of the others, and (1, 2, 3) is a solution.
    const SINGULAR: [[u64; 4]; 3] = [[0, 2, 1, 7], [3, 1, 4, 17], [3, 3, 5, 24]];

    fn solves_a_singular_system<T: Field>(number: impl Fn(u64) -> T, negligible: T) {
        let rows = SINGULAR.map(|row| row.map(&number).to_vec());
        let echelon = Echelon::new(rows.to_vec(), 3, &negligible);
        assert_eq!(echelon.rank(), 2);
        for row in rows {
            let products = row.iter().zip(echelon.solution()).map(|(a, x)| a.times(&x));
            assert!(!products.fold(row[3].clone(), |a, b| a.minus(&b)).outweighs(&negligible));
        }
    }

    #[test]
    fn every_field_finds_the_rank_and_a_solution() {
        solves_a_singular_system(RBig::from, RBig::ZERO);
        solves_a_singular_system(Residue::from, Residue::default());
        solves_a_singular_system(|entry| entry as f64, 1e-12);
    }

    #[test]
    fn a_semidefinite_system_may_be_singular_and_badly_scaled() {
        let matrix = [[1.0, 1.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1e-40, 0.0], [0.0; 4]];
        let x = solve_semidefinite(&matrix.map(Vec::from), &[2.0, 2.0, 3e-40, 0.0]);
        assert!((x[0] + x[1] - 2.0).abs() < 1e-12 && (x[2] - 3.0).abs() < 1e-12 && x[3] == 0.0);
    }
}

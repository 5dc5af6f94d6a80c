//! Gaussian elimination on small dense matrices, at any precision.

use worlds_base::Wide;

use super::number::Number;

/// Subtracts multiples of `pivot` from `rows` so as to clear `column`. Earlier columns are left.
fn eliminate<T: Number>(rows: &mut [Vec<T>], pivot: &[T], column: usize) {
    for row in rows.iter_mut().filter(|row| row[column] != T::ZERO) {
        let factor = row[column].over(&pivot[column]);
        for (entry, other) in row[column + 1..].iter_mut().zip(&pivot[column + 1..]) {
            *entry = entry.minus(&factor.times(other));
        }
    }
}

/// The first of some places with the entry of the greatest magnitude, and that magnitude.
fn largest<'a, K, T: Number + 'a>(entries: impl Iterator<Item = (K, &'a T)>) -> Option<(K, Wide)> {
    let (mut best, mut high, mut low) = (None, T::ZERO, T::ZERO);
    for (place, entry) in entries {
        if *entry > high || *entry < low {
            let (given, negated) = (entry.clone(), T::ZERO.minus(entry));
            (high, low) = if given > negated { (given, negated) } else { (negated, given) };
            best = Some(place);
        }
    }
    best.map(|place| (place, high.wide()))
}

/// Solves a square system whose rows end with their right-hand sides.
pub fn solve<T: Number>(mut rows: Vec<Vec<T>>) -> Option<Vec<T>> {
    let size = rows.len();
    for column in 0..size {
        let (best, _) = largest((column..size).map(|row| (row, &rows[row][column])))?;
        rows.swap(column, best);
        let (done, rest) = rows.split_at_mut(column + 1);
        eliminate(rest, &done[column], column);
    }
    let mut solution = vec![T::ZERO; size];
    for (place, row) in rows.iter().enumerate().rev() {
        let known = (place + 1..size).map(|later| row[later].times(&solution[later]));
        solution[place] = known.fold(row[size].clone(), |rest, x| rest.minus(&x)).over(&row[place]);
    }
    Some(solution)
}

/// The number of pivots above `threshold` in a square matrix, under complete pivoting.
pub fn rank<T: Number>(mut rows: Vec<Vec<T>>, threshold: Wide) -> usize {
    let size = rows.len();
    for done in 0..size {
        let entries = rows.iter().enumerate().skip(done).flat_map(|(place, row)| {
            row.iter().enumerate().skip(done).map(move |(column, entry)| ((place, column), entry))
        });
        let Some(((row, column), _)) = largest(entries).filter(|best| best.1 > threshold) else {
            return done;
        };
        rows.swap(done, row);
        rows.iter_mut().for_each(|row| row.swap(done, column));
        let (above, rest) = rows.split_at_mut(done + 1);
        eliminate(rest, &above[done], done);
    }
    size
}

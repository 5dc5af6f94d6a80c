//! Copying the tables of one world into another, with other labels for the elements.

use crate::{Func, Pred, World};

/// Changes permutations by swaps, so that for each `(sort, element, label)` the one for that sort
/// gives the element that label. Uniform permutations stay uniform among those that do so.
pub fn steer(labels: &mut [Vec<usize>], wanted: impl IntoIterator<Item = (usize, usize, usize)>) {
    let mut owners = vec![Vec::new(); labels.len()];
    for (sort, element, label) in wanted {
        let (labels, owners) = (&mut labels[sort], &mut owners[sort]);
        if owners.is_empty() {
            owners.resize(labels.len(), 0);
            labels.iter().enumerate().for_each(|(owner, &label)| owners[label] = owner);
        }
        let (owner, old) = (owners[label], labels[element]);
        labels.swap(element, owner);
        owners.swap(label, old);
    }
}

/// Copies `from` into `to`, changing each entry by `value` and each argument by its labels.
fn copy<T: Copy>(to: &mut [T], from: &[T], labels: &[&[usize]], value: &impl Fn(T) -> T) {
    match labels {
        [] => to[0] = value(from[0]),
        [last] => last.iter().zip(from).for_each(|(&label, &entry)| to[label] = value(entry)),
        [first, rest @ ..] => {
            let length = from.len() / first.len();
            for (&label, row) in first.iter().zip(from.chunks(length)) {
                copy(&mut to[label * length..][..length], row, rest, value);
            }
        }
    }
}

impl World {
    /// Gives a predicate the atoms of `table`, with a permutation of the elements for each argument.
    pub fn set_predicate(&mut self, pred: Pred, table: &[bool], labels: &[&[usize]]) {
        copy(&mut self.predicates[pred.0], table, labels, &|truth| truth);
    }

    /// Gives a function the values of `table`, with a permutation for each argument and for the value.
    pub fn set_function(&mut self, func: Func, table: &[usize], labels: &[&[usize]]) {
        let (values, arguments) = labels.split_last().expect("a function has a value");
        copy(&mut self.functions[func.0], table, arguments, &|value| values[value]);
    }
}

//! A reflexive and transitive relation on a few thousand items at most, as a table.

use itertools::{Itertools, iproduct};

/// Items that are each at most the other form a class. Classes are numbered in the order of their
/// first items, so equal relations are equal values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Preorder {
    class: Vec<usize>,
    /// The first item of each class.
    firsts: Vec<usize>,
    below: Vec<bool>,
}

impl Preorder {
    /// Tabulates a relation that is already reflexive and transitive.
    pub fn new(items: usize, at_most: impl Fn(usize, usize) -> bool) -> Self {
        let mut firsts: Vec<usize> = Vec::new();
        let classify = |item| {
            let known =
                firsts.iter().position(|&first| at_most(item, first) && at_most(first, item));
            known.unwrap_or_else(|| {
                firsts.push(item);
                firsts.len() - 1
            })
        };
        let class = (0..items).map(classify).collect();
        let below = iproduct!(&firsts, &firsts).map(|(&a, &b)| at_most(a, b)).collect();
        Preorder { class, firsts, below }
    }

    /// The least one in which the first item of each pair is at most the second.
    pub fn least(items: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let row = |a| (0..items).map(|b| a == b).collect_vec();
        let mut rows = (0..items).map(row).collect_vec();
        pairs.into_iter().for_each(|(a, b)| rows[a][b] = true);
        for middle in 0..items {
            let onward = rows[middle].clone();
            for row in rows.iter_mut().filter(|row| row[middle]) {
                row.iter_mut().zip(&onward).for_each(|(reached, more)| *reached |= more);
            }
        }
        Preorder::new(items, |a, b| rows[a][b])
    }

    pub fn at_most(&self, a: usize, b: usize) -> bool {
        self.class_at_most(self.class[a], self.class[b])
    }

    pub fn class(&self, item: usize) -> usize {
        self.class[item]
    }

    pub fn classes(&self) -> usize {
        self.firsts.len()
    }

    pub fn class_at_most(&self, a: usize, b: usize) -> bool {
        self.below[a * self.firsts.len() + b]
    }
}

//! The weight of a set of cells as a polynomial in the factors of the multipliers that grow without
//! bound, less the terms that another always outweighs.

use itertools::Itertools;
use worlds_base::{Budget, Wide};

use crate::constants::Algebra;

/// A cell's coefficient in each of those constraints. Its *rank* is the product of this with their
/// multipliers, counted in units of log(1/ε): the cell weighs about ε to that power.
pub type Pattern = Vec<i64>;

/// Patterns with their coefficients, or `None` if there are too many.
pub type ParetoFront = Option<Vec<(Pattern, Wide)>>;

const MAX_PATTERNS: usize = 20_000;

pub struct Fronts<'a> {
    /// For each class, its part of a pattern, and its weight under the other multipliers.
    pub classes: &'a [(Vec<(usize, i64)>, Wide)],
    /// The places in which a greater entry alone is reason to drop a pattern.
    pub costly: Vec<bool>,
    pub budget: &'a Budget,
}

impl Fronts<'_> {
    fn prune(&self, mut terms: Vec<(Pattern, Wide)>) -> ParetoFront {
        if terms.len() == 1 {
            return Some(terms);
        }
        // In this order, a pattern comes after all that outweigh it.
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        let (mut kept, mut steps): (Vec<(Pattern, Wide)>, _) = (Vec::new(), 0);
        for (pattern, weight) in terms {
            let outweighs = |other: &(Pattern, Wide)| {
                let mut places = other.0.iter().zip(&pattern).zip(&self.costly);
                places.all(|((a, b), &costly)| a == b || costly && a < b)
            };
            steps += 150 + 4 * pattern.len() + 10 * kept.len();
            match kept.last_mut() {
                Some(last) if last.0 == pattern => last.1 = last.1 + weight,
                _ => {
                    if !kept.iter().any(outweighs) {
                        kept.push((pattern, weight));
                    }
                }
            }
        }
        self.budget.spend(steps as u64).ok().map(|()| kept)
    }
}

impl Algebra for Fronts<'_> {
    type Value = ParetoFront;

    fn leaf(&self, mut factor: Wide, classes: impl Iterator<Item = usize>) -> ParetoFront {
        let mut pattern = vec![0; self.costly.len()];
        for (entries, weight) in classes.map(|class| &self.classes[class]) {
            entries.iter().for_each(|&(place, entry)| pattern[place] += entry);
            factor = factor * *weight;
        }
        Some(vec![(pattern, factor)])
    }

    fn times(&self, left: &ParetoFront, right: &ParetoFront) -> ParetoFront {
        let (left, right) = (left.as_ref()?, right.as_ref()?);
        if left.len() * right.len() > MAX_PATTERNS {
            return None;
        }
        let sum = |a: &Pattern, b: &Pattern| a.iter().zip(b).map(|(x, y)| x + y).collect();
        self.prune(
            left.iter()
                .cartesian_product(right)
                .map(|(a, b)| (sum(&a.0, &b.0), a.1 * b.1))
                .collect(),
        )
    }

    fn plus(&self, left: &ParetoFront, right: &ParetoFront) -> ParetoFront {
        self.prune([&left.as_ref()?[..], right.as_ref()?].concat())
    }
}

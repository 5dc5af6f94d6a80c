//! Equality patterns: the ways for the pinned constants to coincide.

use std::collections::BTreeMap;

use itertools::Itertools;
use worlds_language::{Const, Formula, Sort, Term};

use super::relational::Conjunct;

/// An element that a pinned constant names.
#[derive(Clone, Copy)]
pub struct Element {
    pub sort: Sort,
    /// The block that it was taken out of.
    pub block: usize,
}

/// One way for the pinned constants to coincide, with each other and with members of blocks.
#[derive(Clone, Default)]
pub struct Pattern {
    pub element: BTreeMap<Const, u16>,
    pub elements: Vec<Element>,
    /// The sort of each block of `distinct` constants, and the members left in it. These blocks are
    /// followed by one for each sort, which holds all its other elements.
    pub left: Vec<(Sort, usize)>,
    /// Factors of the count: the number of members that each element could have been.
    pub choices: Vec<usize>,
}

/// The patterns of `pinned` that no equality among `conjuncts` rules out, unless there are more
/// than `most`. Each constant comes with whether it is `distinct` from the members of the blocks,
/// and those that are come first.
pub fn patterns(
    pinned: impl Iterator<Item = (Const, Sort, bool)>,
    blocks: Vec<(Sort, usize)>,
    conjuncts: &[Conjunct],
    most: usize,
) -> Option<Vec<Pattern>> {
    let mut patterns = vec![Pattern { left: blocks, ..Pattern::default() }];
    let equalities = conjuncts.iter().map(|conjunct| &conjunct.0).filter(|f| is_equality(f));
    let equalities = equalities.collect_vec();
    for (name, sort, is_distinct) in pinned {
        let extended = patterns.iter().flat_map(|old| old.extend(name, sort, is_distinct));
        let possible = |new: &Pattern| equalities.iter().all(|f| new.decides(f) != Some(false));
        patterns = extended.filter(possible).take(most + 1).collect();
        if patterns.len() > most {
            return None;
        }
    }
    Some(patterns)
}

fn is_equality(formula: &Formula) -> bool {
    match formula {
        Formula::Not(inner) => is_equality(inner),
        other => matches!(other, Formula::Equal(..) | Formula::Distinct(_)),
    }
}

impl Pattern {
    /// The ways to place one more name.
    fn extend(&self, name: Const, sort: Sort, distinct: bool) -> Vec<Pattern> {
        let place = |element: usize| {
            let mut pattern = self.clone();
            pattern.element.insert(name, element as u16);
            pattern
        };
        let new = |block: usize| {
            let mut pattern = place(self.elements.len());
            pattern.elements.push(Element { sort, block });
            if let Some((_, left)) = pattern.left.get_mut(block) {
                pattern.choices.push(*left);
                *left -= 1;
            }
            pattern
        };
        let mut patterns = vec![new(self.left.len() + sort.0)];
        if !distinct {
            patterns.extend(self.elements.iter().positions(|old| old.sort == sort).map(place));
            patterns.extend(
                self.left.iter().positions(|&(own, left)| own == sort && left > 0).map(new),
            );
        }
        patterns
    }

    /// The truth of a statement about equality, if the names placed so far settle it.
    pub fn decides(&self, formula: &Formula) -> Option<bool> {
        match formula {
            Formula::Not(inner) => self.decides(inner).map(|value| !value),
            Formula::Equal(Term::Const(a), Term::Const(b)) => {
                Some(self.element.get(a)? == self.element.get(b)?)
            }
            Formula::Distinct(names) => {
                let mut placed = names.iter().filter_map(|name| self.element.get(name));
                (!placed.all_unique()).then_some(false)
            }
            _ => None,
        }
    }
}

//! Equality patterns: the ways for the pinned constants to coincide.

use std::collections::BTreeMap;

use itertools::Itertools;
use worlds_language::{Const, Formula, Term};

use super::relational::Conjunct;

/// One way for the pinned constants to coincide, with each other and with members of blocks.
#[derive(Clone, Default)]
pub struct Pattern {
    pub element: BTreeMap<Const, u16>,
    /// For each element, the block that it was taken out of.
    pub taken_from: Vec<Option<usize>>,
    /// The members left in each block.
    pub left: Vec<usize>,
    /// Factors of the count: the number of members that each element could have been.
    pub choices: Vec<usize>,
}

/// The patterns of `pinned` that no equality among `conjuncts` rules out, unless there are more
/// than `most`. Each constant comes with whether it is `distinct` from the members of the blocks,
/// and those that are come first.
pub fn patterns(
    pinned: impl Iterator<Item = (Const, bool)>,
    blocks: Vec<usize>,
    conjuncts: &[Conjunct],
    most: usize,
) -> Option<Vec<Pattern>> {
    let mut patterns = vec![Pattern { left: blocks, ..Pattern::default() }];
    let equalities = conjuncts.iter().map(|conjunct| &conjunct.0).filter(|f| is_equality(f));
    let equalities = equalities.collect_vec();
    for (name, is_distinct) in pinned {
        let extended = patterns.iter().flat_map(|old| old.extend(name, is_distinct));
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
    fn extend(&self, name: Const, distinct: bool) -> Vec<Pattern> {
        let place = |element: usize| {
            let mut pattern = self.clone();
            pattern.element.insert(name, element as u16);
            pattern
        };
        let new = |block: Option<usize>| {
            let mut pattern = place(self.taken_from.len());
            pattern.taken_from.push(block);
            if let Some(block) = block {
                pattern.choices.push(pattern.left[block]);
                pattern.left[block] -= 1;
            }
            pattern
        };
        let mut patterns = vec![new(None)];
        if !distinct {
            patterns.extend((0..self.taken_from.len()).map(place));
            patterns.extend(self.left.iter().positions(|&left| left > 0).map(Some).map(new));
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

//! Constants. Each is pinned to an element, or, if it only has facts of its own, counted in bulk.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use worlds_compiler::{Const, Formula, Symbol, Term};

use super::relational::{Conjunct, OWN_VARIABLE};
use crate::{Fault, Reason};

/// The most patterns of equalities among pinned constants.
const MAX_PATTERNS: usize = 5000;
const MAX_PINNED: usize = 64;

/// Names of which the same is known: a formula about [`OWN_VARIABLE`].
pub struct Alike {
    pub facts: Conjunct,
    pub names: usize,
}

pub struct Names {
    /// The conjuncts that mention no constants but pinned ones.
    pub conjuncts: Vec<Conjunct>,
    /// Names that are all different, so each group is a block of elements.
    pub blocks: Vec<Alike>,
    /// Names that may coincide, so each multiplies the count by the size of its class.
    pub loose: Vec<Alike>,
    pub patterns: Vec<Pattern>,
    /// The first conjunct's statement that mentions a pinned constant.
    pub first_pinned: Option<usize>,
}

/// One way for the pinned constants to coincide, with each other and with members of blocks.
#[derive(Clone, Default)]
pub struct Pattern {
    pub element: BTreeMap<Const, u16>,
    /// For each element, the block that it was taken out of.
    pub taken_from: Vec<Option<usize>>,
    /// The members left in each block.
    pub left: Vec<usize>,
    /// Factors: the choices of a member.
    pub choices: Vec<usize>,
}

pub fn constants(formula: &Formula) -> Vec<Const> {
    let name = |symbol| if let Symbol::Const(name) = symbol { Some(name) } else { None };
    formula.symbols().into_iter().filter_map(name).collect()
}

impl Names {
    /// Sorts out `total` constants. If at most `pin` are mentioned, all of those are pinned.
    pub fn new(mut conjuncts: Vec<Conjunct>, total: usize, pin: usize) -> Result<Self, Fault> {
        let listed = |conjunct: &Conjunct| match &conjunct.0 {
            Formula::Distinct(names) if names.iter().all_unique() => names.len(),
            _ => 0,
        };
        let longest = conjuncts.iter().map(listed).position_max();
        let distinct = longest.filter(|&index| listed(&conjuncts[index]) > 0);
        let distinct = distinct.map_or(Vec::new(), |index| constants(&conjuncts.remove(index).0));
        let mentions = conjuncts.iter().map(|conjunct| constants(&conjunct.0)).collect_vec();
        let few = mentions.iter().flatten().unique().count() <= pin;
        let shared = mentions.iter().filter(|names| few || names.len() > 1);
        let pinned: BTreeSet<Const> = shared.flatten().copied().collect();

        let (mut kept, mut first_pinned) = (Vec::new(), None);
        let mut facts = vec![(BTreeSet::new(), 0); total];
        for ((mut formula, origin), names) in conjuncts.into_iter().zip(mentions) {
            match names[..] {
                [name] if !pinned.contains(&name) && !matches!(formula, Formula::Distinct(_)) => {
                    formula.rewrite_terms(&mut |term| {
                        if *term == Term::Const(name) {
                            *term = Term::Var(OWN_VARIABLE);
                        }
                    });
                    facts[name.0].0.insert(formula);
                    facts[name.0].1 = origin;
                }
                _ => {
                    first_pinned = first_pinned.or(names.first().map(|_| origin));
                    kept.push((formula, origin));
                }
            }
        }
        let is_distinct = |name: &Const| distinct.binary_search(name).is_ok();
        let mut groups = [BTreeMap::new(), BTreeMap::new()];
        for (index, (facts, origin)) in facts.into_iter().enumerate() {
            if !pinned.contains(&Const(index)) {
                let group = &mut groups[usize::from(is_distinct(&Const(index)))];
                group.entry(facts).or_insert((origin, 0)).1 += 1;
            }
        }
        let [loose, blocks] = groups.map(|group| {
            let alike =
                |(facts, (origin, names))| Alike { facts: (Formula::all(facts), origin), names };
            group.into_iter().map(alike).collect_vec()
        });

        let too_many = || Reason::ManyNames.at(first_pinned.unwrap_or(0));
        if pinned.len() > MAX_PINNED {
            return Err(too_many());
        }
        let left = blocks.iter().map(|block| block.names).collect();
        let mut patterns = vec![Pattern { left, ..Pattern::default() }];
        let equalities = kept.iter().map(|conjunct| &conjunct.0).filter(|f| is_equality(f));
        let equalities = equalities.collect_vec();
        for &name in pinned.iter().sorted_by_key(|name| !is_distinct(name)) {
            let extended = patterns.iter().flat_map(|old| old.extend(name, is_distinct(&name)));
            let possible = |new: &Pattern| equalities.iter().all(|f| new.decides(f) != Some(false));
            patterns = extended.filter(possible).take(MAX_PATTERNS + 1).collect();
            if patterns.len() > MAX_PATTERNS {
                return Err(too_many());
            }
        }
        Ok(Names { conjuncts: kept, blocks, loose, patterns, first_pinned })
    }
}

fn is_equality(formula: &Formula) -> bool {
    match formula {
        Formula::Not(inner) => is_equality(inner),
        other => matches!(other, Formula::Equal(..) | Formula::Distinct(_)),
    }
}

impl Pattern {
    /// The ways to place one more name. Those that are `distinct` must come first.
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
                (!placed.all_unique() || !names.iter().all_unique()).then_some(false)
            }
            _ => None,
        }
    }
}

//! Pinning constants: one case for each pattern of equalities among them.
//!
//! The k-th new value that constants of a sort take is the k-th element from the end, and stands
//! for all the N - k that it could have been. Constants with too many patterns stay one-hot.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use dashu::integer::UBig;
use itertools::Itertools;
use worlds_language::{Const, Formula, Symbol, Term};

use super::sorts::Sorts;
use crate::grounder::Pins;
use crate::task::Task;

/// The most patterns that are told apart.
const PATTERNS: usize = 64;

/// A task with pinned constants, and the number of ways to name its pinned elements.
#[derive(Clone)]
pub(crate) struct Case<'a> {
    pub task: Task<'a>,
    pub ways: UBig,
}

/// What the knowledge base says outright about which constants are equal.
#[derive(Default)]
struct Names {
    /// Lists of constants that are pairwise different, and the lists that each one is in.
    apart: Vec<Vec<Const>>,
    lists: BTreeMap<Const, Vec<usize>>,
    same: BTreeMap<Const, Vec<Const>>,
}

impl Names {
    fn new(task: &Task) -> Self {
        let mut names = Names::default();
        for formula in &task.known {
            match formula {
                Formula::Distinct(list) => names.apart.push(list.clone()),
                Formula::Not(inner) => names.apart.extend(equated(inner).map(Vec::from)),
                _ => equated(formula)
                    .into_iter()
                    .flat_map(|[a, b]| [(a, b), (b, a)])
                    .for_each(|(a, b)| names.same.entry(a).or_default().push(b)),
            }
        }
        for (index, list) in names.apart.iter().enumerate() {
            list.iter().for_each(|&name| names.lists.entry(name).or_default().push(index));
        }
        names
    }

    fn apart_from(&self, name: Const) -> impl Iterator<Item = &Vec<Const>> {
        self.lists.get(&name).into_iter().flatten().map(|&list| &self.apart[list])
    }

    /// Which of the last `candidates` of `n` elements `name` may be.
    fn allowed(&self, name: Const, pins: &Pins, n: usize, candidates: usize) -> Vec<usize> {
        let mut free = vec![true; candidates];
        let taken = self.apart_from(name).flatten().filter_map(|other| pins.get(other));
        taken.for_each(|element| free[n - 1 - element] = false);
        let same = || self.same.get(&name).into_iter().flatten().filter_map(|o| pins.get(o));
        let elements = free.into_iter().positions(|free| free).map(|k| n - 1 - k);
        elements.filter(|element| same().all(|other| other == element)).collect()
    }
}

fn equated(formula: &Formula) -> Option<[Const; 2]> {
    match formula {
        Formula::Equal(Term::Const(a), Term::Const(b)) => Some([*a, *b]),
        _ => None,
    }
}

#[derive(Clone)]
struct Pattern {
    pins: Pins,
    /// How many elements of each sort are pinned.
    used: BTreeMap<usize, usize>,
    ways: UBig,
}

/// Cases whose counts, each times its `ways`, add up to the count of `task`. They all pin the same
/// constants.
pub(crate) fn cases<'a>(task: &Task<'a>) -> Vec<Case<'a>> {
    let (n, names, sorts) = (task.n, Names::new(task), Sorts::infer(task));
    let mut mentions = BTreeMap::<Const, usize>::new();
    for symbol in task.formulas().flat_map(Formula::symbols) {
        if let Symbol::Const(name) = symbol {
            *mentions.entry(name).or_default() += 1;
        }
    }
    let order = mentions.into_iter().sorted_by_cached_key(|&(name, mentions)| {
        Reverse((names.apart_from(name).map(Vec::len).sum::<usize>(), mentions))
    });
    let mut patterns = vec![Pattern { pins: Pins::new(), used: BTreeMap::new(), ways: UBig::ONE }];
    for (name, _) in order {
        let sort = sorts.of(Symbol::Const(name), 0);
        let used = |pattern: &Pattern| pattern.used.get(&sort).copied().unwrap_or(0);
        let allowed = |p: &Pattern| names.allowed(name, &p.pins, n, n.min(used(p) + 1));
        let choices = patterns.iter().map(allowed).collect_vec();
        if choices.iter().map(Vec::len).sum::<usize>() > PATTERNS {
            continue;
        }
        let extend = |(mut pattern, element): (Pattern, usize)| {
            let used = used(&pattern);
            if element + used == n - 1 {
                pattern.ways *= n - used;
                pattern.used.insert(sort, used + 1);
            }
            pattern.pins.insert(name, element);
            pattern
        };
        let copies = |(pattern, elements): (Pattern, Vec<usize>)| {
            std::iter::repeat_n(pattern, elements.len()).zip(elements)
        };
        patterns = patterns.into_iter().zip(choices).flat_map(copies).map(extend).collect();
    }
    let case = |p: Pattern| Case { task: Task { pins: p.pins, ..task.clone() }, ways: p.ways };
    patterns.into_iter().map(case).collect()
}

/// Merges cases that say the same things of their pinned elements, under different names.
pub(crate) fn merge<'a>(cases: &[Case<'a>]) -> Vec<Case<'a>> {
    if cases.len() < 2 {
        return cases.to_vec();
    }
    let mut merged = BTreeMap::<_, Case>::new();
    for case in cases {
        let task = &case.task;
        let said = |formulas: &Vec<&Formula>| -> BTreeSet<_> {
            formulas.iter().map(|&formula| nameless(formula, &task.pins)).collect()
        };
        let key = [&task.known].into_iter().chain(task.asked.values()).map(said).collect_vec();
        merged
            .entry(key)
            .and_modify(|known| known.ways += &case.ways)
            .or_insert_with(|| case.clone());
    }
    merged.into_values().collect()
}

/// A formula with its pinned constants blanked out, and the elements that they name.
fn nameless(formula: &Formula, pins: &Pins) -> (Formula, Vec<usize>) {
    let (mut formula, mut elements) = (formula.clone(), Vec::new());
    let mut blank = |name: &mut Const| {
        if let Some(&element) = pins.get(name) {
            elements.push(element);
            *name = Const(usize::MAX);
        }
    };
    if let Formula::Distinct(names) = &mut formula {
        names.iter_mut().for_each(&mut blank);
    }
    formula.rewrite_terms(&mut |term| {
        if let Term::Const(name) = term {
            blank(name);
        }
    });
    (formula, elements)
}

//! The automaton that a sweep runs: what is left of the constraints, and how a variable changes it.
//!
//! A *residue* is what the constraints that have begun still ask of the variables to come. It is a
//! few words. It has a bit for each suffix of a clause that must yet be satisfied, and a word for
//! what each inequality still needs. Clauses that end alike share their bits, and a bit or a word is
//! used again once its constraint has ended.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::bits::{bit, contains};
use crate::lists::Lists;
use crate::literal::places;
use crate::{Lit, Problem, Var};

/// What happens to a clause when its next literal is false.
#[derive(Clone, Copy)]
struct Shift {
    /// The bit that says that the clause is not yet satisfied, unless it begins here.
    from: Option<u32>,
    /// The bit of the rest of it, unless it ends here.
    to: Option<u32>,
}

/// A term of an inequality.
#[derive(Clone, Copy)]
struct Term {
    word: usize,
    coefficient: u64,
    sign: bool,
    /// The inequality's bound, if this is its first term.
    bound: Option<u64>,
    /// The sum of the later coefficients.
    rest: u64,
}

/// The constraints of a problem, laid out along an order. A variable is named by its place there.
pub(super) struct Automaton {
    /// For each literal, the shifts that follow when it is false.
    shifts: Lists<Shift>,
    /// For each variable.
    terms: Lists<Term>,
    /// A residue starts with the suffixes of one literal, each next to its negation. The longer
    /// suffixes start at the first of these words, and the inequalities at the second.
    unit_words: usize,
    clause_words: usize,
    /// The length of a residue, which is at least one.
    pub(super) words: usize,
}

/// The end of one or more clauses.
struct Suffix {
    head: Lit,
    tail: Option<usize>,
    /// The first place at which a clause can be cut down to it.
    since: usize,
}

/// Gives each span of places a slot, so that spans that share one do not overlap. Also returns the
/// number of slots.
fn allot(spans: &[(usize, usize)]) -> (Vec<usize>, usize) {
    let (mut slots, mut ends) = (vec![0; spans.len()], BinaryHeap::new());
    for (index, &(from, to)) in spans.iter().enumerate().sorted_unstable_by_key(|s| (s.1, s.0)) {
        slots[index] = match ends.peek() {
            Some(&Reverse((end, slot))) if end <= from => {
                ends.pop();
                slot
            }
            _ => ends.len(),
        };
        ends.push(Reverse((to, slots[index])));
    }
    (slots, ends.len())
}

/// The proper suffixes of the clauses, and each clause as its first literal and the suffix after it.
fn suffixes(clauses: impl Iterator<Item = Vec<Lit>>) -> (Vec<Suffix>, Vec<(Lit, Option<usize>)>) {
    let (mut suffixes, mut known, mut starts) = (Vec::new(), FxHashMap::default(), Vec::new());
    for clause in clauses {
        let mut tail = None;
        for (&head, before) in clause.iter().rev().tuple_windows() {
            let index = *known.entry((head, tail)).or_insert_with(|| {
                suffixes.push(Suffix { head, tail, since: usize::MAX });
                suffixes.len() - 1
            });
            suffixes[index].since = suffixes[index].since.min(before.var().index());
            tail = Some(index);
        }
        starts.push((clause[0], tail));
    }
    (suffixes, starts)
}

/// The bit of each suffix, and the words up to the end of the short ones and of all.
fn bits(suffixes: &[Suffix]) -> (Vec<u32>, usize, usize) {
    // The two suffixes of one literal over a variable share a span, and get a pair of bits.
    let (mut pairs, mut short, mut long) = (FxHashMap::default(), Vec::new(), Vec::new());
    let mut spans = Vec::new();
    for &Suffix { head, tail, since } in suffixes {
        let until = head.var().index();
        if tail.is_some() {
            spans.push(long.len());
            long.push((since, until));
        } else {
            let pair = *pairs.entry(until).or_insert(short.len());
            short.resize(short.len().max(pair + 1), (since, until));
            short[pair].0 = short[pair].0.min(since);
            spans.push(pair);
        }
    }
    let ((short, pairs), (long, singles)) = (allot(&short), allot(&long));
    let unit_words = pairs.div_ceil(32);
    let bits = suffixes.iter().zip(spans).map(|(suffix, span)| match suffix.tail {
        None => (2 * short[span]) as u32 + u32::from(suffix.head.is_positive()),
        Some(_) => (64 * unit_words + long[span]) as u32,
    });
    (bits.collect(), unit_words, unit_words + singles.div_ceil(64))
}

impl Automaton {
    /// The automaton along `order`, which has every variable, unless a constraint is empty.
    pub(super) fn new(problem: &Problem, order: &[Var]) -> Option<Self> {
        let places = places(order);
        let placed = |lit: Lit| Var::new(places[lit.var().index()]).lit(lit.is_positive());
        let sums = problem.inequalities().map(|sum| sum.renamed(placed)).collect_vec();
        if problem.clauses().any(<[Lit]>::is_empty) {
            return None;
        }

        let sorted = |clause: &[Lit]| clause.iter().map(|&l| placed(l)).sorted().collect_vec();
        let (suffixes, starts) = suffixes(problem.clauses().map(sorted));
        let (bits, unit_words, clause_words) = bits(&suffixes);
        let shift = |head: Lit, from, tail: Option<usize>| {
            (head.index(), Shift { from, to: tail.map(|tail| bits[tail]) })
        };
        let begun = suffixes.iter().zip(&bits).map(|(s, &bit)| shift(s.head, Some(bit), s.tail));
        let shifts = begun.chain(starts.iter().map(|&(head, tail)| shift(head, None, tail)));

        let place = |term: Option<&(i64, Lit)>| Some(term?.1.var().index());
        let spans =
            sums.iter().map(|sum| place(sum.terms().first()).zip(place(sum.terms().last())));
        let (slots, sum_words) = allot(&spans.collect::<Option<Vec<_>>>()?);
        let mut terms = Vec::new();
        for (sum, slot) in sums.iter().zip(slots) {
            let (mut bound, mut rest) = (Some(sum.bound() as u64), sum.total() as u64);
            for &(coefficient, lit) in sum.terms() {
                let (word, coefficient) = (clause_words + slot, coefficient as u64);
                rest -= coefficient;
                let (sign, bound) = (lit.is_positive(), bound.take());
                terms.push((lit.var().index(), Term { word, coefficient, sign, bound, rest }));
            }
        }
        Some(Automaton {
            shifts: Lists::grouped(2 * order.len(), shifts),
            terms: Lists::grouped(order.len(), terms.iter().copied()),
            unit_words,
            clause_words,
            words: (clause_words + sum_words).max(1),
        })
    }

    /// The effect of giving the variable at `place` this value.
    pub(super) fn transition(&self, place: usize, value: bool) -> Transition<'_> {
        let (lit, terms) = (Var::new(place).lit(value), &self.terms[place]);
        let (mut kept, mut added) = (vec![u64::MAX; self.words], vec![0; self.words]);
        let (failed, met) = (&self.shifts[(!lit).index()], &self.shifts[lit.index()]);
        for from in failed.iter().chain(met).filter_map(|shift| shift.from) {
            kept[from as usize / 64] &= !bit(from as usize);
        }
        terms.iter().for_each(|term| kept[term.word] = 0);
        let (mut moves, mut is_possible) = (Vec::new(), true);
        for shift in failed {
            match (shift.from, shift.to) {
                (Some(from), to) => moves.push((from, to)),
                (None, Some(to)) => added[to as usize / 64] |= bit(to as usize),
                (None, None) => is_possible = false,
            }
        }
        Transition { is_possible, kept, added, moves, terms, value, unit_words: self.unit_words }
    }

    /// Whether the residue `weak` plainly asks no more than `strong` does.
    pub(super) fn subsumes(&self, weak: &[u64], strong: &[u64]) -> bool {
        let mut words = weak.iter().zip(strong);
        words.by_ref().take(self.clause_words).all(|(weak, strong)| weak & !strong == 0)
            && words.all(|(weak, strong)| weak <= strong)
    }
}

/// What one value of one variable does to a residue.
pub(super) struct Transition<'a> {
    is_possible: bool,
    kept: Vec<u64>,
    added: Vec<u64>,
    moves: Vec<(u32, Option<u32>)>,
    terms: &'a [Term],
    value: bool,
    unit_words: usize,
}

impl Transition<'_> {
    /// About the steps of [`Transition::apply`].
    pub(super) fn steps(&self) -> usize {
        5 + 2 * (self.kept.len() + self.moves.len() + self.terms.len())
    }

    /// Appends to `out` what becomes of `residue`, unless that plainly has no model.
    #[inline]
    pub(super) fn apply(&self, residue: &[u64], out: &mut Vec<u64>) {
        let start = out.len();
        let words = residue.iter().zip(&self.kept).zip(&self.added);
        out.extend(words.map(|((word, kept), added)| word & kept | added));
        if !(self.is_possible && self.carry(residue, &mut out[start..])) {
            out.truncate(start);
        }
    }

    /// Carries over the constraints that mention the variable, and says whether all can still hold.
    #[inline]
    fn carry(&self, old: &[u64], new: &mut [u64]) -> bool {
        for &(_, to) in self.moves.iter().filter(|(from, _)| contains(old, *from as usize)) {
            let Some(to) = to else { return false };
            new[to as usize / 64] |= bit(to as usize);
        }
        for term in self.terms {
            let gained = if term.sign == self.value { term.coefficient } else { 0 };
            let needed = term.bound.unwrap_or(old[term.word]).saturating_sub(gained);
            if needed > term.rest {
                return false;
            }
            new[term.word] |= needed;
        }
        const EVEN_BITS: u64 = u64::MAX / 3;
        new[..self.unit_words].iter().all(|word| word & word >> 1 & EVEN_BITS == 0)
    }
}

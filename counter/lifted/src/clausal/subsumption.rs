//! Subsumption and self-subsuming resolution, of which unit propagation is the simplest case.
//!
//! Besides shortening clauses, they remove whatever a step of recursion has made redundant, so that
//! the smaller problem reads as the first one did.

use smallvec::{SmallVec, smallvec};

use super::cnf::{Clause, Literal};
use crate::Reason;
use crate::normal_form::logic::Logic;
use crate::tuning::COMPARISONS_PER_WORK;

/// Removes the clauses that another implies, and the literals that another resolves away.
pub fn reduce(clauses: &mut Vec<Clause>, logic: &mut Logic) -> Result<(), Reason> {
    let mut all: Vec<_> = clauses.drain(..).map(|clause| (signature(&clause), clause)).collect();
    // The clauses from `used` on have yet to be held against the others. The shortest go first.
    let mut used = 0;
    while let Some(next) = (used..all.len()).min_by_key(|&index| size(&all[index].1)) {
        logic.spend(1 + all.len() / COMPARISONS_PER_WORK)?;
        let (bits, short) = all.remove(next);
        let (mut index, mut shortened) = (0, Vec::new());
        while index < all.len() {
            let (own, long) = &all[index];
            let may_fit = bits & !own == 0 && short.literals.len() <= long.literals.len();
            logic.spend(may_fit.into())?;
            let mut found = may_fit.then(|| embed(&short, long)).flatten();
            if found.is_none() {
                index += 1;
                continue;
            }
            let (_, mut long) = all.remove(index);
            used -= usize::from(index < used);
            while let Some(Some(position)) = found {
                long.literals.remove(position);
                found = embed(&short, &long);
            }
            shortened.extend(found.is_none().then(|| (signature(&long), long)));
        }
        all.insert(used, (bits, short));
        used += 1;
        all.extend(shortened);
    }
    clauses.extend(all.into_iter().map(|entry| entry.1));
    Ok(())
}

fn size(clause: &Clause) -> (usize, usize) {
    (clause.literals.len(), clause.domains.len())
}

/// A hash of the set of its relations, such that a subset has a subset of the bits.
fn signature(clause: &Clause) -> u64 {
    clause.literals.iter().fold(0, |bits, literal| bits | 1 << (literal.relation % 64))
}

/// Whether some renaming makes `short` a part of `long`, but for the sign of at most one literal.
/// The inner value is the position of that literal in `long`.
fn embed(short: &Clause, long: &Clause) -> Option<Option<usize>> {
    let count = |clause: &Clause, domain| clause.domains.iter().filter(|&&d| d == domain).count();
    if short.domains.iter().any(|&domain| count(short, domain) > count(long, domain)) {
        return None;
    }
    extend(&short.literals, long, &smallvec![None; short.domains.len()], None)
}

/// Extends a one-to-one map of variables until it takes each of `literals` into `long`.
fn extend(
    literals: &[Literal],
    long: &Clause,
    image: &SmallVec<[Option<u8>; 8]>,
    flipped: Option<usize>,
) -> Option<Option<usize>> {
    let Some((first, rest)) = literals.split_first() else { return Some(flipped) };
    long.literals.iter().enumerate().find_map(|(position, target)| {
        let is_flipped = target.is_positive != first.is_positive;
        if target.relation != first.relation || is_flipped && flipped.is_some() {
            return None;
        }
        let mut image = image.clone();
        for (&from, &to) in first.variables.iter().zip(&target.variables) {
            let known = image[usize::from(from)];
            if known.map_or(image.contains(&Some(to)), |known| known != to) {
                return None;
            }
            image[usize::from(from)] = Some(to);
        }
        extend(rest, long, &image, if is_flipped { Some(position) } else { flipped })
    })
}

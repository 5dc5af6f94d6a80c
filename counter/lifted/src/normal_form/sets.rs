//! Constants that matter only as members of sets, as in `x = A or x = B or …`.
//!
//! Each such set is replaced by a unary predicate. Constants that belong to the same sets, and of
//! which the same is known, can be exchanged. All that matters of them is then their *image*, the
//! set of elements that they name. An image is a new predicate, and each set is a union of images.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;
use worlds_language::{Const, Formula, Fresh, Pred, Term};

use super::relational::Conjunct;

#[derive(Default)]
pub struct Sets {
    /// The members of each set, and the predicate that stands for it until the images are known.
    members: IndexMap<BTreeSet<Const>, Pred>,
    fresh: Fresh,
    /// How many equalities each name occurs in.
    busy: BTreeMap<Const, usize>,
}

/// The sides of `formula`, if it is an equality with this sign.
fn sides(formula: &Formula, is_positive: bool) -> Option<[&Term; 2]> {
    match formula {
        Formula::Equal(left, right) if is_positive => Some([left, right]),
        Formula::Not(inner) => sides(inner, !is_positive),
        _ => None,
    }
}

fn name(term: &Term) -> Option<Const> {
    if let Term::Const(name) = *term { Some(name) } else { None }
}

impl Sets {
    /// Replaces every equality with a name by membership of a set.
    pub fn extract(conjuncts: &mut [Conjunct]) -> Sets {
        let mut sets = Sets::default();
        for (formula, _) in &*conjuncts {
            formula.visit(&mut |part| {
                if let Formula::Equal(left, right) = part {
                    let names = [left, right].into_iter().filter_map(name);
                    names.for_each(|name| *sets.busy.entry(name).or_default() += 1);
                }
            });
        }
        conjuncts.iter_mut().for_each(|conjunct| sets.replace(&mut conjunct.0));
        sets
    }

    fn replace(&mut self, formula: &mut Formula) {
        let is_union = matches!(formula, Formula::Or(_));
        if let Formula::Or(parts) | Formula::And(parts) = formula {
            let terms = parts.iter().filter_map(|part| sides(part, is_union)).flatten();
            let shared = terms.cloned().counts();
            let mut unions = BTreeMap::<Term, BTreeSet<Const>>::new();
            parts.retain(|part| {
                let common = |term: &Term| name(term).is_none() || shared[term] > 1;
                let rank = |term: &&Term| (name(term).is_none(), shared[*term]);
                let pair = sides(part, is_union).map(|mut pair| {
                    pair.sort_by_key(rank);
                    pair
                });
                let Some([Term::Const(member), term]) = pair.filter(|pair| common(pair[1])) else {
                    return true;
                };
                unions.entry(term.clone()).or_default().insert(*member);
                false
            });
            for (term, members) in unions {
                let member = self.membership(term, members);
                parts.push(if is_union { member } else { !member });
            }
        }
        if let Formula::Equal(left, right) = formula {
            // The constant in more equalities becomes the set, so that the others have only
            // evidence.
            let mut pair = [&*left, &*right];
            pair.sort_by_key(|term| name(term).map(|name| (self.busy[&name], name)));
            if let [term, &Term::Const(member)] = pair {
                *formula = self.membership(term.clone(), [member].into());
            }
        }
        formula.children_mut(|part| self.replace(part));
    }

    fn membership(&mut self, term: Term, members: BTreeSet<Const>) -> Formula {
        if name(&term).is_some_and(|name| members.contains(&name)) {
            return Formula::Bool(true);
        }
        Formula::Atom(
            *self.members.entry(members).or_insert_with(|| self.fresh.predicate()),
            vec![term],
        )
    }

    /// For each name that is in a set, all that it is in.
    pub fn by_name(&self) -> BTreeMap<Const, Vec<usize>> {
        let mut sets = BTreeMap::<_, Vec<_>>::new();
        for (index, members) in self.members.keys().enumerate() {
            members.iter().for_each(|&name| sets.entry(name).or_default().push(index));
        }
        sets
    }

    /// Replaces each set by the images of its members. A member without an image is pinned.
    pub fn expand(&self, formula: &mut Formula, images: &BTreeMap<Const, Pred>) {
        formula.rewrite(&mut |part| {
            if let Formula::Atom(pred, terms) = part
                && let Ok(index) = self.members.binary_search_by(|_, set| set.cmp(pred))
            {
                *part = among(&terms[0], self.members.keys()[index].iter().copied(), images);
            }
        });
    }
}

/// That `term` is named by one of `names`, which include all that share an image with one of them.
pub fn among(
    term: &Term,
    names: impl Iterator<Item = Const>,
    images: &BTreeMap<Const, Pred>,
) -> Formula {
    let is = |name| match images.get(&name) {
        Some(&image) => Formula::Atom(image, vec![term.clone()]),
        None => Formula::Equal(term.clone(), Term::Const(name)),
    };
    Formula::any(names.map(is).unique())
}

//! The number of tuples of a kind, as a polynomial in the numbers of elements of a kind.
//!
//! Tuples of different elements are counted by Möbius inversion over the ways to coincide. Where a
//! statement treats the diagonal like any other tuple, those corrections cancel against the
//! diagonal's own populations, and counts such as "elephants that are zookeepers" are never needed.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::build::Builder;
use super::groups::Group;
use super::poly::Poly;
use super::weigh::Item;
use crate::Reason;
use crate::sentence::bdd::{AtomId, Bdd};

impl Builder<'_> {
    /// What the hard constraints imply about these atoms of the element in slot 0.
    pub(super) fn care_about(&mut self, atoms: &BTreeSet<AtomId>) -> Bdd {
        let bdd = &mut self.logic.bdd;
        let relevant =
            self.care.iter().filter(|&&part| bdd.support(part).iter().any(|a| atoms.contains(a)));
        let relevant = relevant.copied().collect_vec();
        let parts =
            relevant.into_iter().map(|part| bdd.project(part, |atom| atoms.contains(&atom)));
        let parts = parts.collect_vec();
        bdd.all(parts)
    }

    /// The number of tuples for which `group` has a context in `guard`. With an `owner`, slot 0
    /// holds one element, whose true atoms those are.
    pub(super) fn tuples(
        &mut self,
        group: &Group,
        guard: Bdd,
        owner: Option<&[AtomId]>,
    ) -> Result<Poly, Reason> {
        // Each way to coincide gives every slot the number of its block.
        let mut ways = vec![(Vec::<u8>::new(), 1i128)];
        for _ in 0..group.slots {
            self.logic.spend(ways.len() * 10)?;
            let extend = |(blocks, sign): (Vec<u8>, i128)| {
                (0..=blocks.iter().max().map_or(0, |last| last + 1)).map(move |block| {
                    let members = blocks.iter().filter(|&&other| other == block).count() as i128;
                    (
                        [&blocks[..], &[block]].concat(),
                        if members == 0 { sign } else { -sign * members },
                    )
                })
            };
            ways = ways.into_iter().flat_map(extend).collect();
        }
        let mut sum = Poly::default();
        for (blocks, sign) in ways {
            let mut formula = self.logic.rename(guard, &blocks);
            if let Some(truths) = owner {
                let mut own = self.logic.atoms_of([formula]);
                own.retain(|&atom| self.logic.slots(atom) == 1);
                formula = self
                    .logic
                    .bdd
                    .fix(formula, |atom| own.contains(&atom).then(|| truths.contains(&atom)));
            }
            let slots = blocks.iter().max().map_or(0, |last| last + 1);
            sum =
                &sum + &self.unrestricted(formula, owner.is_some().into(), slots)?.scaled(sign, 1);
        }
        Ok(sum.scaled(1, group.symmetry as i128))
    }

    /// The ways to satisfy `formula` by filling the slots `from..to`, with repeats allowed.
    fn unrestricted(&mut self, formula: Bdd, from: u8, to: u8) -> Result<Poly, Reason> {
        if formula == Bdd::FALSE || from == to {
            return self.indicator(formula);
        }
        let mut atoms = self.logic.atoms_of([formula]);
        atoms.retain(|&atom| self.logic.slots(atom) == 1 << from);
        let mut sum = Poly::default();
        for (rest, guard) in self.logic.classes(vec![formula], atoms, Bdd::TRUE)? {
            let rest = self.unrestricted(rest[0], from + 1, to)?;
            self.logic.spend(4 * (sum.terms.len() + rest.terms.len()))?;
            if !rest.is_zero() {
                let guard = self.logic.rename(guard, &vec![0; to.into()]);
                sum = &sum + &(&self.elements(guard) * &rest);
            }
        }
        Ok(sum)
    }

    /// The number of unnamed elements that satisfy a formula about the core atoms of slot 0.
    fn elements(&mut self, formula: Bdd) -> Poly {
        let (bdd, care) = (&mut self.logic.bdd, self.core_care);
        let negation = bdd.not(formula);
        let [inside, outside] = [formula, negation].map(|side| bdd.and(side, care));
        if inside == Bdd::FALSE {
            return Poly::default();
        }
        if outside == Bdd::FALSE {
            return self.unnamed.clone();
        }
        if let Some(&symbol) = self.counted.get(&outside) {
            return &self.unnamed - &Poly::symbol(symbol);
        }
        if !self.counted.contains_key(&inside) {
            // A machine can only cap a count from above, and it is true atoms that tests keep few.
            if self.has_feeder && bdd.fix(formula, |_| Some(false)) == Bdd::TRUE {
                let others = self.elements(negation);
                return &self.unnamed - &others;
            }
            let (simple, symbol) = (bdd.simplify(inside, care), self.new_count());
            self.counted.insert(inside, symbol);
            self.core_items.push(Item::tally(simple, symbol));
        }
        Poly::symbol(self.counted[&inside])
    }
}

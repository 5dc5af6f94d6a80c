//! The worlds that bound the rank of a best one, found as they are needed.

use dashu::integer::UBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use varisat::Lit;
use worlds_base::Stop;

use super::nogood::Owner;
use super::relaxation::Relaxation;
use crate::entail::question::Question;

#[derive(Default)]
pub struct Rivals(FxHashMap<Owner, Family>);

impl Rivals {
    /// Adds constraints that `values` break, from known rivals if it can. False if there is none.
    pub fn cut(
        &mut self,
        relaxation: &mut Relaxation,
        values: &[UBig],
        question: &mut Question,
    ) -> Result<bool, Stop> {
        let conditionals = relaxation.cheap.iter().map(|&c| Owner::Conditional(c));
        let owners = [Owner::Query].into_iter().chain(conditionals).collect_vec();
        let mut cut = false;
        for (&owner, family) in owners.iter().filter_map(|o| Some((o, self.0.get(o)?))) {
            cut |= family.known.iter().any(|rival| relaxation.cut(owner, rival, values));
        }
        if cut {
            return Ok(true);
        }
        for owner in owners {
            let impacts = relaxation.cheap.iter().zip(values);
            let light = impacts.filter(|(_, impact)| relaxation.upsets(owner, impact, values));
            let light = light.map(|(&c, _)| c).collect_vec();
            let family = self.0.entry(owner).or_insert_with(|| Family::new(owner, question));
            while let Some(rival) = family.next_within(question, &light)? {
                if relaxation.cut(owner, rival, values) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// The minimal sets that the rivals of one owner falsify.
struct Family {
    /// True in the worlds of this side.
    side: Lit,
    /// When assumed, no world falsifies all of a known set.
    unseen: Lit,
    /// Smallest first.
    known: Vec<Vec<usize>>,
    /// Sets that every minimal set not yet known meets.
    cores: Vec<Vec<usize>>,
}

impl Family {
    fn new(owner: Owner, question: &mut Question) -> Self {
        let side = owner.other_side(question, &[]);
        Family { side, unseen: question.oracle.fresh(), known: Vec::new(), cores: Vec::new() }
    }

    /// A new minimal set within `allowed`, a sorted list.
    fn next_within(
        &mut self,
        question: &mut Question,
        allowed: &[usize],
    ) -> Result<Option<&[usize]>, Stop> {
        let is_outside = |c: &usize| allowed.binary_search(c).is_err();
        if self.cores.iter().any(|core| core.iter().all(is_outside)) {
            return Ok(None);
        }
        let outside = (0..question.base.conditionals.len()).filter(is_outside);
        let mut assumptions = vec![self.side];
        assumptions.extend(question.oracle.keeping(outside.clone()));
        assumptions.push(self.unseen);
        let Some(world) = question.oracle.solve(&assumptions)? else {
            self.cores.push(question.oracle.blamed(outside));
            return Ok(None);
        };
        assumptions.pop();
        let set = question.oracle.shrink(world, allowed, &mut assumptions)?.falsified;
        let mut clause = question.oracle.keeping(set.iter().copied());
        clause.push(!self.unseen);
        question.oracle.add_clause(&clause);
        let at = self.known.partition_point(|known| known.len() <= set.len());
        self.known.insert(at, set);
        Ok(Some(&self.known[at]))
    }
}

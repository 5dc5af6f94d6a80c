//! p-entailment (Adams, 1975; Goldszmidt and Pearl, 1991): (B|A) is entailed if its opposite, (!B|A),
//! is never tolerated once it is added to the base.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use worlds_base::{Budget, Stop};

use super::partition::Partition;
use super::subbase::Subbase;
use super::{Answer, Conditional, Evidence, Reasoner};

impl Reasoner<'_> {
    /// `relevant` are the conditionals that bear on `query`.
    pub(super) fn p_entailment(
        &self,
        query: &Conditional,
        relevant: &[usize],
        budget: &Budget,
    ) -> Result<Answer, Stop> {
        let Partition { layers, normal, witnesses, witness_of } = &self.partition;
        // Most of the base's own witnesses still serve, so only the rest need to be partitioned again.
        let mut left: FxHashSet<usize> = relevant.iter().copied().collect();
        let witnessed = relevant.iter().filter_map(|&c| Some((witness_of[c]?, c)));
        for (at, tolerated) in &witnessed.sorted_unstable().chunk_by(|pair| pair.0) {
            let witness = &witnesses[at];
            if query.verdict(normal.after(&witness.changes)) != Some(true)
                && !witness.falsified.iter().any(|c| left.contains(c))
            {
                tolerated.for_each(|(_, c)| _ = left.remove(&c));
            }
        }
        let mut part = Subbase::new(self.base, left.into_iter().sorted().collect(), &normal.atoms);
        let opposite = part.translate(&query.opposite());
        part.base.conditionals.push(opposite);
        let enlarged = Partition::new(&part.base, budget)?;
        let last = part.conditionals.len();
        Ok(match enlarged.witness_of[last] {
            Some(at) => {
                let world = enlarged.normal.world(&part.base, &enlarged.witnesses[at].changes);
                Answer::new(false, Evidence::Tolerated(self.in_whole(&part, &world)))
            }
            None => {
                let mut rest =
                    part.in_whole(enlarged.layers.hard.into_iter().filter(|&c| c < last));
                rest.retain(|&c| !layers.is_hard(c));
                Answer::new(true, Evidence::Untolerated(rest))
            }
        })
    }
}

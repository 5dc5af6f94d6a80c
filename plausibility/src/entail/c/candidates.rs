//! The worlds that may still be the best one of an owner.

use std::collections::BTreeMap;

use batsat::Lit;
use itertools::Itertools;
use worlds_base::Stop;

use super::nogood::{Fact, Owner, Rival};
use crate::entail::World;
use crate::entail::oracle::PLAIN_ROUNDS;
use crate::entail::question::Question;

/// Switches on the clauses that apply while certain facts about other owners hold.
struct Guard {
    lit: Lit,
    nogoods: usize,
}

pub struct Candidates<'a> {
    owner: Owner,
    question: Question<'a>,
    guards: BTreeMap<Vec<Fact>, Guard>,
    /// The world of which the latest candidate is an improvement.
    latest: Option<World>,
}

impl<'a> Candidates<'a> {
    pub fn new(question: &Question<'a>, owner: Owner) -> Self {
        let mut question = question.anew();
        let side = owner.own_side(&mut question);
        question.oracle.add_clause(&[side]);
        Candidates { owner, question, guards: BTreeMap::new(), latest: None }
    }

    /// A world that falsifies a minimal set which no nogood rules out, given `facts` about the
    /// other owners. If there is none, those of the facts that are to blame.
    pub fn next(
        &mut self,
        facts: &[Fact],
        plain: &mut Question,
    ) -> Result<Result<World, Vec<Fact>>, Stop> {
        let active =
            self.guards.iter().filter(|(needs, _)| needs.iter().all(|f| facts.contains(f)));
        let guards = active.clone().map(|(_, guard)| guard.lit).collect_vec();
        // A world that falsifies only lower layers leads to the fewest further choices.
        let mut found = None;
        if let Owner::Conditional(c) = self.owner {
            let assumptions = self.question.within_rank(&guards, plain.layers.of[c]);
            found = self.question.oracle.solve(&assumptions)?;
        }
        if found.is_none() {
            found = self.question.oracle.solve(&guards)?;
        }
        let Some(world) = found else {
            let core = self.question.oracle.core();
            let used = active.filter(|(_, guard)| core.binary_search(&guard.lit).is_ok());
            let blamed = used.flat_map(|(needs, _)| needs).copied();
            return Ok(Err(blamed.sorted_unstable().dedup().collect()));
        };
        let side = self.owner.own_side(plain);
        self.latest = Some(world.clone());
        plain.undominated(world.clone(), plain.no_worse(&world, side)).map(Ok)
    }

    /// Rules out the owner's part of `nogood` whenever the rest of it holds. With the rival that
    /// refuted the latest candidate, it also rules out the worlds that have a rival like it.
    pub fn learn(
        &mut self,
        nogood: &[Fact],
        rival: Option<&Rival>,
        plain: &mut Question,
    ) -> Result<(), Stop> {
        let (own, rest): (Vec<Fact>, _) = nogood.iter().partition(|fact| fact.0 == self.owner);
        let own = own.iter().map(|fact| fact.1).collect_vec();
        let oracle = &mut self.question.oracle;
        let guard = self.guards.entry(rest);
        let guard = guard.or_insert_with(|| Guard { lit: oracle.fresh(), nogoods: 0 });
        guard.nogoods += 1;
        let off = vec![!guard.lit];
        oracle.add_clause(&[off.clone(), oracle.keeping(own.clone())].concat());
        if guard.nogoods > PLAIN_ROUNDS
            && let Some((rival, world)) = rival.zip(self.latest.take())
        {
            let clause = self.unpatchable(&world, &own, rival, plain)?;
            self.question.oracle.add_clause(&[off, clause].concat());
        }
        Ok(())
    }

    /// Finds a patch of a few atoms that turns `world` into a rival with the same gains and losses
    /// as `rival` has against `own`. The clause is false in every world that the patch serves so.
    fn unpatchable(
        &mut self,
        world: &World,
        own: &[usize],
        rival: &Rival,
        plain: &mut Question,
    ) -> Result<Vec<Lit>, Stop> {
        let conditionals = &self.question.base.conditionals;
        let is_gain = |c: usize| own.contains(&c) && !rival.falsified.contains(&c);
        let is_loss = |c: usize| !own.contains(&c) && rival.falsified.contains(&c);
        let may_stay = |c: usize| is_loss(c) || world.falsifies(c) && !is_gain(c);
        let mut assumptions = vec![rival.owner.other_side(plain, &[])];
        assumptions.extend(plain.oracle.keeping((0..conditionals.len()).filter(|&c| !may_stay(c))));
        let patch = plain.oracle.patch(world, &assumptions)?;

        let mut clause = vec![!rival.owner.other_side(&mut self.question, &patch)];
        let oracle = &mut self.question.oracle;
        for (c, conditional) in conditionals.iter().enumerate().filter(|&(c, _)| !is_loss(c)) {
            let (before, after) = (oracle.falsified[c], oracle.side(conditional, false, &patch));
            if is_gain(c) {
                clause.extend([!before, after]);
            } else {
                clause.push(oracle.and([!before, after]));
            }
        }
        Ok(clause)
    }
}

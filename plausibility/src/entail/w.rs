//! System W (Komo and Beierle, 2020), by counterexample-guided refinement: each verifying world that
//! is found rules out all the falsifying worlds that it beats.

use itertools::Itertools;
use worlds_base::Stop;
use worlds_counter::Lit;
use worlds_counter::gates::{FALSE, TRUE};

use super::oracle::Patch;
use super::query::QuerySolver;
use super::{Answer, Evidence, World};
use crate::tuning::ROUNDS_BEFORE_PATCHES;

impl QuerySolver<'_> {
    /// Looks for a falsifying world that no verifying world beats, given a falsifying world whose
    /// rank is the least on both sides. Worlds of higher rank are beaten, and beat none of these.
    pub fn system_w(&mut self, mut found: World) -> Result<Answer, Stop> {
        let rank = self.layers.rank(&found);
        // This solver's models are the falsifying worlds that are not yet known to be beaten.
        let mut open = self.on_new_solver();
        for fact in open.within_rank(&[open.falsified], rank) {
            open.oracle.solver.add_clause([fact]);
        }
        let mut pairs = Vec::new();
        loop {
            let falsifying =
                self.undominated(found.clone(), self.no_worse(&found, self.falsified))?;
            let (sought, given) = (self.oracle.falsified.clone(), self.constants(&falsifying));
            let better = self.beats(&sought, &given, rank);
            let rivals = self.within_rank(&[self.verified, better], rank);
            let Some(verifying) = self.oracle.solve(&rivals)? else {
                return Ok(Answer::new(false, Evidence::Unbeaten(falsifying)));
            };
            let verifying = self.undominated(verifying, rivals)?;
            let beaten =
                open.beats(&open.constants(&verifying), &open.oracle.falsified.clone(), rank);
            open.oracle.solver.add_clause([!beaten]);
            pairs.push((verifying, falsifying));
            if pairs.len() > ROUNDS_BEFORE_PATCHES {
                let better = self.beats(&sought, &self.constants(&found), rank);
                let rivals = self.within_rank(&[self.verified, better], rank);
                open.rule_out(&self.oracle.patch(&found, &rivals)?);
            }
            match open.oracle.solve(&[])? {
                Some(world) => found = world,
                None => return Ok(Answer::new(true, Evidence::Beaten(pairs))),
            }
        }
    }

    /// Rules out each world that `patch` turns into a better one that verifies the query.
    fn rule_out(&mut self, patch: &Patch) {
        let conditionals = self.base.conditionals.iter();
        let after = conditionals.map(|c| self.oracle.side(c, false, patch)).collect_vec();
        let better = self.beats(&after, &self.oracle.falsified.clone(), self.layers.finite.len());
        let mut clause = vec![!better, !self.oracle.side(self.query, true, patch)];
        clause.extend(self.layers.hard.iter().map(|&c| after[c]));
        self.oracle.solver.add_clause(clause);
    }

    /// For each conditional, the constant that says whether `world` falsifies it.
    fn constants(&self, world: &World) -> Vec<Lit> {
        (0..self.base.conditionals.len()).map(|c| TRUE.signed(world.falsifies(c))).collect()
    }

    /// That one world beats another on the layers below `rank`, given what each falsifies.
    fn beats(&mut self, better: &[Lit], worse: &[Lit], rank: usize) -> Lit {
        let (gates, mut beats) = (self.oracle.solver.gates(), FALSE);
        for layer in &self.layers.finite[..rank] {
            let (mut demands, mut gains) = (Vec::new(), vec![beats]);
            for &c in layer {
                demands.push(gates.or([!better[c], worse[c]]));
                gains.push(gates.and([!better[c], worse[c]]));
            }
            demands.push(gates.or(gains));
            beats = gates.and(demands);
        }
        beats
    }
}

//! Propositional default entailment: what follows from a base of conditionals.
//!
//! ```
//! use worlds_base::{Budget, Source};
//! use worlds_plausibility::entail::{Base, Reasoner, System};
//!
//! let birds = "signature b,f,p,w  conditionals birds{ (b|p), (f|b), (!f|p), (w|b) }";
//! let mut base = Base::parse(&Source::new("birds.cl", birds), &mut Vec::new())?;
//! let queries = base.parse_queries(&Source::new("birds.clq", "(w|p)"), &mut Vec::new())?;
//! let budget = Budget::unlimited();
//! let reasoner = Reasoner::new(&base, &budget)?;
//! // Penguins keep their wings in System W, and lose them in System Z.
//! assert_eq!(reasoner.ask(&queries[0], System::W, &budget)?.entailed, Some(true));
//! assert_eq!(reasoner.ask(&queries[0], System::Z, &budget)?.entailed, Some(false));
//! # Ok::<(), worlds_base::Error>(())
//! ```

mod answer;
mod c;
mod clash;
mod conditional;
mod explain;
mod layers;
mod lex;
mod maxent;
mod maxsat;
mod normal;
mod oracle;
mod p;
mod partition;
mod query;
mod read;
mod subbase;
#[cfg(test)]
mod tests;
mod w;

use std::time::Duration;

use rayon::prelude::*;
use worlds_base::{Budget, Error, Stop};
use worlds_limit::Options;

pub use answer::{Answer, Evidence, System};
pub use conditional::{Base, Conditional, Formula, World};
pub use layers::{Consistency, Layers};
use partition::Partition;
use query::QuerySolver;
use subbase::Subbase;

/// A base with its layers, ready for queries. Threads may share it.
pub struct Reasoner<'a> {
    base: &'a Base,
    partition: Partition,
}

impl<'a> Reasoner<'a> {
    /// Finds the layers of `base`, which must already hold the atoms of its queries.
    pub fn new(base: &'a Base, budget: &Budget) -> Result<Self, Error> {
        Ok(Reasoner { base, partition: Partition::new(base, budget)? })
    }

    /// The layers, and whether the base is consistent.
    pub fn layers(&self) -> &Layers {
        &self.partition.layers
    }

    /// Whether the base entails `query` in `system`. An inconsistent base entails everything.
    pub fn ask(
        &self,
        query: &Conditional,
        system: System,
        budget: &Budget,
    ) -> Result<Answer, Error> {
        let mut answer = self.by_sat(query, system, budget)?;
        if answer.is_none() {
            let effort = Options::default().effort;
            self.maxent(vec![(0, query)], effort, budget, |_, found| answer = Some(found))?;
        }
        Ok(answer.expect("maximum entropy records an answer for each query"))
    }

    /// Asks all the `queries` in parallel, and hands each answer with its place to `record` as it is
    /// found. Maximum entropy works for about `effort` in all before it leaves the rest undecided.
    pub fn ask_all(
        &self,
        queries: &[Conditional],
        system: System,
        effort: Duration,
        budget: &Budget,
        record: impl Fn(usize, Answer) + Sync,
    ) -> Result<(), Error> {
        let asked = queries.par_iter().with_max_len(1).enumerate().map(|(i, query)| {
            let answer = self.by_sat(query, system, budget)?;
            Ok(answer.map(|answer| record(i, answer)).is_none().then_some((i, query)))
        });
        let open: Vec<_> = asked.collect::<Result<_, Stop>>()?;
        let open: Vec<_> = open.into_iter().flatten().collect();
        if open.is_empty() { Ok(()) } else { self.maxent(open, effort, budget, record) }
    }

    /// The answer, or `None` if the system is maximum entropy and its own ranks are needed.
    fn by_sat(
        &self,
        query: &Conditional,
        system: System,
        budget: &Budget,
    ) -> Result<Option<Answer>, Stop> {
        if matches!(self.layers().consistency, Consistency::Inconsistent(_)) {
            return Ok(Some(Answer::new(true, Evidence::NeverFalsified)));
        }
        self.on_relevant_subbase(query, budget, |question, part| {
            let lifted = |answer| Ok(Some(self.lift(part, answer)));
            let Some(falsifying) = question.least_rank(question.falsified)? else {
                return lifted(Answer::new(true, Evidence::NeverFalsified));
            };
            let Some(verifying) = question.least_rank(question.verified)? else {
                return lifted(Answer::new(false, Evidence::NeverVerified(falsifying)));
            };
            let [v, u] = [&verifying, &falsifying].map(|world| question.layers.rank(world));
            let ranks = |verifying, falsifying| {
                Answer::new(v < u, Evidence::Ranks { verifying, falsifying })
            };
            match system {
                System::Lex if v == u => lifted(question.lexicographic(verifying, falsifying)?),
                System::W if v == u => lifted(question.system_w(falsifying)?),
                System::P if v < u => {
                    self.p_entailment(query, &part.conditionals, budget).map(Some)
                }
                // As in System Z, a world has rank 0 in every c-representation only if it falsifies nothing.
                System::C | System::MaxEnt if v.min(u) == 0 => lifted(ranks(verifying, falsifying)),
                System::C | System::MaxEnt => {
                    // Both systems extend p-entailment, which is far quicker to decide.
                    if v < u {
                        let answer = self.p_entailment(query, &part.conditionals, budget)?;
                        if answer.entailed == Some(true) {
                            return Ok(Some(answer));
                        }
                    }
                    if system == System::C { lifted(question.c_inference()?) } else { Ok(None) }
                }
                // System Z's ranking satisfies the base, so what it denies is not p-entailed.
                System::P | System::Z | System::Lex | System::W => {
                    lifted(ranks(verifying, falsifying))
                }
            }
        })
    }

    /// Puts `query` to the conditionals that bear on it.
    fn on_relevant_subbase<T>(
        &self,
        query: &Conditional,
        budget: &Budget,
        ask: impl FnOnce(&mut QuerySolver, &Subbase) -> T,
    ) -> T {
        let normal = &self.partition.normal;
        let mut part = Subbase::new(self.base, normal.relevant(self.base, &[query]), &normal.atoms);
        let (query, layers) = (part.translate(query), self.layers().among(&part.conditionals));
        ask(&mut QuerySolver::new(&part.base, &layers, &query, budget), &part)
    }

    /// Translates an answer about a subbase into the atoms and conditionals of the whole base.
    fn lift(&self, part: &Subbase, mut answer: Answer) -> Answer {
        for world in answer.evidence.worlds_mut() {
            *world = self.in_whole(part, world);
        }
        if let Evidence::Impacts { impacts, .. } = &mut answer.evidence {
            impacts.iter_mut().for_each(|(c, _)| *c = part.conditionals[*c]);
        }
        answer
    }

    fn in_whole(&self, part: &Subbase, world: &World) -> World {
        self.partition.normal.world(self.base, &part.changes(world))
    }
}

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
mod conditional;
mod explain;
mod layers;
mod lex;
mod maxent;
mod oracle;
mod question;
mod read;
#[cfg(test)]
mod tests;
mod w;

use std::time::Duration;

use rayon::prelude::*;
use worlds_base::{Budget, Error, Stop};
use worlds_belief::limit::Options;

pub use answer::{Answer, Evidence, System};
pub use conditional::{Base, Conditional, Formula, World};
pub use layers::{Consistency, Layers};
use question::Question;

/// A base with its layers, ready for queries. Threads may share it.
pub struct Reasoner<'a> {
    base: &'a Base,
    layers: Layers,
}

impl<'a> Reasoner<'a> {
    /// Finds the layers of `base`, which must already hold the atoms of its queries.
    pub fn new(base: &'a Base, budget: &Budget) -> Result<Self, Error> {
        Ok(Reasoner { base, layers: Layers::new(base, budget)? })
    }

    /// The layers, and whether the base is consistent.
    pub fn layers(&self) -> &Layers {
        &self.layers
    }

    /// Whether the base entails `query` in `system`. An inconsistent base entails everything.
    pub fn ask(
        &self,
        query: &Conditional,
        system: System,
        budget: &Budget,
    ) -> Result<Answer, Error> {
        match self.by_sat(query, system, budget)? {
            Some(answer) => Ok(answer),
            None => {
                Ok(maxent::answers(self.base, &self.layers, &[query], &Options::default(), budget)?
                    .remove(0))
            }
        }
    }

    /// Asks all the `queries` in parallel, and hands each answer with its place to `record` as it is
    /// found. The limit engine works for about `effort` in all before it leaves the rest undecided.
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
        let (places, open): (Vec<usize>, Vec<_>) = open.into_iter().flatten().unzip();
        if !open.is_empty() {
            let options = Options { effort, ..Options::default() };
            let budget = budget.with_steps(options.steps());
            let answers = maxent::answers(self.base, &self.layers, &open, &options, &budget)?;
            places.into_iter().zip(answers).for_each(|(i, answer)| record(i, answer));
        }
        Ok(())
    }

    /// The answer, unless it takes the limit engine.
    fn by_sat(
        &self,
        query: &Conditional,
        system: System,
        budget: &Budget,
    ) -> Result<Option<Answer>, Stop> {
        let mut question = Question::new(self.base, &self.layers, query, budget);
        let Some(falsifying) = question.least_rank(question.falsified)? else {
            return Ok(Some(Answer::new(true, Evidence::NeverFalsified)));
        };
        let Some(verifying) = question.least_rank(question.verified)? else {
            return Ok(Some(Answer::new(false, Evidence::NeverVerified(falsifying))));
        };
        let order = self.layers.rank(&verifying).cmp(&self.layers.rank(&falsifying));
        Ok(Some(match system {
            System::P => question.p_entailment()?,
            System::Lex if order.is_eq() => question.lexicographic(verifying, falsifying)?,
            System::W if order.is_eq() => question.system_w(falsifying)?,
            System::Z | System::Lex | System::W => {
                Answer::new(order.is_lt(), Evidence::Ranks { verifying, falsifying })
            }
            // What holds in every ranking of the base holds in these, and is far quicker to see.
            System::C | System::MaxEnt => match question.p_entailment()? {
                answer if answer.entailed == Some(true) => answer,
                _ if system == System::C => question.c_inference()?,
                _ => return Ok(None),
            },
        }))
    }
}

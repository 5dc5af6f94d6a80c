//! Maximum entropy: the limit, as ε falls to 0, of the distribution of highest entropy in which
//! each conditional has probability at least 1 − ε.
//!
//! A world's probability is about ε to the power of its rank, and the ranks are a c-representation.
//! Bounds on its impacts decide nearly every query. Where they leave room, what holds in all
//! c-representations may still decide, and otherwise the limit engine solves for the distribution.

pub(super) mod engine;
mod impacts;

use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;
use worlds_base::{Budget, Error, Stop};
use worlds_belief::limit::Options;

use super::{Answer, Conditional, Evidence, Reasoner};
use impacts::Impacts;

/// `None` if the steps ran out.
fn attempt<T>(outcome: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match outcome {
        Err(Stop::Steps) => Ok(None),
        other => other.map(Some),
    }
}

impl Reasoner<'_> {
    /// An answer for each query. Feasible worlds must verify and falsify each.
    pub(super) fn maxent(
        &self,
        queries: &[&Conditional],
        effort: Duration,
        budget: &Budget,
    ) -> Result<Vec<Answer>, Error> {
        let options = Options { effort: effort / 2, ..Options::default() };
        let mut answers = vec![None; queries.len()];
        attempt(self.by_impacts(queries, &mut answers, &budget.with_steps(options.steps())))?;

        let open = answers.iter().filter(|answer| answer.is_none()).count() as u64;
        fill(queries, &mut answers, |query| {
            let budget = budget.with_steps(options.steps() / 4 / open);
            Ok(attempt(self.by_c_inference(query, &budget))?.flatten())
        })?;

        let open = answers.iter().positions(Option::is_none).collect_vec();
        if !open.is_empty() {
            let asked = open.iter().map(|&i| queries[i]).collect_vec();
            let found =
                engine::answers(self, &asked, &options, &budget.with_steps(options.steps()));
            open.into_iter().zip(found?).for_each(|(i, answer)| answers[i] = Some(answer));
        }
        budget.check()?;
        Ok(answers.into_iter().flatten().collect())
    }

    /// Tightens the bounds until they decide every query, or move no more.
    fn by_impacts(
        &self,
        queries: &[&Conditional],
        answers: &mut [Option<Answer>],
        budget: &Budget,
    ) -> Result<(), Stop> {
        let mut impacts = Impacts::new(self);
        loop {
            let open = answers.iter().positions(Option::is_none).map(|i| queries[i]).collect_vec();
            if !impacts.tighten(self.peeled.normal.relevant(self.base, &open), budget)? {
                return Ok(());
            }
            fill(queries, answers, |query| impacts.decide(query, budget))?;
        }
    }

    fn by_c_inference(&self, query: &Conditional, budget: &Budget) -> Result<Option<Answer>, Stop> {
        let follows = |query| {
            let answer = self.on_relevant_part(query, budget, |question, _| question.c_inference());
            answer.map(|answer| answer.entailed == Some(true))
        };
        Ok(match follows(query)? {
            true => Some(Answer::new(true, Evidence::NoImpacts)),
            false => follows(&query.opposite())?.then(|| Answer::new(false, Evidence::Opposed)),
        })
    }
}

/// Tries `decide` on the queries that have no answer, in parallel. If it fails none is filled in, so
/// that the outcome does not depend on the threads.
fn fill(
    queries: &[&Conditional],
    answers: &mut [Option<Answer>],
    decide: impl Fn(&Conditional) -> Result<Option<Answer>, Stop> + Sync,
) -> Result<(), Stop> {
    let open = answers.iter().positions(Option::is_none).collect_vec();
    let found: Vec<_> = open.par_iter().map(|&i| decide(queries[i])).collect::<Result<_, _>>()?;
    open.into_iter().zip(found).for_each(|(i, answer)| answers[i] = answer);
    Ok(())
}

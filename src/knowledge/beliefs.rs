//! Degrees of belief over a grid of sizes and tolerances, or in the limit.

use std::sync::Arc;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, Remedy, Stop};
use worlds_finite::{Engines, Point, Tau, no_world_advice};
use worlds_language::Theory;
use worlds_limit::{Limit, Options};
use worlds_results::{AtSize, Beliefs, InTheLimit, Named, Probability};

use crate::session::Record;
use crate::{KnowledgeBase, Question, Session, Unfinished};

/// What has been found about a theory so far.
#[derive(Default)]
struct Findings {
    /// It is `None` until the file has been parsed.
    theory: Option<Arc<Theory>>,
    points: Vec<Point>,
    /// For each setting, an entry for each query.
    limits: Vec<Vec<InTheLimit>>,
}

impl KnowledgeBase {
    /// The degree of belief in one sentence, in the limit. [`KnowledgeBase::beliefs`] has the options.
    pub fn belief(&self, query: &str) -> Result<Limit, Error> {
        let limits = self.beliefs(&Question::default().query(query))?.limits.into_iter().flatten();
        let only = limits.exactly_one().map_err(|_| {
            Diagnostic::new(format!("`{query}` is not one sentence, so it has no single belief"))
        })?;
        Ok(only.limit)
    }

    /// The belief in each query: exactly at each size and setting, or in the limit if there is no size.
    ///
    /// A limit has 10 seconds unless the session gives it another time. A query that is not settled
    /// by then has the verdict [`Unknown`](crate::Verdict::Unknown), which is not a failure.
    pub fn beliefs(&self, question: &Question) -> Result<Beliefs, Unfinished<Beliefs>> {
        let in_the_limit = question.sizes.is_empty();
        let session = if in_the_limit { self.limit_session() } else { self.session.clone() };
        let (kb, question) = (self.within(&session), question.clone());
        let (findings, outcome) = session.gather(move |budget, record| {
            let parsed = kb.parse(&question)?;
            kb.session.warn(parsed.strangers().into_iter().chain(parsed.emptiness()));
            let theory = Arc::new(parsed.theory);
            match in_the_limit {
                true => kb.take_limits(&theory, &question, budget, record),
                false => count_points(&theory, &question, budget, record),
            }
        });
        let is_refused = outcome.as_ref().is_err_and(|error| error.refusal().is_some());
        let found = findings.into_beliefs(in_the_limit);
        match (found, outcome) {
            (Some(found), Err(Error::Stopped(stop)))
                if in_the_limit && stop != Stop::Interrupted =>
            {
                Ok(found)
            }
            (Some(found), outcome) if is_refused && found.points.is_empty() => {
                Unfinished::unless(outcome, None)
            }
            (found, outcome) => Unfinished::unless(outcome, found),
        }
    }

    /// The session, with the default time of a limit if it has no time of its own.
    pub(super) fn limit_session(&self) -> Session {
        self.session.clone().with_time(self.session.time.unwrap_or(Options::default().effort))
    }

    /// The options of a limit for each setting of the tolerances. They share the session's time.
    pub(super) fn limit_options(
        &self,
        theory: &Theory,
        question: &Question,
    ) -> Result<Vec<Options>, Error> {
        let grid = Tau::grid(&question.tau, theory)?;
        let effort = self.session.time.unwrap_or_default() / grid.len() as u32;
        let options =
            |tau| Options { tau, effort, method: question.method, engine: question.engine.clone() };
        Ok(grid.into_iter().map(options).collect())
    }

    fn take_limits(
        &self,
        theory: &Arc<Theory>,
        question: &Question,
        budget: &Budget,
        record: &Record<Findings>,
    ) -> Result<(), Error> {
        if theory.queries.is_empty() {
            self.session.warn([no_query()]);
        }
        let settings = self.limit_options(theory, question)?;
        let entry = |options: &Options, limit: Limit| InTheLimit {
            tau: by_name(theory, options.tau.iter().map(Option::as_ref)),
            explanation: question.explain.then(|| limit.explanation.clone()),
            limit,
        };
        let unsettled = |options| {
            let unknown = |query| Limit::unknown(query, "The run ended before this was settled.");
            theory.queries.iter().map(|query| entry(options, unknown(query))).collect()
        };
        let limits = settings.iter().map(unsettled).collect();
        let theory_so_far = Some(Arc::clone(theory));
        record.update(|all| *all = Findings { theory: theory_so_far, limits, points: Vec::new() });
        for (index, options) in settings.iter().enumerate() {
            let found = worlds_limit::limits(theory, options, budget)?;
            let entries = found.limits.into_iter().map(|limit| entry(options, limit)).collect();
            record.update(|all| {
                all.points.extend(found.points);
                if let Some(slot) = all.limits.get_mut(index) {
                    *slot = entries;
                }
            });
        }
        Ok(budget.check()?)
    }
}

fn count_points(
    theory: &Arc<Theory>,
    question: &Question,
    budget: &Budget,
    record: &Record<Findings>,
) -> Result<(), Error> {
    let settings = Tau::settings(&question.tau, theory)?;
    record.update(|all| all.theory = Some(Arc::clone(theory)));
    let engines = Engines::new(theory, question.engine.clone());
    for &n in question.sizes.iter().sorted().dedup() {
        budget.report(format!("counting at N = {n}"));
        let points = engines.points(n, &settings, budget)?;
        record.update(|all| all.points.extend(points));
    }
    Ok(())
}

impl Findings {
    fn into_beliefs(self, in_the_limit: bool) -> Option<Beliefs> {
        let theory = self.theory?;
        let advice = || Vec::from_iter(no_world_advice(&theory, &self.points));
        Some(Beliefs {
            notes: (!in_the_limit).then(advice),
            limits: in_the_limit.then(|| self.limits.concat()),
            points: self.points.into_iter().map(|point| at_size(&theory, point)).collect(),
            tolerances: theory.tolerances.clone(),
        })
    }
}

pub(super) fn at_size(theory: &Theory, point: Point) -> AtSize {
    let Point { n, tau, engine, seconds, counts, beliefs } = point;
    let (kb_worlds, worlds) = counts.map(|counts| (counts.kb.into(), counts.queries)).unzip();
    let mut worlds = worlds.into_iter().flatten();
    let queries = theory.queries.iter().enumerate().map(|(index, query)| Probability {
        query: query.text(),
        worlds: worlds.next().map(Into::into),
        probability: beliefs.as_ref().map(|beliefs| beliefs[index]),
    });
    let tau = by_name(theory, tau.0.iter().map(Some));
    AtSize { n, tau, engine, seconds, kb_worlds, queries: queries.collect() }
}

/// The tolerances that have a value.
fn by_name<'a>(theory: &Theory, values: impl Iterator<Item = Option<&'a RBig>>) -> Named {
    let named = theory.tolerances.iter().zip(values);
    named.filter_map(|(name, value)| Some((name.clone(), value?.clone().into()))).collect()
}

pub(super) fn no_query() -> Diagnostic {
    Diagnostic::new("there is no query").remedy(Remedy::GiveQuery)
}

//! Degrees of belief: choosing between given sizes and the limit, and keeping what had finished.

use std::sync::Arc;

use itertools::Itertools;
use worlds_base::{Diagnostic, Error, Remedy, Stop};
use worlds_limit::{Limit, Method, Options};
use worlds_results::Beliefs;

use crate::{Format, KnowledgeBase, Request, Unfinished};

impl KnowledgeBase {
    /// The degree of belief in one query, in the limit. [`KnowledgeBase::beliefs`] takes any request.
    pub fn belief(&self, query: &str) -> Result<Limit, Error> {
        let Some(limits) = self.beliefs(&Request::default().query(query))?.limits else {
            let error = Diagnostic::new("every sort has a size, so there is no limit to take");
            return Err(Error::DoesNotApply(error.help("`beliefs` gives the exact probability")));
        };
        let only = limits.into_iter().exactly_one().map_err(|_| {
            let error = Diagnostic::new(format!("`{query}` has a belief for each name"));
            error.help("`beliefs` gives them all")
        })?;
        Ok(only.limit)
    }

    /// The belief in each query, at each setting of the request. It is exact if every sort has a size,
    /// and otherwise it is taken in the limit.
    ///
    /// A limit has 10 seconds unless the session gives it another time. A query that is not settled
    /// by then has the verdict [`Unknown`](crate::Verdict::Unknown), which is not a failure.
    pub fn beliefs(&self, request: &Request) -> Result<Beliefs, Unfinished<Beliefs>> {
        let kb = self.within(&self.session.started());
        if Format::of(&self.source) == Format::Model {
            let (session, own) = (kb.session.clone(), request.clone());
            let (found, outcome) =
                session.gather(move |budget, record| kb.model_points(&own, budget, record));
            let outcome = outcome.map_err(|error| self.offer_estimate(request, error));
            return Unfinished::unless(outcome, found.filter(|it| !it.points.is_empty()));
        }
        let (versions, sizes) = kb.run(request, |kb, request, budget| {
            let versions = kb.versions(request, budget)?;
            let sizes = kb.sizes(&versions[0].theory, request)?;
            Ok((Arc::new(versions), sizes))
        })?;
        let in_the_limit = sizes.is_empty();
        let no_query = || Diagnostic::new("there is no query").remedy(Remedy::GiveQuery);
        if versions[0].questions.is_empty() && request.plot {
            return Err(Error::from(no_query()).into());
        } else if in_the_limit && request.allows_estimates() {
            let error = Diagnostic::new("an estimate is for a given size, and there is none");
            return Err(Error::from(error.remedy(Remedy::GiveSize)).into());
        } else if versions[0].questions.is_empty() && in_the_limit {
            self.session.warn([no_query()]);
        } else if !in_the_limit && request.method != Method::Auto {
            let message = "a method is for the limit, but here every sort has a size";
            return Err(Error::from(Diagnostic::new(message)).into());
        }
        let kb = if in_the_limit { kb.with_time_for_a_limit() } else { kb };
        let (own, own_versions, own_request) = (kb.clone(), Arc::clone(&versions), request.clone());
        let (mut found, outcome) = kb.session.gather(move |budget, record| match in_the_limit {
            true => own.take_limits(&own_versions, &own_request, budget, record),
            false if own_request.allows_estimates() => {
                own.estimate_points(&own_versions, &sizes, &own_request, budget, record)
            }
            false => own.count_points(&own_versions, &sizes, &own_request, budget, record),
        });
        let outcome = match outcome {
            Err(Error::Stopped(Stop::Time | Stop::Memory)) if in_the_limit && found.is_some() => {
                Ok(())
            }
            Err(error) if !in_the_limit => Err(self.offer_estimate(request, error)),
            outcome => outcome,
        };
        let is_refused = outcome.as_ref().is_err_and(|error| error.refusal().is_some());
        found.take_if(|found| is_refused && found.points.is_empty());
        if let Some(found) = found.as_mut().filter(|_| request.plot) {
            found.plot = kb.plot(versions, request, found);
        }
        Unfinished::unless(outcome, found)
    }

    /// Points to estimates, if exact beliefs were too costly.
    fn offer_estimate(&self, request: &Request, error: Error) -> Error {
        match error {
            _ if request.allows_estimates() => error,
            Error::TooLarge(why) => Error::TooLarge(why.remedy(Remedy::Estimate)),
            Error::Stopped(Stop::Time | Stop::Memory) => {
                let warning = Diagnostic::new("exact beliefs are costly at this size");
                self.session.warn([warning.remedy(Remedy::Estimate)]);
                error
            }
            _ => error,
        }
    }

    /// The knowledge base, with the default time of a limit if its session has no time of its own.
    fn with_time_for_a_limit(&self) -> Self {
        let time = self.session.time.unwrap_or(Options::default().effort);
        self.within(&self.session.clone().with_time(time))
    }
}

//! `.wfomcs` and `.mln` files: reading one under a request, and its count and beliefs.

use std::time::Instant;

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, Remedy, Source};
use worlds_counter::formats::Task;
use worlds_finite::{Weight, count_model};
use worlds_ground::Network;
use worlds_language::{Derivation, Model, ModelOptions, Reduction, Theory};
use worlds_limit::Method;
use worlds_montecarlo::{Estimator, share_of};
use worlds_results::{AtSize, Beliefs, Count, Number, Probability, Variation};

use super::at_sizes::uncounted;
use super::estimates::Estimates;
use super::version::{check_sizes, closed_queries, only};
use crate::formula::count_of;
use crate::session::Record;
use crate::tuning::BLAME_STEPS;
use crate::{KnowledgeBase, Request, Sizes};

fn sizes(model: &Model) -> String {
    model.theory.vocabulary.sizes(model.size).into_iter().join(" and ")
}

fn no_world(model: &Model) -> String {
    let sizes = sizes(model);
    format!("At size {sizes}, the hard rules and the evidence leave no world with any weight.")
}

impl KnowledgeBase {
    /// The file with the request's evidence, rules, queries and sizes.
    pub(super) fn model(&self, request: &Request) -> Result<Model, Error> {
        if !request.parameters.is_empty() {
            let message = format!("parameters do not apply to {}", self.source.name());
            return Err(Diagnostic::new(message).help("they are for .kb files").into());
        }
        let unused = || Diagnostic::new(format!("{} has no tolerance to set", self.source.name()));
        self.session.warn(request.tau.first().map(|_| unused()));
        let sizes = check_sizes(request.sizes_of(None))?;
        let mut alchemy = request.alchemy.clone();
        let facts = request.facts.iter().map(|facts| facts.evidence().join("\n"));
        alchemy.evidence.extend(facts.map(|lines| Source::new("<facts>", lines)));
        let options = ModelOptions {
            queries: request.queries.clone(),
            given: request.given.clone(),
            size: (!sizes.is_empty()).then(|| only(sizes, "size")).transpose()?,
            sizes: variation(request)?.sizes.into_iter().collect(),
            alchemy,
        };
        let model = Model::read(&self.source, &options)?;
        self.session.warn(model.warnings.iter().cloned().chain(request.empty_evidence()));
        Ok(model)
    }

    /// [`KnowledgeBase::model`], with the request's queries among its statements.
    pub(super) fn constrained_model(&self, request: &Request) -> Result<Model, Error> {
        let mut model = self.model(request)?;
        model.theory.statements.extend(closed_queries(&model.questions)?);
        Ok(model)
    }

    pub(super) fn count_structures(
        &self,
        request: &Request,
        budget: &Budget,
    ) -> Result<Count, Error> {
        if request.share.is_some() {
            let message = format!("the count of {} has no shares", self.source.name());
            return Err(Diagnostic::new(message).help(".kb, CNF, KNF and OPB files do").into());
        }
        let model = self.constrained_model(request)?;
        let start = Instant::now();
        let weight = number(count_model(&model, request.engine.clone(), budget)?.0.kb);
        let task = Task { weighted: !model.theory.weights.is_empty(), ..Task::default() };
        let has_world = !weight.rounded().is_zero();
        if !has_world {
            self.blame_evidence(&model, budget);
        }
        Ok(count_of(weight, has_world, None, task, model.notes, start))
    }

    /// Records a point for each size of the request, as it is finished. Estimates share their time
    /// equally.
    pub(super) fn model_points(
        &self,
        request: &Request,
        budget: &Budget,
        record: &Record<Beliefs>,
    ) -> Result<(), Error> {
        if request.method != Method::Auto || request.plot {
            let message = format!("{} has no limit and no plot", self.source.name());
            return Err(Diagnostic::new(message).help("they are for .kb files").into());
        }
        let (variations, sizes) = (request.variations()?, request.sizes_of(None));
        let sizes =
            if sizes.is_empty() { vec![None] } else { sizes.into_iter().map(Some).collect() };
        let all = variations.len() * sizes.len();
        let (estimator, shared) = self.estimator(request, all, budget);
        let mut own = request.clone();
        record.begin(Beliefs::default());
        for (done, (variation, &n)) in variations.iter().cartesian_product(&sizes).enumerate() {
            let sorts = variation.sizes.iter().map(|(sort, &size)| (Some(sort.clone()), size));
            let each = sorts.chain(n.map(|n| (None, n)));
            own.sizes = each.map(|(sort, size)| Sizes { sort, values: vec![size] }).collect();
            let (point, notes) = if request.allows_estimates() {
                let budget = share_of(&shared, 1.0 / (all - done) as f64);
                self.model_point(&own, Some(&estimator), &budget)?
            } else {
                self.model_point(&own, None, budget)?
            };
            record.update(|found| {
                found.points.push(AtSize { n: n.or(point.n), ..point });
                let earlier = found.notes.take().into_iter().flatten();
                found.notes = Some(earlier.chain(notes).unique().collect());
            });
        }
        Ok(())
    }

    /// The probability of each query at one size, with notes. Rows about interchangeable names are
    /// counted once.
    fn model_point(
        &self,
        request: &Request,
        estimator: Option<&Estimator>,
        budget: &Budget,
    ) -> Result<(AtSize, Vec<String>), Error> {
        let mut model = self.model(request)?;
        let start = Instant::now();
        if model.questions.is_empty() {
            self.session.warn([Diagnostic::new("there is no query").remedy(Remedy::GiveQuery)]);
        }
        let reduction = Reduction::new(&model.theory, &model.questions, Some(model.size))?;
        let theory: Theory = reduction.theories().next().expect("there is a first theory");
        let readings = reduction.readings;
        model.theory = theory;
        budget.report("counting");
        let count = |budget: &Budget| count_model(&model, request.engine.clone(), budget);
        let (counts, engine) = if let Some(estimator) = estimator {
            match estimator.try_exactly(budget, count)? {
                Some(counted) => counted,
                None => return estimate(model, &readings, request, estimator, budget, start),
            }
        } else {
            count(budget)?
        };
        let (total, counts) =
            (number(counts.kb), Vec::from_iter(counts.queries.into_iter().map(number)));
        let whole = Some(total.rounded()).filter(|total| !total.is_zero());
        let answer = |(question, reading)| {
            let Derivation::Belief(place) = reading else {
                unreachable!("a model asks only for beliefs")
            };
            let worlds = &counts[place.query];
            let probability = whole.map(|whole| (worlds.rounded() / whole).to_f64());
            Probability { worlds: Some(worlds.clone()), ..uncounted(question, probability) }
        };
        let queries = model.questions.iter().zip(readings).map(answer).collect();
        let point = point(&model, request, engine, queries, start)?;
        let point = AtSize { exact: true, kb_worlds: Some(total), ..point };
        if whole.is_none() {
            self.blame_evidence(&model, budget);
            model.notes.push(no_world(&model));
        }
        Ok((point, model.notes))
    }

    /// Warns of a rule that closing a predicate makes false, if one is found quickly.
    fn blame_evidence(&self, model: &Model, budget: &Budget) {
        if !model.closed.spared.is_empty()
            && let Ok(network) = Network::new(model, &budget.with_steps(BLAME_STEPS))
            && let Some(mut warning) = network.contradiction()
        {
            warning.message += &format!(" at size {}", sizes(model));
            self.session.warn([warning]);
        }
    }
}

/// The probability of each query of a model that is too large to count at once.
fn estimate(
    mut model: Model,
    readings: &[Derivation],
    request: &Request,
    estimator: &Estimator,
    budget: &Budget,
    start: Instant,
) -> Result<(AtSize, Vec<String>), Error> {
    budget.report("estimating");
    let theories = std::slice::from_ref(&model.theory);
    let estimates = Estimates::new(theories, model.size, &Default::default(), estimator, budget)?;
    let queries = estimates.answers(&model.questions, readings);
    model.notes.extend(estimates.notes());
    model.notes.extend(estimates.has_no_world().then(|| no_world(&model)));
    let point = point(&model, request, estimates.engine, queries, start)?;
    Ok((point, model.notes))
}

/// The entry for a model, with no count.
fn point(
    model: &Model,
    request: &Request,
    engine: String,
    queries: Vec<Probability>,
    start: Instant,
) -> Result<AtSize, Diagnostic> {
    Ok(AtSize {
        n: model.theory.vocabulary.has_open_sort().then_some(model.size),
        tau: Default::default(),
        variation: variation(request)?,
        engine,
        seconds: start.elapsed().as_secs_f64(),
        exact: false,
        kb_worlds: None,
        queries,
    })
}

fn variation(request: &Request) -> Result<Variation, Diagnostic> {
    only(request.variations()?, "size for each sort")
}

fn number(weight: Weight) -> Number {
    match weight {
        Weight::Exact(weight) => Number::Exact(weight),
        Weight::Rounded(weight) => Number::Rounded(weight),
    }
}

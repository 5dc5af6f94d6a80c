//! Some queries, their questions gathered by part, and the order in which the methods are tried.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Error};
use worlds_language::{Statement, Theory, Tolerance, Tolerances};

use super::consistency::{self, Standing};
use super::inquiry::Inquiry;
use super::parts::Parts;
use super::plan::{Plan, Question};
use super::{
    Consistency, Limit, Method, Options, Verdict, extrapolate, lists, projection, side_facts,
    zero_one,
};
use worlds_finite::{Engine, Point};
use worlds_language::syntax::is_unary;
use worlds_method::Part;
use worlds_method::wording::irrelevance;

/// A way to the limits of some of a part's queries.
type Attempt = fn(&Part, &Budget) -> Result<Vec<Option<Limit>>, Error>;

/// What is tried after maximum entropy, and before extrapolation.
const METHODS: [Attempt; 5] = [
    side_facts::solve,
    lists::solve,
    projection::solve,
    |part, budget| Ok(consistency::consequences(part, budget)),
    |part, budget| Ok(zero_one::solve(&part.theory, &part.options, budget)),
];

pub struct Round<'a> {
    theory: &'a Theory,
    options: &'a Options,
    queries: Vec<Planned>,
    inquiries: Vec<Inquiry>,
    /// The evidence of extrapolation, in the whole theory's terms.
    pub points: Vec<Point>,
}

struct Planned {
    /// An index into the theory's queries.
    query: usize,
    plan: Plan,
    /// For each question of the plan: its inquiry, and its place there.
    places: Vec<(usize, usize)>,
}

impl<'a> Round<'a> {
    pub fn new(
        theory: &'a Theory,
        parts: &Parts,
        options: &'a Options,
        plans: Vec<(usize, Plan)>,
    ) -> Self {
        let mut asked = BTreeMap::<Vec<usize>, (usize, Vec<Statement>)>::new();
        let mut queries = Vec::new();
        for (query, plan) in plans {
            let place = |Question { formula, components }: &Question| {
                let fresh = (asked.len(), Vec::new());
                let (inquiry, questions) = asked.entry(components.clone()).or_insert(fresh);
                questions.push(Statement::new(formula.clone(), theory.queries[query].span.clone()));
                (*inquiry, questions.len() - 1)
            };
            queries.push(Planned {
                query,
                places: plan.questions.iter().map(place).collect(),
                plan,
            });
        }
        let inquiries = asked.into_iter().sorted_by_key(|(_, (inquiry, _))| *inquiry).map(
            |(components, (_, questions))| {
                Inquiry::new(parts.part(&components, questions, options))
            },
        );
        Round { theory, options, queries, inquiries: inquiries.collect(), points: Vec::new() }
    }

    /// Tries direct inference.
    pub fn infer(&mut self, budget: &Budget) {
        for inquiry in &mut self.inquiries {
            // A unary part has a complete method to fall back on, so the search is kept short.
            let share = match self.options.method {
                Method::Auto if is_unary(&inquiry.part.theory) => 1000,
                Method::Auto | Method::Direct => 20,
                _ => return,
            };
            inquiry.infer(
                self.options.steps() / share + 50_000 * inquiry.part.origin.len() as u64,
                budget,
            );
        }
    }

    /// Tries the other methods on what is still open.
    pub fn consult(&mut self, budget: &Budget) -> Result<(), Error> {
        let method = self.options.method;
        for inquiry in &mut self.inquiries {
            if method == Method::Direct {
                inquiry.close(budget);
                continue;
            }
            let maxent =
                |part: &Part| worlds_maxent::solve(&part.theory, &part.options, budget).map(every);
            if let (Err(not_unary), Method::Maxent) = (inquiry.consult(maxent), method) {
                return Err(not_unary);
            }
        }
        if method != Method::Auto {
            return Ok(());
        }
        for inquiry in &mut self.inquiries {
            for method in METHODS.iter().take_while(|_| budget.check().is_ok()) {
                // These decline by failing, too.
                inquiry.consult(|part| method(part, budget)).ok();
            }
        }
        let open =
            self.inquiries.iter().positions(|inquiry| !inquiry.open().is_empty()).collect_vec();
        open.iter().try_for_each(|&inquiry| self.extrapolate(inquiry, open.len(), budget))
    }

    /// Extrapolates the open questions of one inquiry, which shares the effort with others.
    fn extrapolate(&mut self, number: usize, sharers: usize, budget: &Budget) -> Result<(), Error> {
        let inquiry = &mut self.inquiries[number];
        let (open, mut points) = (inquiry.open(), Vec::new());
        let outcome = inquiry.consult(|Part { theory, options, .. }| {
            budget.check()?;
            let share =
                Options { effort: options.effort.div_f64(sharers as f64), ..options.clone() };
            let found = extrapolate::solve(theory, &share, budget)?;
            points.extend(found.points.into_iter().map(|point| (point, theory.tolerances.clone())));
            Ok(every(found.limits))
        });
        match outcome {
            Err(error)
                if error.refusal().is_some() && !matches!(self.options.engine, Engine::Auto) =>
            {
                return Err(error);
            }
            Err(error) => inquiry.excuse("Extrapolation", &error),
            Ok(()) => {}
        }
        let mut columns = vec![None; self.theory.queries.len()];
        for Planned { query, places, .. } in &self.queries {
            columns[*query] = open.iter().position(|&i| places[..] == [(number, i)]);
        }
        if columns.iter().any(Option::is_some) {
            let points =
                points.into_iter().map(|(point, names)| self.widen(point, &names, &columns));
            self.points.extend(points.collect_vec());
        }
        Ok(())
    }

    /// A point of a part as a point of the whole theory. The tolerances of other parts make no
    /// difference to it, and the beliefs in other queries are NaN.
    fn widen(&self, point: Point, names: &[String], columns: &[Option<usize>]) -> Point {
        let value = |(i, name)| {
            let own = names.iter().position(|other| other == name).map(|i| point.tau.0[i].clone());
            let fixed = self.options.fixed(Some(Tolerance(i)));
            own.or(fixed).or(point.tau.0.first().cloned()).unwrap_or(RBig::ONE)
        };
        let tau = Tolerances(self.theory.tolerances.iter().enumerate().map(value).collect());
        let spread = |beliefs: Vec<f64>| {
            columns.iter().map(|i| i.map_or(f64::NAN, |i| beliefs[i])).collect()
        };
        Point { tau, counts: None, beliefs: point.beliefs.map(spread), ..point }
    }

    /// Whether no question has a verdict or a bound.
    pub fn says_nothing(&self) -> bool {
        self.inquiries.iter().flat_map(|inquiry| &inquiry.answers).all(Limit::says_nothing)
    }

    /// A part that one of the methods showed to have no worlds.
    pub fn refuted(&self) -> Option<&Part> {
        let is_refuted =
            |inquiry: &&Inquiry| inquiry.answers.iter().any(|a| a.verdict == Verdict::Inconsistent);
        self.inquiries.iter().find(is_refuted).map(|inquiry| &inquiry.part)
    }

    /// New plans for the queries whose parts cannot be taken apart after all. A limit that fails to
    /// exist in one part may exist on the sizes and paths where the other parts have worlds, or be
    /// cancelled by a second such limit.
    pub fn entangled(&self, standing: &Standing) -> Vec<(usize, Plan)> {
        let is_entangled = |planned: &&Planned| {
            let answers = self.answers(planned).into_iter().zip(&planned.plan.questions);
            match answers.filter(|(answer, _)| answer.varies()).at_most_one() {
                Ok(varying) => varying.is_some_and(|(_, question)| !standing.is_within(question)),
                Err(_) => true,
            }
        };
        let merged = |&Planned { query, ref plan, .. }| {
            (query, plan.merged(&self.theory.queries[query].formula, &standing.doubtful))
        };
        self.queries.iter().filter(is_entangled).map(merged).collect()
    }

    /// The limit of each query, with its index.
    pub fn limits(&self, standing: &Standing) -> impl Iterator<Item = (usize, Limit)> {
        self.queries.iter().map(move |planned| (planned.query, self.limit(planned, standing)))
    }

    fn limit(&self, planned: &Planned, standing: &Standing) -> Limit {
        let answers = self.answers(planned);
        let mut limit = planned.plan.combine(&self.theory.queries[planned.query], &answers);
        // A method may have found worlds of its own, for a part that holds all that is in doubt.
        let covering =
            answers.iter().zip(&planned.plan.questions).filter(|(_, q)| standing.is_within(q));
        let found = covering.map(|(answer, _)| answer.consistency);
        limit.consistency = found.fold(standing.consistency, Consistency::min);
        if limit.verdict != Verdict::Unknown {
            let used = planned.places.iter().map(|&(inquiry, i)| &*self.inquiries[inquiry].used[i]);
            limit.explanation.extend(irrelevance(self.theory, &used.collect_vec()));
        }
        standing.qualify(&mut limit, &self.theory.queries[planned.query]);
        limit
    }

    fn answers(&self, planned: &Planned) -> Vec<&Limit> {
        planned.places.iter().map(|&(inquiry, i)| &self.inquiries[inquiry].answers[i]).collect()
    }
}

fn every(limits: Vec<Limit>) -> Vec<Option<Limit>> {
    limits.into_iter().map(Some).collect()
}

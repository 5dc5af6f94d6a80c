//! Plausibility spaces from random worlds. The worlds are the truth combinations of a few sentences:
//! in world `w`, sentence `i` is true if bit `i` of `w` is clear.

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error};
use worlds_finite::{Engine, Engines};
use worlds_language::{Formula, Statement, Theory, Tolerances};
use worlds_limit::{self as limit, Consistency, Limit, Verdict};

use crate::measure::{Event, Measure, Probability};
use crate::tuning::{MAX_SENTENCES, MAX_SENTENCES_IN_LIMIT};

/// The worlds in which sentence `index` of `count` is true.
pub fn sentence_event(index: usize, count: usize) -> Event {
    (0..1 << count).filter(|world| world >> index & 1 == 0).collect()
}

/// One statement for each world, from the queries of `theory`.
fn combinations(theory: &Theory, most: usize) -> Result<Vec<Statement>, Diagnostic> {
    let sentences = &theory.queries;
    if !(1..=most).contains(&sentences.len()) {
        return Err(Diagnostic::new(format!("this space takes from 1 to {most} sentences")));
    }
    let combination = |world| {
        let literals = sentences.iter().enumerate().map(|(i, sentence)| {
            let formula = sentence.formula.clone();
            if sentence_event(i, sentences.len()).has(world) { formula } else { !formula }
        });
        Statement::new(Formula::all(literals), sentences[0].span.clone())
    };
    Ok((0..1 << sentences.len()).map(combination).collect())
}

/// The share of the worlds of size `n` that each combination of the queries of `theory` has.
pub fn at_size(
    theory: &Theory,
    n: usize,
    tau: &Tolerances,
    budget: &Budget,
) -> Result<Probability, Error> {
    let theory = Theory { queries: combinations(theory, MAX_SENTENCES)?, ..theory.clone() };
    let counts = Engines::new(&theory, Engine::Auto).count(n, std::slice::from_ref(tau), budget)?;
    Probability::new(counts[0].queries.clone()).map_err(|_| {
        Diagnostic::new(format!("the knowledge base has no world of size {n} at these tolerances"))
            .help("a statistic needs a size of about 1/τ or more")
            .into()
    })
}

/// The order in which A ≤ B when the degree of belief in B, given A or B, is 1.
#[derive(Clone, Debug)]
pub struct LimitOrder {
    size: usize,
    /// For each event, those of its worlds in which the belief, given the event, is 0.
    negligible: Vec<Event>,
    /// Whether some belief is known to be positive only from an estimate.
    pub is_estimated: bool,
}

impl Measure for LimitOrder {
    fn size(&self) -> usize {
        self.size
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        (a - b).is_within(self.negligible[(a | b).0 as usize])
    }
}

/// A limit that the order depends on, and that the engine did not decide.
#[derive(Clone, Debug)]
pub struct Undecided {
    /// It is open whether the belief in this world is 0.
    pub world: usize,
    /// What was given.
    pub condition: Event,
    /// The engine's reasons.
    pub notes: Vec<String>,
}

/// What the limit says of one world, given an event.
enum LimitMass {
    /// The belief is 0, or the event has no world at all.
    Negligible,
    /// It stays above some positive number.
    Positive,
    /// It is not 0, but may come near it.
    Intermittent,
}

fn limit_mass(limit: &Limit) -> Option<LimitMass> {
    let (lower, upper) = (limit.lower.unwrap_or(0.0), limit.upper.unwrap_or(1.0));
    match limit.verdict {
        Verdict::Inconsistent => Some(LimitMass::Negligible),
        // Bounds say nothing if the event may have no world.
        Verdict::Unknown if limit.consistency == Consistency::Unchecked => None,
        Verdict::ToleranceDependent if upper > 0.0 => Some(LimitMass::Intermittent),
        _ if lower > 0.0 => Some(LimitMass::Positive),
        _ if upper == 0.0 && limit.proved => Some(LimitMass::Negligible),
        Verdict::Oscillates if upper > 0.0 => Some(LimitMass::Intermittent),
        _ => None,
    }
}

/// The order on the combinations of the queries of `theory`, or the first limit that is undecided.
///
/// Suppose that a world has positive belief given an event E. Every smaller event that holds this
/// world then has the same negligible worlds as E, and needs no limit of its own. So if the order is
/// a ranking, it takes only one limit for each rank.
pub fn in_the_limit(
    theory: &Theory,
    options: &limit::Options,
    budget: &Budget,
) -> Result<Result<LimitOrder, Undecided>, Error> {
    let worlds = combinations(theory, MAX_SENTENCES_IN_LIMIT)?;
    let (size, whole) = (worlds.len(), Event::whole(worlds.len()));
    let mut order =
        LimitOrder { size, negligible: vec![Event::EMPTY; 1 << size], is_estimated: false };
    let mut known: Vec<(Event, Event)> = Vec::new();
    let mut impossible = Event::EMPTY;
    for event in whole.subsets().skip(1).collect_vec().into_iter().rev() {
        let larger = known
            .iter()
            .find(|&&(larger, positive)| event.is_within(larger) && !(event & positive).is_empty());
        if let Some((larger, _)) = larger {
            order.negligible[event.0 as usize] = order.negligible[larger.0 as usize] & event;
            continue;
        }
        if event.is_within(impossible) {
            order.negligible[event.0 as usize] = event;
            continue;
        }
        budget.report(format!("taking limit {}", known.len() + 1));
        let mut given = theory.clone();
        given.queries = event.worlds().map(|world| worlds[world].clone()).collect();
        if event != whole {
            let any = Formula::any(given.queries.iter().map(|query| query.formula.clone()));
            given.statements.push(Statement::new(
                simplest(theory, event).unwrap_or(any),
                worlds[0].span.clone(),
            ));
        }
        let (mut negligible, mut positive) = (Event::EMPTY, Event::EMPTY);
        for (world, limit) in event.worlds().zip(limit::limits(&given, options, budget)?.limits) {
            order.is_estimated |= !limit.proved;
            match limit_mass(&limit) {
                Some(LimitMass::Negligible) => negligible = negligible | Event::of(world),
                Some(LimitMass::Positive) => positive = positive | Event::of(world),
                Some(LimitMass::Intermittent) => {}
                None => return Ok(Err(Undecided { world, condition: event, notes: limit.notes })),
            }
        }
        if negligible == whole {
            return Err(Diagnostic::new(
                "the knowledge base is inconsistent, so it has no measure",
            )
            .into());
        }
        if negligible == event {
            impossible = impossible | event;
        }
        order.negligible[event.0 as usize] = negligible;
        known.push((event, positive));
    }
    Ok(Ok(order))
}

/// The event as a conjunction of sentences and their negations, if it is one. Direct inference
/// looks for a reference class among such facts.
fn simplest(theory: &Theory, event: Event) -> Option<Formula> {
    let count = theory.queries.len();
    let literals = theory.queries.iter().enumerate().filter_map(|(i, sentence)| {
        let holding = sentence_event(i, count);
        let formula = sentence.formula.clone();
        match (event.is_within(holding), (event & holding).is_empty()) {
            (true, _) => Some(formula),
            (_, true) => Some(!formula),
            _ => None,
        }
    });
    let literals = literals.collect_vec();
    (event.len() << literals.len() == 1 << count).then(|| Formula::all(literals))
}

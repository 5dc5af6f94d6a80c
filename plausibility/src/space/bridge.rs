//! Plausibility spaces from random worlds. The worlds are the truth combinations of a few sentences:
//! in world `w`, sentence `i` is true if bit `i` of `w` is clear.

use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error};
use worlds_finite::{Engine, Engines};
use worlds_language::{Formula, Statement, Theory, Tolerances};
use worlds_limit::{self as limit, Limit, Verdict};

use crate::measure::{Event, Measure, Probability};

/// The most sentences of a space at a given size.
pub const MAX_SENTENCES: usize = 6;
/// The most sentences of a space in the limit.
pub const MAX_SENTENCES_IN_LIMIT: usize = 4;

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
enum Share {
    /// The belief is 0, or the event has no world at all.
    Negligible,
    /// It stays above some positive number.
    Solid,
    /// It is not 0, but may come near it.
    Fitful,
}

fn share(limit: &Limit) -> Option<Share> {
    let (lower, upper) = (limit.lower.unwrap_or(0.0), limit.upper.unwrap_or(1.0));
    match limit.verdict {
        Verdict::Inconsistent => Some(Share::Negligible),
        Verdict::ToleranceDependent if upper > 0.0 => Some(Share::Fitful),
        _ if lower > 0.0 => Some(Share::Solid),
        _ if upper == 0.0 && limit.proved => Some(Share::Negligible),
        Verdict::Oscillates if upper > 0.0 => Some(Share::Fitful),
        _ => None,
    }
}

/// The order on the combinations of the queries of `theory`, or the first limit that is undecided.
///
/// An event that has a solid world of a larger one has the same negligible worlds. So where the
/// order is a ranking, it takes one limit for each rank.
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
            .find(|&&(larger, solid)| event.is_within(larger) && !(event & solid).is_empty());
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
        let (mut negligible, mut solid) = (Event::EMPTY, Event::EMPTY);
        for (world, limit) in event.worlds().zip(limit::limits(&given, options, budget)?.limits) {
            order.is_estimated |= !limit.proved;
            match share(&limit) {
                Some(Share::Negligible) => negligible = negligible | Event::of(world),
                Some(Share::Solid) => solid = solid | Event::of(world),
                Some(Share::Fitful) => {}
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
        known.push((event, solid));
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

//! The measures whose values are numbers.

use dashu::rational::RBig;
use worlds_base::Error;
use worlds_base::number::short_form;

use super::{Event, Given, MAX_WORLDS, Measure, Rank, Value, invalid, limit_size};

/// Whole numbers are scaled to sum to 1. Others must do so already, because a wrong sum is probably a mistake.
fn normalise(mut weights: Vec<RBig>) -> Result<Vec<RBig>, Error> {
    let total = weights.iter().fold(RBig::ZERO, |sum, weight| sum + weight);
    if weights.iter().any(|weight| *weight < RBig::ZERO) {
        return Err(invalid("a weight cannot be negative"));
    }
    if total.is_zero() || !total.is_one() && !weights.iter().all(RBig::is_int) {
        return Err(invalid(format!("these sum to {}, not 1", short_form(&total))));
    }
    weights.iter_mut().for_each(|weight| *weight /= &total);
    Ok(weights)
}

fn ratio(joint: RBig, condition: RBig) -> RBig {
    if condition.is_zero() { RBig::ZERO } else { joint / condition }
}

fn is_degree(number: &RBig) -> bool {
    (RBig::ZERO..=RBig::ONE).contains(number)
}

/// A probability distribution.
#[derive(Clone, Debug)]
pub struct Probability(Vec<RBig>);

impl Probability {
    /// From a weight for each world: numbers that sum to 1, or whole numbers in proportion.
    pub fn new(weights: Vec<RBig>) -> Result<Self, Error> {
        limit_size(weights.len(), MAX_WORLDS, "a space")?;
        normalise(weights).map(Probability)
    }

    /// The sum over the event.
    pub fn of(&self, event: Event) -> RBig {
        event.worlds().fold(RBig::ZERO, |sum, world| sum + &self.0[world])
    }
}

impl Measure for Probability {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.of(a - b) <= self.of(b - a)
    }

    fn value(&self, event: Event) -> Option<Value> {
        Some(self.of(event).into())
    }

    fn value_given(&self, given: Given) -> Option<Value> {
        Some(ratio(self.of(given.joint()), self.of(given.condition)).into())
    }
}

/// A set of probabilities: one event is at most another if it is so in each.
#[derive(Clone, Debug)]
pub struct Probabilities(Vec<Probability>);

impl Probabilities {
    /// From at least one distribution, all on the same worlds.
    pub fn new(members: Vec<Probability>) -> Result<Self, Error> {
        match members.first() {
            Some(first) if members.iter().all(|m| m.size() == first.size()) => Ok(Self(members)),
            _ => Err(invalid("a set needs at least one distribution, and all on the same worlds")),
        }
    }
}

impl Measure for Probabilities {
    fn size(&self) -> usize {
        self.0[0].size()
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.0.iter().all(|member| member.at_most(a, b))
    }

    fn value(&self, event: Event) -> Option<Value> {
        Some(Value::Numbers(self.0.iter().map(|member| member.of(event)).collect()))
    }
}

/// A Dempster-Shafer belief function.
#[derive(Clone, Debug)]
pub struct BeliefFunction {
    size: usize,
    masses: Vec<(Event, RBig)>,
}

impl BeliefFunction {
    /// From masses on nonempty events: numbers that sum to 1, or whole numbers in proportion.
    pub fn new(size: usize, masses: Vec<(Event, RBig)>) -> Result<Self, Error> {
        limit_size(size, MAX_WORLDS, "a space")?;
        if masses.iter().any(|(event, mass)| event.is_empty() && !mass.is_zero()) {
            return Err(invalid("the empty event cannot have mass"));
        }
        let (events, masses): (Vec<Event>, _) = masses.into_iter().unzip();
        Ok(BeliefFunction { size, masses: events.into_iter().zip(normalise(masses)?).collect() })
    }

    /// The mass of the event's subsets.
    pub fn of(&self, event: Event) -> RBig {
        let within = self.masses.iter().filter(|(focus, _)| focus.is_within(event));
        within.fold(RBig::ZERO, |sum, (_, mass)| sum + mass)
    }
}

impl Measure for BeliefFunction {
    fn size(&self) -> usize {
        self.size
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.of(a) <= self.of(b)
    }

    fn value(&self, event: Event) -> Option<Value> {
        Some(self.of(event).into())
    }
}

/// A fuzzy measure: any function into [0, 1] with A1.
#[derive(Clone, Debug)]
pub struct Fuzzy {
    size: usize,
    values: Vec<(Event, RBig)>,
}

impl Fuzzy {
    /// The least one with these values.
    pub fn new(size: usize, mut values: Vec<(Event, RBig)>) -> Result<Self, Error> {
        limit_size(size, MAX_WORLDS, "a space")?;
        values.extend([(Event::EMPTY, RBig::ZERO), (Event::whole(size), RBig::ONE)]);
        let fuzzy = Fuzzy { size, values };
        match fuzzy.values.iter().all(|(event, value)| fuzzy.of(*event) == *value) {
            true => Ok(fuzzy),
            false => Err(invalid("values must grow with the event, from 0 for none to 1 for all")),
        }
    }

    /// The greatest value given to a subset of the event.
    pub fn of(&self, event: Event) -> RBig {
        let within = self.values.iter().filter(|(part, _)| part.is_within(event));
        within.map(|(_, value)| value).max().cloned().unwrap_or_default()
    }
}

impl Measure for Fuzzy {
    fn size(&self) -> usize {
        self.size
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.of(a) <= self.of(b)
    }

    fn value(&self, event: Event) -> Option<Value> {
        Some(self.of(event).into())
    }
}

/// How a [`Possibility`] is conditioned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PossibilityRule {
    /// Divide by the condition, so that ⊗ is the product.
    Product,
    /// Raise the best worlds of the condition to 1, so that ⊗ is the minimum.
    Min,
}

/// A possibility measure.
#[derive(Clone, Debug)]
pub struct Possibility {
    degrees: Vec<RBig>,
    rule: PossibilityRule,
}

impl Possibility {
    /// From a degree in [0, 1] for each world, with some at 1.
    pub fn new(degrees: Vec<RBig>, rule: PossibilityRule) -> Result<Self, Error> {
        limit_size(degrees.len(), MAX_WORLDS, "a space")?;
        match degrees.iter().all(is_degree) && degrees.contains(&RBig::ONE) {
            true => Ok(Possibility { degrees, rule }),
            false => Err(invalid("possibilities lie between 0 and 1, and some world must have 1")),
        }
    }

    /// The greatest degree in the event.
    pub fn of(&self, event: Event) -> RBig {
        event.worlds().map(|world| &self.degrees[world]).max().cloned().unwrap_or_default()
    }
}

impl Measure for Possibility {
    fn size(&self) -> usize {
        self.degrees.len()
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.of(a) <= self.of(b)
    }

    fn value(&self, event: Event) -> Option<Value> {
        Some(self.of(event).into())
    }

    fn value_given(&self, given: Given) -> Option<Value> {
        let (joint, condition) = (self.of(given.joint()), self.of(given.condition));
        Some(match self.rule {
            PossibilityRule::Min if joint != condition => joint.into(),
            _ => ratio(joint, condition).into(),
        })
    }
}

/// An ordinal ranking, or κ-function.
#[derive(Clone, Debug)]
pub struct Ranking(Vec<Rank>);

impl Ranking {
    /// From a rank for each world, with some at 0.
    pub fn new(ranks: Vec<Rank>) -> Result<Self, Error> {
        limit_size(ranks.len(), MAX_WORLDS, "a space")?;
        match ranks.contains(&Rank::Finite(0)) {
            true => Ok(Ranking(ranks)),
            false => Err(invalid("some world must have rank 0")),
        }
    }

    /// The least rank in the event.
    pub fn of(&self, event: Event) -> Rank {
        event.worlds().map(|world| self.0[world]).min().unwrap_or(Rank::Infinite)
    }
}

impl Measure for Ranking {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.of(a) >= self.of(b)
    }

    fn value(&self, event: Event) -> Option<Value> {
        Some(Value::Rank(self.of(event)))
    }

    fn value_given(&self, given: Given) -> Option<Value> {
        Some(Value::Rank(match (self.of(given.joint()), self.of(given.condition)) {
            (Rank::Finite(joint), Rank::Finite(condition)) => Rank::Finite(joint - condition),
            _ => Rank::Infinite,
        }))
    }
}

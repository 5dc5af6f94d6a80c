//! Preference orders and parameterised distributions. In both, A ≤ B if the part of A outside B is
//! negligible beside B.

use worlds_base::Error;

use super::preorder::Preorder;
use super::{Event, MAX_WORLDS, Measure, Rank, Ranking, invalid, limit_size};

/// A strict partial order on worlds, as in preferential models.
#[derive(Clone, Debug)]
pub struct Preference {
    /// For each world, those preferred to it.
    above: Vec<Event>,
}

impl Preference {
    /// The least order in which the first world of each pair is preferred to the second.
    pub fn new(size: usize, pairs: &[(usize, usize)]) -> Result<Self, Error> {
        limit_size(size, MAX_WORLDS, "a space")?;
        let order = Preorder::least(size, pairs.iter().map(|&(better, worse)| (worse, better)));
        if pairs.iter().any(|&(better, worse)| order.at_most(better, worse)) {
            return Err(invalid("these preferences go round in a circle"));
        }
        let above = |world| (0..size).filter(|&w| w != world && order.at_most(world, w)).collect();
        Ok(Preference { above: (0..size).map(above).collect() })
    }

    /// The worlds of the event to which none of its others is preferred.
    pub fn best(&self, event: Event) -> Event {
        event.worlds().filter(|&world| (self.above[world] & event).is_empty()).collect()
    }
}

impl Measure for Preference {
    fn size(&self) -> usize {
        self.above.len()
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.best(a | b).is_within(b)
    }
}

/// A parameterised probability distribution: each world weighs a positive multiple of ε to the
/// power of its rank, and A ≤ B if Pr(B | A or B) tends to 1 with ε. The multiples do not matter.
#[derive(Clone, Debug)]
pub struct Ppd(pub Ranking);

impl Measure for Ppd {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        let either = self.0.of(a | b);
        either == Rank::Infinite || self.0.of(a - b) > either
    }
}

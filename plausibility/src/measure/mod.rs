//! Plausibility measures on finite spaces, after Friedman and Halpern's "Plausibility Measures: A
//! User's Guide" (1995).

pub mod defaults;
mod derived;
mod event;
mod extension;
pub mod fractions;
pub mod independence;
mod matching;
mod numeric;
mod order;
mod ordinal;
pub(crate) mod preorder;
mod value;

use worlds_base::{Diagnostic, Error};

pub use derived::{Dual, Minimal};
pub use event::{Event, Given, MAX_WORLDS};
pub use extension::Extension;
pub use numeric::{
    BeliefFunction, Fuzzy, Possibility, PossibilityRule, Probabilities, Probability, Ranking,
};
pub use order::{ConditionalOrder, Order};
pub use ordinal::{Ppd, Preference};
pub use value::{Comparison, Rank, Value};

/// A partial order on the plausibilities of the events of a finite space.
///
/// It must have A1: a subset is at most as plausible. Conditioning is the measure's own where
/// [`Measure::value_given`] defines one, and otherwise the minimal one, by formal [`fractions`].
pub trait Measure: Send + Sync {
    /// The number of worlds, from 1 to [`MAX_WORLDS`].
    fn size(&self) -> usize;

    /// Whether Pl(a) ≤ Pl(b).
    fn at_most(&self, a: Event, b: Event) -> bool;

    /// Pl(event), if the measure has more than an order.
    fn value(&self, _event: Event) -> Option<Value> {
        None
    }

    /// The conditional value, if the measure has a rule for it. A null condition gives ⊥.
    fn value_given(&self, _given: Given) -> Option<Value> {
        None
    }

    /// Whether one conditional plausibility is at most another.
    ///
    /// Without values, they are formal fractions. A fraction is ⊥ if its numerator is, and else ⊤ if
    /// that equals its denominator. Otherwise one fraction is at most another if its numerator is no
    /// greater and its denominator is no less.
    fn at_most_given(&self, x: Given, y: Given) -> bool {
        match self.value_given(x).zip(self.value_given(y)) {
            Some((x, y)) => x.at_most(&y),
            None => {
                self.is_null(x.joint())
                    || !self.is_null(y.joint()) && self.at_most(y.condition, y.joint())
                    || self.at_most(x.joint(), y.joint()) && self.at_most(y.condition, x.condition)
            }
        }
    }

    /// The event that holds every world.
    fn whole(&self) -> Event {
        Event::whole(self.size())
    }

    /// Whether Pl(event) = ⊥.
    fn is_null(&self, event: Event) -> bool {
        self.at_most(event, Event::EMPTY)
    }

    /// How Pl(a) stands to Pl(b).
    fn compare(&self, a: Event, b: Event) -> Comparison {
        Comparison::by(|a, b| self.at_most(a, b), a, b)
    }

    /// How one conditional plausibility stands to another.
    fn compare_given(&self, x: Given, y: Given) -> Comparison {
        Comparison::by(|x, y| self.at_most_given(x, y), x, y)
    }
}

/// Refuses a number of worlds that the job `what` cannot handle.
pub(crate) fn limit_size(size: usize, most: usize, what: &str) -> Result<(), Error> {
    if size > most {
        let message = format!("{what} is limited to {most} worlds, and this space has {size}");
        return Err(Error::TooLarge(Diagnostic::new(message)));
    }
    if size == 0 { Err(invalid("a space needs at least one world")) } else { Ok(()) }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::Input(Diagnostic::new(message))
}

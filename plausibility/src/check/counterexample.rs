//! Why a property fails.

use crate::measure::Event;

/// What a letter of a property's statement stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Witness {
    /// An event.
    Event(Event),
    /// A family of events.
    Family(Vec<Event>),
}

/// The letters of a property's statement, with values that make it false.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Counterexample(pub Vec<(&'static str, Witness)>);

impl Counterexample {
    /// Names `events` by the words of `letters`.
    pub(super) fn new(letters: &'static str, events: impl IntoIterator<Item = Event>) -> Self {
        Counterexample(letters.split(' ').zip(events.into_iter().map(Witness::Event)).collect())
    }

    /// The worlds in all its events, counted with repeats. Checks return one of least size.
    pub fn size(&self) -> usize {
        let witnesses = self.0.iter().map(|(_, witness)| match witness {
            Witness::Event(event) => event.len(),
            Witness::Family(family) => size(family),
        });
        witnesses.sum()
    }
}

pub(super) fn size(events: &[Event]) -> usize {
    events.iter().map(|event| event.len()).sum()
}

/// The smallest of the `cases` for which `holds` is false.
pub(super) fn refute<const N: usize>(
    letters: &'static str,
    cases: impl Iterator<Item = [Event; N]>,
    holds: impl Fn([Event; N]) -> bool,
) -> Option<Counterexample> {
    let smallest = cases.filter(|&case| !holds(case)).min_by_key(|case| size(case));
    smallest.map(|case| Counterexample::new(letters, case))
}

/// Every way to pick `N` pairwise disjoint events.
pub(super) fn disjoint<const N: usize>(whole: Event) -> impl Iterator<Item = [Event; N]> {
    (0..(N + 1).pow(whole.len() as u32)).map(move |mut code| {
        let mut events = [Event::EMPTY; N];
        for world in whole.worlds() {
            if let Some(event) = (code % (N + 1)).checked_sub(1).map(|at| &mut events[at]) {
                *event = *event | Event::of(world);
            }
            code /= N + 1;
        }
        events
    })
}

/// Every way to pick `N` events of a space of `size` worlds.
pub(super) fn any<const N: usize>(size: usize) -> impl Iterator<Item = [Event; N]> {
    let whole = Event::whole(size);
    (0..1u64 << (N * size))
        .map(move |code| std::array::from_fn(|at| Event(code >> (at * size)) & whole))
}

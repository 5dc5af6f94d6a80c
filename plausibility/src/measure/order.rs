//! Measures as tables: given explicitly, or made from another so that checks can run through them.

use itertools::{Itertools, iproduct};
use worlds_base::Error;

use super::preorder::Preorder;
use super::{Event, Given, Measure, Value, invalid, limit_size};

/// An order on all the events of a space of at most [`Order::MAX_WORLDS`] worlds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    size: usize,
    pub(crate) table: Preorder,
}

/// Tabulates `at_most`, unless every item has a value, which is far quicker to compare.
fn tabulate<T: Copy>(
    items: &[T],
    value: impl Fn(T) -> Option<Value>,
    at_most: impl Fn(T, T) -> bool,
) -> Preorder {
    match items.iter().map(|&item| value(item)).collect::<Option<Vec<Value>>>() {
        Some(values) => Preorder::new(items.len(), |a, b| values[a].at_most(&values[b])),
        None => Preorder::new(items.len(), |a, b| at_most(items[a], items[b])),
    }
}

impl Order {
    /// The most worlds for which the events are listed.
    pub const MAX_WORLDS: usize = 8;

    /// The order of `measure`.
    pub fn of(measure: &dyn Measure) -> Result<Order, Error> {
        limit_size(measure.size(), Self::MAX_WORLDS, "listing the events")?;
        let events = measure.whole().subsets().collect_vec();
        let table = tabulate(&events, |event| measure.value(event), |a, b| measure.at_most(a, b));
        Ok(Order { size: measure.size(), table })
    }

    /// The least order with A1 in which the first event of each pair is at most the second.
    pub fn least(size: usize, pairs: &[(Event, Event)]) -> Result<Order, Error> {
        limit_size(size, Self::MAX_WORLDS, "an explicit order")?;
        let growths = iproduct!(Event::whole(size).subsets(), 0..size);
        let all = growths.map(|(a, world)| (a, a | Event::of(world))).chain(pairs.iter().copied());
        let table = Preorder::least(1 << size, all.map(|(a, b)| (a.0 as usize, b.0 as usize)));
        let order = Order { size, table };
        match order.is_null(order.whole()) {
            true => Err(invalid("these relations make the whole space as implausible as none")),
            false => Ok(order),
        }
    }

    /// The least order with DECOMP that makes every comparison of this one.
    pub fn decomposable(mut self) -> Result<Order, Error> {
        let whole = self.whole();
        let splits = whole.subsets().flat_map(|a| (whole - a).subsets().map(move |b| (a, b)));
        loop {
            let forced = iproduct!(splits.clone(), splits.clone().filter(|(a, b)| a <= b))
                .filter(|&((a, b), (c, d))| {
                    self.at_most(a, c) && self.at_most(b, d)
                        || self.at_most(a, d) && self.at_most(b, c)
                })
                .map(|((a, b), (c, d))| (a | b, c | d));
            let next = Order::least(self.size, &forced.unique().collect_vec())?;
            if next == self {
                return Ok(next);
            }
            self = next;
        }
    }

    /// The events of each value, smallest first.
    pub fn classes(&self) -> Vec<Vec<Event>> {
        let mut classes = vec![Vec::new(); self.table.classes()];
        for event in self.whole().subsets().sorted_by_key(|event| event.len()) {
            classes[self.class(event)].push(event);
        }
        classes
    }

    /// The pairs of [`Order::classes`] in which the first is below the second with none between.
    pub fn covers(&self) -> Vec<(usize, usize)> {
        let all = 0..self.table.classes();
        let below = |a, b| a != b && self.table.class_at_most(a, b);
        let is_cover =
            |&(a, b): &_| below(a, b) && !all.clone().any(|m| below(a, m) && below(m, b));
        iproduct!(all.clone(), all.clone()).filter(is_cover).collect()
    }

    pub(crate) fn class(&self, event: Event) -> usize {
        self.table.class(event.0 as usize)
    }
}

impl Measure for Order {
    fn size(&self) -> usize {
        self.size
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.table.at_most(a.0 as usize, b.0 as usize)
    }
}

/// An order on all the conditional plausibilities of a space of at most
/// [`ConditionalOrder::MAX_WORLDS`] worlds.
#[derive(Clone, Debug)]
pub struct ConditionalOrder {
    size: usize,
    pub(crate) table: Preorder,
}

impl ConditionalOrder {
    /// The most worlds for which the pairs of events are listed.
    pub const MAX_WORLDS: usize = 6;

    /// The conditioning of `measure`.
    pub fn of(measure: &dyn Measure) -> Result<Self, Error> {
        let (size, items) = (measure.size(), Self::items(measure.size())?);
        let table =
            tabulate(&items, |x| measure.value_given(x), |x, y| measure.at_most_given(x, y));
        Ok(ConditionalOrder { size, table })
    }

    /// Any conditioning. `at_most` must be reflexive and transitive.
    pub fn new(size: usize, at_most: impl Fn(Given, Given) -> bool) -> Result<Self, Error> {
        Ok(ConditionalOrder { size, table: tabulate(&Self::items(size)?, |_| None, at_most) })
    }

    /// The least conditioning with C1: each condition has its own copy of the values below it. It
    /// is not standard, so C2 and the later properties are not meant for it.
    pub fn private(measure: &dyn Measure) -> Result<Self, Error> {
        Self::new(measure.size(), |x, y| {
            x.condition == y.condition && measure.at_most(x.joint(), y.joint())
        })
    }

    /// In the order of [`ConditionalOrder::index`].
    pub(crate) fn items(size: usize) -> Result<Vec<Given>, Error> {
        limit_size(size, Self::MAX_WORLDS, "listing the conditional events")?;
        let events = Event::whole(size).subsets();
        Ok(iproduct!(events.clone(), events).map(|(on, event)| event.given(on)).collect())
    }

    pub(crate) fn index(size: usize, given: Given) -> usize {
        (given.condition.0 << size | given.event.0) as usize
    }

    pub(crate) fn class(&self, given: Given) -> usize {
        self.table.class(Self::index(self.size, given))
    }
}

impl Measure for ConditionalOrder {
    fn size(&self) -> usize {
        self.size
    }

    fn at_most(&self, a: Event, b: Event) -> bool {
        self.at_most_given(a.given(self.whole()), b.given(self.whole()))
    }

    fn at_most_given(&self, x: Given, y: Given) -> bool {
        self.table.class_at_most(self.class(x), self.class(y))
    }
}

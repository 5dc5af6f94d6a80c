//! Sets of worlds.

use std::ops::{BitAnd, BitOr, Sub};

/// The most worlds that a space may have.
pub const MAX_WORLDS: usize = 64;

/// A set of worlds: world `i` is bit `i`. `&`, `|` and `-` are the set operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Event(pub u64);

impl Event {
    /// The event with no world.
    pub const EMPTY: Event = Event(0);

    /// The event with this world alone.
    pub fn of(world: usize) -> Event {
        Event(1 << world)
    }

    /// The whole of a space with `size` worlds.
    pub fn whole(size: usize) -> Event {
        Event(u64::MAX.unbounded_shr((MAX_WORLDS - size) as u32))
    }

    /// Its worlds, in ascending order.
    pub fn worlds(self) -> impl Iterator<Item = usize> + Clone {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
    }

    /// Its subsets, each before its supersets.
    pub fn subsets(self) -> impl Iterator<Item = Event> + Clone {
        std::iter::successors(Some(Event::EMPTY), move |part| {
            (*part != self).then(|| Event(part.0.wrapping_sub(self.0) & self.0))
        })
    }

    /// Whether it has this world.
    pub fn has(self, world: usize) -> bool {
        self.0 >> world & 1 == 1
    }

    /// Whether `other` has all its worlds.
    pub fn is_within(self, other: Event) -> bool {
        (self - other).is_empty()
    }

    /// Whether it has no world.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many worlds it has.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// This event, conditioned on another.
    pub fn given(self, condition: Event) -> Given {
        Given { event: self, condition }
    }
}

impl FromIterator<usize> for Event {
    fn from_iter<I: IntoIterator<Item = usize>>(worlds: I) -> Event {
        worlds.into_iter().map(Event::of).fold(Event::EMPTY, BitOr::bitor)
    }
}

impl BitAnd for Event {
    type Output = Event;

    fn bitand(self, other: Event) -> Event {
        Event(self.0 & other.0)
    }
}

impl BitOr for Event {
    type Output = Event;

    fn bitor(self, other: Event) -> Event {
        Event(self.0 | other.0)
    }
}

impl Sub for Event {
    type Output = Event;

    fn sub(self, other: Event) -> Event {
        Event(self.0 & !other.0)
    }
}

/// One event given another: what Pl(A | B) measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Given {
    /// A.
    pub event: Event,
    /// B.
    pub condition: Event,
}

impl Given {
    /// The part of the event that meets the condition.
    pub fn joint(self) -> Event {
        self.event & self.condition
    }
}

//! The slots of a tuple. A slot is a variable that holds an unnamed element of one sort, different
//! from the elements in all other slots.

use worlds_language::Sort;

use crate::tuning::MAX_SLOTS;

/// The sort of each slot, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slots {
    len: u8,
    sorts: [u16; MAX_SLOTS],
}

impl Slots {
    pub fn one(sort: Sort) -> Self {
        Self::from_iter([sort])
    }

    pub fn len(&self) -> u8 {
        self.len
    }

    pub fn sort(&self, slot: u8) -> Sort {
        Sort(self.sorts[usize::from(slot)].into())
    }

    pub fn sorts(self) -> impl Iterator<Item = Sort> + Clone {
        (0..self.len).map(move |slot| self.sort(slot))
    }
}

impl FromIterator<Sort> for Slots {
    fn from_iter<I: IntoIterator<Item = Sort>>(sorts: I) -> Self {
        let mut slots = Slots::default();
        for sort in sorts {
            slots.sorts[usize::from(slots.len)] = sort.0 as u16;
            slots.len += 1;
        }
        slots
    }
}

//! Many short lists in one allocation.

use std::ops::Index;

/// A list of lists, stored end to end. It holds fewer than 2^32 items in all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lists<T> {
    items: Vec<T>,
    /// Row `i` is `items[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Lists { items: Vec::new(), starts: vec![0] }
    }
}

impl<T> Lists<T> {
    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The items of all rows.
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.starts.push(u32::try_from(self.items.len()).expect("the items fit in 32 bits"));
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }
}

impl<T: Copy> Lists<T> {
    /// `rows` rows, each holding in order the items that `pairs` gives with its number.
    pub(crate) fn grouped(rows: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0u32; rows + 2];
        let mut filler = None;
        pairs.clone().for_each(|(row, item)| {
            starts[row + 2] += 1;
            filler = Some(item);
        });
        (2..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut items = filler.map_or(Vec::new(), |item| vec![item; starts[rows + 1] as usize]);
        pairs.for_each(|(row, item)| {
            items[starts[row + 1] as usize] = item;
            starts[row + 1] += 1;
        });
        starts.pop();
        Lists { items, starts }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}

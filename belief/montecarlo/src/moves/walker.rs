//! What every move works with: the state, the weights of states, and the rule of acceptance.

use worlds_language::Sort;

use crate::random::Random;
use crate::state::State;

/// A state that is being moved.
pub struct Walker<'a, 'b> {
    pub state: &'b mut State<'a>,
    pub random: &'b mut Random,
}

/// What a move must keep in balance: a state weighs `exp(-coldness * energy)`.
#[derive(Clone, Copy)]
pub struct Landscape<'a> {
    /// The energy of one unit of each root.
    pub prices: &'a [f64],
    /// The inverse of the temperature.
    pub coldness: f64,
    /// Whether only worlds of the knowledge base may be entered.
    pub is_strict: bool,
    /// An energy that every move costs. It upsets the balance, so only a search for a world has any.
    pub friction: f64,
}

impl<'a> Landscape<'a> {
    /// The one in which worlds have their true weights.
    pub fn new(prices: &'a [f64]) -> Self {
        Landscape { prices, coldness: 1.0, is_strict: false, friction: 0.0 }
    }
}

impl Walker<'_, '_> {
    /// Accepts or undoes a proposal with this Hastings ratio, and returns which.
    #[inline]
    pub(super) fn decide(&mut self, ratio: f64, landscape: Landscape) -> bool {
        self.state.settle();
        let rise = self.state.growth(landscape.prices) + landscape.friction;
        let is_accepted = self.random.accepts(ratio - landscape.coldness * rise)
            && (!landscape.is_strict || self.state.is_world());
        if is_accepted {
            self.state.commit();
        } else {
            self.state.undo();
        }
        is_accepted
    }

    /// Two different elements of a sort that has as many.
    pub(super) fn two_elements(&mut self, sort: Sort) -> [usize; 2] {
        let size = self.state.network.sizes[sort.0];
        let first = self.random.below(size);
        [first, (first + 1 + self.random.below(size - 1)) % size]
    }

    /// All of `items`, about half of them, or a few.
    pub(super) fn some_of<T: Copy>(&mut self, items: &[T]) -> Vec<T> {
        let share = self.random.pick(&[1.0, 1.0, 0.5, 1.5 / items.len().max(3) as f64]);
        items.iter().copied().filter(|_| self.random.unit() < share).collect()
    }
}

//! What the symbols of a theory weigh, apart from anything that it says of them.

use dashu::rational::RBig;

use crate::{Symbol, Theory};

impl Theory {
    /// The weights of each atom of `symbol` when true and when false, if it was given any.
    pub fn weights_of(&self, symbol: Symbol) -> Option<(&RBig, &RBig)> {
        let weights = self.weights.iter().find(|weights| Symbol::Pred(weights.0) == symbol);
        weights.map(|(_, if_true, if_false)| (if_true, if_false))
    }

    /// The total weight of the values that `symbol` can take at one tuple, in a world of size `n`.
    /// A symbol that no formula mentions multiplies each count by this, once for every tuple.
    pub fn choices(&self, symbol: Symbol, n: usize) -> RBig {
        match (symbol, self.weights_of(symbol)) {
            (_, Some((if_true, if_false))) => if_true + if_false,
            (Symbol::Pred(_), None) => RBig::from(2u8),
            _ => RBig::from(n),
        }
    }
}

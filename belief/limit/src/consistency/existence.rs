//! What a check for large worlds can show.

use worlds_method::Consistency;

/// What a check has shown about the large worlds of some statements, for all small tolerances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existence {
    /// No large size has a world.
    Never,
    /// Arbitrarily large sizes have worlds, perhaps only on some paths of the tolerances.
    Sometimes(Consistency),
    /// Every large size has worlds, however the tolerances shrink.
    Always(Consistency),
}

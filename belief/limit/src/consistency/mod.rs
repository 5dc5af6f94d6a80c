//! Whether a knowledge base has large worlds. The theorems of the limit are silent when it has none.
//!
//! The question is undecidable (Trakhtenbrot 1950), so `checks` lists proofs of either answer, and a
//! [`Survey`] applies them to each independent part. A world of one size is never taken as evidence.

mod blow_up;
mod checks;
mod clash;
mod corollaries;
mod finiteness;
mod free_statistics;
mod logic;
mod sunflower;
mod survey;
mod tuples;

pub use checks::is_refuted;
pub use clash::explain_clash;
pub use logic::Premises;
pub use survey::Survey;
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

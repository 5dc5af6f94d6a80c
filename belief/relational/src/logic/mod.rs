//! From a theory to formulas without quantifiers.
//!
//! The rest of the method sees only *slot formulas*. Their variables, the slots, stand for elements
//! that differ from each other and from every pinned name, so they have no equality either.

mod cases;
mod guards;
mod normal;
mod prepare;
mod slots;

pub use cases::{Bounds, Case, assignments, bounds, cases};
pub use normal::{Meaning, NormalForm, Scope, Statistic};
pub use prepare::{Claim, Prepared};
pub use slots::{Slots, atoms, compact, partitions, renumbered, simplified, slot, slots_of, truth};

//! The constants that affect the speed of grounding, and never its result.
//!
//! Work is measured in steps, and a step is about a nanosecond.

/// The steps that grounding one instance of a subformula takes.
pub const SUBFORMULA_STEPS: u64 = 40;
/// The grounder visits this many subformulas between checks of its budget, which read the clock.
pub const VISITS_BETWEEN_CHECKS: u64 = 1024;
/// The steps that one atom of a network takes, on its way to the counter.
pub const ATOM_STEPS: u64 = 100;
/// The steps that building one full adder takes.
pub const ADDER_STEPS: u64 = 100;
/// The steps that grounding even the smallest theory takes.
pub const SET_UP_STEPS: u64 = 20_000;

/// An equation such as `f(g(x)) = f(h(x))` is split on the inner terms of both sides at once only
/// if that gives at most this many cases. A joint split needs no auxiliary variables and propagates
/// better, but its size is the product of the two separate splits.
pub const JOINT_CASES: f64 = 64.0;

/// The most bits of the exact constant factor of a network. The exponent of its rounded value is then
/// well within a machine word.
pub const MAX_POWER_BITS: f64 = 1e18;

/// The memory that one ground atom takes, from the grounder through to the counter.
pub const ATOM_BYTES: f64 = 200.0;
/// The same for one input of one gate.
pub const LITERAL_BYTES: f64 = 50.0;
/// The same for one full adder, with its clauses.
pub const ADDER_BYTES: u64 = 1000;

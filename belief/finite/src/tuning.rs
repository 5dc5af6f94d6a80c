//! The constants that steer the choice of an engine. None affects a count.
//!
//! Work is measured in steps, and a step is about a nanosecond.

/// Up to this size, grounding often beats even the planning of a lifted count.
pub const SMALL_SIZE: usize = 16;
/// Up to this size, grounding now and then beats a costly lifted count.
pub const MODERATE_SIZE: usize = 64;
/// The steps in the first turns of planning and of grounding. Each later turn is four times longer.
pub const FIRST_TURN: u64 = 2_000_000;
/// A trial of grounding with fewer steps than this is not worth starting.
pub const LEAST_TRIAL: f64 = 5e6;

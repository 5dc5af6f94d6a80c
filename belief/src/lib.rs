//! Degrees of belief by the random-worlds method.

pub mod limit;
pub mod plot;

//! Degrees of belief by the random-worlds method, on an exact model counter.

mod picture;

pub use picture::charts;

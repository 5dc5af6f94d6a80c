//! The degree of belief itself: the limit as N grows and then as the tolerances shrink.

pub mod maxent;
mod options;
mod verdict;

pub use options::{Method, Options};
pub use verdict::{Basis, Consistency, Limit, Limits, Verdict};

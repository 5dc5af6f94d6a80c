//! The degree of belief itself: the limit as N grows and then as the tolerances shrink.

mod extrapolate;
pub mod maxent;
mod options;
mod verdict;
mod zero_one;

pub use extrapolate::{curves, solve as limits};
pub use options::{Method, Options};
pub use verdict::{Basis, Consistency, Limit, Limits, Verdict};

//! What every method of taking the limit is given, and what it returns.

mod options;
mod part;
mod verdict;
pub mod wording;

pub use options::{Method, Options};
pub use part::Part;
pub use verdict::{Basis, Consistency, Limit, Limits, Verdict};

//! What every method of taking the limit is given, and what it returns.
//!
//! A method is a function `fn(&Theory, &Options, &Budget) -> Result<Vec<Finding>, Error>`, with one
//! [`Finding`] for each query. It may spend [`Options::steps`] on the knowledge base, and as much
//! again on each query. It declines all the queries at once by returning `Error::DoesNotApply`,
//! `Error::TooLarge` or `Error::Stopped`. The driver, in `worlds-limit`, tries the methods in turn
//! and reports a [`Limit`] for each query.

mod belief;
pub mod explanation;
mod finding;
mod halt;
mod options;
mod report;
pub mod statistic;
mod tuning;
mod verdict;

pub use belief::{Belief, Range};
pub use explanation::Remark;
pub use finding::{Finding, Outcome, Reason};
pub use halt::Halt;
pub use options::{Method, Options};
pub use verdict::{Basis, Consistency, FiniteCounts, Limit, Limits, Verdict};

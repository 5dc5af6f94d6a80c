//! The results that the library returns, the command prints as JSON, and the runner reads back.
//!
//! The types that hold counts are generic in the number. The library fills them with [`Number`]. A
//! reader that only passes counts on uses `String`, since a count may have millions of digits.

mod beliefs;
mod count;
mod failure;
mod number;

pub use beliefs::{AtSize, Beliefs, InTheLimit, Named, Probability, Variation, describe};
pub use count::{Best, Count};
pub use failure::{Failure, FailureKind, Message};
pub use number::Number;

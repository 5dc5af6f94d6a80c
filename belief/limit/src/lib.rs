//! The degree of belief itself: the limit as N grows and then as the tolerances shrink.
//!
//! [`limits`] splits the knowledge base into independent parts, checks that each has worlds, and
//! tries direct inference, maximum entropy, the zero-one law and extrapolation in turn. Maximum
//! entropy is for unary knowledge bases; `side_facts`, `lists` and `projection` reduce others to those.

mod consistency;
mod direct;
mod extrapolate;
mod inquiry;
mod lists;
mod parts;
mod plan;
mod projection;
mod prover;
mod round;
mod side_facts;
mod solve;
mod statistic;
mod zero_one;

pub use extrapolate::curves;
pub use solve::limits;
pub use worlds_method::{Basis, Consistency, Evidence, Limit, Limits, Method, Options, Verdict};

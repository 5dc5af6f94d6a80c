//! The degree of belief itself: the limit as N grows and then as the tolerances shrink, as Bacchus,
//! Grove, Halpern and Koller (1996) define it.
//!
//! [`limits`] splits the knowledge base into independent parts, and each query into subqueries to
//! those parts. It tries the table of `methods` on each subquery, and gives an answer only if
//! `consistency` shows that the knowledge base has large worlds.

mod consistency;
mod decomposition;
mod direct;
mod driver;
mod extrapolate;
mod listed_names;
mod methods;
mod named_values;
mod orbits;
mod pass;
mod plain;
mod product;
mod projection;
mod prover;
mod refutation;
mod sorts;
mod subproblem;
mod subtheory;
mod tuning;
mod typical;
mod zero_one;

pub use driver::limits;
pub use extrapolate::curves;
pub use typical::{Description, describe};
pub use worlds_method::explanation::{Driver, TypicalWorld};
use worlds_method::statistic;
pub use worlds_method::{
    Basis, Consistency, FiniteCounts, Limit, Limits, Method, Options, Verdict,
};

//! An exact model counter and decision-DNNF compiler.

pub mod circuit;
mod compile;
mod count;
mod counter;
mod decompose;
pub mod encoding;
pub mod formats;
mod linear;
mod literal;
mod meter;
mod number;
pub mod preprocess;
mod narrow;
mod problem;
mod race;
mod rows;
mod search;
mod share;
mod solver;
mod tally;

pub use circuit::{Circuit, CircuitBuilder, Node};
pub use compile::compile;
pub use count::{Count, count};
pub use counter::{Counter, Options};
pub use linear::{Linear, Normal, Overflow};
pub use literal::{Lit, Var};
pub use number::Number;
pub use problem::Problem;
pub use search::Statistics;
pub use solver::Solver;
pub use tally::{Outcome, TallyCounter};

macro_rules! tune {
    ($name:literal, $default:expr) => {{
        static VALUE: std::sync::OnceLock<f64> = std::sync::OnceLock::new();
        *VALUE.get_or_init(|| std::env::var($name).map_or($default, |v| v.parse().unwrap()))
    }};
}
pub(crate) use tune;

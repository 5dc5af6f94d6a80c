//! An exact model counter and decision-DNNF compiler.

pub mod circuit;
pub mod encoding;
pub mod formats;
mod linear;
mod literal;
mod meter;
mod problem;
mod rows;
mod solver;

pub use linear::{Linear, Normal, Overflow};
pub use circuit::{Circuit, CircuitBuilder, Node};
pub use literal::{Lit, Var};
pub use problem::Problem;
pub use solver::Solver;

//! An exact model counter and decision-DNNF compiler.

mod linear;
mod literal;
mod problem;
mod rows;

pub use linear::{Linear, Overflow};
pub use literal::{Lit, Var};
pub use problem::Problem;

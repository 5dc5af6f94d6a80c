//! The shares and densities of highest entropy.
//!
//! The logarithm of the number of worlds, divided by N, is `N·S₂ + L·log N + S₁` for pairs, and has a
//! further term for each higher arity. The terms must be maximised one after another. That is done by
//! maximising their sum for a growing N, as one follows the central path of an interior-point method.

mod blocks;
mod elimination;
mod entropy;
mod feasibility;
mod newton;
mod penalty;
mod pricing;
mod program;
mod regime;
mod search;
mod sensitivity;
mod statistics;
mod step;
mod subgraphs;
mod tape;

pub use regime::{Path, Reading};
pub use search::{Peak, Search};
pub use sensitivity::Sensitivity;
pub use statistics::linear;

//! Counts the worlds of any theory by grounding it, up to symmetry.
//!
//! [`count`] splits a theory into parts that share no symbol, pins their constants, and grounds
//! each case into gates. It then decides atoms in layers, merging the partial structures that are
//! isomorphic, until a finisher can count the completions of those that are left.

mod arithmetic;
mod atoms;
mod count;
mod encode;
mod finish;
mod gates;
mod grounder;
mod grounding;
mod instance;
mod race;
mod route;
mod sample;
mod size;
mod statistic;
mod symmetry;
mod task;
mod terms;
mod walk;
mod world;

pub use atoms::Atoms;
pub use count::{Share, count, split};
pub use grounding::{Grounding, grounding};
pub use route::{Route, Routed};
pub use sample::sample;
pub use world::{find_world, true_atoms};

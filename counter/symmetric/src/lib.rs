//! Counts and samples the worlds of a grounded theory, up to symmetry.

pub use worlds_ground::{Share, count, find_world, sample, split};

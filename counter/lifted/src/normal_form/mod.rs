//! From a theory to cases in Scott normal form, without functions or constants.

pub mod at_most_one;
pub mod bdd;
pub mod cases;
mod conjoin;
mod definitions;
mod effort;
pub mod entangled;
mod equalities;
pub mod graphs;
pub mod logic;
pub mod names;
pub mod patterns;
pub mod relational;
pub mod scott;
mod sets;
mod shannon;
pub mod shattering;
pub mod skolemisation;
pub mod slots;
mod sort_inference;
pub mod tuples;

//! From a theory to cases: quantifier-free formulas about tuples of unnamed elements.

pub mod bdd;
pub mod cases;
mod counts;
pub mod effort;
mod equalities;
pub mod logic;
pub mod names;
pub mod patterns;
pub mod readings;
pub mod relational;
mod sets;
mod split;
pub mod translate;

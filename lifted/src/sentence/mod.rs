//! From a theory to cases: quantifier-free formulas about tuples of unnamed elements.

pub mod bdd;
pub mod cases;
mod counts;
pub mod logic;
pub mod names;
pub mod relational;
pub mod split;
pub mod translate;

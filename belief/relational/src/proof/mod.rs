//! Proofs that no peak is higher than those that were found.
//!
//! Most knowledge bases state enough shares to make the entropy concave. For the others, Lagrangian
//! duality bounds the entropy of the pairs over the shares that are left free, if those are few.

mod branch;
mod concavity;
mod dual;
mod linear;

pub use branch::{Proof, prove};
pub use concavity::is_concave;

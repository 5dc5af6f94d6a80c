//! Linear algebra: row echelon forms over a field and over the integers, a prime field, and the
//! Cholesky factorisation of a matrix of floats.
//!
//! Both eliminations are written here because the solvers of other crates work in machine numbers
//! only, and these also run on floats of any precision, on residues and on big integers.

mod cholesky;
mod echelon;
mod field;
mod lattice;
mod residue;

pub use cholesky::{Cholesky, dot};
pub use echelon::{Echelon, solve_semidefinite};
pub use field::Field;
pub use lattice::{Lattice, SparseVector, clear_denominators, lcm};
pub use residue::Residue;

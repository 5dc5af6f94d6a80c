//! Operations on formulas that the engines and the methods of the limit share.

mod build;
mod graphs;
mod inspect;
mod operands;
mod shape;

pub use build::*;
pub use graphs::*;
pub use inspect::*;
pub use operands::*;
pub use shape::*;

//! Operations on formulas that the engines and the methods of the limit share.

mod build;
mod inspect;
mod operands;
mod shape;

pub use build::*;
pub use inspect::*;
pub use operands::*;
pub use shape::*;

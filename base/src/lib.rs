//! What every crate of Random Worlds shares: budgets, numbers, files and errors.

mod budget;
mod compression;
mod error;
pub mod fields;
mod input;
pub mod linalg;
mod memory;
mod meter;
pub mod number;
mod output;
pub mod plot;
mod semiring;
mod source;
pub mod units;
mod wide;

pub use budget::{Budget, Stop, Stoppable};
pub use compression::{is_compressed, plain_extension};
pub use error::{Diagnostic, Error, Remedy, nearest_name};
pub use memory::usable_memory;
pub use meter::Meter;
pub use output::write_file;
pub use semiring::Semiring;
pub use source::{Source, Span};
pub use wide::Wide;

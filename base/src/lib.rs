//! What every crate of Random Worlds shares: budgets, numbers, files and errors.

mod budget;
mod compression;
mod error;
pub mod fields;
mod input;
pub mod linalg;
mod lock;
mod meter;
pub mod number;
pub mod os;
mod output;
pub mod plot;
mod semiring;
mod source;
mod tuning;
pub mod units;
mod wide;

pub use budget::{Budget, Stop, Stoppable};
pub use compression::{is_compressed, plain_extension};
pub use error::{Diagnostic, Error, Remedy, nearest_name};
pub use lock::lock;
pub use meter::Meter;
pub use os::{threads_that_fit, usable_memory};
pub use output::{check_writable, text_cell, write_file};
pub use semiring::Semiring;
pub use source::{Source, Span};
pub use wide::Wide;

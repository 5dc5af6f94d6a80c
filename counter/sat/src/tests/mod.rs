//! Differential tests over structured random instances, held against enumeration.
//!
//! `WORLDS_TEST_SCALE` multiplies the number of instances.

mod bands;
mod circuits;
mod counts;
mod files;
mod gates;
mod instance;

use crate::formats::{self, Instance, Reading};
use worlds_base::Source;

/// The seeds of a test that draws `quick` instances by default.
pub(crate) fn seeds(quick: u64) -> std::ops::Range<u64> {
    0..quick * std::env::var("WORLDS_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

fn read(name: &str, text: &str) -> Result<Instance, worlds_base::Error> {
    formats::read(&Source::new(name, text), &Reading::default(), &worlds_base::Budget::unlimited())
}

//! Tests of the whole product: through the real binary, and across crates.

mod belief;
mod common;
mod extrapolation;
mod generate;
mod ground;
mod limits;
mod maxent;
mod run;
mod tutorial;

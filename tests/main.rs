//! Tests of the whole product: through the real binary, and across crates.

mod common;
mod generate;
mod ground;
mod limits;
mod run;

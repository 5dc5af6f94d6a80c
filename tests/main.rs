//! Tests of the whole product: through the real binary, and across crates.

mod belief;
mod common;
mod entail;
mod extrapolation;
mod files;
mod generate;
mod ground;
mod lifted;
mod limits;
mod maxent;
mod plausibility;
mod propositional;
mod run;
mod tutorial;

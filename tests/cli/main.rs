//! Tests that drive the real binary.

mod belief;
mod common;
mod entail;
mod estimates;
mod failures;
mod files;
mod ground;
mod limits;
mod manual;
mod markov;
mod models;
mod plausibility;
mod propositional;
#[cfg(unix)]
mod run;
mod sorts;

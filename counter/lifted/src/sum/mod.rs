//! Nested sums over the sizes of classes: planned once, and evaluated for each size and tolerance.

mod bounds;
pub mod branching;
mod cache;
mod chernoff;
mod completions;
pub mod cost;
pub mod evaluate;
mod forecast;
mod forms;
pub mod incremental;
mod narrow;
pub mod planner;
pub mod program;
mod relax;
mod survey;

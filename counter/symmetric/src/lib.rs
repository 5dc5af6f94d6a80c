//! Counts and samples the worlds of any theory by grounding it, up to symmetry.
//!
//! Renaming the elements of a world gives another world, so isomorphic partial structures have
//! equally many completions, and only one of them needs counting. [`count`] works in four stages:
//!
//! | stage | module |
//! | --- | --- |
//! | split the theory into independent parts, and pin its constants to elements | `count`, `symmetry` |
//! | decide the atoms a layer at a time, and merge the partial structures that are isomorphic | `layers` |
//! | count the completions of each structure that is left | `completion` |
//! | choose the order of the layers, how many to take, and how to count completions | `portfolio` |
//!
//! [`sample`] draws exactly uniform worlds from the same structures, and [`find_world`] finds one.

mod completion;
mod count;
mod find;
mod layers;
mod portfolio;
mod route;
mod sample;
mod symmetry;
mod tuning;
mod walk;

pub use count::{Share, count, split};
pub use find::find_world;
pub use route::{Route, Routed};
pub use sample::sample;

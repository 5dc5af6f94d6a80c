//! Counts and beliefs at given domain sizes.
//!
//! [`Engines`] counts the worlds of a theory at a given size.
//!
//! ```
//! use worlds_finite::{Budget, Engine, Engines, Tau, Theory};
//!
//! let theory = Theory::from_text(
//!     "||Hep(x) | Jaun(x)||_x ~= 0.8
//!      Jaun(Eric)
//!      query Hep(Eric)",
//! )?;
//! let budget = Budget::unlimited();
//!
//! let settings = Tau::settings_at(&["1/4".parse()?], &theory, 8)?;
//! let points = Engines::new(&theory, Engine::Auto).points(8, &settings, &budget)?;
//! assert_eq!(points[0].counts.as_ref().unwrap().kb, 107_048.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod blame;
mod default_tolerance;
mod engines;
mod interval;
mod model;
mod point;
mod product;
mod reach;
mod sample;
mod tau;
mod tuning;

pub use advice::{Advice, NoWorld, fixed_size, rounding};
pub use default_tolerance::default_tolerances;
pub use engines::{Engine, Engines, Lifting, ModelCounter};
pub use interval::ConfidenceInterval;
pub use model::{Weight, count_model};
pub use point::Point;
pub use sample::sample;
pub use tau::{Tau, describe_setting};
pub use tuning::MAX_SETTINGS;
pub use worlds_base::{Budget, Error, Source};
pub use worlds_language::{Counts, KnowledgeBase, Theory, Tolerances};

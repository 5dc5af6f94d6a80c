//! Plausibility measures and propositional default entailment.
//!
//! - [`measure`] has the [`Measure`](measure::Measure) trait, its instances and constructions.
//! - [`check`] finds which properties a measure has, such as decomposability.
//! - [`space`] reads a measure with named worlds from a file, or takes it from random worlds.
//! - [`entail`] answers queries on a base of conditionals, in six systems.
//!
//! ```
//! use worlds_plausibility::check::{Checker, Check, Property};
//! use worlds_plausibility::measure::{Comparison, Event, Measure, Preference};
//!
//! // World 0 is preferred to world 1, and world 2 is unrelated to both.
//! let order = Preference::new(3, &[(0, 1)])?;
//! assert_eq!(order.compare(Event::of(1), Event::of(2)), Comparison::Incomparable);
//! let checker = Checker::new(&order);
//! assert_eq!(checker.check(Property::Qualitative), Check::Holds);
//! assert!(matches!(checker.check(Property::RationalMonotony), Check::Fails(_)));
//! # Ok::<(), worlds_base::Error>(())
//! ```

pub mod check;
pub mod entail;
pub mod measure;
pub mod space;
#[cfg(test)]
mod theorems;
mod tuning;

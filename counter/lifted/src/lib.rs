//! Weighted first-order model counting (WFOMC), extended to statistics: it counts the worlds of a
//! theory in time polynomial in the domain size.
//!
//! ```
//! use worlds_base::Budget;
//! use worlds_language::{Theory, Tolerances};
//! use worlds_lifted::LiftedCounter;
//!
//! let theory = Theory::from_text("forall x exists! y Maps(x, y)").unwrap();
//! let counter = LiftedCounter::new(&theory).unwrap();
//! let counts = counter.count(10, &[Tolerances::default()], &Budget::unlimited()).unwrap();
//! assert_eq!(counts[0].kb.to_string(), "10000000000");
//! ```
//!
//! A theory is compiled once, in three steps with a module each:
//!
//! 1. `normal_form` removes functions and constants, and reaches Scott normal form.
//! 2. `cells` Skolemises, and finds the cells (1-types), the pair tables (2-tables) and, where they
//!    are needed, the states of a domain recursion.
//! 3. `sum` nests the sums over the sizes of cells. They are evaluated for each size and tolerance,
//!    in the exact or floating-point arithmetic of `number`.
//!
//! Rules that relate three or more elements are first taken apart by `clausal`, until step 2 can
//! count what is left. `sample` walks the three steps backwards, to draw worlds.

mod cells;
mod clausal;
mod collections;
mod compile;
mod counter;
mod normal_form;
mod number;
mod obstacle;
mod sample;
mod strategy;
mod sum;
mod tuning;

pub use cells::build::Techniques;
pub use counter::{LiftedCounter, is_too_long};
pub use normal_form::at_most_one::restate as restate_at_most_one;
pub use number::{Exact, Number};
use obstacle::{Failure, Fault};
pub use obstacle::{Obstacle, Reason};
pub use sample::LiftedSampler;

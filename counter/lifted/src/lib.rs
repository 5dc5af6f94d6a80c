//! Counts the worlds of a theory in time polynomial in the domain size.
//!
//! ```
//! use worlds_base::Budget;
//! use worlds_language::{Theory, Tolerances};
//! use worlds_lifted::Plan;
//!
//! let theory = Theory::from_text("forall x exists! y Maps(x, y)").unwrap();
//! let plan = Plan::new(&theory).unwrap();
//! let counts = plan.count(10, &[Tolerances::default()], &Budget::unlimited()).unwrap();
//! assert_eq!(counts[0].kb.to_string(), "10000000000");
//! ```
//!
//! A plan is made in three steps, a module each. `sentence` removes functions, constants and nested
//! quantifiers, which leaves cases about tuples of interchangeable elements. `system` turns a case
//! into populations of independent trials with tests on their counts. `sum` splits the populations
//! into nested sums, and evaluates those in the arithmetic of `number`.

mod compile;
mod number;
mod obstacle;
mod plan;
mod sentence;
mod sum;
mod system;
mod table;

use obstacle::Fault;
pub use obstacle::{Obstacle, Reason};
pub use plan::Plan;
pub use system::build::Methods;

/// A fixed function that looks random: the finaliser of SplitMix64.
fn scramble(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

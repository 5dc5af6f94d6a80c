//! An exact model counter and decision-DNNF compiler.
//!
//! A [`Problem`] holds clauses, linear constraints, weights and a projection. It is built in code or
//! read by [`formats`].
//!
//! | to get | use |
//! | --- | --- |
//! | one count, as fast as possible, on rayon's threads | [`count()`] |
//! | many counts under different assumptions, in any semiring | [`Counter`] |
//! | the joint distribution of some sums of literals | [`TallyCounter`] |
//! | a [`Circuit`] for marginals, samples and further counts | [`compile()`] |
//! | a most probable model | [`best()`] |
//! | every model, one at a time | [`models`] |
//! | propagation, or one model | [`Solver`] |
//! | many SAT calls on one growing formula, with unsatisfiable cores | [`SatSolver`] |
//! | a problem from a formula that is not in CNF | [`gates`] |
//!
//! Answers are exact. Long work takes a [`Budget`](worlds_base::Budget), which limits its time,
//! memory and steps and can interrupt it.
//!
//! ```
//! use dashu::rational::RBig;
//! use worlds_base::Budget;
//! use worlds_counter::{Problem, count};
//!
//! // At least two of three coins show heads.
//! let mut problem = Problem::default();
//! let heads = [(); 3].map(|()| problem.new_var().positive());
//! problem.add_at_least(heads, 2);
//! let budget = Budget::unlimited();
//! assert_eq!(count(&problem, &budget)?.value, RBig::from(4));
//!
//! // Each shows heads one time in three.
//! for lit in heads {
//!     problem.set_weight(lit, RBig::ONE / RBig::from(3));
//!     problem.set_weight(!lit, RBig::from(2) / RBig::from(3));
//! }
//! assert_eq!(count(&problem, &budget)?.value.to_string(), "7/27");
//! # Ok::<(), worlds_base::Stop>(())
//! ```

mod ablation;
mod batches;
mod best;
mod bits;
mod buckets;
mod cdcl;
pub mod circuit;
mod compile;
mod count;
mod counter;
mod cubes;
mod decompose;
pub mod encoding;
mod enumerate;
mod footprint;
pub mod formats;
pub mod gates;
mod linear;
mod lists;
mod literal;
mod long;
mod number;
mod portfolio;
mod preprocess;
mod problem;
mod sat;
mod search;
mod simplify;
mod sweep;
mod symmetry;
mod tally;
#[cfg(test)]
mod tests;
mod tuning;
mod weights;

#[cfg(feature = "ablation")]
pub use ablation::Ablation;
pub use best::best;
pub use cdcl::Solver;
pub use circuit::{Best, Circuit, Node};
pub use compile::{compile, compile_extended};
pub use count::{Count, count};
pub use counter::{Counter, Options};
pub use decompose::min_fill_order;
pub use enumerate::models;
pub use linear::{Linear, Normal, Overflow};
pub use literal::{Lit, Var};
pub use problem::Problem;
pub use sat::SatSolver;
pub use search::Statistics;
pub use tally::{Outcome, TallyCounter};

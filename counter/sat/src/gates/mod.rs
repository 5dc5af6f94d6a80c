//! Formulas as graphs of gates, and their translation into clauses.
//!
//! [`Gates`] builds the graph. [`Gates::encode`] turns it into a [`Problem`](crate::Problem) with
//! the same number of models, and a [`SatSolver`](crate::SatSolver) answers questions about it.
//!
//! ```
//! use worlds_base::Budget;
//! use worlds_counter::gates::Gates;
//!
//! let mut gates = Gates::new(0);
//! let [a, b, c] = [(); 3].map(|()| gates.input());
//! let differ = gates.xor(a, b);
//! let formula = gates.or([differ, c]);
//! let budget = Budget::unlimited();
//! let (problem, _) = gates.encode(&[formula], &[], &budget)?;
//! assert_eq!(worlds_counter::count(&problem, &budget)?.value.to_string(), "6");
//! # Ok::<(), worlds_base::Stop>(())
//! ```

mod adder;
mod graph;
mod require;
mod sink;
mod tseitin;

pub use adder::Adder;
pub use graph::{Gate, Gates, Lits};
pub(crate) use sink::{ClauseAdder, ClauseSink};
pub(crate) use tseitin::Tseitin;

pub use crate::literal::{FALSE, TRUE};

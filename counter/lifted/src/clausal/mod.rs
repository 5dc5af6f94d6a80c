//! First-order knowledge compilation, for rules that relate three or more elements.
//!
//! A set of clauses is compiled into functions of the sizes of its domains, by the rules of
//! Forclift (Van den Broeck, Taghipour, Meert, Davis and De Raedt 2011). With domain recursion, a
//! function may call itself on smaller domains, as in Crane (Dilkas and Belle 2023). The rules are
//! applied only until cells and pair tables can count what is left.

mod cnf;
pub mod functions;
mod rules;
mod subsumption;
mod translate;

//! The Random Worlds language: from text to a checked [`Theory`], and what a theory means.

mod formula;
mod inequality;
mod theory;
mod traverse;

pub use formula::{
    Comparison, Const, Expr, Formula, Func, Pred, Proportion, Quantity, Relation, Symbol, Term,
    Tolerance, Var,
};
pub use inequality::{Count, Inequalities, Polynomial};
pub use theory::{Counts, OrderRelation, Signature, Statement, Theory, Tolerances, Vocabulary};

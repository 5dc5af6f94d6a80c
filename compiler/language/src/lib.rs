//! The Random Worlds language: from text to a checked [`Theory`], and what a theory means.

pub mod cursor;
mod display;
mod enumerate;
mod formula;
mod inequality;
mod kb;
pub mod limits;
mod parts;
mod restrict;
mod scope;
mod symbols;
pub mod syntax;
pub mod text;
mod theory;
mod traverse;
mod weights;
mod wfomc;
mod world;

pub use enumerate::enumerate;
pub use formula::{
    Comparison, Const, Expr, Formula, Func, Pred, Proportion, Quantity, Relation, Sort, Symbol,
    Term, Tolerance, Var,
};
pub use inequality::{Count, Inequalities, Polynomial};
pub use kb::KnowledgeBase;
pub use parts::independent_groups;
pub use restrict::Restriction;
pub use theory::{Counts, OrderRelation, Signature, Statement, Theory, Tolerances, Vocabulary};
pub use wfomc::Model;
pub use world::World;

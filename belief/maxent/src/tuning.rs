//! The tuning constants of the crate, each with its reason.

/// A longer conjunction is encoded as a tree of gates, which the compiler can take apart.
pub const MAX_GATE_INPUTS: usize = 32;
/// A class over at most this many predicates is identified by its truth table.
pub const TABLE_PREDICATES: usize = 10;

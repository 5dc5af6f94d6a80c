//! The constants that trade one cost against another. None of them can change an answer.
//!
//! Costs are in the steps of a [`Budget`](worlds_base::Budget), each about a nanosecond.

// Gates and their encoding

/// By default, a conjunction of at most this many inputs is spliced into any conjunction that reads
/// it. That saves a gate, and copying a longer one into all its readers would cost more.
pub const SPLICED_INPUTS: usize = 4;
/// A graph with fewer gates is copied without asking the operating system for the memory left.
pub const FEW_GATES: usize = 1 << 14;
/// A clause is distributed over a conjunction only while it is this short, since it is copied once
/// for each conjunct.
pub const DISTRIBUTED_LITERALS: usize = 6;
/// The cost of encoding one gate.
pub const STEPS_PER_ENCODED_GATE: u64 = 100;
/// The memory of the fourteen clauses of a full adder.
pub const BYTES_PER_ADDER: u64 = 300;

// The incremental SAT solver

/// The cost of an easy call, for each gate that it must propagate through.
pub const SAT_STEPS_PER_GATE: u64 = 50;
/// The cost of one conflict, with the propagation that leads to it.
pub const SAT_STEPS_PER_CONFLICT: u64 = 2000;

// Circuits

/// The gates that a pass evaluates between two looks at the budget, each of which reads the clock.
pub const GATES_PER_CHECK: usize = 1 << 8;

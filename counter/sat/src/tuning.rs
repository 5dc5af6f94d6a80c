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
/// The inputs of each link of a long XOR. A link takes `2^XOR_INPUTS` clauses and one variable.
pub const XOR_INPUTS: usize = 4;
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
/// Branches whose rounded weights differ by less than this fraction are compared exactly. It is far
/// above the rounding error of a product over the most variables that a file may have.
pub const NEAR_TIE: f64 = 1e-6;
/// With at most this many weighted variables, the most probable model is sought among their
/// assignments alone, which takes at worst one SAT call for each.
pub const FEW_WEIGHTS: usize = 10;

// Tree decompositions

/// The sizes up to which a constraint may be a clique of the graph. The first is taken whose
/// cliques have about [`CLIQUE_EDGES`] edges beyond the size of the problem, or else the last.
pub const CLIQUE_SIZES: [usize; 3] = [256, 64, 16];
pub const CLIQUE_EDGES: usize = 1_000_000;
/// A graph with fewer edges gets one try, since its search is quick along any order.
pub const FEW_EDGES: usize = 50;
/// The steps that greedy elimination may take: the first, or the second for each edge if that is
/// more. A graph that needs more is too wide for the order to matter much.
pub const GREEDY_STEPS: u64 = 100_000_000;
pub const GREEDY_STEPS_PER_EDGE: u64 = 300;
/// Nested dissection orders a part of at most this many vertices by minimum degree.
pub const DISSECTION_LEAF: u32 = 32;
/// The cost of one edge, and of one vertex, at one level of nested dissection.
pub const STEPS_PER_DISSECTED_EDGE: usize = 150;
pub const STEPS_PER_DISSECTED_VERTEX: usize = 1000;

// Long constraints

/// Fewer interchangeable variables are left to the cache, which counts them in quadratic time but
/// needs no weights.
pub const INTERCHANGEABLE: usize = 100;

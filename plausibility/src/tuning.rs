//! The constants that steer the searches of entailment. None of them changes an answer that is given.
//!
//! Some are lower in tests. The tests compare with enumeration, so their bases are small, and would
//! otherwise never reach the code for large ones.

/// The rounds of a refinement that each rule out one set of worlds, before patches are looked for.
/// A patch costs many calls of the solver, and most refinements end within a few rounds.
pub const ROUNDS_BEFORE_PATCHES: usize = if cfg!(test) { 0 } else { 8 };

/// The number of neighbours among which a conditional is first tested for tolerance. It then doubles.
pub const FIRST_NEIGHBOURHOOD: usize = if cfg!(test) { 1 } else { 8 };

/// A neighbourhood holds at most one in so many of the base's conditionals. Past that, building a
/// solver for it costs as much as one call of the solver for the whole base.
pub const NEIGHBOURHOOD_SHARE: usize = if cfg!(test) { 2 } else { 32 };

/// The nodes that c-inference spends on one falsifying world before it tries the others, one of
/// which may give a counterexample at once. The allowance then doubles in each round.
pub const FIRST_NODE_ALLOWANCE: u64 = if cfg!(test) { 2 } else { 30 };

/// The nodes after which c-inference replaces its shared solver. That solver holds no nogood, and
/// the clauses that it learns from its many easy calls slow it down more than they prune.
pub const NODES_PER_SOLVER: u64 = if cfg!(test) { 3 } else { 32 };

/// The highest lower bound on a rank that maximum entropy tries to prove. Such bounds rise by one
/// for each call of MaxSAT, while ranks can grow exponentially with the number of layers.
pub const MAX_RANK_FLOOR: u64 = 64;

/// Maximum entropy gives one part in so many of its steps to bounding the impacts, which decides
/// most queries.
pub const IMPACTS_SHARE: u64 = 4;

/// It gives one part in so many to c-inference, which is quick when it decides anything.
pub const C_INFERENCE_SHARE: u64 = 16;

/// It gives one part in so many to solving for the distribution, which is the last resort.
pub const DISTRIBUTION_SHARE: u64 = 2;

/// The most pairs of worlds that an explanation shows. Each takes several lines.
pub const MOST_PAIRS: usize = 2;

/// The most events that one node of a Hasse diagram lists, so that the node stays small.
pub const MOST_LISTED: usize = 4;

/// The most sentences of a space at a given size. Each doubles its worlds, of which there may be 64.
pub const MAX_SENTENCES: usize = 6;

/// The most sentences of a space in the limit. Each doubles its worlds, and limits cost more than
/// counts.
pub const MAX_SENTENCES_IN_LIMIT: usize = 4;

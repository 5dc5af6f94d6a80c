//! The limits on files, and the constants that trade one cost against another. None changes a count.
//!
//! Costs are in the steps of a [`Budget`](worlds_base::Budget), each about a nanosecond.

use std::ops::RangeInclusive;
use std::time::Duration;

// Files

/// The most variables that a file may have.
pub const MAX_VARIABLES: usize = 20_000_000;
/// The most digits in a coefficient or a bound of an OPB file.
pub const MAX_DIGITS: usize = 1000;
/// The bytes that are read between two looks at the budget, each of which reads the clock.
pub const BYTES_PER_CHECK: usize = 1 << 16;

// Gates and their encoding

/// The most literals whose at-most-one constraint is written pair by pair, without new variables.
pub const PAIRWISE_LITERALS: usize = 16;
/// The most inputs of one totalizer, whose clauses grow with their square.
pub const TOTALIZER_INPUTS: usize = 2000;
/// The most nodes of the decision diagram of one inequality. A larger one gives way to an adder.
pub const DIAGRAM_NODES: usize = 1 << 21;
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

/// A smaller chance that a variable is left free is taken for rounding error, so that a variable
/// with only one possible value has a marginal of exactly 0 or 1.
pub const ROUNDING: f64 = 1e-13;
/// How many literals of a branch are searched for its decision before the slower test is used.
pub const DECISION_LITERALS: usize = 32;
/// The gates that a pass evaluates between two looks at the budget, each of which reads the clock.
pub const GATES_PER_CHECK: usize = 1 << 8;
/// Branches whose rounded weights differ by less than this fraction are compared exactly. It is far
/// above the rounding error of a product over the most variables that a file may have.
pub const NEAR_TIE: f64 = 1e-6;

// The most probable model

/// With at most this many weighted variables, the most probable model is sought among their
/// assignments alone, which takes at worst one SAT call for each.
pub const FEW_WEIGHTS: usize = 10;
/// The first turn of each method, in which either settles a small problem.
pub const BEST_FIRST_TURN: u64 = 20_000_000;
/// What each literal of the problem adds to that turn, so that an easy problem needs no second one.
pub const BEST_STEPS_PER_LITERAL: u64 = 3000;
/// How many times longer each turn is than the last. The compiler starts afresh in each, so slower
/// growth would repeat more of its work.
pub const BEST_TURN_GROWTH: u64 = 4;
/// What core-guided search charges for a conflict or a call, on a small problem.
pub const STEPS_PER_CORE_CONFLICT: u64 = 12_000;
/// So many literals of the clauses add a step to that, since propagation grows with them.
pub const LITERALS_PER_CORE_STEP: u64 = 4;
/// The cost of assuming one soft literal in a SAT call, with what it propagates.
pub const STEPS_PER_ASSUMPTION: u64 = 100;
/// The cost of dividing one short rational by another, for each word. Long ones add the square.
pub const STEPS_PER_COST_WORD: u64 = 500;

// Tree decompositions

/// A long thin subtree of bags is cut in the middle again, or its search would be quadratic. It is
/// left whole while it has at most this many bags for each assignment to its top bag.
pub const OPEN_RUN: f64 = 200.0;
/// The same, for a subtree that already lies between two cuts. The first cut makes the search carry
/// the assignments of two bags, and later cuts add nothing to that.
pub const FENCED_RUN: f64 = 12.0;
/// A decomposition is loose if this many of its widest bag would hold all the variables. It then
/// saves a search less than a free choice of variables does.
pub const LOOSE_BAGS: f64 = 2.5;
/// The sizes up to which a constraint may be a clique of the graph. The first is taken whose
/// cliques have about [`CLIQUE_EDGES`] edges beyond the size of the problem, or else the last.
pub const CLIQUE_SIZES: [usize; 3] = [256, 64, 16];
pub const CLIQUE_EDGES: usize = 1_000_000;
/// A graph with fewer edges gets one try, since its search is quick along any order.
pub const FEW_EDGES: usize = 50;
/// The most orders that one attempt tries. More seldom find a better one, and a small graph would
/// spend as long on them as on its search.
pub const MAX_TRIES: usize = 32;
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

/// A longer clause is very long: walking it once for each of its literals outweighs the search.
pub const LONG_CLAUSE: usize = 1000;
/// The cost of such a walk for each literal.
pub const STEPS_PER_WALKED_LITERAL: u64 = 40;
/// The cost of an easy search for each literal.
pub const STEPS_PER_SEARCHED_LITERAL: u64 = 5000;
/// The highest bound of an inequality that becomes a tree of counts in unary.
pub const NARROWED_BOUND: i64 = 8;
/// About the inputs of each node of that tree. It has at least twice as many as the bound.
pub const NARROWED_FAN_IN: usize = 8;
/// The most literals, and the most children, of a gate that conjoining a clause builds again and
/// again.
pub const CONJOINED_FAN_IN: usize = 4;
/// A longer inequality that shares no variable with another constraint is compiled as a BDD.
pub const ISOLATED_TERMS: usize = 100;
/// Fewer interchangeable variables are left to the cache, which counts them in quadratic time but
/// needs no weights.
pub const INTERCHANGEABLE: usize = 100;

// The portfolio

/// The steps of search in the first round, which runs on one thread. An easy problem ends in it.
pub const FIRST_ROUND: u64 = 1_000_000;
/// In longer rounds all threads share one search. In shorter ones that would not pay for its start,
/// so each thread takes a search of its own.
pub const TEAM_ROUND: u64 = 60_000_000;
/// By this round lucky orders have had their chance, and a narrow decomposition is the safer bet.
pub const LONG_ROUND: u64 = 250_000_000;
/// The highest cost of a decomposition that counts as narrow. It is a width of about 40.
pub const NARROW_COST: f64 = 24.0;
/// At the same pace, the favourite gets this many times the steps of another search, since it wins far
/// more often. It is the search along a decomposition of the primal graph, or the dynamic one if that
/// decomposition is loose.
pub const FAVOURITE_PRIOR: f64 = 8.0;
/// What a search along a loose decomposition gets instead.
pub const LOOSE_PRIOR: f64 = 1.5;
/// What one along a narrow decomposition gets in long rounds.
pub const NARROW_PRIOR: f64 = 25.0;
/// However slow its pace, a search gets one part in this many of a round, or half that of a long one.
pub const LEAST_SHARE: u64 = 96;
/// A decomposition of at most this width is all but sure to win, so its first turn is long enough
/// to finish.
pub const THIN_WIDTH: u32 = 8;
/// The steps of that first turn, for each case that the cost of the decomposition counts.
pub const THIN_STEPS: f64 = 30_000.0;
/// A new decomposition gets a search only if its cost, a logarithm, is lower by this much.
pub const BETTER_COST: f64 = 0.4;
/// The most steps that one round spends on looking for a better decomposition.
pub const MAX_IMPROVING: u64 = 1 << 28;
/// How many searches of older versions of the problem carry on when preprocessing gives a new one.
pub const OUTDATED_SEARCHES: usize = 2;
/// The pace of a search is measured over this many of its latest turns.
pub const PROGRESS_TURNS: usize = 3;
/// How many more times its work is taken to double, for a search that has yet to finish a branch.
pub const UNKNOWN_DOUBLINGS: f64 = 16.0;
/// A smaller margin below the memory cap would be crossed between two looks at the budget.
pub const LEAST_HEADROOM: u64 = 1 << 18;
/// A reduced problem is worth new searches if its variables, its literals or its independent
/// support fall below this percentage of what they were.
pub const WORTHWHILE_PERCENT: usize = 93;
/// A few fruitless turns of preprocessing often come before a large reduction. Each one after this
/// many halves its share of the steps.
pub const FRUITLESS_TURNS: u32 = 3;
/// In a round of more steps than this for each literal, preprocessing has found nearly all that it
/// will, and its share is halved at least so many times.
pub const LATE_STEPS_PER_LITERAL: u64 = 30_000;
pub const LATE_HALVINGS: u32 = 2;
/// A problem with this many variables and literals is cut into batches of components, since
/// rereading all of it in every round would cost more than counting it.
pub const BATCHED_SIZE: usize = 400_000;
/// The size of a batch, which ends in the first round and stays in the processor's cache.
pub const BATCH_SIZE: usize = 1000;
/// How many batches each thread compiles before their circuits are merged and freed.
pub const BATCHES_PER_WAVE: usize = 256;
/// Less memory than this is not reserved, since a reservation asks the operating system.
pub const NEGLIGIBLE_BYTES: usize = 1 << 20;
/// With more clauses than this for each variable, repeated ones are removed by hashing, since
/// subsumption would give up.
pub const DENSE_CLAUSES: usize = 16;

// Sweeps

/// The most words of a residue. With more constraints open at once, states would seldom meet.
pub const RESIDUE_WORDS: usize = 32;
/// The cost of finding the two states that follow one, apart from the work on their residues.
pub const STEPS_PER_STATE: usize = 25;
/// A state of a compilation costs this much more, so that a sweep does not win with a circuit many
/// times as large as a search would soon have found.
pub const STEPS_PER_SWEPT_GATE: usize = 150;
/// A sweep is taken to have this many more layers left than it has. Otherwise one over few variables,
/// whose layers keep growing, would always seem close to its end.
pub const GROWTH_LAYERS: usize = 32;
/// Sweeps start in a round that is this many times as long as their start.
pub const SWEEP_SETUPS: u64 = 8;
/// A sweep that promises to end within this many times the steps of a round may take as many.
pub const SWEEP_SHARE: u64 = 2;

// The counting search

/// A component this small costs less to count by its truth table than to look up.
pub const UNCACHED_VARIABLES: u32 = 6;
/// After this many dead ends in a row the SAT solver takes over, since it can restart and backjump.
/// The problems of the tests are too small to have long runs of them.
pub const MAX_DEAD_ENDS: u32 = if cfg!(test) { 4 } else { 32 };
/// In the branching score, taking part in the latest conflict is worth this many occurrences.
pub const ACTIVITY_WEIGHT: f32 = 10.0;
/// With more decisions than this for each conflict, that worth falls in proportion.
pub const ACTIVITY_DECISIONS: f32 = 10.0;
/// A longer clause is wide: listing its variables as each other's neighbours would take quadratic
/// space.
pub const NARROW_CLAUSE: usize = 48;
/// The most literals that pruning compares for one variable, whose pairs of clauses may be
/// quadratically many.
pub const MAX_COMPARED: u64 = 1 << 20;
/// The flat charge for trying to prune a variable covers this many comparisons.
pub const PREPAID_COMPARISONS: u64 = 1000;
/// Looking a literal up in a long clause costs about as many comparisons as this.
pub const PROBE_COMPARISONS: usize = 32;
/// The cache has this many locks, so that threads seldom wait for one.
pub const CACHE_SHARDS: usize = 64;
/// A full shard keeps this percentage of its memory. Keeping more would mean sorting it more often.
pub const KEPT_CACHE_PERCENT: usize = 70;
/// What the cache takes a component to have cost, apart from its own search.
pub const STEPS_PER_COMPONENT: u64 = 500;
/// The work that a thread does between two looks at the board of offered branches.
pub const STEPS_BETWEEN_OFFERS: u64 = 15_000;
/// A thread with nothing to do yields this many times before it starts to sleep.
pub const IDLE_SPINS: u32 = 200;
/// How long it then sleeps between two looks.
pub const IDLE_SLEEP: Duration = Duration::from_micros(50);
/// While some worker has no thread to run on, one that waits for a branch takes it back after this
/// many looks.
pub const WAITING_LOOKS: u32 = 1000;
/// The most terms, in all, of the powers of `1 + x^k` that a thread keeps for reuse.
pub const REMEMBERED_TERMS: usize = 1 << 18;
/// A product of polynomials is gathered in an array only if that needs at most this many slots.
pub const DENSE_SLOTS: u64 = 1 << 22;

// Small components

/// The most variables that are counted by one truth table, which then has 64 words.
pub const TABLE_VARIABLES: u32 = 12;
/// In the choice of a variable, a binary clause counts as this many more clauses.
pub const BINARY_BONUS: u32 = 2;
/// The cost of a branch of a packed component with weights, beyond that of one without. A piece
/// that is found in its cache costs half as much.
pub const STEPS_PER_WEIGHED_BRANCH: u64 = 60;
/// A packed count is given up after these steps, since it cannot be paused.
pub const PACKED_STEPS: u64 = 2_000_000;
/// A component whose search took more steps gets no trial in packed form, since the cost of the
/// search's own decisions is then negligible.
pub const TRIAL_STEPS: u64 = 500_000;
/// So many steps of packed counting lower its threshold by one variable.
pub const SINKING_STEPS: f32 = 2e7;
/// The most variables by which one trial moves the threshold for packed counting.
pub const TRIAL_GAIN: f32 = 2.0;
/// The next trial waits for this many times the steps of one that was won, and of one that was lost.
pub const TRIAL_PAUSES: (u64, u64) = (8, 50);

// Clause learning

/// Restarts come after this many conflicts, times the Luby sequence.
pub const RESTART_UNIT: u64 = 64;
/// Each conflict multiplies all activities by this, as in MiniSat.
pub const ACTIVITY_DECAY: f32 = 0.95;
/// How deep the minimisation of a learned clause follows reasons. It bounds a recursion.
pub const MINIMISATION_DEPTH: usize = 30;
/// The worse half of the learned clauses is first forgotten when there are this many.
pub const LEARNED_LIMIT: usize = 2000;
/// That limit then rises by this much each time, so that a long proof still fits.
pub const LEARNED_LIMIT_STEP: usize = 100;

// Preprocessing

/// A tier of techniques is repeated while it leaves less than this percentage of the variables, or
/// of the literals.
pub const REPEAT_PERCENT: (usize, usize) = (97, 90);
/// A technique that has spent this many steps for each literal gives way to the next, and is
/// resumed later.
pub const TECHNIQUE_STEPS: u64 = 10_000;
/// A longer clause is left alone by the techniques that would rewrite it once for each of its
/// literals.
pub const HUGE_CLAUSE: usize = 500;
/// A longer clause is rewritten once for all pending units, and not once for each.
pub const EAGER_CLAUSE: usize = 16;
/// A clause is not tried as a subsumer if each of its variables has more occurrences than this.
pub const SUBSUMER_OCCURRENCES: usize = 1000;
/// The most pairs of clauses that are resolved to eliminate one variable.
pub const RESOLVED_PAIRS: usize = 2500;
/// No resolvent is longer than this, unless a clause that it comes from is. Long clauses propagate
/// little.
pub const LONGEST_RESOLVENT: usize = 12;
/// Resolvents of this length never harm the search, even if they add literals.
pub const SHORT_RESOLVENT: usize = 4;
/// The most decisions of one search for the definition of a variable.
pub const GATE_BRANCHES: u32 = 200;
/// A variable in more clauses than this is not tried as a private input of a gate.
pub const PRIVATE_DEGREE: usize = 8;
/// After this many conflicts, repairing the known model gives way to the solver's own search.
pub const MAX_REPAIRS: u64 = 20;

// Bucket elimination

/// The cost of one call on diagrams whose result is not remembered.
pub const STEPS_PER_DIAGRAM_NODE: u64 = 60;
/// Such a call waits for main memory, and costs as much again, for every so many nodes, up to the
/// second number of times as much in all.
pub const CACHED_DIAGRAM_NODES: usize = 500_000;
pub const DIAGRAM_SLOWDOWN: usize = 4;
/// The table of results starts with this many slots, and memory is looked at after as many calls.
pub const LEAST_DIAGRAM_NODES: usize = 1 << 12;
/// The most variables of a diagram, which bounds a recursion.
pub const DIAGRAM_DEPTH: usize = 1000;
/// Diagrams are sifted only while they have so many nodes. A poor order shows early, and sifting
/// costs many times what building does.
pub const SIFTED_NODES: RangeInclusive<usize> = 1000..=200_000;
/// After a sifting that gained little, the next waits until the diagrams are this many times as large.
pub const SIFTING_PAUSE: usize = 16;
/// How many variables one sifting moves.
pub const SIFTED_VARIABLES: usize = 30;
/// A variable goes no further once the diagrams have grown to this percentage of their least size.
pub const SIFTING_GROWTH_PERCENT: usize = 120;
/// Elimination is tried if the support, or else the projection, is less than this percentage of the
/// variables.
pub const DIAGRAM_SUPPORT_PERCENT: usize = 80;
/// With more weighted variables, nearly every leaf of a diagram has a value of its own.
pub const DIAGRAM_WEIGHTS: usize = 64;
/// It is not tried on a wider decomposition, nor on one with fewer variables than this many bags hold.
pub const DIAGRAM_WIDTH: u32 = 48;
pub const DIAGRAM_BAGS: f64 = 4.0;
/// The searches get this many times its steps.
pub const BUCKET_SHARE: u64 = 2;

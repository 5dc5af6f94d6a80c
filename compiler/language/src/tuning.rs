//! The constants of this crate. Most bound what is accepted, and other crates may rely on those.

/// How deep brackets, quantifiers, proportions and terms may nest. It bounds every recursion over
/// a formula.
pub(crate) const MAX_NESTING: usize = 200;
/// Enough stack, in bytes, for a thread that recurses over formulas nested to that limit.
pub const STACK_BYTES: usize = 32 << 20;
/// The most arguments of a symbol, and the most variables of a quantifier or subscript. With more,
/// even two elements have more tuples than a machine word can number.
pub(crate) const MAX_ARITY: usize = 64;
/// The most elements of a sort. The product of two sizes is then well within a machine word.
pub const MAX_SIZE: usize = 100_000_000;

/// The most tokens in one file, which bounds the memory of its theory. Unit tests use a lower
/// limit, so that they can pass it quickly.
pub(crate) const MAX_TOKENS: usize = if cfg!(test) { 500_000 } else { 10_000_000 };
/// The most digits above or below the line of a number, as written or after arithmetic. Reducing
/// a fraction takes quadratic time.
pub(crate) const MAX_DIGITS: usize = 20_000;
/// The most proportions in one comparison. Each term of their sum has a factor for every condition.
pub(crate) const MAX_PROPORTIONS: usize = 1000;
/// The most terms of a comparison once its products are multiplied out.
pub(crate) const MAX_TERMS: usize = 10_000;
/// The most tokens that chains and intervals may repeat in one statement. They copy an operand, so
/// each level of nesting doubles the formula.
pub(crate) const MAX_REPEATED_TOKENS: usize = 1_000_000;
/// The most pairs of predicates that the `ExactlyOne` lists of a file keep apart, in all.
pub(crate) const MAX_EXCLUSIONS: usize = 1_000_000;
/// The largest magnitude of the weight w of a soft rule in an `.mln` file. It keeps e^w, as an exact
/// fraction, to a few thousand digits.
pub(crate) const MAX_SOFT_WEIGHT: f64 = 10_000.0;
/// The most members of a sort in Alchemy's dialect. Each has a name in memory.
pub(crate) const MAX_MEMBERS: usize = 1_000_000;
/// The most files that a network is read from, which bounds the recursion through `#include`.
pub(crate) const MAX_INCLUDES: usize = 100;
/// The most atoms with a `*` in one rule. Each doubles the number of rules that it stands for.
pub(crate) const MAX_STARS: usize = 10;
/// The most work on the clauses of one rule, whose number can grow exponentially.
pub(crate) const MAX_CLAUSE_STEPS: usize = 10_000;
/// The false atoms of a closed predicate are stated member by member where the evidence names at
/// least one member in this many. Members with the same facts are then seen to be interchangeable.
/// Otherwise one statement covers them all, and leaves the other members unnamed.
pub(crate) const SPELLED_OUT: usize = 8;
/// The most warnings of one kind about one file. Nobody reads more.
pub const MAX_WARNINGS: usize = 20;
/// Enumeration is refused past two to this power of worlds, which already take hours.
pub(crate) const MAX_BITS: f64 = 36.0;

/// The most names in a claim that is compared with others, to find interchangeable names. The claim
/// is copied once for each, and wide claims seldom come in symmetric sets.
pub(crate) const MAX_COMPARED_NAMES: usize = 16;
/// The most queries that the mean of one conditional proportion becomes. Each is a count of its own.
pub(crate) const MAX_CASES: usize = 100_000;
/// The same in the limit, where each query costs more.
pub(crate) const MAX_CASES_IN_THE_LIMIT: usize = 64;
/// The most symbols and atoms that expanding finite sorts may produce. No engine or method would
/// finish with more.
pub(crate) const MAX_EXPANSION: usize = 2_000_000;

/// The bits of a soft rule's weight e^w. It is raised to the number of the rule's groundings, and
/// nine digits have to survive that.
pub(crate) const WEIGHT_BITS: usize = 112;
/// The lengths of the names that are checked for misspelling. Shorter names are near each other by
/// design, and longer ones are not typed by hand.
pub(crate) const SUSPECT_LENGTHS: std::ops::Range<usize> = 4..64;
/// The steps that enumeration spends on one world, which is about what its evaluation costs.
pub(crate) const STEPS_PER_WORLD: u64 = 200;

//! The limits on what the readers accept. Everything downstream may rely on them.

/// How deep brackets, quantifiers, proportions and terms may nest.
pub(crate) const MAX_NESTING: usize = 200;
/// Enough stack, in bytes, for a thread that recurses over formulas nested to that limit.
pub const STACK_BYTES: usize = 32 << 20;
/// The most arguments of a symbol, and the most variables of a quantifier or subscript.
pub(crate) const MAX_ARITY: usize = 64;
/// The largest domain.
pub const MAX_SIZE: usize = 100_000_000;

/// The most tokens in one file.
pub(crate) const MAX_TOKENS: usize = if cfg!(test) { 500_000 } else { 10_000_000 };
/// The most digits above or below the line of a number, as written or after arithmetic.
pub(crate) const MAX_DIGITS: usize = 20_000;
/// The most proportions in one comparison.
pub(crate) const MAX_PROPORTIONS: usize = 1000;
/// The most terms of a comparison once its products are multiplied out.
pub(crate) const MAX_TERMS: usize = 10_000;
/// The most tokens that nested chains of comparisons may repeat in one statement.
pub(crate) const MAX_REPEATED_TOKENS: usize = 1_000_000;
/// The most pairs of predicates that the `ExactlyOne` lists of a file keep apart, in all.
pub(crate) const MAX_EXCLUSIONS: usize = 1_000_000;
/// The largest magnitude of the weight of a soft rule in an `.mln` file.
pub(crate) const MAX_SOFT_WEIGHT: f64 = 10_000.0;
/// The most warnings of one kind about one file.
pub const MAX_WARNINGS: usize = 20;

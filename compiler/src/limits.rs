//! The limits on what the readers accept. Everything downstream may rely on them.

/// How deep brackets, quantifiers, negations, proportions and terms may nest.
pub const MAX_NESTING: usize = 200;
/// Enough stack, in bytes, for a thread that recurses over formulas nested to that limit.
pub const STACK_BYTES: usize = 32 << 20;
/// The most arguments of a symbol, and the most variables of a quantifier or subscript.
pub const MAX_ARITY: usize = 64;
/// The most proportions in one comparison.
pub const MAX_PROPORTIONS: usize = 1000;
/// The most terms of a comparison once its products are multiplied out.
pub const MAX_TERMS: usize = 10_000;
/// The most tokens that nested chains of comparisons may repeat in one statement.
pub const MAX_REPEATED_TOKENS: usize = 1_000_000;
/// The most predicates in one `ExactlyOne` of a `.wfomcs` or `.mln` file.
pub const MAX_ALTERNATIVES: usize = 1000;
/// The largest magnitude of the weight of a soft rule in an `.mln` file.
pub const MAX_SOFT_WEIGHT: f64 = 10_000.0;
/// The largest domain.
pub const MAX_SIZE: usize = 100_000_000;

/// The error for passing [`MAX_NESTING`].
pub(crate) fn too_deep(span: worlds_base::Span) -> worlds_base::Diagnostic {
    span.error(format!("this is nested deeper than the limit of {MAX_NESTING}"))
        .help("name an inner part with a predicate of its own")
}

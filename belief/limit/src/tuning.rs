//! The constants that trade time for reach. Each method's share of the effort is in `methods`, and each
//! check's in `consistency::checks`. None of them can make an answer wrong.

/// How far outside proved bounds an answer may lie through rounding alone.
pub const ROUNDING: f64 = 1e-6;
/// The significant digits that survive the arithmetic on beliefs.
pub const DIGITS: usize = 13;
/// A query that spans many parts keeps this many lines of their explanations.
pub const MAX_EXPLANATION: usize = 12;
/// Irrelevant statements are listed up to this many, and otherwise only counted.
pub const MAX_IRRELEVANT: usize = 100;
/// The most statements of a clash that are quoted.
pub const MAX_QUOTED_STATEMENTS: usize = 30;
/// The share of the effort for making a clash minimal. The verdict does not depend on it.
pub const CLASH_SHARE: f64 = 0.2;
/// A part with more statements than this is tried for a blow-up before maximum entropy.
pub const LONG_PART: usize = 500;

/// The search for a sunflower.
pub mod sunflower {
    /// The sizes of petal that are always tried. Counting quantifiers add others.
    pub const PETALS: [usize; 5] = [1, 2, 3, 4, 6];
    /// Larger petals are beyond the SAT solver for most theories.
    pub const MAX_PETAL: usize = 32;
    /// The most elements of the core that have no name.
    pub const MAX_CORE: usize = 256;
    /// The most common kinds. The encoding grows as a power of this.
    pub const MAX_KINDS: usize = 16;
    /// More constants than this are taken to be different, which keeps their atoms small.
    pub const MAX_MERGED_NAMES: usize = 6;
    /// One choice of dimensions may take one part in so many of the search's steps, so that a hard
    /// one does not keep the others from being tried.
    pub const SHAPES_IN_BUDGET: u64 = 6;
    /// How often the search for weights starts afresh, for one choice of dimensions.
    pub const RESTARTS: usize = 3;
    /// The most signals that are wished for when a kind is replaced.
    pub const MAX_WISHES: usize = 48;
    /// After so many calls to the solver, a conflict among wishes drops all the later ones too.
    pub const MAX_SOLVES: usize = 48;
    /// The cost of encoding one tuple.
    pub const STEPS_PER_TUPLE: u64 = 1000;
    /// The most steps of one fit. A weight that tends to 0 needs one for each factor of e.
    pub const MAX_ITERATIONS: usize = 120;
    /// The logarithm of the largest ratio between two weights.
    pub const MAX_SPREAD: f64 = 50.0;
    /// A statistic is met if it is this close, relative to its number.
    pub const ACCURACY: f64 = 1e-13;
    /// A strict inequality must hold by this much, relative to its number.
    pub const MARGIN: f64 = 1e-7;
    /// A number with a longer numerator could differ from another by less than [`ACCURACY`].
    pub const MAX_BITS: usize = 30;
}

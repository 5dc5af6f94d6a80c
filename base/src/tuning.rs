//! The constants that trade one cost against another, and the limits on input, with their reasons.

/// How often a budget with a cap on memory asks the system how much is in use. A reading takes some
/// microseconds, and little can be allocated between two of them.
pub const MILLIS_BETWEEN_MEMORY_READINGS: u64 = 2;

/// The steps that a meter gathers before it reads the clock: some tens of microseconds of work.
pub const METER_BATCH: u64 = 50_000;

/// The default cap, as a share of the physical memory. The rest is left to other programs.
pub const DEFAULT_MEMORY_SHARE: f64 = 3.0 / 4.0;

/// The largest cap, as a share of the physical memory. It leaves time to stop before the system
/// kills the process.
pub const LARGEST_MEMORY_SHARE: f64 = 15.0 / 16.0;

/// Under a limit on the address space, threads' stacks get one part in so many, and malloc's arenas
/// another. Both reserve far more than they use, and would otherwise crowd out the heap.
pub const ADDRESS_SPACE_SHARE: u64 = 8;

/// The most bytes taken from a pipe or a compressed file, whose length is not known beforehand.
/// Unpacking this much takes seconds, and a refusal has to wait for that. The tests of the limit
/// would take as long, so they use a smaller one.
pub const MAX_STREAM: u64 = if cfg!(test) { 1 << 20 } else { 1 << 29 };

/// The bytes read between two checks of the budget: some milliseconds of unpacking.
pub const READ_CHUNK: u64 = 1 << 22;

/// The largest TOML file. Its parser takes up to 80 times as much memory.
pub const MAX_TOML_MEBIBYTES: usize = 16;

/// The largest power of ten in scientific notation. Numbers are exact, so each is written out.
pub const MAX_EXPONENT: usize = 10_000;

/// The most domain sizes in one list, so that a mistyped range is refused instead of expanded.
pub const MAX_SIZES: usize = 100_000;

/// The most threads that may be asked for, so that a mistyped number is refused instead of started.
pub const MAX_THREADS: usize = 1024;

/// The most bytes of a line that an error shows on each side of its place.
pub const EXCERPT: usize = 400;

/// The bytes between two places of a text whose line and column are remembered. Finding any other
/// place takes a walk of at most this length.
pub const MILESTONE_STRIDE: usize = 256;

/// The least square of a pivot in a Cholesky factor. A smaller one is rounding error.
pub const LEAST_PIVOT: f64 = 1e-15;

/// The largest square of an entry of a Cholesky factor. A positive definite matrix whose diagonal is
/// about 1 stays below it.
pub const LARGEST_FACTOR_ENTRY: f64 = 4.0;

//! The library's tuning constants, each with its reason.

use std::time::Duration;

/// How often a waiting caller looks at the budget. It is short enough to catch memory that is
/// growing fast, and long enough to cost nothing.
pub const TICK: Duration = Duration::from_millis(50);

/// How long work has to notice that its time is up before it is abandoned. Work that notices hands
/// back more of what it found, and a stop should still take well under a second.
pub const GRACE: Duration = Duration::from_millis(500);

/// The most threads that are started for each core. More only spin against each other.
pub const THREADS_PER_CORE: usize = 8;

/// The most idle pools that are kept for later calls. It covers a host that calls from several
/// threads at once, without holding many stacks for ever.
pub const IDLE_POOLS: usize = 8;

/// The work that entailment by maximum entropy gets, when it is the only system and no time is
/// given. It is the default of a limit, which is what this system takes.
pub const MAXENT_EFFORT_ALONE: Duration = Duration::from_secs(10);

/// The same beside other systems, whose answers should not wait long for it.
pub const MAXENT_EFFORT_BESIDE: Duration = Duration::from_secs(2);

/// The work that a check spends on looking for classes that vanish. Most files need a hundredth of it.
pub const CHECK_EFFORT: Duration = Duration::from_millis(300);

/// A plot spaces the sizes by their logarithms once the largest is this many times the smallest,
/// since the small sizes would otherwise be crowded together.
pub const LOG_SCALE_RATIO: f64 = 40.0;

/// How close to its candidate a conditional proportion is shown to lie. The interval is then
/// narrower than the four decimals that a proved value promises, and far wider than the error of the
/// optimiser that has to decide it.
pub const CONCENTRATION_MARGIN: f64 = 2e-5;

/// The least belief that a proportion is near its candidate, for that to be reported as the mean. It
/// admits an extrapolated belief of 1, whose interval then widens that of the mean.
pub const LEAST_CONCENTRATION: f64 = 0.98;

/// A sum that is smaller than this, relative to its terms, is taken for the rounding error of terms
/// that cancel.
pub const CANCELLED: f64 = 1e-14;

/// The most bits of the constant factor of a network that is kept among its weights. It takes under
/// a second to write so many.
pub const MOST_FACTOR_BITS: f64 = 4e6;

/// The most steps spent on finding the rule that the evidence contradicts.
pub const BLAME_STEPS: u64 = 2_000_000_000;

/// A narrower interval is not drawn, since it is far less than a pixel.
pub const SHORTEST_BAR: f64 = 1e-4;

/// The most panels in one plot. An open query can have thousands of rows, which nobody could read.
pub const MOST_PANELS: usize = 64;

/// The steps that one look at a tuple of a data set is charged. It is about a hash lookup.
pub const STEPS_PER_TUPLE: u64 = 30;

/// The most case splits in the plan of one measurement. Each doubles part of the plan, so past this
/// number the remaining variables range over their whole sorts.
pub const MOST_CASE_SPLITS: usize = 64;

/// The share of its time after which an estimate stops sampling. The rest is for handing it over.
pub const ESTIMATING_SHARE: f64 = 0.94;

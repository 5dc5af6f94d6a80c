//! The constants of the engine. Work is measured in steps, and a step is about a nanosecond.

use std::ops::Range;
use std::time::Duration;

// Compiling.

/// A Boolean formula with more different atoms than this is split, since its expansion is exponential.
pub const MOST_LEAVES: usize = 10;
/// So is one whose count is a sum of more cubes than this, each of which every flip would try.
pub const MOST_CUBES: usize = 32;
/// The delta queries of a cube are exponential in how often it mentions one table.
pub const MOST_OCCURRENCES: usize = 10;
/// A count that could take longer than this from nothing would leave no time for sampling.
pub const MOST_JOIN_STEPS: f64 = 5e10;

// The cost of each operation.

pub const READ_STEPS: u64 = 5;
pub const FLIP_STEPS: u64 = 20;
pub const QUICK_FLIP_STEPS: u64 = 8;
pub const TEST_STEPS: u64 = 20;
pub const MOVE_STEPS: u64 = 30;
/// Drawing and weighing one link of an element that imitates another.
pub const LINK_STEPS: u64 = 120;
/// Trying one atom, with all that follows from it.
pub const SWEEP_STEPS: f64 = 100.0;
/// The work between two looks at the budget.
pub const CHECK_STEPS: u64 = 500_000;

// The energy.

/// Distances are whole multiples of one over this, so that their sums never drift.
pub const RESOLUTION: i64 = 64;
/// A near miss counts as this many tuples. Otherwise only a price that froze all else would exclude it.
pub const LEAST_DISTANCE: f64 = 0.5;
/// Distances are capped so that their sums cannot overflow.
pub const MOST_DISTANCE: f64 = 1e11;
/// The least price of an atom that goes the wrong way, and the greatest of a tuple.
pub const PRICES: Range<f64> = 0.02..1e6;
/// The first price of an atom in a run that anneals, and in one that should keep to its start.
pub const SOFT: f64 = 0.02;
pub const FIRM: f64 = 8.0;
/// The first price in a run that has lost its way, and now grows a world from nothing.
pub const RIGID: f64 = 1000.0;
/// Its first friction, at which a move that mends nothing is made once in 20,000 tries.
pub const FRICTION: f64 = 10.0;
/// While the named elements are mended, each broken tuple costs 10, so that one is seldom added.
pub const MENDING_PRICE: f64 = 10.0 / RESOLUTION as f64;
/// The most flips of that mending, which take some tens of milliseconds.
pub const MOST_MENDING_FLIPS: usize = 200_000;
/// A statistic is broken for at most this share of the time. The wider it ranges, the more often a
/// whole row can be drawn again.
pub const LOOSEST_STATISTIC: f64 = 0.7;
/// All the statistics hold together for about this share. A world outlasts many turns, so little is lost.
pub const STATISTICS_HOLD: f64 = 0.05;
/// The other constraints together are broken for about this share.
pub const LOOSEST_RULES: f64 = 0.5;
/// The least and greatest change in the logarithm of a price, for a unit of error in the log odds.
pub const GAINS: Range<f64> = 0.02..0.12;
/// A price is high enough while the distance shrinks to less than this share in each batch.
pub const MENDING: f64 = 0.85;
/// A constraint that has not held for this many batches was priced too low.
pub const LOST_BATCHES: i32 = 5;

// The moves.

/// A move that would touch more atoms than this is hardly ever accepted.
pub const MOST_ATOMS_IN_A_MOVE: usize = 2_000;
/// A sweep covers at most this many words, so that it ends within milliseconds.
pub const MOST_SWEPT_WORDS: usize = 2_000;
/// One that has change statistics can afford more.
pub const MOST_QUICK_WORDS: usize = 16_000;
/// The most names that are drawn again at once.
pub const MOST_RENAMED: usize = 6;
/// A name is seldom drawn again if its statements take more steps than this to count.
pub const MOST_RENAMING_STEPS: f64 = 100.0;
/// An imitator invents links as if its model had this many more, so that any row has a way back.
pub const INVENTION: f64 = 0.4;
/// A Gibbs scan never takes a step that is less likely than this, so a hopeless way back ends early.
pub const LEAST_GIBBS_CHANCE: f64 = 1e-3;
/// The chance that a twin starts with no links. Only then can it leave a large class of a partition for
/// one of its own. Elsewhere such a start mostly fails, so it is kept rare.
pub const ISOLATION: f64 = 0.1;

/// The greatest Hamming distance of an element's neighbours, given the least. The factor takes in all
/// of its kind despite their noise, and the term leaves a choice to one that has an exact twin.
pub fn neighbourhood(least: u32) -> u32 {
    2 * least + 2
}

/// The chance that a sharing move draws its values at random instead of copying another element's.
/// It gives a way back to values that no other element has.
pub const NOVELTY: f64 = 0.2;
/// One move is repeated for this long, to spread the cost of choosing it and of watching the chain.
pub const TURN_STEPS: f64 = 1_000.0;
/// A move that is never accepted keeps this much of its claim, since its rare successes may matter most.
pub const LEAST_SHARE: f64 = 0.15;
/// And one keeps this much where quick sweeps are nearly always accepted, since a slow mode may hide there.
pub const LEAST_NEED: f64 = 0.06;

// Tempering.

/// A state takes about the square of the bits of a world to cross a ladder. Past this, none would.
pub const MOST_TEMPERED_BITS: f64 = 600.0;
pub const FIRST_RUNGS: usize = 6;
pub const MOST_RUNGS: usize = 40;
/// The scans that it takes to measure how often neighbours refuse to trade.
pub const SCANS_TO_SPACE: usize = 48;

// The runs.

/// Fewer runs would say too little about their own variance.
pub const FEWEST_RUNS: usize = 8;
/// Small worlds can afford more.
pub const TEMPERED_RUNS: usize = 16;
/// The work allowed for finding the peaks of the limit.
pub const PEAK_STEPS: u64 = 700_000_000;
/// The batches in which a world of a case is sought, from each of two starts. Fewer could miss a phase,
/// and risk a wrong interval. With more, a case that has no world would cost more than a warm-up.
pub const SCOUTING_BATCHES: usize = 40;
/// The most batches in which a chain follows one weight alone, and those in which it may then fall back.
/// They amount to two sweeps of the largest worlds, and are few because each such weight costs them.
pub const PULLING_BATCHES: usize = 10;
/// The least logarithm of that weight meanwhile, since several weak rules may hold one phase together.
pub const LEAST_PULL: f64 = 2.0;

/// The steps of a run's first batches. They are a few sweeps of a small world, so that annealing is
/// slow, and a part of one sweep of a large world, so that it ends.
pub fn shortest_batch(sweep: f64) -> f64 {
    (4.0 * sweep).clamp(50_000.0, 1.5e6 + sweep / 5.0)
}

/// A later batch is the run's age divided by this.
pub const BATCHES_IN_AGE: u64 = 40;
/// The share of its age that a run keeps. The rest is its warm-up.
pub const KEPT: f64 = 0.6;
/// A run with no prices and no ladder to tune keeps more, once its warm-up has had so many sweeps. What
/// is then left of its start fades faster than its noise does.
pub const KEPT_WHEN_WARM: f64 = 0.85;
pub const WARM_SWEEPS: f64 = 100.0;
/// Once it has kept this many batches, a run has the shape of its phase, and frees its stray elements.
pub const BATCHES_TO_LIBERATE: usize = 24;
/// It tries each element so many times, unless that would take longer than the run has lived.
pub const LIBERATING_TRIES: usize = 6;
/// A freed element must gain a factor of the size of its sort to this power. Up to a power of 1, the
/// kinds of element that have the most models would take over.
pub const LIBERATING_POWER: f64 = 1.5;
/// Until it has a world, a chain follows each batch with a search for the names' elements that is this
/// many times shorter. The search often cannot help, so most of the work stays with the chain.
pub const PLACINGS_IN_BATCH: u64 = 4;
/// After this many batches without coming nearer to a world, a run starts again.
pub const BATCHES_TO_RESTART: usize = 50;
/// An excursion from the worlds may last this many batches, in which the prices can answer it.
pub const EXCURSION_BATCHES: u64 = 4;
/// Nor may it take more turns than this, since its journal must be kept.
pub const LONGEST_EXCURSION: u64 = 100_000;
/// The share of the time that goes to looking at the queries.
pub const OBSERVING_SHARE: f64 = 0.2;
/// The most times that the names are drawn again in one world.
pub const MOST_LOOKS: f64 = 200.0;
/// Each round ends this much later than the last, which is the most work that a deadline can waste.
pub const ROUND_GROWTH: f64 = 1.08;
/// Sampling never stops early before this many of the shortest batches, in which prices settle.
pub const LEAST_BATCHES: f64 = 150.0;

// The verdict.

/// The width of the interval at which sampling stops, unless another is asked for.
pub const USUAL_WIDTH: f64 = 0.005;
/// The variance between runs may be this many times their noise. Mixed runs pass 999 times in 1,000.
pub const MOST_SPREAD: f64 = 5.0;
/// The variance of a feature between runs may be this share of that within them: an R-hat of 1.2.
pub const FEATURE_SPREAD: f64 = 0.44;
/// A drift counts when it is this many times the 99% margin of its own noise.
pub const MOST_DRIFT: f64 = 1.4;
/// Tempered runs do not stop early until this many states have come down each ladder.
pub const FEWEST_DESCENTS: f64 = 30.0;
/// With fewer sweeps than this among worlds, in all the runs together, there is no estimate.
pub const FEWEST_TRIALS: f64 = 60.0;
/// Sweeps are not quite independent trials, so no more than this many are believed.
pub const MOST_TRIALS: f64 = 20_000.0;
/// Runs that have not mixed give no number if covering them takes a wider interval than this.
pub const WIDEST_COVER: f64 = 0.15;
/// Nor do mixed runs past this width, since they have seen too little to show that they are mixed.
pub const WIDEST_INTERVAL: f64 = 0.3;

// Counting or sampling.

/// The time that an estimate takes at most, unless it is given another.
pub const USUAL_TIME: Duration = Duration::from_secs(10);
/// The share of the time that a lifted count in floating point may take. It is worth a good try, since
/// it cannot be wrong.
pub const LIFTED_SHARE: f64 = 0.3;
/// Skipping negligible terms can make such a count this many times faster than predicted.
pub const MOST_SKIPPING: f64 = 1e4;
/// The share for grounding, for planning and for exact arithmetic, which mostly end at once or never.
pub const GROUND_SHARE: f64 = 0.03;
/// A part that cannot be lifted is not grounded if its worlds have more bits than this.
pub const MOST_GROUND_BITS: f64 = 1_000.0;
/// However many parts there are, counting leaves the rest of the time to sampling.
pub const COUNTING_SHARE: f64 = 0.5;
/// The relative error of a count or a mean in floating point.
pub const ROUNDING: f64 = 1e-9;

/// What is added to the variance within runs, so that runs with no noise at all can be compared.
pub const LEAST_NOISE: f64 = 1e-20;

/// A smaller change between the halves of a run is rounding error, even if the runs have no noise.
pub const LEAST_DRIFT: f64 = 1e-9;

/// The least `p(1 - p)` by which Wilson's interval divides, so that it stays finite at 0 and 1.
pub const LEAST_VARIANCE: f64 = 1e-12;

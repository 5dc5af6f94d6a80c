//! The constants of extrapolation. Unlike those of the proving methods, some of these set how much
//! evidence is enough, so loosening one can make an estimate wrong.

/// The share of the effort for a first, short ladder.
pub const FIRST_SHARE: f64 = 0.01;
/// The share for the full ladder. The checks on regimes come on top of it.
pub const FULL_SHARE: f64 = 0.3;
/// The share at which counting is given up, whatever the cost model predicted.
pub const MAX_SHARE: f64 = 0.7;
/// The share for showing a trend, where no estimate can come of it.
pub const TREND_SHARE: f64 = 0.03;
/// The share for sampling a theory that cannot be lifted.
pub const SAMPLING_SHARE: f64 = 0.4;
/// The share of the effort of maximum entropy that may go to checking its hidden blocks.
pub const CHECKING_SHARE: f64 = 0.35;
/// The share for the curves of a picture.
pub const PICTURE_SHARE: f64 = 0.175;

/// The first ladder is enough if it reaches this size…
pub const LARGE: usize = 200;
/// …and gives intervals this narrow.
pub const NARROW: f64 = 0.004;
/// A wider interval is no answer.
pub const MAX_WIDTH: f64 = 0.1;
/// A smaller gap between two classes of sizes is not reported as an oscillation.
pub const MIN_OSCILLATION: f64 = 0.02;

/// The bottom of a ladder is at least this. Smaller sizes follow no asymptotic law.
pub const MIN_BASE: usize = 4;
/// The bottom of a ladder is at most this, which keeps its top where floating point has nine digits.
pub const MAX_BASE: usize = 10_000;
/// With no tolerance to shrink, the first ladder starts no higher than this unless it has to.
pub const FIRST_BASE: usize = 80;
/// A curve ends at this size, and at the second one if the theory has to be grounded.
pub const MAX_CURVE_SIZE: [usize; 2] = [1000, 64];
/// A trend lists this many sizes.
pub const TREND_POINTS: usize = 5;
/// A run of consecutive sizes is at least this long.
pub const MIN_RUN: usize = 16;
/// The most tolerances that are counted at, on one ladder. Coarser ones would add nothing.
pub const MAX_LEVELS: usize = 6;

/// The top of a ladder is at least this many times any number of elements that the theory singles
/// out, and a tolerance or a margin is worth at least this many elements there.
pub const WELL_PAST: f64 = 8.0;
/// The precision of the engines' floating point.
pub const ROUNDING: f64 = 1e-9;
/// When x halves, the steps of a settling sequence shrink to at most this share. For √x it is 0.71.
pub const MAX_RATIO: f64 = 0.8;
/// An interval reaches this many times the predicted sum of all the remaining steps, on both sides of
/// the estimate. For 1 / log N, the slowest law that counts follow, a factor of 1 would just suffice.
pub const SAFETY: f64 = 1.5;
/// A quantity that ought to halve, such as the unevenness of a run or a rise in the odds, is taken to
/// be fading if it shrinks to this share.
pub const FADING: f64 = 0.6;

/// A statistic binds if loosening it multiplies the worlds by this. One that does not bind, but whose
/// window is narrower than the spread of its proportion, multiplies them by at most 5.
pub const BINDING: f64 = 50.0;
/// A comparison is clear of its bound if at most this share of the worlds come near the bound.
pub const CLEAR: f64 = 1e-3;
/// A smaller rise in the logarithm of a probability is put down to rounding to whole elements.
pub const LEAST_GAIN: f64 = 0.01;

/// The sizes that are sampled. Each is about twice the last, and their remainders on division by 2,
/// 3 and 4 vary, so that a period shows as beliefs that do not settle.
pub const SAMPLED_SIZES: [usize; 4] = [17, 32, 63, TOP_SAMPLED_SIZE];
pub const TOP_SAMPLED_SIZE: usize = 130;
/// The sizes at which hidden blocks are checked. The chains usually mix there within two seconds.
pub const CHECKED_SIZES: [usize; 2] = [36, 72];
/// The width at which sampling stops, if it is only to show a trend, and if it may give a verdict.
pub const TREND_WIDTH: f64 = 0.03;
pub const VERDICT_WIDTH: f64 = 0.004;
/// Below this, an event could double from one sampled size to the next and stay within the noise.
pub const RARE: f64 = 0.05;
/// Beliefs at the sizes that are checked are often 0.05 from their limit, but seldom this far.
pub const FAR: f64 = 0.15;
/// A gap that shrinks to this share as the size doubles may be closing.
pub const NEARING: f64 = 0.9;

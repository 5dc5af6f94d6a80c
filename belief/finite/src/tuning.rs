//! The constants that steer the choice of an engine and the search for advice. None affects a
//! count.
//!
//! Work is measured in steps, and a step is about a nanosecond.

/// Up to this many elements under one symbol, grounding often beats even planning a lifted count.
pub const SMALL_SIZE: usize = 16;
/// Up to this size, grounding now and then beats a costly lifted count.
pub const MODERATE_SIZE: usize = 64;
/// The steps in the first turns of planning and of grounding. Each later turn is four times longer.
pub const FIRST_TURN: u64 = 2_000_000;

/// Before a lifted count, grounding gets its predicted steps divided by this. Grounding is less
/// likely to win at each larger size, so its share falls smoothly from a quarter to a sixty-fourth.
pub fn trial_divisor(n: usize) -> f64 {
    (n as f64 / 8.0).powi(2).clamp(4.0, 64.0)
}

/// At a small size, a part is sampled by grounding if its lifted plan should take more steps than this.
pub const SLOW_SAMPLER: f64 = 3e9;

/// A trial of grounding with fewer steps than this is not worth starting.
pub const LEAST_TRIAL: f64 = 5e6;
/// At larger sizes, grounding is tried only if the lifted count is refused, and for these steps.
/// They are few, since the refusal waits for them.
pub const LAST_TRIAL: u64 = 300_000_000;

/// Past this size, a part that cannot be lifted is first grounded at smaller sizes, to predict its cost.
pub const UNPROBED_SIZE: usize = 12;
/// The most steps for each of those sizes. A count that is then predicted to take days still gets as
/// many, since its size may have no world.
pub const PATIENCE: u64 = 500_000_000;
/// The most steps for each size that is counted only to tell which sizes are practical.
pub const PROBE_STEPS: u64 = 100_000_000;
/// A count is called practical if it takes about ten seconds.
pub const PRACTICAL_STEPS: f64 = 1e10;

/// The steps in the first turns of the engines and of a circuit, on a `.wfomcs` or `.mln` file. They
/// are enough for most lifted counts.
pub const FIRST_MODEL_TURN: u64 = 30_000_000;
/// The same, with evidence or many queries. Those make planning slow, and the circuit of a small network
/// takes only about this many.
pub const FIRST_EVIDENCE_TURN: u64 = 1_000_000;
/// Up to this many queries of a file with rational weights are counted exactly, one by one.
pub const FEW_QUERIES: usize = 8;
/// The counts behind the beliefs in such a file are exact only if its rows, times the bits of its
/// number of worlds, are at most this. Longer counts cost far more than the beliefs that they give.
pub const EXACT_ROW_BITS: f64 = 250_000.0;

/// The most steps spent on checking one piece of advice, so that it adds no noticeable wait.
pub const ADVICE_STEPS: u64 = 100_000_000;
/// The search for a fixed size gives up if there are more candidates than those steps could count.
pub const MOST_CANDIDATE_SIZES: usize = 20_000;
/// The statement to blame is found by leaving each out in turn, so only among at most this many.
pub const MOST_SUSPECTS: usize = 16;

/// The most settings that one grid may have, so that a mistyped grid is refused instead of started.
pub const MAX_SETTINGS: usize = 10_000;

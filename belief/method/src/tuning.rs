//! The limits on what is reported, each with its reason.

/// The least distance from an estimate to each end of its interval. An interval of zero width would
/// claim a proof.
pub const MIN_RADIUS: f64 = 1e-6;

/// The most runs of lines that are listed, so that a sentence stays short.
pub const MAX_RUNS: usize = 12;

/// The most characters of a formula that are quoted: about two lines of a terminal.
pub const MAX_QUOTED: usize = 200;

/// The most tolerances that the description of a path lists, so that it stays one sentence.
pub const MAX_LISTED: usize = 8;

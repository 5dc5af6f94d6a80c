//! How a limit is to be taken.

use std::time::Duration;

use dashu::rational::RBig;
use worlds_finite::Engine;
use worlds_language::Tolerance;

/// Which way to take the limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Each of the others in turn, for the queries that are still open.
    #[default]
    Auto,
    /// Direct inference alone.
    Direct,
    /// Maximum entropy alone.
    Maxent,
    /// Refutation of the query or of its denial, alone.
    Refutation,
    /// The symmetry of the names alone.
    Symmetry,
    /// The zero-one law alone.
    ZeroOne,
    /// Extrapolation alone.
    Extrapolate,
}

impl Method {
    /// Every choice.
    pub const ALL: [Method; 7] = [
        Method::Auto,
        Method::Direct,
        Method::Maxent,
        Method::Refutation,
        Method::Symmetry,
        Method::ZeroOne,
        Method::Extrapolate,
    ];

    /// The names by which a user may choose it. The last is the one that results report.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Method::Auto => &["auto"],
            Method::Direct => &["direct", "direct-inference"],
            Method::Maxent => &["maxent", "maximum-entropy"],
            Method::Refutation => &["refutation"],
            Method::Symmetry => &["symmetry"],
            Method::ZeroOne => &["zero-one", "zero-one-law"],
            Method::Extrapolate => &["extrapolate", "extrapolation"],
        }
    }

    /// What it does, in one line.
    pub fn summary(self) -> &'static str {
        match self {
            Method::Auto => "Each of the others in turn",
            Method::Direct => "Direct inference from a reference class",
            Method::Maxent => "The proportions of highest entropy",
            Method::Refutation => "A proof that the query, or its denial, has no large world",
            Method::Symmetry => "The symmetry of the names, as in a total order",
            Method::ZeroOne => "The zero-one law, for what a random structure satisfies",
            Method::Extrapolate => "An estimate from counts at finite sizes",
        }
    }
}

/// The choices that a limit depends on. The default takes every tolerance to 0.
#[derive(Clone, Debug)]
pub struct Options {
    /// Which way to take the limit.
    pub method: Method,
    /// Who counts the worlds, where counts are needed.
    pub engine: Engine,
    /// A fixed value for each [`Tolerance`]. One that is `None`, or past the end, goes to 0.
    pub tau: Vec<Option<RBig>>,
    /// About how long to work. It is turned into steps of work and never read from the clock,
    /// so a verdict does not depend on the machine's load.
    pub effort: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            method: Method::Auto,
            engine: Engine::Auto,
            tau: Vec::new(),
            effort: Duration::from_secs(10),
        }
    }
}

impl Options {
    /// The value that a comparison's tolerance keeps: 0 for an exact comparison, and `None` for a
    /// tolerance that goes to 0.
    pub fn fixed(&self, tolerance: Option<Tolerance>) -> Option<RBig> {
        tolerance.map_or(Some(RBig::ZERO), |tolerance| self.tau.get(tolerance.0)?.clone())
    }

    /// The value that a comparison's tolerance keeps or tends to.
    pub fn least(&self, tolerance: Option<Tolerance>) -> RBig {
        self.fixed(tolerance).unwrap_or(RBig::ZERO)
    }

    /// The effort, in the steps of [`Budget::with_steps`](worlds_base::Budget::with_steps).
    pub fn steps(&self) -> u64 {
        u64::try_from(self.effort.as_nanos()).unwrap_or(u64::MAX)
    }
}

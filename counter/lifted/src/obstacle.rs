//! Why a theory is outside the lifted class, and why a count inside it can still fail.

use std::fmt;

use smallvec::SmallVec;
use worlds_base::{Diagnostic, Error, Span, Stop, Stoppable};

/// What stands in the way of lifted counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A formula relates three or more elements through atoms that other tuples share, and neither
    /// a shared variable nor recursion on the domain takes it apart.
    Overlap,
    /// A proportion, or a count of tuples, is about one element, and other statements constrain its
    /// atoms: `forall x ||R(x, y)||_y ~= 0.5` with `R` symmetric.
    CoupledCounts,
    /// The constants can coincide in too many ways.
    ManyNames,
    /// A statement relates a constant to another, or to pairs of elements, and the domain is ordered.
    OrderedNames,
    /// A domain recursion would have too many states.
    ManyStates,
    /// Variables, atoms or sums would be nested too deeply.
    TooDeep,
    /// The sorts of a symbol or of a quantifier have too many tuples.
    ManyTuples,
    /// Compiling has used up the work that it is allowed.
    WorkLimit,
    /// The budget ran out while the theory was being compiled, so it may yet be liftable.
    Stopped(Stop),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Reason::Overlap => "it relates three or more elements through atoms that other tuples share",
            Reason::CoupledCounts => "it counts the tuples of one element, and their atoms are also tied to other elements or to a statistic",
            Reason::ManyNames => "it relates constants that can coincide in too many ways",
            Reason::OrderedNames => "it relates a constant to another, or to pairs of elements, in an ordered domain",
            Reason::ManyStates => "its counting quantifiers can be partly satisfied in too many ways",
Reason::TooDeep => "it ties too many variables or statistics together",
Reason::ManyTuples => "its sorts have more than 2^56 tuples",
Reason::WorkLimit => "it has too many cases or classes of elements",
            Reason::Stopped(stop) => return stop.fmt(f),
        })
    }
}

/// A reason, and the index of the statement or query to blame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub reason: Reason,
    pub origin: Option<usize>,
}

impl Reason {
    /// Whether the theory is too large for one way of compiling it, so that another might succeed.
    pub(crate) fn is_about_size(self) -> bool {
        matches!(
            self,
            Reason::ManyStates | Reason::TooDeep | Reason::ManyTuples | Reason::WorkLimit
        )
    }

    pub(crate) fn at(self, origin: usize) -> Fault {
        Fault { reason: self, origin: Some(origin) }
    }
}

impl From<Reason> for Fault {
    fn from(reason: Reason) -> Self {
        Fault { reason, origin: None }
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Reason::Stopped(stop).into()
    }
}

impl Stoppable for Fault {
    fn stop(&self) -> Option<Stop> {
        if let Reason::Stopped(stop) = self.reason { Some(stop) } else { None }
    }
}

/// What keeps a theory out of the lifted class.
#[derive(Clone, Debug)]
pub struct Obstacle {
    /// The cause. It displays as a clause about the statement.
    pub reason: Reason,
    /// The statement or query to blame, unless it is the knowledge base as a whole.
    pub span: Option<Span>,
}

impl Obstacle {
    /// `spans` are those of the statements that the fault's origin may be.
    pub(crate) fn new(fault: Fault, spans: &[Span]) -> Self {
        Obstacle { reason: fault.reason, span: fault.origin.and_then(|i| spans.get(i).cloned()) }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = if self.span.is_some() { "this statement" } else { "the knowledge base" };
        write!(f, "the lifted engine cannot count {subject}: {}", self.reason)
    }
}

impl std::error::Error for Obstacle {}

impl From<Obstacle> for Diagnostic {
    fn from(obstacle: Obstacle) -> Self {
        let mut diagnostic = Diagnostic::new(obstacle.to_string());
        if obstacle.reason == Reason::ManyNames {
            diagnostic =
                diagnostic.help("if they name different elements, list them after `distinct`");
        }
        diagnostic.span = obstacle.span;
        diagnostic.help("the ground engine counts any knowledge base, at small sizes")
    }
}

impl From<Obstacle> for Error {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle.reason {
            Reason::Stopped(stop) => Error::Stopped(stop),
            reason if reason.is_about_size() => Error::TooLarge(obstacle.into()),
            _ => Error::DoesNotApply(obstacle.into()),
        }
    }
}

impl From<Reason> for Error {
    fn from(reason: Reason) -> Self {
        Obstacle { reason, span: None }.into()
    }
}

/// Why the evaluation of a compiled theory has no value.
#[derive(Debug)]
pub(crate) enum Failure {
    Stopped(Stop),
    /// A number does not fit in the words that index the sums.
    Overflow,
    /// A recursive call is too deep. The outermost one catches this, and evaluates it first.
    Postponed(Box<(usize, SmallVec<[i64; 4]>)>),
    /// The count is predicted to need so many bytes, and only so many are left.
    Memory {
        needed: f64,
        left: u64,
    },
    /// The count is predicted to take so many seconds, which no deadline has allowed.
    Time(f64),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Failure::Stopped(stop)
    }
}

impl Failure {
    pub fn at(self, n: usize) -> Error {
        let not_started = |why| format!("the exact lifted count at N = {n} was not started: {why}");
        let (message, help) = match self {
            Failure::Stopped(stop) => return stop.into(),
            Failure::Postponed(_) => unreachable!("the outermost call catches it"),
            Failure::Memory { needed, left } => {
                let [needed, left] = [needed, left as f64].map(|bytes| bytes / f64::from(1 << 20));
                let why = format!(
                    "it would need about {needed:.1e} MiB of memory, and {left:.0} MiB are available"
                );
                (not_started(why), "use a smaller size")
            }
            Failure::Time(seconds) => (
                not_started(format!("it would take about {seconds:.0e} seconds on one thread")),
                "use a smaller size, estimate the beliefs, or set a time limit that is long enough",
            ),
            Failure::Overflow => (
                format!(
                    "at N = {n}, a number of tuples or a comparison has too many digits for the lifted engine"
                ),
                "use a smaller N, or numbers and tolerances with fewer digits",
            ),
        };
        Error::TooLarge(Diagnostic::new(message).help(help))
    }
}

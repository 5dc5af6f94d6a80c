//! Why a theory is outside the lifted class.

use std::fmt;

use worlds_base::{Diagnostic, Error, Span, Stop};
use worlds_language::Theory;

/// What stands in the way of lifted counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A formula relates three or more elements through atoms that other tuples share.
    Overlap,
    /// A function has several arguments.
    WideFunction,
    /// A proportion, or a count of tuples, is over one element's row, and other statements
    /// constrain that row's atoms.
    SharedRows,
    /// The constants can coincide in too many ways.
    ManyNames,
    /// A statement relates a constant to another, or to pairs of elements, and the domain is ordered.
    OrderedNames,
    /// There would be too many cases or classes.
    TooLarge,
    /// The budget ran out before there was a plan, so there may yet be one.
    Stopped(Stop),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Reason::Overlap => "it relates three or more elements through atoms that other tuples share",
            Reason::WideFunction => "it applies a function of several arguments",
            Reason::SharedRows => "it counts over one element's row, whose atoms are also tied to other rows or to a statistic",
            Reason::ManyNames => "it relates constants that can coincide in too many ways",
            Reason::OrderedNames => "it relates a constant to another, or to pairs of elements, in an ordered domain",
            Reason::TooLarge => "it has too many cases or classes of elements",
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
    pub(crate) fn at(self, origin: usize) -> Fault {
        Fault { reason: self, origin: Some(origin) }
    }
}

impl From<Reason> for Fault {
    fn from(reason: Reason) -> Self {
        Fault { reason, origin: None }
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
    pub(crate) fn new(fault: Fault, theory: &Theory) -> Self {
        let statement = fault
            .origin
            .and_then(|origin| theory.statements.iter().chain(&theory.queries).nth(origin));
        Obstacle { reason: fault.reason, span: statement.map(|statement| statement.span.clone()) }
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
            _ => Error::Input(obstacle.into()),
        }
    }
}

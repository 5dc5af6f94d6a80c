//! Errors and warnings as plain data.

use serde::{Deserialize, Serialize};
use worlds_base::{Diagnostic, Error, Span, Stop};

/// Why there is no answer, or only part of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// What sort of thing went wrong.
    pub kind: FailureKind,
    /// The cause and its place.
    #[serde(flatten)]
    pub cause: Message,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// The command line could not be parsed.
    Usage,
    /// The input is wrong: its syntax, or what it asks for.
    Input,
    /// The engine or method that was chosen cannot handle the input.
    DoesNotApply,
    /// The job is too large to start.
    TooLarge,
    /// The time ran out.
    Time,
    /// The memory ran out.
    Memory,
    /// The user interrupted the work.
    Interrupted,
    /// Output could not be written.
    Io,
    /// The program has a fault.
    Internal,
}

/// An error or a warning, with its place if it has one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The cause, as a phrase in lower case.
    pub message: String,
    /// The path of the file, or a label such as `<stdin>`.
    pub file: Option<String>,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The column, in characters from 1.
    pub column: Option<usize>,
    /// Likely fixes.
    pub help: Vec<String>,
}

impl From<&Diagnostic> for Message {
    fn from(diagnostic: &Diagnostic) -> Self {
        let span = diagnostic.span.as_ref();
        Message {
            message: diagnostic.message.clone(),
            file: span.map(|span| span.source.name().to_owned()),
            line: span.map(Span::line),
            column: span.map(Span::column),
            help: diagnostic.help.clone(),
        }
    }
}

impl Failure {
    /// A failure with no place.
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Failure { kind, cause: Message { message: message.into(), ..Message::default() } }
    }
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let kind = match error {
            Error::Input(_) => FailureKind::Input,
            Error::DoesNotApply(_) => FailureKind::DoesNotApply,
            Error::TooLarge(_) => FailureKind::TooLarge,
            Error::Stopped(Stop::Time | Stop::Steps) => FailureKind::Time,
            Error::Stopped(Stop::Memory) => FailureKind::Memory,
            Error::Stopped(Stop::Interrupted) => FailureKind::Interrupted,
            Error::Io(_) => FailureKind::Io,
        };
        match error.refusal() {
            Some(diagnostic) => Failure { kind, cause: diagnostic.into() },
            None => Failure::new(kind, error.to_string()),
        }
    }
}

//! Errors that name their place, their cause and a likely fix.

use std::ops::Range;
use std::{fmt, io};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::tuning::EXCERPT;
use crate::{Source, Span, Stop, Stoppable};

/// Why there is no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input is wrong: its syntax, or what it asks for.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// The input is valid, but the engine or method that was chosen cannot handle it.
    #[error(transparent)]
    DoesNotApply(Diagnostic),
    /// The input is valid, but the job is past a stated limit of size, and was not started.
    #[error(transparent)]
    TooLarge(Diagnostic),
    /// A budget ran out.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// A file could not be opened, or output could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// The place and cause, if the job was refused because of what it was given.
    pub fn refusal(&self) -> Option<&Diagnostic> {
        match self {
            Error::Input(why) | Error::DoesNotApply(why) | Error::TooLarge(why) => Some(why),
            Error::Stopped(_) | Error::Io(_) => None,
        }
    }
}

impl Stoppable for Error {
    fn stop(&self) -> Option<Stop> {
        match self {
            Error::Stopped(stop) => Some(*stop),
            _ => None,
        }
    }
}

/// A message about a user's input. It displays in the manner of rustc.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The cause, as a phrase in lower case.
    pub message: String,
    /// The place.
    pub span: Option<Span>,
    /// Likely fixes.
    pub help: Vec<String>,
    /// A change to the call that would avoid the error. It is not displayed, because only the
    /// caller knows how its own users would make that change.
    pub remedy: Option<Remedy>,
    warning: bool,
}

/// A change to a call, rather than to its input, that would avoid an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Give a domain size.
    GiveSize,
    /// Give one size and one value for each tolerance, instead of a grid.
    GiveOneSetting,
    /// Give a query.
    GiveQuery,
    /// Allow an estimate in place of an exact belief.
    Estimate,
    /// Accept a circuit without checking it.
    TrustCircuit,
    /// Count without the weights.
    IgnoreWeights,
    /// Give a value to this variable of an experiment.
    SetVariable(String),
}

impl Diagnostic {
    /// An error with no place.
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic { message, span: None, help: Vec::new(), remedy: None, warning: false }
    }

    /// Gives it a place.
    pub fn at(self, span: Span) -> Self {
        Diagnostic { span: Some(span), ..self }
    }

    /// Adds a likely fix.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Names the change to the call that would avoid it.
    pub fn remedy(self, remedy: Remedy) -> Self {
        Diagnostic { remedy: Some(remedy), ..self }
    }

    /// Whether it displays as a warning.
    pub fn is_warning(&self) -> bool {
        self.warning
    }

    /// Makes it display as a warning.
    pub fn into_warning(self) -> Self {
        Diagnostic { warning: true, ..self }
    }
}

impl Source {
    /// An error that points at these bytes of the text.
    pub fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.span(range).error(message)
    }
}

impl Span {
    /// An error that points here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.clone())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.warning { Level::WARNING } else { Level::ERROR };
        let message = &self.message[..self.message.floor_char_boundary(4 * EXCERPT)];
        let mut group = Group::with_title(level.primary_title(message));
        if let Some(span) = &self.span {
            let (text, name) = (span.source.text(), span.source.name());
            let start = span.range.start;
            group = if span.column() > EXCERPT {
                group.element(Origin::path(name).line(span.line()).char_column(span.column()))
            } else {
                let from = text[..start].rfind(['\r', '\n']).map_or(0, |end| end + 1);
                let rest = &text[start..text.floor_char_boundary(start + EXCERPT)];
                let to = start + rest.find(['\r', '\n']).unwrap_or(rest.len());
                let mark =
                    AnnotationKind::Primary.span(start - from..span.range.end.min(to) - from);
                let line = Snippet::source(&text[from..to]).line_start(span.line()).path(name);
                group.element(line.annotation(mark))
            };
        }
        let group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that `name` is most likely a typing mistake for, if any is close.
pub fn nearest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    // Any single letter is one edit away from any other, so only its case may differ.
    let allowed = Some(name.chars().count()).filter(|&n| n > 1).map_or(0, |n| n.div_ceil(3));
    candidates
        .into_iter()
        .filter(|candidate| name.len() <= 100 && candidate.len() <= 100)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use crate::{Source, nearest_name};

    #[test]
    fn a_single_letter_is_a_slip_only_for_its_other_case() {
        let nearest = ["B", "É", "a", "Eirc"].map(|name| nearest_name(name, ["A", "Eric"]));
        assert_eq!(nearest, [None, None, Some("A"), Some("Eric")]);
    }

    #[test]
    fn a_diagnostic_shows_its_place_and_fix() {
        let source = Source::new("a.kb", "first\r\nsé cond\r\n");
        let shown = source.error(11..15, "no good").help("do better").to_string();
        for part in ["error: no good", "a.kb:2:4", "sé cond", "^^^^", "help: do better"] {
            assert!(shown.contains(part), "{shown}");
        }
    }

    #[test]
    fn every_kind_of_line_end_counts_once() {
        for end in ["\n", "\r\n", "\r"] {
            let source = Source::new("a.kb", format!("{}éé!", format!("é{end}").repeat(1000)));
            let length = source.text().len();
            assert_eq!(source.span(length - 1..length).to_string(), "a.kb:1001:3");
        }
    }

    #[test]
    fn a_very_long_line_is_not_shown() {
        let source = Source::new("a.cnf", "1 ".repeat(100_000));
        let shown = source.error(150_000..150_001, "no good").to_string();
        assert!(shown.len() < 100 && shown.contains("a.cnf:1:150001"), "{shown}");
    }
}

//! The library's errors, as Python's exceptions.

use pyo3::prelude::*;
use random_worlds::{Diagnostic, Error, Failure, Message, Remedy};
use serde::Serialize;

pub fn errors(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("random_worlds._errors")
}

/// An `InputError` with no place.
pub fn bad_input(message: impl Into<String>) -> PyErr {
    raise(Diagnostic::new(message))
}

/// The exception for an error of the library.
pub fn raise(error: impl Into<Error>) -> PyErr {
    exception(error.into(), None)
}

pub fn exception(mut error: Error, partial: Option<Py<PyAny>>) -> PyErr {
    match &mut error {
        Error::Input(why) | Error::DoesNotApply(why) | Error::TooLarge(why) => advise(why),
        Error::Io(_) | Error::Stopped(_) => {}
    }
    let text = error.to_string();
    let Failure { kind, cause: Message { message, file, line, column, help } } = (&error).into();
    if let Error::Io(error) = error {
        return error.into();
    }
    Python::attach(|py| {
        let fields = (word(kind), text, message, file, line, column, help, partial);
        let made = errors(py).and_then(|errors| errors.call_method1("failure", fields));
        made.map_or_else(|failed| failed, PyErr::from_value)
    })
}

/// Adds the keyword that would avoid the error, if the library knows of a remedy.
pub fn advise(diagnostic: &mut Diagnostic) {
    let hint = |remedy| {
        String::from(match remedy {
            Remedy::SetVariable(name) => {
                return format!("give it one, as in `variables={{{name:?}: ...}}`");
            }
            Remedy::GiveSize => "give one, as in `n=8`",
            Remedy::GiveOneSetting => "`beliefs` takes grids",
            Remedy::GiveQuery => "add a `query` line, or pass a query",
            Remedy::Estimate => "`estimate=True` gives each belief with a 99% interval",
            Remedy::TrustCircuit => {
                "if the circuit is a d-DNNF all the same, use `Formula.load(path, trust=True)`"
            }
            Remedy::IgnoreWeights => "`Formula.load(path, task=\"mc\")` ignores the weights",
        })
    };
    diagnostic.help.extend(diagnostic.remedy.take().map(hint));
}

/// The word by which JSON gives a verdict, a basis or a kind.
pub fn word(value: impl Serialize) -> Option<String> {
    serde_json::to_value(value).ok()?.as_str().map(str::to_owned)
}

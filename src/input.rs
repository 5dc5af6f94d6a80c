//! Loading a file of any format.

use std::path::Path;

use worlds_base::{Error, Source};

use crate::{Conditionals, Format, Formula, KnowledgeBase, Reading, Session, Space};

/// A file that has been loaded.
#[derive(Clone, Debug)]
pub enum Input {
    /// A `.kb`, `.wfomcs` or `.mln` file.
    KnowledgeBase(KnowledgeBase),
    /// A CNF, KNF, OPB or circuit file.
    Formula(Formula),
    /// A `.cl` file.
    Conditionals(Conditionals),
    /// A `.toml` file.
    Space(Space),
}

/// Reads a file in any [`Format`], in the default [`Session`].
pub fn load(path: impl AsRef<Path>) -> Result<Input, Error> {
    let session = Session::default();
    Input::read(session.read(path)?, &session)
}

impl Input {
    /// Reads a text in any [`Format`], and fails if it has an error.
    pub fn read(source: Source, session: &Session) -> Result<Input, Error> {
        Ok(match Format::of(&source) {
            Format::KnowledgeBase | Format::Model => {
                Input::KnowledgeBase(KnowledgeBase::read(source, session)?)
            }
            Format::Formula => Input::Formula(Formula::read(source, &Reading::default(), session)?),
            Format::Conditionals => Input::Conditionals(Conditionals::read(source, session)?),
            Format::Toml => Input::Space(Space::read(source, session)?),
        })
    }
}

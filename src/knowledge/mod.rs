//! Knowledge bases, and all that can be asked of them.
//!
//! | file | what it answers |
//! | --- | --- |
//! | `beliefs` | degrees of belief, by `at_sizes`, `estimates` or `in_the_limit`; `picture` draws them |
//! | `worlds` | counts and samples at one size; `world` is one sample, which `tables` writes out |
//! | `grounding` | the formula with one model for each world |
//! | `model` | counts and beliefs of `.wfomcs` and `.mln` files |
//! | `summary` | what the file holds |

mod at_sizes;
mod beliefs;
mod estimates;
mod grounding;
mod in_the_limit;
mod mean;
mod model;
mod mosaic;
mod picture;
mod summary;
mod tables;
mod version;
mod world;
mod worlds;

use std::path::Path;

use worlds_base::{Budget, Error, Source};
use worlds_language::Model;

use crate::{Format, Request, Session};
pub use grounding::Grounding;
pub use summary::{SortSummary, SymbolSummary, TheorySummary};
pub use world::{Domain, Interpretation, World};

/// A statistical knowledge base, or a `.wfomcs` or `.mln` file.
///
/// It keeps the text and parses it for each [`Request`], because the symbols of a query belong to
/// the vocabulary, and so change the number of worlds. Clones are cheap.
#[derive(Clone, Debug)]
pub struct KnowledgeBase {
    source: Source,
    session: Session,
}

impl KnowledgeBase {
    /// Reads the text of a knowledge base, in the default [`Session`].
    pub fn new(text: impl Into<String>) -> Result<Self, Error> {
        KnowledgeBase::read(Source::new("<text>", text), &Session::default())
    }

    /// Reads a file, in the default [`Session`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let session = Session::default();
        KnowledgeBase::read(session.read(path)?, &session)
    }

    /// Reads a text, and fails if it has an error.
    pub fn read(source: Source, session: &Session) -> Result<Self, Error> {
        let kb = KnowledgeBase::unchecked(source, session);
        kb.run(&Request::default(), |kb, request, _| match Format::of(&kb.source) {
            Format::Model => Ok(Model::validate(&kb.source)?),
            _ => kb.parse(request, &Default::default()).map(drop),
        })?;
        Ok(kb)
    }

    /// Takes a text without parsing it, so an error in it is reported by the first request.
    pub fn unchecked(source: Source, session: &Session) -> Self {
        KnowledgeBase { source, session: session.clone() }
    }

    /// The same knowledge base, for calls in another session.
    pub fn within(&self, session: &Session) -> Self {
        KnowledgeBase::unchecked(self.source.clone(), session)
    }

    /// The text, with the name of its file.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Runs `work` as one call, with its own copies of the knowledge base and the request.
    fn run<T: Send + 'static>(
        &self,
        request: &Request,
        work: impl FnOnce(&Self, &Request, &Budget) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (kb, request) = (self.clone(), request.clone());
        self.session.run(move |budget| work(&kb, &request, budget))
    }
}

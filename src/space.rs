//! Plausibility spaces: their properties, the answers to their questions, and their diagrams.

use std::fmt;
use std::sync::Arc;

use worlds_base::{Error, Source};
use worlds_plausibility::space::{self, Survey};

use crate::Session;

/// A plausibility space with named worlds, and the questions that its file asks.
#[derive(Clone)]
pub struct Space {
    space: Arc<space::Space>,
    session: Session,
}

impl Space {
    /// Reads the text of a `.toml` file. A knowledge base that it names is found relative to it.
    pub fn read(source: Source, session: &Session) -> Result<Self, Error> {
        let space = session.run(move |budget| space::Space::parse(&source, budget))?;
        Ok(Space { space: Arc::new(space), session: session.clone() })
    }

    /// The same space, for calls in another session.
    pub fn within(&self, session: &Session) -> Self {
        Space { session: session.clone(), ..self.clone() }
    }

    /// Checks every property of the measure, and answers the file's questions.
    pub fn survey(&self) -> Result<Survey, Error> {
        let space = Arc::clone(&self.space);
        self.session.run(move |budget| space.survey(budget))
    }

    /// The order on events as a Hasse diagram, in Graphviz's DOT language. It fails with
    /// [`Error::DoesNotApply`] if the order rests on a limit that is undecided.
    pub fn diagram(&self) -> Result<String, Error> {
        let space = Arc::clone(&self.space);
        self.session.run(move |_| space.hasse_diagram())
    }
}

impl fmt::Debug for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Space").field(&self.space.kind).finish()
    }
}

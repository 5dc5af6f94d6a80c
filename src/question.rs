//! What is asked of a knowledge base.

use worlds_finite::{Engine, Tau};
use worlds_limit::Method;
use worlds_symmetric::Share;

/// What is asked of a [`KnowledgeBase`](crate::KnowledgeBase). The default asks the file's own
/// queries, in the limit.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Queries in place of the file's own. The calls that count, ground or sample worlds add these
    /// to the knowledge base, and ignore the file's.
    pub queries: Vec<String>,
    /// Statements to add to the knowledge base.
    pub given: Vec<String>,
    /// The domain sizes. With none, beliefs are taken in the limit. Only beliefs take several.
    pub sizes: Vec<usize>,
    /// Values of the tolerances, whose lists make a grid. Only beliefs take several settings.
    pub tau: Vec<Tau>,
    /// Who counts the worlds.
    pub engine: Engine,
    /// How to take the limit.
    pub method: Method,
    /// Whether each limit comes with its reasoning.
    pub explain: bool,
    /// The one share of a count that is wanted. Only counting reads it.
    pub share: Option<Share>,
}

impl Question {
    /// Asks at one domain size.
    pub fn at(n: usize) -> Self {
        Question { sizes: vec![n], ..Question::default() }
    }

    /// Adds a query.
    pub fn query(mut self, query: impl Into<String>) -> Self {
        self.queries.push(query.into());
        self
    }

    /// Adds a statement to the knowledge base.
    pub fn given(mut self, statement: impl Into<String>) -> Self {
        self.given.push(statement.into());
        self
    }

    /// Adds values of the tolerances, such as `"1/4".parse()?` or `"a=0.1,0.05".parse()?`.
    pub fn tau(mut self, tau: Tau) -> Self {
        self.tau.push(tau);
        self
    }
}

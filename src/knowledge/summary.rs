//! What a knowledge base holds, which engines apply to it, and what looks like a slip.

use serde::{Deserialize, Serialize};
use worlds_base::Error;
use worlds_finite::{Engine, Engines, Lifting, Tau};
use worlds_language::Signature;
use worlds_results::Message;

use crate::{Format, KnowledgeBase, Question};

/// What [`KnowledgeBase::check`] found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "theory")]
pub struct TheorySummary {
    /// The number of statements.
    pub statements: usize,
    /// The number of queries.
    pub queries: usize,
    /// The names of the tolerances.
    pub tolerances: Vec<String>,
    /// The number of independent parts, which are counted separately.
    pub parts: usize,
    /// The engines that can count all of it.
    pub engines: Vec<String>,
    /// If any part can be lifted, how the cost of the dearest one grows with the size.
    pub growth: Option<String>,
    /// The statements that keep a part from being lifted.
    pub obstacles: Vec<Message>,
    /// Likely slips, such as a name that is one letter from another.
    pub warnings: Vec<Message>,
    /// The predicates.
    pub predicates: Vec<Symbol>,
    /// The functions.
    pub functions: Vec<Symbol>,
    /// The constants.
    pub constants: Vec<Symbol>,
}

/// A predicate, function or constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// The number of its arguments.
    pub arity: usize,
}

impl KnowledgeBase {
    /// Looks for errors and likely slips, and says what the file holds. It counts nothing.
    pub fn check(&self, question: &Question) -> Result<TheorySummary, Error> {
        self.run(question, |kb, question, budget| {
            let (warnings, theory) = match Format::of(&kb.source) {
                Format::Wfomc => kb.model(question).map(|model| (model.warnings, model.theory))?,
                _ => kb.parse(question).map(|parsed| (parsed.warnings(), parsed.theory))?,
            };
            Tau::grid(&question.tau, &theory)?;
            kb.session.warn(warnings.iter().cloned());
            let engines = Engines::new(&theory, Engine::Auto);
            let Lifting { growth, obstacles } = engines.lifting(budget)?;
            let lifted = obstacles.is_empty().then_some("lifted");
            let symbols = |signatures: &[Signature]| {
                let symbol = |it: &Signature| Symbol { name: it.name.clone(), arity: it.arity };
                signatures.iter().map(symbol).collect()
            };
            Ok(TheorySummary {
                statements: theory.statements.len(),
                queries: theory.queries.len(),
                tolerances: theory.tolerances.clone(),
                parts: engines.parts(),
                engines: ["enumerate", "ground"]
                    .into_iter()
                    .chain(lifted)
                    .map(Into::into)
                    .collect(),
                growth,
                obstacles: obstacles.iter().map(Message::from).collect(),
                warnings: warnings.iter().map(Message::from).collect(),
                predicates: symbols(&theory.vocabulary.predicates),
                functions: symbols(&theory.vocabulary.functions),
                constants: symbols(&theory.vocabulary.constants),
            })
        })
    }
}

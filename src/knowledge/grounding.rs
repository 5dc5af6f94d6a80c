//! A knowledge base at one size, as a propositional formula with one model for each world.

use std::io::Write;
use std::sync::Arc;

use worlds_base::Error;
use worlds_counter::encoding::Encoding;
use worlds_counter::formats::{self, Syntax};
use worlds_ground::{Atoms, grounding};
use worlds_language::Vocabulary;

use super::SizedTheory;
use crate::{Formula, KnowledgeBase, Question};

/// A formula with one model for each world of a knowledge base, and the names of its atoms.
#[derive(Clone)]
pub struct Grounding {
    /// Its first variables are the [atoms](Grounding::atoms), and they determine the rest.
    pub formula: Formula,
    atoms: Arc<(Atoms, Vocabulary)>,
    /// Lines that say which size and tolerances were grounded.
    heading: Vec<String>,
}

impl KnowledgeBase {
    /// Grounds the knowledge base at one size.
    pub fn ground(&self, question: &Question) -> Result<Grounding, Error> {
        self.run(question, |kb, question, budget| {
            let SizedTheory { theory, n, tau } = kb.sized(question)?;
            budget.report(format!("grounding at N = {n}"));
            let grounded = grounding(&theory, n, &tau, None, budget)?;
            let mut heading = vec![format!("one model for each world of size {n}")];
            let tolerances = theory.tolerances.iter().zip(&tau.0);
            heading.extend(tolerances.map(|(name, value)| format!("tolerance {name} = {value}")));
            let formula = Formula::of(grounded.problem, &kb.session);
            Ok(Grounding { formula, atoms: Arc::new((grounded.atoms, theory.vocabulary)), heading })
        })
    }
}

impl Grounding {
    /// The atoms, such as `Friends(1, 2)` or `Bob = 3`, in the order of their variables.
    pub fn atoms(&self) -> impl Iterator<Item = String> {
        let (atoms, vocabulary) = &*self.atoms;
        (0..atoms.count()).map(|atom| atoms.name(vocabulary, atom))
    }

    /// Writes it for another tool, with comments that name the atoms. The linear constraints that
    /// `syntax` cannot state are turned into clauses by `encoding`.
    pub fn write(
        &self,
        syntax: Syntax,
        encoding: Encoding,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        let atoms = self.atoms().zip(1..).map(|(name, variable)| format!("atom {variable} {name}"));
        let comments = self.heading.iter().cloned().chain(atoms);
        let Formula { problem, session, .. } = &self.formula;
        formats::write(problem, syntax, encoding, comments, out, &session.budget())
    }
}

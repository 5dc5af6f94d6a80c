//! A knowledge base at one size, as a propositional formula with one model for each world.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use itertools::Itertools;
use worlds_base::Error;
use worlds_counter::encoding::Encoding;
use worlds_counter::formats::{self, Syntax};
use worlds_ground::{Atoms, grounding};
use worlds_language::Vocabulary;

use super::version::SizedTheory;
use crate::{Formula, KnowledgeBase, Request};

/// A formula with one model for each world of a knowledge base, and the names of its atoms.
#[derive(Clone)]
pub struct Grounding {
    /// Its variables are the [atoms](Grounding::atoms).
    pub formula: Formula,
    atoms: Arc<(Atoms, Vocabulary)>,
    /// Lines that say which size and tolerances were grounded.
    heading: Vec<String>,
}

impl KnowledgeBase {
    /// Grounds the knowledge base at one size.
    pub fn ground(&self, request: &Request) -> Result<Grounding, Error> {
        self.run(request, |kb, request, budget| {
            let SizedTheory { theory, n, tau, is_rounded } = kb.sized(request, budget)?;
            budget.report("grounding");
            let grounded = grounding(&theory, n, &tau, None, budget)?;
            let sizes = theory.vocabulary.sorts.iter().zip(theory.vocabulary.sizes(n));
            let sizes = sizes.map(|(sort, size)| format!("{} = {size}", sort.name)).join(", ");
            let size = if sizes.is_empty() { n.to_string() } else { sizes };
            let mut heading = vec![format!("one model for each world of size {size}")];
            let tolerances = theory.tolerances.iter().zip(&tau.0);
            heading.extend(tolerances.map(|(name, value)| format!("tolerance {name} = {value}")));
            let mut formula = Formula::of(grounded.problem, grounded.atoms.count(), &kb.session);
            formula.is_rounded = is_rounded;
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

    /// The world that a model of the formula stands for, as its true atoms.
    pub fn world(&self, model: &[i32]) -> Vec<String> {
        let (atoms, vocabulary) = &*self.atoms;
        atoms.true_atoms(vocabulary, |atom| model.get(atom).is_some_and(|&literal| literal > 0))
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

impl fmt::Debug for Grounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Grounding").field(&self.heading).field(&self.formula).finish()
    }
}

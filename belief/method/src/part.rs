//! Some statements of a knowledge base, as a theory of their own.

use itertools::Itertools;
use worlds_language::{Formula, Statement, Theory};

use super::Options;
use worlds_language::syntax::is_unary_formula;

/// Some statements of a knowledge base, as a theory of their own.
pub struct Part {
    /// The statements, and the questions that are put to them.
    pub theory: Theory,
    /// The options, with the tolerances numbered as in this theory.
    pub options: Options,
    /// The statement of the whole theory that each of its statements came from.
    pub origin: Vec<usize>,
}

impl Part {
    /// Some of the statements, with some of the queries.
    pub fn select(&self, statements: &[usize], queries: Vec<Statement>) -> Part {
        let origin = statements.iter().map(|&i| self.origin[i]).collect();
        Part::of(&self.theory, &self.options, statements, queries, origin)
    }

    /// Some of the statements, and some more formulas, with no query. No note may cite those.
    pub fn assuming(&self, statements: &[usize], formulas: Vec<Formula>) -> Part {
        let cited = self.theory.statements.iter().chain(&self.theory.queries).take(1);
        let assumed = formulas.into_iter().cartesian_product(cited);
        let assumed = assumed.map(|(formula, other)| Statement::new(formula, other.span.clone()));
        let mut part = self.select(statements, assumed.collect());
        part.theory.statements.append(&mut part.theory.queries);
        part.origin.resize(part.theory.statements.len(), usize::MAX);
        part
    }

    /// The statements that have no relation and no function.
    pub fn unary_statements(&self) -> Vec<usize> {
        let statements = self.theory.statements.iter();
        statements.positions(|s| is_unary_formula(&self.theory, &s.formula)).collect()
    }

    /// These statements of `theory`, which came from `origin`, over just the symbols that they use.
    pub fn of(
        theory: &Theory,
        options: &Options,
        statements: &[usize],
        queries: Vec<Statement>,
        origin: Vec<usize>,
    ) -> Part {
        let restriction = theory.restrict(statements, queries);
        let tau = restriction.tolerances.iter().map(|&kept| options.fixed(Some(kept))).collect();
        Part {
            theory: restriction.theory,
            options: Options {
                tau,
                method: options.method,
                engine: options.engine.clone(),
                effort: options.effort,
            },
            origin,
        }
    }
}

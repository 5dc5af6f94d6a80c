//! Some statements of a knowledge base, as a theory of their own.

use itertools::Itertools;
use worlds_language::syntax::is_unary_formula;
use worlds_language::{Formula, Restriction, Statement, Theory};
use worlds_method::Options;

/// Some statements of a knowledge base, over just the symbols that they use.
#[derive(Clone)]
pub struct Subtheory {
    /// The statements, and the queries that are put to them.
    pub theory: Theory,
    /// The options, with the tolerances numbered as in this theory.
    pub options: Options,
    /// The statement of the whole theory that each of its statements came from.
    pub origin: Vec<usize>,
}

impl Subtheory {
    /// A restriction of the theory that `options` belong to.
    pub fn new((restriction, origin): (Restriction, Vec<usize>), options: &Options) -> Self {
        let tau = restriction.tolerances.iter().map(|&kept| options.fixed(Some(kept))).collect();
        let Options { method, effort, ref engine, .. } = *options;
        let options = Options { tau, method, effort, engine: engine.clone() };
        Subtheory { theory: restriction.theory, options, origin }
    }

    /// All of a theory.
    pub fn whole(theory: &Theory, options: &Options) -> Self {
        let origin = (0..theory.statements.len()).collect();
        Subtheory { theory: theory.clone(), options: options.clone(), origin }
    }

    /// The index of each statement.
    pub fn all(&self) -> Vec<usize> {
        (0..self.origin.len()).collect()
    }

    /// Some of the statements, with these queries.
    pub fn select(&self, statements: &[usize], queries: Vec<Statement>) -> Self {
        let origin = statements.iter().map(|&i| self.origin[i]).collect();
        Subtheory::new((self.theory.restrict(statements, queries), origin), &self.options)
    }

    /// Some of the statements and some more formulas, with no query. The added formulas have no
    /// origin, so no remark may cite them.
    pub fn assuming(&self, statements: &[usize], formulas: Vec<Formula>) -> Self {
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
}

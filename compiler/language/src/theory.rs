//! A checked knowledge base with its queries: what every engine counts.

use dashu::rational::RBig;
use worlds_base::Span;

use crate::text::one_line;
use crate::{Formula, Pred, Symbol, Tolerance, Vocabulary};

/// A knowledge base, its queries and their vocabulary. Every formula in it is closed.
#[derive(Clone, Debug, Default)]
pub struct Theory {
    /// What a world interprets, whether or not a formula mentions it.
    pub vocabulary: Vocabulary,
    /// The knowledge base is the conjunction of these.
    pub statements: Vec<Statement>,
    /// The formulas whose degrees of belief are wanted.
    pub queries: Vec<Statement>,
    /// The name of each [`Tolerance`]: as written, or `@LINE:COLUMN`.
    pub tolerances: Vec<String>,
    /// `(a, b)` for each `tolerance a << b`. They form no cycle.
    pub priorities: Vec<(Tolerance, Tolerance)>,
    /// The factor for each true and each false atom of a predicate. Others weigh 1 and 1. Only
    /// `.wfomcs` and `.mln` files have weights.
    pub weights: Vec<(Pred, RBig, RBig)>,
    /// Binary predicates that describe one linear order of the domain. If there are any, the first
    /// is [`OrderRelation::AtOrBefore`]. Statements marked [`Statement::defines_order`] give them
    /// that meaning, so an engine may ignore both marks and still be right.
    pub order: Vec<(Pred, OrderRelation)>,
}

impl Theory {
    /// This theory with other statements and queries, which are written in its symbols.
    pub fn with(&self, statements: Vec<Statement>, queries: Vec<Statement>) -> Theory {
        Theory {
            vocabulary: self.vocabulary.clone(),
            statements,
            queries,
            tolerances: self.tolerances.clone(),
            priorities: self.priorities.clone(),
            weights: self.weights.clone(),
            order: self.order.clone(),
        }
    }

    /// The formulas of the statements, and then those of the queries.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.statements.iter().chain(&self.queries).map(|statement| &statement.formula)
    }

    /// [`Theory::formulas`], to be changed in place.
    pub fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        self.statements.iter_mut().chain(&mut self.queries).map(|statement| &mut statement.formula)
    }

    /// The weights of each atom of `symbol` when true and when false, if it was given any.
    pub fn weights_of(&self, symbol: Symbol) -> Option<(&RBig, &RBig)> {
        let weights = self.weights.iter().find(|weights| Symbol::Pred(weights.0) == symbol);
        weights.map(|(_, if_true, if_false)| (if_true, if_false))
    }

    /// Whether some weight is negative, so that the worlds have no probabilities.
    pub fn has_negative_weight(&self) -> bool {
        self.weights.iter().any(|(_, if_true, if_false)| *if_true.min(if_false) < RBig::ZERO)
    }

    /// The total weight of the values that `symbol` can take at one tuple, at size `n`. A symbol
    /// that no formula mentions multiplies each count by this, once for each of its
    /// [`Vocabulary::tuples`].
    pub fn choices(&self, symbol: Symbol, n: usize) -> RBig {
        match self.weights_of(symbol) {
            Some((if_true, if_false)) => if_true + if_false,
            None => self.vocabulary.values(symbol, n).into(),
        }
    }
}

/// A closed formula and where it was written.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The formula.
    pub formula: Formula,
    /// Its text, without the word `query`.
    pub span: Span,
    /// Whether it is one of the axioms behind [`Theory::order`].
    pub defines_order: bool,
}

impl Statement {
    /// An ordinary statement.
    pub fn new(formula: Formula, span: Span) -> Self {
        Statement { formula, span, defines_order: false }
    }

    /// The text on one line, without comments.
    pub fn text(&self) -> String {
        one_line(self.span.text())
    }
}

/// What a predicate `R(x, y)` says about the linear order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderRelation {
    /// x is at or before y.
    AtOrBefore,
    /// y is exactly this many places after x: at least 1.
    Predecessor(usize),
    /// y is directly after x, or x is last and y is first.
    CircularPredecessor,
}

/// A value for each [`Tolerance`] of a theory. None is negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tolerances(pub Vec<RBig>);

impl Tolerances {
    /// Every tolerance of `theory` set to `tau`.
    pub fn uniform(theory: &Theory, tau: &RBig) -> Self {
        Tolerances(vec![tau.clone(); theory.tolerances.len()])
    }

    /// The τ of a comparison: 0 for an exact one.
    pub fn of(&self, tolerance: Option<Tolerance>) -> RBig {
        tolerance.map_or(RBig::ZERO, |tolerance| self.0[tolerance.0].clone())
    }
}

/// What an engine returns for one size and one setting of the tolerances. Exact counts are
/// integers unless the theory has weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts<T = RBig> {
    /// #worlds(KB).
    pub kb: T,
    /// #worlds(KB and query), for each query.
    pub queries: Vec<T>,
}

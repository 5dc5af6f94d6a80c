//! A checked knowledge base with its queries: what every engine counts.

use std::ops::Index;

use dashu::rational::RBig;
use worlds_base::Span;

use crate::{Formula, Pred, Symbol, Tolerance};

/// A knowledge base, its queries and their vocabulary. Every formula in it is closed.
#[derive(Clone, Debug, Default)]
pub struct Theory {
    /// What a world interprets, whether or not a formula mentions it.
    pub vocabulary: Vocabulary,
    /// The knowledge base is the conjunction of these.
    pub statements: Vec<Statement>,
    /// What is asked.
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

/// The symbols that a world interprets.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// Predicates, of any arity.
    pub predicates: Vec<Signature>,
    /// Functions, of arity 1 or more.
    pub functions: Vec<Signature>,
    /// Constants, of arity 0.
    pub constants: Vec<Signature>,
}

/// The name and arity of a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The name.
    pub name: String,
    /// The number of arguments.
    pub arity: usize,
}

impl Signature {
    /// A symbol over the first sort.
    pub fn new(name: impl Into<String>, arity: usize) -> Self {
        Signature { name: name.into(), arity }
    }
}

impl Index<Symbol> for Vocabulary {
    type Output = Signature;

    fn index(&self, symbol: Symbol) -> &Signature {
        match symbol {
            Symbol::Pred(pred) => &self.predicates[pred.0],
            Symbol::Func(func) => &self.functions[func.0],
            Symbol::Const(name) => &self.constants[name.0],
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
        let code = self.span.text().split(['\n', '\r']).flat_map(|line| line.split('#').next());
        itertools::join(code.flat_map(str::split_whitespace), " ")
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

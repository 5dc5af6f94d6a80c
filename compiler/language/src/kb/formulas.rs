//! Connectives, quantifiers, atoms and terms, by recursive descent.

use rustc_hash::FxHashSet;
use worlds_base::{Diagnostic, Span};

use super::lexer::Kind;
use super::statements::Reader;
use crate::cursor::Cursor;
use crate::scope::Scope;
use crate::text::normal_name;
use crate::tuning::MAX_ARITY;
use crate::{Expr, Formula, Quantity, Term, Var};

pub struct Parser<'a> {
    pub reader: &'a mut Reader,
    pub cursor: Cursor<Kind>,
    pub origin: &'a str,
    pub scope: Scope,
    /// The variables that something in this statement binds.
    pub binders: FxHashSet<Var>,
    /// The tokens of this statement that chains of comparisons have repeated.
    pub repeated: usize,
}

/// An opening bracket does not tell whether a formula or a number follows.
pub enum Value {
    Formula(Formula),
    Number(Expr),
}

pub type Parsed<T> = Result<T, Diagnostic>;

pub fn is_variable(name: &str) -> bool {
    name.starts_with(char::is_lowercase)
}

pub fn capitalised(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

impl<'a> Parser<'a> {
    pub fn new(reader: &'a mut Reader, cursor: Cursor<Kind>, origin: &'a str) -> Self {
        let (scope, binders) = Default::default();
        Parser { reader, cursor, origin, scope, binders, repeated: 0 }
    }

    /// Parses one level further in.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.cursor.descend()?;
        parse(self).inspect(|_| self.cursor.ascend())
    }

    pub fn formula(&mut self) -> Parsed<Formula> {
        self.as_formula(Self::value)
    }

    fn as_formula(&mut self, parse: fn(&mut Self) -> Parsed<Value>) -> Parsed<Formula> {
        let start = self.cursor.position;
        let value = parse(self)?;
        self.require_formula(value, start)
    }

    fn require_formula(&self, value: Value, start: usize) -> Parsed<Formula> {
        match value {
            Value::Formula(formula) => Ok(formula),
            Value::Number(_)
                if matches!(self.cursor.peek(), Kind::Comma | Kind::Slash | Kind::Not) =>
            {
                Err(self.cursor.expected("a comparison"))
            }
            Value::Number(_) => Err(self
                .cursor
                .since(start)
                .error("expected a formula, found a number")
                .help("compare it with something, as in `||P(x)||_x ~= 0.8`")),
        }
    }

    pub fn value(&mut self) -> Parsed<Value> {
        self.connected(Kind::Iff, Self::implication, Formula::equivalence)
    }

    fn implication(&mut self) -> Parsed<Value> {
        self.connected(Kind::Implies, Self::disjunction, |mut parts| {
            let consequent = parts.pop();
            Formula::any(parts.into_iter().map(|part| !part).chain(consequent))
        })
    }

    fn disjunction(&mut self) -> Parsed<Value> {
        self.connected(Kind::Or, Self::conjunction, Formula::any)
    }

    fn conjunction(&mut self) -> Parsed<Value> {
        self.connected(Kind::And, Self::unary, Formula::all)
    }

    fn connected(
        &mut self,
        connective: Kind,
        operand: fn(&mut Self) -> Parsed<Value>,
        join: fn(Vec<Formula>) -> Formula,
    ) -> Parsed<Value> {
        let start = self.cursor.position;
        let first = operand(self)?;
        if self.cursor.peek() != connective {
            return Ok(first);
        }
        let mut parts = vec![self.require_formula(first, start)?];
        while self.cursor.take(connective).is_some() {
            parts.push(self.as_formula(operand)?);
        }
        Ok(Value::Formula(join(parts)))
    }

    fn unary(&mut self) -> Parsed<Value> {
        Ok(Value::Formula(match self.cursor.peek() {
            Kind::Not => {
                let negated = self.cursor.take_odd(Kind::Not);
                let formula = self.as_formula(Self::unary)?;
                if negated { !formula } else { formula }
            }
            Kind::Forall | Kind::Exists => self.nested(Self::quantified)?,
            Kind::Name => self.atom()?,
            kind @ (Kind::True | Kind::False) => {
                self.cursor.advance();
                Formula::Bool(kind == Kind::True)
            }
            _ => return self.comparisons(),
        }))
    }

    fn quantified(&mut self) -> Parsed<Formula> {
        let universal = self.cursor.peek() == Kind::Forall;
        self.cursor.advance();
        let quantity = if universal { None } else { self.quantity()? };
        let variables = self.variables(true)?;
        let mark = self.scope.mark();
        let wide = self.cursor.take(Kind::Colon).is_some();
        let body = Box::new(if wide { self.formula()? } else { self.as_formula(Self::unary)? });
        let vars = self.bind(variables, mark);
        Ok(match quantity {
            Some(quantity) => Formula::Counting(quantity, vars, body),
            None if universal => Formula::Forall(vars, body),
            None => Formula::Exists(vars, body),
        })
    }

    fn quantity(&mut self) -> Parsed<Option<Quantity>> {
        let quantity: fn(u64) -> Quantity = match self.cursor.peek() {
            Kind::Not => return Ok(self.cursor.take(Kind::Not).map(|_| Quantity::Exactly(1))),
            Kind::Equal => Quantity::Exactly,
            Kind::AtMost => Quantity::AtMost,
            Kind::AtLeast => Quantity::AtLeast,
            Kind::Less | Kind::Greater | Kind::Unequal | Kind::Number => {
                let help = "write `exists=3 x`, `exists<=3 x` or `exists>=3 x`";
                return Err(self
                    .cursor
                    .here()
                    .error("this is not a counting quantifier")
                    .help(help));
            }
            _ => return Ok(None),
        };
        self.cursor.advance();
        let here = self.cursor.here();
        let count = self.number()?;
        let whole = count.is_int().then(|| u64::try_from(count.numerator()).ok()).flatten();
        let count = whole.ok_or_else(|| {
            here.error("a counting quantifier takes a whole number below 2^64")
                .help("for a share, write a proportion: `||P(x)||_x ~= 0.8`")
        })?;
        Ok(Some(quantity(count)))
    }

    /// The variables of a quantifier or a subscript: one, or `several` with commas.
    pub fn variables(&mut self, several: bool) -> Parsed<Vec<(Var, Span)>> {
        let mut variables = Vec::<(Var, Span)>::new();
        loop {
            let span = self.cursor.expect(Kind::Name, "a variable")?;
            let name = normal_name(&span);
            if !is_variable(&name) {
                let lower = name.to_lowercase();
                let example = if is_variable(&lower) { lower.as_str() } else { "x" };
                return Err(span
                    .error(format!("`{name}` is a constant, and only a variable can be bound"))
                    .help(format!("variables start in lower case: write `{example}`")));
            }
            let var = self.scope.variable(name);
            if variables.iter().any(|(other, _)| *other == var) {
                let error = span.error(format!("`{}` is bound twice here", span.text()));
                return Err(error.help("give each variable its own name"));
            }
            if variables.len() == MAX_ARITY {
                return Err(span.error(format!("more variables than the limit of {MAX_ARITY}")));
            }
            variables.push((var, span));
            if !several || self.cursor.take(Kind::Comma).is_none() {
                return Ok(variables);
            }
        }
    }

    /// Binds `variables` in what was read since `mark`.
    pub fn bind(&mut self, variables: Vec<(Var, Span)>, mark: usize) -> Vec<Var> {
        let bind = |(var, span): (Var, Span)| {
            self.binders.insert(var);
            if !self.scope.bind(var, mark) {
                let doubt = span.error(format!("`{}` is bound here, but never used", span.text()));
                self.reader.doubts.push(doubt);
            }
            var
        };
        variables.into_iter().map(bind).collect()
    }

    /// A predicate with its arguments, or an equality.
    fn atom(&mut self) -> Parsed<Formula> {
        let span = self.cursor.advance();
        let arguments = self.arguments()?;
        let relation = self.cursor.peek();
        if matches!(relation, Kind::Equal | Kind::Unequal) {
            let left = self.application(span, arguments)?;
            self.cursor.advance();
            let equal = Formula::Equal(left, self.term()?);
            return Ok(if relation == Kind::Equal { equal } else { !equal });
        }
        if relation.is_comparison() {
            return Err(self
                .cursor
                .here()
                .error("only numbers and proportions can be compared in this way")
                .help("elements compare with `=` and `!=`; a share is written `||P(x)||_x`"));
        }
        let name = normal_name(&span);
        if arguments.is_empty() && self.scope.knows(&name) {
            let error = span.error(format!("expected a formula, found the variable `{name}`"));
            return Err(error.help(format!("say something of it, as in `P({name})`")));
        }
        Ok(Formula::Atom(self.reader.symbols.predicate(&name, arguments.len(), span)?, arguments))
    }

    fn term(&mut self) -> Parsed<Term> {
        if let Some(number) = self.cursor.take(Kind::Number) {
            let help = format!("name an individual with a constant, such as `N{}`", number.text());
            return Err(number.error("a number is not a term").help(help));
        }
        let span = self.cursor.expect(Kind::Name, "a term")?;
        let arguments = self.arguments()?;
        self.application(span, arguments)
    }

    fn application(&mut self, span: Span, arguments: Vec<Term>) -> Parsed<Term> {
        let name = normal_name(&span);
        Ok(if !arguments.is_empty() {
            Term::Apply(self.reader.symbols.function(&name, arguments.len(), span)?, arguments)
        } else if is_variable(&name) {
            self.scope.occurrence(name, span)
        } else {
            Term::Const(self.reader.symbols.constant(&name, span)?)
        })
    }

    fn arguments(&mut self) -> Parsed<Vec<Term>> {
        let Some(open) = self.cursor.take(Kind::Open) else { return Ok(Vec::new()) };
        let mut arguments = vec![self.nested(Self::term)?];
        while self.cursor.take(Kind::Comma).is_some() {
            arguments.push(self.nested(Self::term)?);
        }
        self.cursor.close(Kind::Close, ")", &open)?;
        Ok(arguments)
    }
}

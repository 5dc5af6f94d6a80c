//! Numbers, proportions and their comparisons.

use dashu::rational::RBig;
use worlds_base::Span;
use worlds_base::number::parse_rational;

use super::formulas::{Parsed, Parser, Value};
use super::lexer::Kind;
use crate::limits::{MAX_PROPORTIONS, MAX_REPEATED_TOKENS, MAX_TERMS};
use crate::{Comparison, Expr, Formula, Proportion};

impl Parser<'_> {
    /// A chain of comparisons, or whatever stands in brackets.
    pub fn comparisons(&mut self) -> Parsed<Value> {
        let start = self.cursor.position;
        let first = self.sum()?;
        if !self.cursor.peek().is_comparison() {
            return Ok(first);
        }
        let mut left = self.require_number(first, start)?;
        let mut links = Vec::new();
        loop {
            let kind = self.cursor.peek();
            let operator = self.cursor.advance();
            let tolerance = kind.takes_tolerance().then(|| self.tolerance(&operator));
            let before = self.cursor.position + self.repeated;
            let right = self.as_number(Self::sum)?;
            self.vet(&left, &right, &operator)?;
            let middle = self.cursor.peek().is_comparison().then(|| right.clone());
            links.push(Comparison::written(left, kind.into(), right, tolerance));
            let Some(middle) = middle else { return Ok(Value::Formula(Formula::all(links))) };
            left = middle;
            self.repeated += self.cursor.position + self.repeated - before;
            if self.repeated > MAX_REPEATED_TOKENS {
                let message = "these nested chains of comparisons are past the limit of size";
                return Err(operator.error(message).help("name an inner chain with a predicate"));
            }
        }
    }

    /// Refuses a comparison too large to multiply out, and doubts a share above 1.
    fn vet(&mut self, left: &Expr, right: &Expr, operator: &Span) -> Parsed<()> {
        let (sizes, sides) = ([size(left), size(right)], [(left, right), (right, left)]);
        if sizes[0].0 + sizes[1].0 > MAX_PROPORTIONS || sizes[0].1.max(sizes[1].1) > MAX_TERMS {
            return Err(operator.error(format!(
                "this comparison is past the limit of {MAX_PROPORTIONS} proportions, or of {MAX_TERMS} terms once multiplied out"
            )));
        }
        for side in sides {
            if let (Expr::Proportion(_), Expr::Number(value)) = side
                && *value > RBig::ONE
            {
                let doubt = operator.error(format!("a proportion is at most 1, and never {value}"));
                self.reader.doubts.push(doubt.help("a percentage needs its sign, as in `80%`"));
            }
        }
        Ok(())
    }

    fn as_number(&mut self, parse: fn(&mut Self) -> Parsed<Value>) -> Parsed<Expr> {
        if matches!(self.cursor.peek(), Kind::Name | Kind::End) {
            return Err(self.cursor.expected("a number or a proportion"));
        }
        let start = self.cursor.position;
        let value = parse(self)?;
        self.require_number(value, start)
    }

    fn require_number(&self, value: Value, start: usize) -> Parsed<Expr> {
        match value {
            Value::Number(expr) => Ok(expr),
            Value::Formula(_) => Err(self
                .cursor
                .since(start)
                .error("expected a number, found a formula")
                .help("the share of elements that satisfy a formula is written `||P(x)||_x`")),
        }
    }

    fn sum(&mut self) -> Parsed<Value> {
        self.operated(&[Kind::Plus, Kind::Minus], Self::product, sum)
    }

    fn product(&mut self) -> Parsed<Value> {
        self.operated(&[Kind::Times], Self::factor, product)
    }

    fn operated(
        &mut self,
        operators: &[Kind],
        operand: fn(&mut Self) -> Parsed<Value>,
        join: fn(Vec<Expr>) -> Expr,
    ) -> Parsed<Value> {
        let start = self.cursor.position;
        let first = operand(self)?;
        if !operators.contains(&self.cursor.peek()) {
            return Ok(first);
        }
        let mut parts = vec![self.require_number(first, start)?];
        while operators.contains(&self.cursor.peek()) {
            let minus = self.cursor.peek() == Kind::Minus;
            self.cursor.advance();
            let part = self.as_number(operand)?;
            parts.push(if minus { negated(part) } else { part });
        }
        Ok(Value::Number(join(parts)))
    }

    fn factor(&mut self) -> Parsed<Value> {
        Ok(Value::Number(match self.cursor.peek() {
            Kind::Number => Expr::Number(self.number()?),
            Kind::OpenBars => self.nested(Self::proportion)?,
            Kind::Minus => {
                self.cursor.advance();
                negated(self.nested(|parser| parser.as_number(Self::factor))?)
            }
            Kind::Open => {
                let open = self.cursor.advance();
                let value = self.nested(Self::value)?;
                self.cursor.close(Kind::Close, ")", &open)?;
                return Ok(value);
            }
            _ => return Err(self.cursor.expected("a formula or a number")),
        }))
    }

    /// A decimal, a fraction or a percentage.
    pub fn number(&mut self) -> Parsed<RBig> {
        let start = self.cursor.position;
        let mut text = self.digits()?;
        if self.cursor.take(Kind::Slash).is_some() {
            text = format!("{text}/{}", self.digits()?);
        }
        text.extend(self.cursor.take(Kind::Percent).map(|_| '%'));
        parse_rational(&text).map_err(|cause| self.cursor.since(start).error(cause))
    }

    fn digits(&mut self) -> Parsed<String> {
        let digits = self.cursor.take(Kind::Number).map(|span| span.text().to_owned());
        digits.ok_or_else(|| self.cursor.expected("a number"))
    }

    fn proportion(&mut self) -> Parsed<Expr> {
        let open = self.cursor.advance();
        let mark = self.scope.mark();
        let body = self.formula()?;
        let given = self.cursor.take(Kind::Given).is_some();
        let condition = if given { self.formula()? } else { Formula::Bool(true) };
        self.cursor.close(Kind::CloseBars, "||_x", &open)?;
        let brace = self.cursor.take(Kind::OpenBrace);
        let variables = self.variables(brace.is_some())?;
        if let Some(brace) = brace {
            self.cursor.close(Kind::CloseBrace, "}", &brace)?;
        }
        let vars = self.bind(variables, mark);
        Ok(Expr::Proportion(Box::new(Proportion { vars, body, condition })))
    }
}

impl From<Kind> for crate::formula::Operator {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::AtMost | Kind::AboutAtMost => Self::AtMost,
            Kind::AtLeast | Kind::AboutAtLeast => Self::AtLeast,
            Kind::Less => Self::Less,
            Kind::Greater => Self::Greater,
            Kind::Unequal => Self::Unequal,
            _ => Self::Equal,
        }
    }
}

fn negated(expr: Expr) -> Expr {
    product(vec![Expr::Number(RBig::NEG_ONE), expr])
}

fn sum(parts: Vec<Expr>) -> Expr {
    folded(&parts, RBig::ZERO, |a, b| a + b).unwrap_or(Expr::Sum(parts))
}

fn product(parts: Vec<Expr>) -> Expr {
    folded(&parts, RBig::ONE, |a, b| a * b).unwrap_or(Expr::Product(parts))
}

/// The value of an operation on plain numbers.
fn folded(parts: &[Expr], identity: RBig, operation: fn(RBig, &RBig) -> RBig) -> Option<Expr> {
    let value = parts.iter().try_fold(identity, |value, part| match part {
        Expr::Number(number) => Some(operation(value, number)),
        _ => None,
    });
    value.map(Expr::Number)
}

/// The number of proportions, and a bound on the number of terms once multiplied out.
fn size(expr: &Expr) -> (usize, usize) {
    let total = |parts: &[Expr], start: usize, terms: fn(usize, usize) -> usize| {
        parts.iter().map(size).fold((0, start), |a, b| (a.0 + b.0, terms(a.1, b.1)))
    };
    match expr {
        Expr::Number(_) => (0, 1),
        Expr::Proportion(_) | Expr::Size(..) => (1, 1),
        Expr::Sum(parts) => total(parts, 0, usize::saturating_add),
        Expr::Product(parts) => total(parts, 1, usize::saturating_mul),
    }
}

//! Numbers, proportions and their comparisons.

use dashu::base::EstimatedLog2;
use dashu::rational::RBig;
use worlds_base::Span;
use worlds_base::number::parse_rational;

use super::formulas::{Parsed, Parser, Value};
use super::lexer::Kind;
use crate::tuning::{MAX_DIGITS, MAX_PROPORTIONS, MAX_REPEATED_TOKENS, MAX_TERMS};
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
        self.operated(&[Kind::Plus, Kind::Minus], Self::product, |a, b| *a += b, Expr::Sum)
    }

    fn product(&mut self) -> Parsed<Value> {
        self.operated(&[Kind::Times], Self::factor, |a, b| *a *= b, Expr::Product)
    }

    /// A chain of one operation. Its plain numbers are merged into the first of them.
    fn operated(
        &mut self,
        operators: &[Kind],
        operand: fn(&mut Self) -> Parsed<Value>,
        merge: fn(&mut RBig, RBig),
        join: fn(Vec<Expr>) -> Expr,
    ) -> Parsed<Value> {
        let start = self.cursor.position;
        let first = operand(self)?;
        if !operators.contains(&self.cursor.peek()) {
            return Ok(first);
        }
        let mut parts = vec![self.require_number(first, start)?];
        // The parts before this one are not plain numbers.
        let mut plain = 0;
        while operators.contains(&self.cursor.peek()) {
            plain += usize::from(!matches!(parts[plain..], [] | [Expr::Number(_), ..]));
            let minus = self.cursor.peek() == Kind::Minus;
            self.cursor.advance();
            let part = self.as_number(operand)?;
            match (parts.get_mut(plain), if minus { negated(part) } else { part }) {
                (Some(Expr::Number(total)), Expr::Number(number)) => {
                    merge(total, number);
                    self.limit_digits(digits(total), start)?;
                }
                (_, part) => parts.push(part),
            }
        }
        Ok(Value::Number(if parts.len() == 1 { parts.remove(0) } else { join(parts) }))
    }

    fn limit_digits(&self, digits: usize, start: usize) -> Parsed<()> {
        if digits <= MAX_DIGITS {
            return Ok(());
        }
        let message = format!("this number is past the limit of {MAX_DIGITS} digits");
        Err(self.cursor.since(start).error(message))
    }

    fn factor(&mut self) -> Parsed<Value> {
        Ok(Value::Number(match self.cursor.peek() {
            Kind::Number => Expr::Number(self.number()?),
            Kind::OpenBars => self.nested(Self::proportion)?,
            Kind::Minus => {
                let minus = self.cursor.take_odd(Kind::Minus);
                let expr = self.as_number(Self::factor)?;
                if minus { negated(expr) } else { expr }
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
        let mut text = self.decimal()?;
        if self.cursor.take(Kind::Slash).is_some() {
            text = format!("{text}/{}", self.decimal()?);
        }
        text.extend(self.cursor.take(Kind::Percent).map(|_| '%'));
        parse_rational(&text).map_err(|cause| self.cursor.since(start).error(cause))
    }

    fn decimal(&mut self) -> Parsed<String> {
        let digits = self.cursor.expect(Kind::Number, "a number")?;
        self.limit_digits(digits.text().len(), self.cursor.position - 1)?;
        Ok(digits.text().to_owned())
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
    match expr {
        Expr::Number(number) => Expr::Number(-number),
        other => Expr::Product(vec![Expr::Number(RBig::NEG_ONE), other]),
    }
}

/// About how many digits the longer of its numerator and denominator has.
fn digits(number: &RBig) -> usize {
    let bits = number.numerator().log2_est().max(number.denominator().log2_est());
    (bits * std::f32::consts::LOG10_2) as usize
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

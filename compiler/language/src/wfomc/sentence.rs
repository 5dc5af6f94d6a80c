//! The formulas of a `.wfomcs` file and the rules of an `.mln` file.

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Source, Span};

use super::lexer::{Kind, tokens};
use crate::cursor::{Cursor, Parsed};
use crate::formula::Operator;
use crate::model::connectives::{Connective, Grammar};
use crate::model::rules::{exponential, number_at, query_texts, soften, universal};
use crate::questions::Template;
use crate::scope::Scope;
use crate::symbols::{SymbolTable, suggest};
use crate::text::normal_name;
use crate::tuning::MAX_EXCLUSIONS;
use crate::{Const, Formula, Quantity, Sort, Subject, Term, Theory};

pub struct Parser {
    pub cursor: Cursor<Kind>,
    /// The pairs of predicates that `ExactlyOne` has kept apart so far.
    exclusions: usize,
    scope: Scope,
    pub predicates: SymbolTable,
    /// The named elements, with the first place of each.
    pub elements: FxHashMap<String, (Const, Span)>,
    pub theory: Theory,
}

impl Grammar for Parser {
    type Kind = Kind;

    fn cursor(&mut self) -> &mut Cursor<Kind> {
        &mut self.cursor
    }

    fn take_connective(&mut self, connective: Connective) -> bool {
        let kind = match connective {
            Connective::Iff => Kind::Iff,
            Connective::If => return false,
            Connective::Implies => Kind::Implies,
            Connective::Or => Kind::Bar,
            Connective::And => Kind::And,
        };
        self.cursor.take(kind).is_some()
    }

    fn unary(&mut self) -> Parsed<Formula> {
        match self.cursor.peek() {
            Kind::Not => {
                let negated = self.cursor.take_odd(Kind::Not);
                self.unary().map(|formula| if negated { !formula } else { formula })
            }
            Kind::Forall | Kind::Exists => self.quantified(),
            Kind::Name if self.cursor.ahead(1) == Kind::Mark('[') => self.exactly_one(),
            Kind::Name => self.atom(),
            _ => self.bracketed("a formula"),
        }
    }
}

impl Parser {
    pub fn new(cursor: Cursor<Kind>) -> Parser {
        let (scope, predicates, elements, theory) = Default::default();
        Parser { cursor, exclusions: 0, scope, predicates, elements, theory }
    }

    /// Takes a sign if there is one, and says whether it is a minus.
    pub fn minus(&mut self) -> bool {
        self.cursor.take(Kind::Mark('+')).is_none() && self.cursor.take(Kind::Mark('-')).is_some()
    }

    pub fn number(&mut self) -> Parsed<RBig> {
        let minus = self.minus();
        let value = number_at(&self.cursor.expect(Kind::Number, "a number")?)?;
        Ok(if minus { -value } else { value })
    }

    pub fn whole_number(&mut self) -> Parsed<u64> {
        let span = self.cursor.expect(Kind::Number, "a whole number")?;
        span.text().parse().map_err(|_| span.error("expected a whole number below 2^64"))
    }

    /// Adds the formula that was read since `start`, with its free variables made universal.
    pub fn assert(&mut self, formula: Formula, start: usize) {
        let free = std::mem::take(&mut self.scope).free(0).into_iter().map(|(var, _)| var);
        self.theory.statements.push(universal(free.collect(), formula, self.cursor.since(start)));
    }

    /// The sentence of a `.wfomcs` file. Each of its conjuncts becomes a statement.
    pub fn sentence(&mut self) -> Parsed<()> {
        let is_conjunction = matches!(self.formula()?, Formula::And(_));
        if let Some((_, span)) = self.scope.free(0).first() {
            let help = format!("bind it with `\\forall {}: (…)`", span.text());
            return Err(span
                .error(format!("the variable `{}` is not bound", span.text()))
                .help(help));
        }
        // Only now is it known to be a conjunction. A second reading finds the place of each part.
        let end = std::mem::take(&mut self.cursor.position);
        while self.cursor.position < end {
            let start = self.cursor.position;
            let formula = if is_conjunction { self.unary()? } else { self.formula()? };
            self.assert(formula, start);
            self.cursor.take(Kind::And);
        }
        Ok(())
    }

    /// The hard and soft rules of an `.mln` file.
    pub fn rules(&mut self) -> Parsed<()> {
        while self.cursor.peek() != Kind::End
            && self.cursor.ahead(1) != Kind::Compare(Operator::Equal)
        {
            let start = self.cursor.position;
            let rule = if matches!(self.cursor.peek(), Kind::Number | Kind::Mark('+' | '-')) {
                self.soft_rule()?
            } else {
                let rule = self.formula()?;
                let help =
                    "a hard rule ends in a full stop, and a soft rule starts with its weight";
                self.cursor.expect(Kind::Mark('.'), "`.`").map_err(|error| error.help(help))?;
                rule
            };
            self.assert(rule, start);
        }
        Ok(())
    }

    fn soft_rule(&mut self) -> Parsed<Formula> {
        let start = self.cursor.position;
        let exponent = self.number()?;
        let span = self.cursor.since(start);
        let factor = exponential(&exponent, &span)?;
        let rule = self.formula()?;
        if let Some(stop) = self.cursor.take(Kind::Mark('.')) {
            return Err(stop.error("a rule has a weight or a full stop, but not both"));
        }
        let free = self.scope.free(0).into_iter().map(|(var, _)| var).collect_vec();
        soften(rule, &free, factor, span, &mut self.predicates, &mut self.theory)
    }

    /// Adds hard rules, and reads queries. Neither may have a predicate that the file lacks, since
    /// that would change the structures that are counted.
    pub fn additions(&mut self, given: &[String], queries: &[String]) -> Parsed<Vec<Template>> {
        for text in given {
            let formula = self.lone_formula(&Source::new("<given>", text))?;
            self.assert(formula, 0);
        }
        let letter = |place| char::from(b'A' + place as u8 % 26).to_string();
        let texts = query_texts(queries, &self.predicates, letter);
        let template = |text| {
            let subject = Subject::Belief(self.lone_formula(text)?);
            let blanks = std::mem::take(&mut self.scope).occurrences().to_vec();
            let (span, tokens) = (self.cursor.since(0), self.cursor.position);
            Ok(Template { span, tokens, subject, given: None, blanks })
        };
        texts.iter().map(template).collect()
    }

    fn lone_formula(&mut self, text: &Source) -> Parsed<Formula> {
        self.cursor = tokens(text)?;
        let known = self.predicates.entries.len();
        let formula = self.formula()?;
        if let Some(new) = self.predicates.entries.get(known) {
            let name = new.first_use.text();
            let others = self.predicates.vocabulary.predicates[..known].iter();
            let error = new.first_use.error(format!("the file has no predicate `{name}`"));
            return Err(suggest(error, name, others.map(|other| other.name.as_str())));
        } else if self.cursor.peek() != Kind::End {
            return Err(self.cursor.expected("nothing more"));
        }
        Ok(formula)
    }

    fn bracketed(&mut self, wanted: &str) -> Parsed<Formula> {
        self.cursor.expect(Kind::Mark('('), wanted)?;
        let formula = self.nested(Self::formula)?;
        self.cursor.expect(Kind::Mark(')'), "`)`")?;
        Ok(formula)
    }

    fn quantified(&mut self) -> Parsed<Formula> {
        let universal = self.cursor.peek() == Kind::Forall;
        self.cursor.advance();
        let counting = self.cursor.take(Kind::Subscript).map(|_| self.quantity()).transpose()?;
        let span = self.cursor.expect(Kind::Name, "a variable")?;
        if !is_variable(span.text()) {
            return Err(span.error("a variable is one capital letter"));
        }
        self.cursor.expect(Kind::Mark(':'), "`:`")?;
        let (var, mark) = (self.scope.variable(normal_name(&span), Sort(0)), self.scope.mark());
        let body = Box::new(match self.cursor.peek() {
            Kind::Name => self.atom()?,
            _ => self.bracketed("an atom, or `(` around the quantified formula")?,
        });
        self.scope.bind(var, mark);
        Ok(match counting {
            Some((quantity, true)) => Formula::Counting(quantity, vec![var], body),
            Some((quantity, false)) => !Formula::Counting(quantity, vec![var], body),
            None if universal => Formula::Forall(vec![var], body),
            None => Formula::Exists(vec![var], body),
        })
    }

    /// The subscript of a counting quantifier: a quantity, and whether it holds or fails.
    fn quantity(&mut self) -> Parsed<(Quantity, bool)> {
        let is_braced = self.cursor.take(Kind::Mark('{')).is_some();
        let start = self.cursor.position;
        let quantity = if let Kind::Compare(operator) = self.cursor.peek() {
            self.cursor.advance();
            let k = self.whole_number()?;
            match operator {
                Operator::Equal => (Quantity::Exactly(k), true),
                Operator::Unequal => (Quantity::Exactly(k), false),
                Operator::AtMost => (Quantity::AtMost(k), true),
                Operator::Greater => (Quantity::AtMost(k), false),
                Operator::AtLeast => (Quantity::AtLeast(k), true),
                Operator::Less => (Quantity::AtLeast(k), false),
            }
        } else {
            let remainder = self.whole_number()?;
            self.cursor.expect(Kind::Modulo, "`mod`")?;
            let modulus = self.whole_number()?;
            if remainder >= modulus {
                return Err(self
                    .cursor
                    .since(start)
                    .error("the remainder must be less than the modulus"));
            }
            (Quantity::Modulo { remainder, modulus }, true)
        };
        if is_braced {
            self.cursor.expect(Kind::Mark('}'), "`}`")?;
        }
        Ok(quantity)
    }

    fn exactly_one(&mut self) -> Parsed<Formula> {
        let span = self.cursor.expect(Kind::Name, "a name")?;
        if span.text() != "ExactlyOne" {
            return Err(span.error("only `ExactlyOne` takes square brackets"));
        }
        self.cursor.advance();
        let names = self.names(']', "a unary predicate")?;
        self.exclusions += names.len() * (names.len() - 1) / 2;
        if self.exclusions > MAX_EXCLUSIONS {
            let message =
                format!("these lists are past the limit of {MAX_EXCLUSIONS} pairs in all");
            return Err(span.error(message));
        }
        let var = self.scope.variable(span.text().to_owned(), Sort(0));
        let atoms = names.into_iter().map(|name| {
            let pred = self.predicates.predicate(&normal_name(&name), 1, name)?;
            Ok(Formula::Atom(pred, vec![Term::Var(var)]))
        });
        let atoms = atoms.collect::<Parsed<Vec<_>>>()?.into_iter().unique().collect_vec();
        Ok(Formula::Forall(vec![var], Box::new(Formula::exactly_one(&atoms))))
    }

    /// Names with commas between them, and the bracket after them.
    pub fn names(&mut self, close: char, wanted: &str) -> Parsed<Vec<Span>> {
        let mut names = vec![self.cursor.expect(Kind::Name, wanted)?];
        while self.cursor.take(Kind::Mark(',')).is_some() {
            names.push(self.cursor.expect(Kind::Name, wanted)?);
        }
        self.cursor.expect(Kind::Mark(close), &format!("`,` or `{close}`"))?;
        Ok(names)
    }

    pub fn atom(&mut self) -> Parsed<Formula> {
        let span = self.cursor.expect(Kind::Name, "a predicate")?;
        let names = match self.cursor.take(Kind::Mark('(')) {
            Some(_) if self.cursor.take(Kind::Mark(')')).is_none() => {
                self.names(')', "a variable or an element")?
            }
            _ => Vec::new(),
        };
        let terms = names.into_iter().map(|name| self.term(name)).collect_vec();
        Ok(Formula::Atom(self.predicates.predicate(&normal_name(&span), terms.len(), span)?, terms))
    }

    fn term(&mut self, span: Span) -> Term {
        let name = normal_name(&span);
        if is_variable(&name) {
            return Term::Var(self.scope.occurrence(name, Sort(0), span));
        }
        let fresh = Const(self.elements.len());
        Term::Const(self.elements.entry(name).or_insert((fresh, span)).0)
    }
}

fn is_variable(name: &str) -> bool {
    name.len() == 1 && name.starts_with(|c: char| c.is_ascii_uppercase())
}

//! What follows the formulas: the domain, weights, cardinality constraints and evidence.

use std::collections::BTreeMap;

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use worlds_base::{Diagnostic, Span};

use super::lexer::Kind;
use super::order;
use super::sentence::Parser;
use crate::cursor::Parsed;
use crate::formula::Operator;
use crate::model::connectives::Grammar;
use crate::model::rules::rows;
use crate::symbols::suggest;
use crate::text::normal_name;
use crate::tuning::{MAX_MEMBERS, MAX_PROPORTIONS, MAX_SIZE, MAX_WARNINGS};
use crate::{Comparison, Const, Expr, Formula, Model, ModelOptions, Pred, Signature};
use crate::{Statement, Symbol, Term, Var};

enum Domain {
    /// `v = 10`: the elements are `v0` to `v9`.
    Numbered(String, usize),
    Listed(FxHashSet<String>),
}

impl Domain {
    fn size(&self) -> usize {
        match self {
            Domain::Numbered(_, size) => *size,
            Domain::Listed(names) => names.len(),
        }
    }

    /// The elements' names, if the domain is given this size.
    fn names(&self, size: usize) -> Vec<String> {
        match self {
            Domain::Numbered(prefix, _) => (0..size).map(|i| format!("{prefix}{i}")).collect(),
            Domain::Listed(names) => names.iter().sorted().cloned().collect(),
        }
    }

    fn contains(&self, name: &str) -> bool {
        match self {
            Domain::Numbered(prefix, size) => name.strip_prefix(prefix).is_some_and(|digits| {
                digits.parse::<usize>().is_ok_and(|i| i < *size && i.to_string() == digits)
            }),
            Domain::Listed(names) => names.contains(name),
        }
    }
}

/// A cardinality constraint. Its predicates may first appear in the evidence after it.
struct Cardinality {
    terms: Vec<(RBig, Span)>,
    operator: Operator,
    bound: RBig,
    span: Span,
}

impl Parser {
    pub fn sections(mut self, is_wfomcs: bool, options: &ModelOptions) -> Parsed<Model> {
        let is_rounded = !self.theory.weights.is_empty();
        let start = self.cursor.position;
        let domain = self.domain(is_wfomcs)?;
        let place = self.cursor.since(start);
        let (mut weights, mut constraints) = (Vec::new(), Vec::new());
        loop {
            match (self.cursor.peek(), self.cursor.ahead(1)) {
                (Kind::End, _) => break,
                (Kind::Name, Kind::Compare(_)) => {
                    return Err(self.cursor.here().error("a file has only one domain"));
                }
                (Kind::Name | Kind::Not, _) => self.evidence()?,
                (Kind::Bar | Kind::Mark('('), _) | (Kind::Number, Kind::Bar) => {
                    constraints.push(self.cardinality()?);
                }
                (Kind::Number | Kind::Mark('+' | '-'), _) if is_wfomcs => {
                    let (if_true, if_false) = (self.number()?, self.number()?);
                    weights.push((
                        self.cursor.expect(Kind::Name, "a predicate")?,
                        if_true,
                        if_false,
                    ));
                }
                _ => return Err(self.cursor.expected("a cardinality constraint or evidence")),
            }
        }
        for constraint in constraints {
            self.constrain(constraint)?;
        }
        let warnings = self.weigh(weights);
        let size = options.size.unwrap_or(domain.size());
        let queries = self.additions(&options.given, &options.queries)?;
        let open = queries.iter().find(|query| !query.blanks.is_empty());
        if let Some(query) = open.filter(|_| size > MAX_MEMBERS) {
            return Err(query.span.error(format!("this is past the limit of {MAX_MEMBERS} rows")));
        }
        let more = open.map_or(Vec::new(), |_| domain.names(size));
        self.name_elements(&domain, more, size, place)?;
        order::define(&mut self.predicates, &mut self.theory)?;
        self.theory.vocabulary.predicates = self.predicates.vocabulary.predicates;
        let (questions, theory) = (rows(&queries, &self.theory.vocabulary)?, self.theory);
        let (closed, notes) = Default::default();
        Ok(Model { theory, closed, questions, size, is_rounded, notes, warnings })
    }

    fn domain(&mut self, is_wfomcs: bool) -> Parsed<Domain> {
        if (self.cursor.peek(), self.cursor.ahead(1))
            != (Kind::Name, Kind::Compare(Operator::Equal))
        {
            let error = self.cursor.expected("the domain, such as `v = 10` or `v = {ann, bob}`");
            return Err(error.help(match is_wfomcs && self.cursor.peek() != Kind::End {
                true => "the sentences of a `.wfomcs` file are joined with `&`",
                false => "the formulas come first, and then the domain",
            }));
        }
        let prefix = normal_name(&self.cursor.here());
        self.cursor.position += 2;
        if self.cursor.take(Kind::Mark('{')).is_some() {
            return Ok(Domain::Listed(
                self.names('}', "an element")?.iter().map(normal_name).collect(),
            ));
        }
        let here = self.cursor.here();
        let size =
            usize::try_from(self.whole_number()?).ok().filter(|n| (1..=MAX_SIZE).contains(n));
        let size =
            size.ok_or_else(|| here.error(format!("a domain has from 1 to {MAX_SIZE} elements")))?;
        Ok(Domain::Numbered(prefix, size))
    }

    fn evidence(&mut self) -> Parsed<()> {
        let start = self.cursor.position;
        let negated = self.cursor.take(Kind::Not).is_some();
        let atom = self.atom()?;
        if !atom.free_vars().is_empty() {
            let error = self
                .cursor
                .since(start)
                .error("evidence is about elements, and this has a variable");
            return Err(error.help("a general statement goes before the domain"));
        }
        self.assert(if negated { !atom } else { atom }, start);
        self.cursor.take(Kind::Mark(','));
        Ok(())
    }

    fn cardinality(&mut self) -> Parsed<Cardinality> {
        let start = self.cursor.position;
        let mut terms = Vec::new();
        self.sizes(false, &mut terms)?;
        let Kind::Compare(operator) = self.cursor.peek() else {
            return Err(self.cursor.expected("a comparison"));
        };
        self.cursor.advance();
        let bound = self.number()?;
        Ok(Cardinality { terms, operator, bound, span: self.cursor.since(start) })
    }

    /// A sum of terms such as `2 |P|`, all negated if `negated`.
    fn sizes(&mut self, negated: bool, terms: &mut Vec<(RBig, Span)>) -> Parsed<()> {
        let mut minus = negated;
        loop {
            if self.cursor.take(Kind::Mark('(')).is_some() {
                self.nested(|parser| parser.sizes(minus, terms))?;
                self.cursor.expect(Kind::Mark(')'), "`)`")?;
            } else {
                let factor =
                    if self.cursor.peek() == Kind::Number { self.number()? } else { RBig::ONE };
                self.cursor.expect(Kind::Bar, "a size such as `|P|`")?;
                terms.push((
                    if minus { -factor } else { factor },
                    self.cursor.expect(Kind::Name, "a predicate")?,
                ));
                self.cursor.expect(Kind::Bar, "`|`")?;
            }
            if terms.len() > MAX_PROPORTIONS {
                return Err(self
                    .cursor
                    .here()
                    .error(format!("past the limit of {MAX_PROPORTIONS} terms")));
            }
            if !matches!(self.cursor.peek(), Kind::Mark('+' | '-')) {
                return Ok(());
            }
            minus = negated != self.minus();
        }
    }

    fn known_predicate(&self, span: &Span) -> Parsed<Pred> {
        let name = normal_name(span);
        if let Some(Symbol::Pred(pred)) = self.predicates.get(&name) {
            return Ok(pred);
        }
        let error = span.error(format!("no formula mentions `{name}`"));
        let known = self.predicates.vocabulary.predicates.iter().map(|p| p.name.as_str());
        Err(suggest(error, &name, known))
    }

    fn constrain(&mut self, constraint: Cardinality) -> Parsed<()> {
        let Cardinality { terms, operator, bound, span } = constraint;
        let terms = terms.into_iter().map(|(factor, name)| {
            let pred = self.known_predicate(&name)?;
            let vars = (0..self.predicates.vocabulary.predicates[pred.0].arity)
                .map(Var::new)
                .collect_vec();
            let atom = Formula::Atom(pred, vars.iter().copied().map(Term::Var).collect());
            Ok(Expr::Product(vec![Expr::Number(factor), Expr::Size(vars, Box::new(atom))]))
        });
        let sum = Expr::Sum(terms.collect::<Parsed<_>>()?);
        let formula = Comparison::written(sum, operator, Expr::Number(bound), None);
        self.theory.statements.push(Statement::new(formula, span));
        Ok(())
    }

    /// Sets the weights. The last line for a predicate wins. Returns a warning for each line whose
    /// predicate is unknown.
    fn weigh(&mut self, lines: Vec<(Span, RBig, RBig)>) -> Vec<Diagnostic> {
        let (mut weights, mut warnings) = (BTreeMap::new(), Vec::new());
        for (name, if_true, if_false) in lines {
            if warnings.len() == MAX_WARNINGS && self.predicates.get(&normal_name(&name)).is_none()
            {
                continue;
            }
            match self.known_predicate(&name) {
                Ok(pred) => drop(weights.insert(pred, (pred, if_true, if_false))),
                Err(error) => warnings.push(error.help("this weight is ignored").into_warning()),
            }
        }
        self.theory.weights.extend(weights.into_values());
        warnings
    }

    /// Makes a constant of each element that is mentioned, and of as many of `more` as fit in `size`.
    fn name_elements(
        &mut self,
        domain: &Domain,
        mut more: Vec<String>,
        size: usize,
        place: Span,
    ) -> Parsed<()> {
        more.retain(|name| !self.elements.contains_key(name));
        more.truncate(size.saturating_sub(self.elements.len()));
        let constants = &mut self.theory.vocabulary.constants;
        for (name, (_, span)) in self.elements.drain().sorted_by_key(|(_, (c, _))| *c) {
            if !domain.contains(&name) {
                return Err(span
                    .error(format!("`{name}` is not an element of the domain"))
                    .help("`v = 3` has the elements `v0`, `v1` and `v2`; a variable is one capital letter"));
            }
            constants.push(Signature::new(name, 0));
        }
        constants.extend(more.into_iter().map(|name| Signature::new(name, 0)));
        if constants.len() > 1 {
            let constants = (0..constants.len()).map(Const).collect();
            self.theory.statements.push(Statement::new(Formula::Distinct(constants), place));
        }
        Ok(())
    }
}

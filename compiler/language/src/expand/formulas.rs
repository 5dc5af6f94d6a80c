//! Terms, atoms and quantifiers, written out for each element of the expanded sorts.

use itertools::Itertools;
use worlds_base::{Error, Span};

use super::symbols::Symbols;
use crate::syntax::{both, either, span};
use crate::{Formula, Quantity, Symbol, Term, Var};

/// Expands one statement.
pub struct Expander<'a, 'b> {
    pub symbols: &'a mut Symbols<'b>,
    pub span: &'a Span,
    /// The element that each expanded variable stands for, outermost first.
    bindings: Vec<(Var, usize)>,
}

/// One of the cases that the arguments of a symbol fall into. They exclude each other.
#[derive(Clone, Default)]
struct Arguments {
    /// When this case arises.
    guards: Vec<Formula>,
    /// The arguments whose sorts are expanded.
    elements: Vec<usize>,
    /// The others.
    terms: Vec<Term>,
}

/// What a term denotes: an element if its sort is expanded, and otherwise a new term.
#[derive(PartialEq)]
enum Denotation {
    Element(usize),
    Term(Term),
}

impl<'a, 'b> Expander<'a, 'b> {
    pub fn new(symbols: &'a mut Symbols<'b>, span: &'a Span) -> Self {
        Expander { symbols, span, bindings: Vec::new() }
    }

    /// Accounts for one more copy of `formula`.
    pub fn copy(&mut self, formula: &Formula) -> Result<Formula, Error> {
        let mut size = 0;
        formula.visit(&mut |_| size += 1);
        self.symbols.produce(size, self.span).map(|()| formula.clone())
    }

    pub fn formula(&mut self, formula: &Formula) -> Result<Formula, Error> {
        Ok(match formula {
            Formula::Bool(_) => formula.clone(),
            Formula::Atom(pred, terms) => {
                let cases = self.arguments(terms)?;
                self.holds(Symbol::Pred(*pred), cases, None)
            }
            Formula::Equal(left, right) => self.equal(left, right)?,
            Formula::Distinct(names) if self.symbols.values(Symbol::Const(names[0])).is_none() => {
                let renamed =
                    names.iter().map(|&name| self.symbols.constant(Symbol::Const(name), &[]));
                Formula::Distinct(renamed.collect())
            }
            Formula::Distinct(names) => {
                let pairs = names.iter().copied().map(Term::Const).array_combinations();
                both(pairs.map(|[a, b]| self.equal(&a, &b).map(|equal| !equal)).try_collect()?)
            }
            Formula::Not(inner) => !self.formula(inner)?,
            Formula::And(parts) => both(parts.iter().map(|part| self.formula(part)).try_collect()?),
            Formula::Or(parts) => {
                either(parts.iter().map(|part| self.formula(part)).try_collect()?)
            }
            Formula::Iff(left, right) => self.formula(left)?.iff(self.formula(right)?),
            Formula::Forall(vars, body) => both(self.quantified(Formula::Forall, vars, body)?),
            Formula::Exists(vars, body) => either(self.quantified(Formula::Exists, vars, body)?),
            Formula::Counting(quantity, vars, body) => self.counting(*quantity, vars, body)?,
            Formula::Compare(comparison) => self.comparison(comparison)?,
        })
    }

    /// The variables that are kept, and the result of `expand` for each tuple of the others.
    pub fn instances<T>(
        &mut self,
        vars: &[Var],
        mut expand: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<(Vec<Var>, Vec<T>), Error> {
        let (expanded, kept): (Vec<Var>, Vec<Var>) =
            vars.iter().partition(|var| self.symbols.size(var.sort).is_some());
        let tuples =
            self.symbols.tuples(&expanded.iter().map(|var| var.sort).collect_vec(), self.span)?;
        let outer = self.bindings.len();
        let instances = tuples.map(|tuple| {
            self.bindings.extend(expanded.iter().copied().zip(tuple));
            let instance = expand(self);
            self.bindings.truncate(outer);
            instance
        });
        Ok((kept, instances.try_collect()?))
    }

    fn quantified(
        &mut self,
        bind: fn(Vec<Var>, Box<Formula>) -> Formula,
        vars: &[Var],
        body: &Formula,
    ) -> Result<Vec<Formula>, Error> {
        let (kept, bodies) = self.instances(vars, |this| this.formula(body))?;
        let close = |body| match body {
            Formula::Bool(_) => body,
            _ if kept.is_empty() => body,
            _ => bind(kept.clone(), Box::new(body)),
        };
        Ok(bodies.into_iter().map(close).collect())
    }

    fn counting(
        &mut self,
        quantity: Quantity,
        vars: &[Var],
        body: &Formula,
    ) -> Result<Formula, Error> {
        let (kept, mut bodies) = self.instances(vars, |this| this.formula(body))?;
        if bodies.len() == 1 && !kept.is_empty() {
            return Ok(Formula::Counting(quantity, kept, Box::new(bodies.remove(0))));
        }
        let (least, most) = span(quantity).expect("only files without sorts count modulo a number");
        bodies.retain(|body| *body != Formula::Bool(false));
        let too_many = most.and_then(|most| most.checked_add(1));
        let too_many = too_many.map(|k| self.at_least(k, &kept, &bodies)).transpose()?;
        Ok(both(vec![
            self.at_least(least, &kept, &bodies)?,
            !too_many.unwrap_or(Formula::Bool(false)),
        ]))
    }

    /// Says that `bodies` have at least `k` tuples for `vars` between them: for some j, the first
    /// half has at least j, and the second at least k - j.
    fn at_least(&mut self, k: u64, vars: &[Var], bodies: &[Formula]) -> Result<Formula, Error> {
        let most = |bodies: &[Formula]| {
            if vars.is_empty() || bodies.is_empty() { bodies.len() as u64 } else { u64::MAX }
        };
        Ok(match bodies {
            _ if k == 0 || k > most(bodies) => Formula::Bool(k == 0),
            [body] if vars.is_empty() => self.copy(body)?,
            [body] => {
                Formula::Counting(Quantity::AtLeast(k), vars.to_vec(), Box::new(self.copy(body)?))
            }
            _ => {
                let (left, right) = bodies.split_at(bodies.len() / 2);
                let splits = (k.saturating_sub(most(right))..=k.min(most(left))).map(|j| {
                    Ok::<_, Error>(both(vec![
                        self.at_least(j, vars, left)?,
                        self.at_least(k - j, vars, right)?,
                    ]))
                });
                either(splits.try_collect()?)
            }
        })
    }

    fn equal(&mut self, left: &Term, right: &Term) -> Result<Formula, Error> {
        let (left, right) = (self.term(left)?, self.term(right)?);
        self.symbols.produce(left.len() * right.len(), self.span)?;
        let mut cases = Vec::new();
        for ((if_left, a), (if_right, b)) in left.iter().cartesian_product(&right) {
            let equal = match (a, b) {
                (Denotation::Term(a), Denotation::Term(b)) => Formula::Equal(a.clone(), b.clone()),
                _ if a == b => Formula::Bool(true),
                _ => continue,
            };
            cases.push(both(vec![self.copy(if_left)?, self.copy(if_right)?, equal]));
        }
        Ok(either(cases))
    }

    /// Says that a predicate holds of its arguments, or that a function has this `value` there.
    fn holds(&self, symbol: Symbol, cases: Vec<Arguments>, value: Option<usize>) -> Formula {
        let case = |Arguments { mut guards, elements, terms }| {
            guards.push(self.symbols.atom(symbol, &elements, value, terms));
            both(guards)
        };
        either(cases.into_iter().map(case).collect())
    }

    fn arguments(&mut self, terms: &[Term]) -> Result<Vec<Arguments>, Error> {
        let mut cases = vec![Arguments::default()];
        for term in terms {
            let denotations = self.term(term)?;
            let extend = |(case, (guard, denotation)): (&Arguments, &(Formula, Denotation))| {
                let mut case = self.copy_case(case)?;
                case.guards.push(self.copy(guard)?);
                match denotation {
                    Denotation::Element(element) => case.elements.push(*element),
                    Denotation::Term(term) => case.terms.push(term.clone()),
                }
                Ok::<_, Error>(case)
            };
            cases = cases.iter().cartesian_product(&denotations).map(extend).try_collect()?;
        }
        Ok(cases)
    }

    fn copy_case(&mut self, case: &Arguments) -> Result<Arguments, Error> {
        let guards = case.guards.iter().map(|guard| self.copy(guard)).try_collect()?;
        Ok(Arguments { guards, elements: case.elements.clone(), terms: case.terms.clone() })
    }

    /// Each thing that a term can denote, with the formula that says when it does.
    fn term(&mut self, term: &Term) -> Result<Vec<(Formula, Denotation)>, Error> {
        let always = |denotation| Ok(vec![(Formula::Bool(true), denotation)]);
        let (symbol, cases) = match term {
            Term::Var(var) => {
                let element = self.bindings.iter().rfind(|(bound, _)| bound == var);
                return always(
                    element
                        .map_or(Denotation::Term(term.clone()), |&(_, e)| Denotation::Element(e)),
                );
            }
            Term::Const(name) => (Symbol::Const(*name), self.arguments(&[])?),
            Term::Apply(func, terms) => (Symbol::Func(*func), self.arguments(terms)?),
        };
        match (self.symbols.values(symbol), self.symbols.old[symbol].member) {
            (Some(_), Some(element)) => always(Denotation::Element(element)),
            (Some(values), None) => {
                let value = |value| {
                    let cases = cases.iter().map(|case| self.copy_case(case)).try_collect()?;
                    Ok((self.holds(symbol, cases, Some(value)), Denotation::Element(value)))
                };
                (0..values).map(value).collect()
            }
            (None, _) => {
                let case = |Arguments { guards, elements, terms }| {
                    (both(guards), Denotation::Term(self.symbols.term(symbol, &elements, terms)))
                };
                Ok(cases.into_iter().map(case).collect())
            }
        }
    }
}

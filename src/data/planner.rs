//! From a formula to a [`QueryPlan`] that visits the tuples that are listed, and not all that are possible.
//!
//! [`World::satisfies`](worlds_language::World::satisfies) defines the meaning, but takes N² steps on
//! a sparse graph. Here the tuples that satisfy a conjunction are counted as a database would: parts
//! with no variable in common multiply, an atom binds its variables through an index, and a negation
//! is what the opposite leaves over.

use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Error, Span};
use worlds_ground::Tuple;
use worlds_language::syntax::has_subterm;
use worlds_language::{Expr, Formula, Quantity, Symbol, Term, Var, Vocabulary};

use super::plan::{Amount, Element, QueryPlan, Tuples};
use super::tables::{Table, Tables};
use crate::tuning::{MOST_CASE_SPLITS, STEPS_PER_TUPLE};

/// A formula, and whether it is to be true.
type Signed<'f> = (&'f Formula, bool);

pub struct Planner<'a> {
    tables: &'a Tables,
    vocabulary: &'a Vocabulary,
    /// The query, at which errors point.
    span: &'a Span,
    tau: RBig,
    budget: &'a Budget,
    splits_left: usize,
}

/// A conjunct whose rows can be looked up: an atom, or the value of a function as its last term.
struct Guard<'a, 'f> {
    conjunct: usize,
    table: &'a Table,
    terms: Vec<&'f Term>,
    /// Whether it is about several variables.
    links: bool,
}

impl<'a> Planner<'a> {
    pub fn new(
        tables: &'a Tables,
        vocabulary: &'a Vocabulary,
        span: &'a Span,
        tau: RBig,
        budget: &'a Budget,
    ) -> Self {
        Planner { tables, vocabulary, span, tau, budget, splits_left: MOST_CASE_SPLITS }
    }

    pub fn amount(&mut self, expr: &Expr) -> Result<Amount<'a>, Error> {
        Ok(match expr {
            Expr::Number(number) => Amount::Number(number.clone()),
            Expr::Size(vars, body) => {
                Amount::Ratio(self.count(vars, &[(body, true)])?, QueryPlan::Number(1))
            }
            Expr::Proportion(it) => {
                let class = (&it.condition, true);
                let members = self.count(&it.vars, &[class, (&it.body, true)])?;
                Amount::Ratio(members, self.count(&it.vars, &[class])?)
            }
            Expr::Sum(parts) => Amount::Sum(parts.iter().map(|it| self.amount(it)).try_collect()?),
            Expr::Product(parts) => {
                Amount::Product(parts.iter().map(|it| self.amount(it)).try_collect()?)
            }
        })
    }

    /// Whether a formula holds, once all its free variables are bound.
    pub fn truth(&mut self, formula: &Formula) -> Result<QueryPlan<'a>, Error> {
        let mut quantified = |quantity, vars: &[Var], body: Signed| {
            Ok::<_, Error>(QueryPlan::Accepts(quantity, self.count(vars, &[body])?.into()))
        };
        Ok(match formula {
            Formula::Forall(vars, body) => quantified(Quantity::AtMost(0), vars, (body, false))?,
            Formula::Exists(vars, body) => quantified(Quantity::AtLeast(1), vars, (body, true))?,
            Formula::Counting(quantity, vars, body) => quantified(*quantity, vars, (body, true))?,
            Formula::Or(_) => quantified(Quantity::AtMost(0), &[], (formula, false))?,
            Formula::Not(_) | Formula::And(_) => self.count(&[], &[(formula, true)])?,
            Formula::Bool(value) => QueryPlan::Number((*value).into()),
            Formula::Atom(pred, terms) => {
                QueryPlan::Holds(self.table(Symbol::Pred(*pred))?, self.elements(terms)?)
            }
            Formula::Equal(left, right) => {
                QueryPlan::Equal(self.element(left)?, self.element(right)?)
            }
            Formula::Iff(left, right) => {
                QueryPlan::Same([self.truth(left)?, self.truth(right)?].into())
            }
            Formula::Compare(it) => {
                let tau = it.tolerance.map_or(RBig::ZERO, |_| self.tau.clone());
                QueryPlan::Compare(
                    [self.amount(&it.left)?, self.amount(&it.right)?].into(),
                    it.relation,
                    tau,
                )
            }
            Formula::Distinct(_) => unreachable!("it is a statement, and never a query"),
        })
    }

    /// The number of values of `vars` that satisfy all the formulas.
    fn count(&mut self, vars: &[Var], formulas: &[Signed]) -> Result<QueryPlan<'a>, Error> {
        self.budget.check()?;
        // Every count is at most this product, so none overflows.
        let tuples =
            vars.iter().try_fold(1u128, |all, var| all.checked_mul(self.size(var).max(1) as u128));
        tuples.ok_or_else(|| {
            Error::TooLarge(self.span.error("this ranges over 2^128 tuples or more"))
        })?;
        let mut conjuncts = Vec::new();
        formulas.iter().for_each(|&formula| spread(formula, &mut conjuncts));
        let mut parts = vars.iter().map(|&var| (vec![var], Vec::new())).collect_vec();
        let mut factors = Vec::new();
        for conjunct @ (formula, sign) in conjuncts {
            let free = formula.free_vars();
            let mut joined = (Vec::new(), vec![conjunct]);
            for (vars, others) in
                parts.extract_if(.., |it| it.0.iter().any(|var| free.contains(var)))
            {
                joined.0.extend(vars);
                joined.1.extend(others);
            }
            match (joined.0.is_empty(), sign) {
                (true, true) => factors.push(self.truth(formula)?),
                (true, false) => factors
                    .push(QueryPlan::Accepts(Quantity::AtMost(0), self.truth(formula)?.into())),
                (false, _) => parts.push(joined),
            }
        }
        for (vars, conjuncts) in parts {
            factors.push(self.connected(&vars, conjuncts)?);
        }
        Ok(if factors.len() > 1 {
            QueryPlan::Product(factors)
        } else {
            factors.pop().unwrap_or(QueryPlan::Number(1))
        })
    }

    /// [`Planner::count`], where the conjuncts link all the variables.
    fn connected(
        &mut self,
        vars: &[Var],
        mut conjuncts: Vec<Signed>,
    ) -> Result<QueryPlan<'a>, Error> {
        if conjuncts.is_empty() {
            return Ok(QueryPlan::Number(self.size(&vars[0]) as u128));
        }
        let (bound, tuples) = if let Some((conjunct, var, term)) = definition(vars, &conjuncts) {
            conjuncts.remove(conjunct);
            (vec![var], Tuples::Only(self.element(term)?))
        } else {
            let guard = self.guard(vars, &conjuncts)?;
            // A guard on each variable alone would still visit every pair of their elements.
            if !guard.as_ref().is_some_and(|guard| guard.links)
                && let Some(cases) = self.by_cases(vars, &conjuncts)?
            {
                return Ok(cases);
            }
            match guard {
                Some(guard) => {
                    conjuncts.remove(guard.conjunct);
                    self.lookup(vars, &guard)?
                }
                None => (vec![vars[0]], Tuples::Domain(self.size(&vars[0]))),
            }
        };
        let rest = vars.iter().copied().filter(|var| !bound.contains(var)).collect_vec();
        let inner = self.count(&rest, &conjuncts)?;
        Ok(QueryPlan::Over(bound.iter().map(|var| var.index).collect(), tuples, inner.into()))
    }

    /// The conjunct to look up first: one that links variables, then one with a known term, and
    /// then the smallest.
    fn guard<'f>(
        &self,
        vars: &[Var],
        conjuncts: &[Signed<'f>],
    ) -> Result<Option<Guard<'a, 'f>>, Error> {
        let mut guards = Vec::new();
        for (conjunct, &signed) in conjuncts.iter().enumerate() {
            let readings = match signed {
                (Formula::Atom(pred, terms), true) => vec![(Symbol::Pred(*pred), terms, None)],
                (Formula::Equal(left, right), true) => [(left, right), (right, left)]
                    .into_iter()
                    .filter_map(|(term, value)| match term {
                        Term::Apply(func, terms) => Some((Symbol::Func(*func), terms, Some(value))),
                        _ => None,
                    })
                    .collect(),
                _ => continue,
            };
            for (symbol, terms, value) in readings {
                let terms = terms.iter().chain(value).collect_vec();
                if terms.iter().all(|term| matches!(term, Term::Var(_)) || is_known(term, vars)) {
                    let links = signed.0.free_vars().len() > 1;
                    guards.push(Guard { conjunct, table: self.table(symbol)?, terms, links });
                }
            }
        }
        let is_scan = |guard: &Guard| !guard.terms.iter().any(|term| is_known(term, vars));
        Ok(guards.into_iter().min_by_key(|it| (!it.links, is_scan(it), it.table.values.len())))
    }

    /// The variables that a guard binds, and an index of its rows by its known terms.
    fn lookup(&self, vars: &[Var], guard: &Guard) -> Result<(Vec<Var>, Tuples<'a>), Error> {
        let Guard { table, terms, .. } = guard;
        let (known, open): (Vec<_>, Vec<_>) =
            (0..terms.len()).partition(|&at| is_known(terms[at], vars));
        let first = |at: usize| terms.iter().position(|term| *term == terms[at]).unwrap_or(at);
        let (fresh, repeated): (Vec<_>, Vec<_>) = open.into_iter().partition(|&at| first(at) == at);
        self.budget.spend(STEPS_PER_TUPLE * table.values.len() as u64)?;
        let mut index = FxHashMap::<Tuple, Vec<usize>>::default();
        for (tuple, &value) in table.values.iter().filter(|row| table.is_function || *row.1 == 1) {
            let cell = |&at: &usize| tuple.get(at).copied().unwrap_or(value);
            if repeated.iter().all(|at| cell(at) == cell(&first(*at))) {
                index
                    .entry(known.iter().map(cell).collect())
                    .or_default()
                    .extend(fresh.iter().map(cell));
            }
        }
        let var_at = |&at: &usize| vars.iter().copied().find(|&var| *terms[at] == Term::Var(var));
        let key = known.iter().map(|&at| self.element(terms[at])).try_collect()?;
        Ok((fresh.iter().filter_map(var_at).collect(), Tuples::Matching(index, key)))
    }

    /// Replaces a negation, disjunction or equivalence about several variables by two conjunctions,
    /// which may have guards.
    fn by_cases(
        &mut self,
        vars: &[Var],
        conjuncts: &[Signed],
    ) -> Result<Option<QueryPlan<'a>>, Error> {
        let splits = |&(formula, sign): &Signed| {
            let is_negative = match formula {
                Formula::Atom(..) | Formula::Equal(..) | Formula::And(_) => !sign,
                other => matches!(other, Formula::Or(_) | Formula::Iff(..)),
            };
            is_negative && formula.free_vars().len() > 1
        };
        let Some(at) = conjuncts.iter().position(splits).filter(|_| self.splits_left > 0) else {
            return Ok(None);
        };
        self.splits_left -= 1;
        let mut with = |case: &[Signed]| {
            self.count(vars, &[&conjuncts[..at], &conjuncts[at + 1..], case].concat())
        };
        Ok(Some(match conjuncts[at] {
            (Formula::Iff(left, right), sign) => QueryPlan::Sum(
                [with(&[(left, true), (right, sign)])?, with(&[(left, false), (right, !sign)])?]
                    .into(),
            ),
            (formula, sign) => {
                QueryPlan::Difference([with(&[])?, with(&[(formula, !sign)])?].into())
            }
        }))
    }

    fn element(&self, term: &Term) -> Result<Element<'a>, Error> {
        Ok(match term {
            Term::Var(var) => Element::Variable(var.index),
            Term::Const(name) => {
                let constant = &self.vocabulary.constants[name.0];
                Element::Fixed(self.tables.element(constant.result.0, &constant.name, self.span)?)
            }
            Term::Apply(func, terms) => {
                Element::Apply(self.table(Symbol::Func(*func))?, self.elements(terms)?)
            }
        })
    }

    fn elements(&self, terms: &[Term]) -> Result<Vec<Element<'a>>, Error> {
        terms.iter().map(|term| self.element(term)).collect()
    }

    fn table(&self, symbol: Symbol) -> Result<&'a Table, Error> {
        let name = &self.vocabulary[symbol].name;
        let table = self.tables.get(name, self.span)?;
        if matches!(symbol, Symbol::Func(_)) && !table.is_function {
            return Err(self.span.error(format!("the data has no value of `{name}`")).into());
        }
        Ok(table)
    }

    fn size(&self, var: &Var) -> usize {
        self.tables.sorts.get_index(var.sort.0).map_or(0, |(_, elements)| elements.len())
    }
}

/// Adds the conjuncts of a formula, with its negations pushed inwards as far as that gives more.
fn spread<'f>(signed: Signed<'f>, conjuncts: &mut Vec<Signed<'f>>) {
    match signed {
        (Formula::Not(inner), sign) => spread((inner, !sign), conjuncts),
        (Formula::And(parts), sign @ true) | (Formula::Or(parts), sign @ false) => {
            parts.iter().for_each(|part| spread((part, sign), conjuncts));
        }
        _ => conjuncts.push(signed),
    }
}

/// Whether a term has none of the variables that are still to be bound.
fn is_known(term: &Term, vars: &[Var]) -> bool {
    !has_subterm(term, |inner| matches!(inner, Term::Var(var) if vars.contains(var)))
}

/// A conjunct that equates one of the variables with a known term.
fn definition<'f>(vars: &[Var], conjuncts: &[Signed<'f>]) -> Option<(usize, Var, &'f Term)> {
    conjuncts.iter().enumerate().find_map(|(conjunct, signed)| {
        let (Formula::Equal(left, right), true) = signed else { return None };
        [(left, right), (right, left)].into_iter().find_map(|sides| match sides {
            (Term::Var(var), term) if vars.contains(var) && is_known(term, vars) => {
                Some((conjunct, *var, term))
            }
            _ => None,
        })
    })
}

//! `.db` files, and Alchemy's closed-world rule: once the evidence mentions a predicate, its other
//! atoms are false, unless they are queried.

use std::collections::{BTreeMap, BTreeSet};

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Diagnostic, Span};

use super::Reader;
use super::lexer::Kind::*;
use crate::cursor::Parsed;
use crate::model::rules::universal;
use crate::questions::Template;
use crate::symbols::suggest;
use crate::syntax::signed;
use crate::text::{normal, normal_name};
use crate::tuning::{MAX_MEMBERS, SPELLED_OUT};
use crate::{Const, Formula, Pred, Statement, Subject, Symbol, Term, Var};

/// The tuples at which the evidence mentions a symbol.
pub type Facts = BTreeSet<Vec<Const>>;

fn terms(tuple: &[Const]) -> impl Iterator<Item = Term> {
    tuple.iter().copied().map(Term::Const)
}

impl Reader<'_> {
    /// One line of a `.db` file.
    pub fn fact(&mut self) -> Parsed<()> {
        let start = self.cursor.position;
        let formula = match [0, 1, 2].map(|places| self.cursor.ahead(places)) {
            [Name, Equal, _] if self.is_sort_definition() => return self.sort_definition(),
            [Name | Number, Equal, _] => Some(self.function_value()?),
            [Mark('-'), Mark('-'), _] => {
                let message = "several databases in one file (`---`) are not supported";
                return Err(self.cursor.here().error(message));
            }
            _ => self.literal()?,
        };
        let span = self.cursor.since(start);
        self.theory.statements.extend(formula.map(|formula| Statement::new(formula, span)));
        self.cursor.take(Mark('.'));
        Ok(())
    }

    /// `P(A)`, `!P(A)`, or `?P(A)`, which says nothing. pracmln may put a truth value of 0 or 1 first.
    fn literal(&mut self) -> Parsed<Option<Formula>> {
        let here = self.cursor.here();
        let truth = if self.cursor.peek() == Number { self.number()? } else { RBig::ONE };
        if !truth.is_zero() && !truth.is_one() {
            return Err(here.error("soft evidence is not supported"));
        }
        let is_unknown = self.cursor.take(Mark('?')).is_some();
        let is_true = truth.is_one() != self.cursor.take_odd(Not);
        match self.symbols.get(&normal_name(&self.cursor.here())) {
            Some(symbol @ Symbol::Pred(pred)) => {
                let atom = Formula::Atom(pred, self.tuple(symbol)?);
                Ok((!is_unknown).then(|| signed(atom, is_true)))
            }
            _ if self.cursor.peek() == Name => Err(self.undeclared()),
            _ => Err(self.cursor.expected("an atom")),
        }
    }

    /// `Ann = motherOf(Bob)`.
    fn function_value(&mut self) -> Parsed<Formula> {
        let value = self.cursor.advance();
        self.cursor.advance();
        match self.symbols.get(&normal_name(&self.cursor.here())) {
            Some(symbol @ Symbol::Func(func)) => {
                let value = self.constant(self.symbols.vocabulary[symbol].result, &value, true)?;
                Ok(Formula::Equal(Term::Apply(func, self.tuple(symbol)?), Term::Const(value)))
            }
            _ if self.cursor.peek() == Name => Err(self.undeclared()),
            _ => Err(self.cursor.expected("a function")),
        }
    }

    /// The name of `symbol` and its arguments, which are constants however they are spelled.
    fn tuple(&mut self, symbol: Symbol) -> Parsed<Vec<Term>> {
        let tuple = self.applied(symbol, |reader, sort| {
            let name = reader.member_name()?;
            if reader.cursor.peek() == Mark('(') {
                return Err(
                    name.error("a function inside an atom of the evidence is not supported")
                );
            }
            reader.constant(sort, &name, true)
        })?;
        let arguments = terms(&tuple).collect();
        self.facts.entry(symbol).or_default().insert(tuple);
        Ok(arguments)
    }

    /// A function is not uncertain, so the evidence must give all its values.
    pub fn require_total_functions(&self) -> Parsed<()> {
        let vocabulary = &self.symbols.vocabulary;
        for symbol in vocabulary.symbols().filter(|symbol| matches!(symbol, Symbol::Func(_))) {
            let given = self.facts.get(&symbol).map_or(0, Facts::len);
            if vocabulary.tuples(symbol, 1) != Some(given as u64) {
                let span = &self.symbols.entry(symbol).first_use;
                let name = span.text();
                return Err(span
                    .error(format!(
                        "the evidence does not give every value of the function `{name}`"
                    ))
                    .help(format!("it gives {given}, each by a line such as `B = {name}(A)`")));
            }
        }
        Ok(())
    }

    fn named_predicates(&self, names: &[String]) -> Parsed<BTreeSet<Pred>> {
        let find = |name: &String| match self.symbols.get(&normal(name)) {
            Some(Symbol::Pred(pred)) => Ok(pred),
            _ => {
                let known = self.symbols.vocabulary.predicates.iter().map(|it| it.name.as_str());
                Err(suggest(
                    Diagnostic::new(format!("there is no predicate named `{name}`")),
                    name,
                    known,
                ))
            }
        };
        names.iter().map(find).collect()
    }

    /// Makes false the atoms of closed predicates that are neither in the evidence nor queried.
    /// Returns a sentence that names those predicates, if there are any such atoms.
    pub fn close_world(&mut self, queries: &[Template]) -> Parsed<Option<String>> {
        let open = self.named_predicates(&self.options.open)?;
        let forced = self.named_predicates(&self.options.closed)?;
        if let Some(both) = open.intersection(&forced).next() {
            let name = &self.symbols.vocabulary.predicates[both.0].name;
            return Err(Diagnostic::new(format!("`{name}` cannot be both open and closed")));
        }
        let mut queried = BTreeMap::<Pred, Vec<&[Term]>>::new();
        for query in queries {
            let Subject::Belief(formula) = &query.subject else { continue };
            formula.visit(&mut |inner| match inner {
                Formula::Atom(pred, terms) if !forced.contains(pred) => {
                    queried.entry(*pred).or_default().push(terms);
                }
                _ => {}
            });
        }
        let mut closed = Vec::new();
        for pred in (0..self.symbols.vocabulary.predicates.len()).map(Pred) {
            let (symbol, patterns) =
                (Symbol::Pred(pred), queried.remove(&pred).unwrap_or_default());
            let is_closed = forced.contains(&pred)
                || self.starred.contains(&pred)
                || self.facts.contains_key(&symbol);
            let is_general = |terms: &&[Term]| {
                terms.iter().all(|term| matches!(term, Term::Var(_))) && terms.iter().all_unique()
            };
            if !is_closed || open.contains(&pred) || patterns.iter().any(is_general) {
                continue;
            }
            let span = self.symbols.entry(symbol).first_use.clone();
            let mut spared = self.facts.remove(&symbol).unwrap_or_default();
            for pattern in patterns {
                spared.extend(self.instances(pattern, &span)?);
            }
            let before = self.theory.statements.len();
            self.deny_others(pred, &[], &spared.iter().collect_vec(), &span);
            closed.extend((self.theory.statements.len() > before).then(|| span.text().to_owned()));
        }
        let closed = Some(closed.join(", ")).filter(|names| !names.is_empty());
        Ok(closed.map(|names| format!("Closed, so false where the evidence is silent: {names}.")))
    }

    /// The tuples of named members that match the arguments of a queried atom. A function may
    /// have any value.
    fn instances(&self, pattern: &[Term], span: &Span) -> Parsed<Vec<Vec<Const>>> {
        let different = pattern.iter().unique().collect_vec();
        let values = different.iter().map(|term| match term {
            Term::Const(name) => vec![*name],
            _ => self.domains[self.symbols.vocabulary.sort_of(term).0].members().collect(),
        });
        let tuple = |values: Vec<Const>| {
            let place = |term| different.iter().position(|&other| other == term);
            pattern.iter().filter_map(place).map(|place| values[place]).collect()
        };
        let tuples =
            values.multi_cartesian_product().map(tuple).take(MAX_MEMBERS + 1).collect_vec();
        if tuples.len() > MAX_MEMBERS {
            return Err(
                span.error(format!("a query is past the limit of {MAX_MEMBERS} such atoms"))
            );
        }
        Ok(tuples)
    }

    /// Says that `pred` is false at each tuple that starts with `prefix`, except at `spared`. Those
    /// are sorted, and all start with it.
    fn deny_others(&mut self, pred: Pred, prefix: &[Const], spared: &[&Vec<Const>], span: &Span) {
        let sorts = self.symbols.vocabulary.predicates[pred.0].arguments[prefix.len()..].iter();
        let rest = sorts.enumerate().map(|(index, &sort)| Var { index, sort }).collect_vec();
        let atom =
            Formula::Atom(pred, terms(prefix).chain(rest.iter().copied().map(Term::Var)).collect());
        if spared.is_empty() {
            return self.theory.statements.push(universal(rest, !atom, span.clone()));
        }
        let Some(&next) = rest.first() else { return };
        let groups = spared.chunk_by(|a, b| a[prefix.len()] == b[prefix.len()]);
        let mut groups: BTreeMap<_, _> =
            groups.map(|group| (group[0][prefix.len()], group)).collect();
        let domain = &self.domains[next.sort.0];
        if domain.len() == domain.names.len() && domain.len() <= SPELLED_OUT * groups.len() {
            domain.members().for_each(|member| _ = groups.entry(member).or_default());
        } else {
            let options = groups.keys().map(|&it| Formula::Equal(Term::Var(next), Term::Const(it)));
            let only = atom.implies(Formula::any(options));
            self.theory.statements.push(universal(rest, only, span.clone()));
        }
        for (member, group) in groups {
            self.deny_others(pred, &[prefix, &[member]].concat(), group, span);
        }
    }
}

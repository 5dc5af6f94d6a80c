//! The symbols that take the place of those with an expanded sort.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Error, Span};

use crate::tuning::MAX_EXPANSION;
use crate::{
    Const, Elements, Formula, Func, Pred, Signature, Sort, SortDefinition, Statement, Symbol, Term,
    Var, Vocabulary,
};

/// The old vocabulary and the new one.
pub struct Symbols<'a> {
    pub old: &'a Vocabulary,
    pub new: Vocabulary,
    /// The size of each sort that is expanded.
    sizes: Vec<Option<usize>>,
    /// The first of the new symbols for each old one. They are in the lexicographic order of the
    /// elements of its expanded arguments and value.
    first: FxHashMap<Symbol, usize>,
    /// The symbols and atoms that have been produced so far.
    produced: usize,
}

impl<'a> Symbols<'a> {
    pub fn new(old: &'a Vocabulary, sizes: Vec<Option<usize>>) -> Result<Self, Error> {
        let new = Vocabulary { sorts: old.sorts.clone(), ..Vocabulary::default() };
        let mut symbols = Symbols { old, new, sizes, first: FxHashMap::default(), produced: 0 };
        old.symbols().try_for_each(|symbol| symbols.replace(symbol))?;
        Ok(symbols)
    }

    /// The size of a sort, if it is expanded.
    pub fn size(&self, sort: Sort) -> Option<usize> {
        self.sizes[sort.0]
    }

    /// The number of values of a function or a constant, if their sort is expanded.
    pub fn values(&self, symbol: Symbol) -> Option<usize> {
        self.size(self.old[symbol].result).filter(|_| !matches!(symbol, Symbol::Pred(_)))
    }

    /// Accounts for `amount` more symbols or atoms, which the text at `span` calls for.
    pub fn produce(&mut self, amount: usize, span: &Span) -> Result<(), Error> {
        self.produced = self.produced.saturating_add(amount);
        if self.produced <= MAX_EXPANSION {
            return Ok(());
        }
        let message = format!(
            "written out for each element of its finite sorts, this is past the limit of {MAX_EXPANSION} atoms"
        );
        Err(Error::TooLarge(span.error(message)))
    }

    /// Every tuple of elements of some expanded sorts, in lexicographic order.
    pub fn tuples(
        &mut self,
        sorts: &[Sort],
        span: &Span,
    ) -> Result<impl Iterator<Item = Vec<usize>> + use<>, Error> {
        let sizes = sorts.iter().filter_map(|&sort| self.size(sort)).collect_vec();
        self.produce(sizes.iter().fold(1, |all, &size| all.saturating_mul(size)), span)?;
        Ok(sizes.into_iter().map(|size| 0..size).multi_cartesian_product())
    }

    /// Adds the new symbols for an old one. They have names such as `Likes[3]` and `blood=O`.
    fn replace(&mut self, symbol: Symbol) -> Result<(), Error> {
        let old = self.old;
        let Signature { name, arguments, result, member, .. } = &old[symbol];
        let has_values = self.values(symbol).is_some();
        if has_values && member.is_some() {
            return Ok(());
        }
        let (mut expanded, kept): (Vec<Sort>, Vec<Sort>) =
            arguments.iter().partition(|&&sort| self.size(sort).is_some());
        let (kind, result) = match symbol {
            Symbol::Pred(_) => (symbol, Sort(0)),
            _ if has_values => {
                expanded.push(*result);
                (Symbol::Pred(Pred(0)), Sort(0))
            }
            _ if kept.is_empty() => (Symbol::Const(Const(0)), *result),
            _ => (symbol, *result),
        };
        self.first.insert(symbol, self.new.list_mut(kind).len());
        let Some(cited) = expanded.first() else {
            self.new.add(kind, old[symbol].clone());
            return Ok(());
        };
        for tuple in self.tuples(&expanded, &old.sorts[cited.0].span)? {
            let mut elements = expanded
                .iter()
                .zip(tuple)
                .map(|(&sort, e)| old.element_name(sort, e))
                .collect_vec();
            let value = elements.pop_if(|_| has_values).map(|value| format!("={value}"));
            let indices = (!elements.is_empty()).then(|| format!("[{}]", elements.join(",")));
            let name =
                format!("{name}{}{}", indices.unwrap_or_default(), value.unwrap_or_default());
            self.new.add(kind, Signature::sorted(name, kept.clone(), result));
        }
        Ok(())
    }

    /// The index of the new symbol for these elements of the expanded arguments, and the value.
    pub fn index(&self, symbol: Symbol, elements: impl Iterator<Item = usize>) -> usize {
        let sizes = self.old[symbol].arguments.iter().filter_map(|&sort| self.size(sort));
        let digits = sizes.chain(self.values(symbol)).zip_eq(elements);
        self.first[&symbol] + digits.fold(0, |index, (size, element)| index * size + element)
    }

    /// The new predicates for an old one.
    pub fn copies(&self, pred: Pred) -> impl Iterator<Item = Pred> + use<> {
        let sizes = self.old.predicates[pred.0].arguments.iter().filter_map(|&it| self.size(it));
        (self.first[&Symbol::Pred(pred)]..).take(sizes.product()).map(Pred)
    }

    /// The atom that says that a predicate holds, or that a function has this `value`. `elements`
    /// are its expanded arguments, and `terms` are the others.
    pub fn atom(
        &self,
        symbol: Symbol,
        elements: &[usize],
        value: Option<usize>,
        terms: Vec<Term>,
    ) -> Formula {
        Formula::Atom(Pred(self.index(symbol, elements.iter().copied().chain(value))), terms)
    }

    /// The constant for a symbol whose own sort is kept, and whose arguments are all expanded.
    pub fn constant(&self, symbol: Symbol, elements: &[usize]) -> Const {
        Const(self.index(symbol, elements.iter().copied()))
    }

    /// The term for a function or a constant whose own sort is kept.
    pub fn term(&self, symbol: Symbol, elements: &[usize], terms: Vec<Term>) -> Term {
        if terms.is_empty() {
            return Term::Const(self.constant(symbol, elements));
        }
        Term::Apply(Func(self.index(symbol, elements.iter().copied())), terms)
    }

    /// A variable that no formula uses, for a proportion that has no other left. A formula that is
    /// true or false outright has the proportion 1 or 0 over any sort.
    pub fn spare_variable(&mut self) -> Var {
        let kept = self.sizes.iter().position(Option::is_none).unwrap_or_else(|| {
            let span = self.new.sorts[0].span.clone();
            self.new.sorts.push(SortDefinition {
                name: "@any".into(),
                elements: Elements::Open,
                span,
            });
            self.sizes.push(None);
            self.sizes.len() - 1
        });
        Var { sort: Sort(kept), ..Var::RESERVED }
    }

    /// The statements that each function and constant with an expanded sort has exactly one value.
    pub fn one_value_each(&mut self) -> Result<Vec<Statement>, Error> {
        let (old, mut statements) = (self.old, Vec::new());
        for symbol in old.symbols().filter(|&symbol| old[symbol].member.is_none()) {
            let Some(values) = self.values(symbol) else { continue };
            let Signature { arguments, result, .. } = &old[symbol];
            let span = &old.sorts[result.0].span;
            let kept = arguments.iter().filter(|&&sort| self.size(sort).is_none());
            let vars = kept.enumerate().map(|(index, &sort)| Var { index, sort }).collect_vec();
            for elements in self.tuples(arguments, span)? {
                self.produce(values.saturating_mul(values), span)?;
                let atom = |value| {
                    self.atom(
                        symbol,
                        &elements,
                        Some(value),
                        vars.iter().copied().map(Term::Var).collect(),
                    )
                };
                let body = Formula::exactly_one(&(0..values).map(atom).collect_vec());
                let formula = if vars.is_empty() {
                    body
                } else {
                    Formula::Forall(vars.clone(), Box::new(body))
                };
                statements.push(Statement::new(formula, span.clone()));
            }
        }
        Ok(statements)
    }
}

//! The sorts and the symbols that a world interprets.
//!
//! Each sort is a domain of its own. Wherever a size `n` is given, it is that of every open sort.

use std::ops::Index;
use std::sync::Arc;

use itertools::Itertools;
use worlds_base::{Diagnostic, Span, nearest_name};

use crate::text::normal;
use crate::tuning::MAX_SIZE;
use crate::{Const, Func, Pred, Sort, Symbol, Term};

/// The sorts and the symbols that a world interprets.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// The declared sorts. If there is none, everything has the first sort, which is open.
    pub sorts: Vec<SortDefinition>,
    /// Predicates, of any arity.
    pub predicates: Vec<Signature>,
    /// Functions, of arity 1 or more.
    pub functions: Vec<Signature>,
    /// Constants, of arity 0.
    pub constants: Vec<Signature>,
}

/// A `sort` line.
#[derive(Clone, Debug)]
pub struct SortDefinition {
    /// The name of the sort.
    pub name: String,
    /// What it holds. That is never nothing.
    pub elements: Elements,
    /// Where it was written.
    pub span: Span,
}

/// What a sort holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Elements {
    /// N elements, as in `sort Person`.
    Open,
    /// This many, as in `sort Film = 50`.
    Numbered(usize),
    /// Exactly these members, as in `sort Blood = {A, B, AB, O}`.
    Listed(Arc<[String]>),
}

/// The name of a symbol, and the sorts that it is interpreted over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The name.
    pub name: String,
    /// The number of arguments.
    pub arity: usize,
    /// The sort of each argument.
    pub arguments: Vec<Sort>,
    /// The sort of the value of a function or a constant. For a predicate it is the first sort.
    pub result: Sort,
    /// For a member of a listed sort, its place in the list. It names that element in every world.
    pub member: Option<usize>,
}

impl Signature {
    /// A symbol over the first sort.
    pub fn new(name: impl Into<String>, arity: usize) -> Self {
        Signature::sorted(name, vec![Sort(0); arity], Sort(0))
    }

    /// A symbol over these sorts.
    pub fn sorted(name: impl Into<String>, arguments: Vec<Sort>, result: Sort) -> Self {
        Signature { name: name.into(), arity: arguments.len(), arguments, result, member: None }
    }

    /// Whether the file does not name this symbol, as with the predicate of a soft rule.
    pub fn is_hidden(&self) -> bool {
        self.name.starts_with('@')
    }

    /// [`Vocabulary::declaration`], if this were the signature of `symbol`.
    pub(crate) fn display(&self, symbol: Symbol, vocabulary: &Vocabulary) -> String {
        let Signature { name, arguments, result, .. } = self;
        let sort = |sort: &Sort| vocabulary.sorts.get(sort.0).map_or("_", |sort| &sort.name);
        let head = match arguments.iter().map(sort).join(", ") {
            sorts if sorts.is_empty() => name.clone(),
            sorts => format!("{name}({sorts})"),
        };
        if let Symbol::Pred(_) = symbol { head } else { format!("{head}: {}", sort(result)) }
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

impl Vocabulary {
    /// Every symbol: predicates, then functions, then constants.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        let predicates = (0..self.predicates.len()).map(|i| Symbol::Pred(Pred(i)));
        let functions = (0..self.functions.len()).map(|i| Symbol::Func(Func(i)));
        let constants = (0..self.constants.len()).map(|i| Symbol::Const(Const(i)));
        predicates.chain(functions).chain(constants)
    }

    /// The signatures of all the symbols of the same kind as `like`.
    pub(crate) fn list_mut(&mut self, like: Symbol) -> &mut Vec<Signature> {
        match like {
            Symbol::Pred(_) => &mut self.predicates,
            Symbol::Func(_) => &mut self.functions,
            Symbol::Const(_) => &mut self.constants,
        }
    }

    /// Adds a symbol of the same kind as `like`, and returns its index.
    pub(crate) fn add(&mut self, like: Symbol, signature: Signature) -> usize {
        let list = self.list_mut(like);
        list.push(signature);
        list.len() - 1
    }

    /// Whether there is anything but one open sort.
    pub fn is_sorted(&self) -> bool {
        self.sorts.len() > 1 || !self.has_open_sort()
    }

    /// Whether some sort has N elements. If none has, N makes no difference.
    pub fn has_open_sort(&self) -> bool {
        self.sorts.is_empty() || self.sorts.iter().any(|sort| sort.elements == Elements::Open)
    }

    /// What a sort holds.
    pub fn elements(&self, sort: Sort) -> &Elements {
        self.sorts.get(sort.0).map_or(&Elements::Open, |sort| &sort.elements)
    }

    /// Whether no formula can tell the elements of a sort apart, which is so unless it is listed.
    pub fn is_symmetric(&self, sort: Sort) -> bool {
        !matches!(self.elements(sort), Elements::Listed(_))
    }

    /// The number of elements of a sort, unless it is open.
    pub fn fixed_size(&self, sort: Sort) -> Option<usize> {
        match self.elements(sort) {
            Elements::Open => None,
            Elements::Numbered(size) => Some(*size),
            Elements::Listed(members) => Some(members.len()),
        }
    }

    /// The number of elements of a sort.
    pub fn size(&self, sort: Sort, n: usize) -> usize {
        self.fixed_size(sort).unwrap_or(n)
    }

    /// The number of elements of each sort. There is at least one sort.
    pub fn sizes(&self, n: usize) -> Vec<usize> {
        (0..self.sorts.len().max(1)).map(|sort| self.size(Sort(sort), n)).collect()
    }

    /// Gives the open or numbered sort of this name a fixed size.
    pub fn resize(&mut self, name: &str, size: usize) -> Result<(), Diagnostic> {
        let name = normal(name);
        let Some(sort) = self.sorts.iter_mut().find(|sort| sort.name == name) else {
            let error = Diagnostic::new(format!("there is no sort named `{name}`"));
            let names = self.sorts.iter().map(|sort| sort.name.as_str());
            return Err(error.help(match nearest_name(&name, names.clone()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if self.sorts.is_empty() => "the knowledge base has no `sort` line".into(),
                None => format!("the sorts are: {}", names.format(", ")),
            }));
        };
        if let Elements::Listed(_) = sort.elements {
            return Err(sort
                .span
                .error(format!("`{name}` lists its members, so its size is fixed")));
        }
        if !(1..=MAX_SIZE).contains(&size) {
            return Err(Diagnostic::new(format!(
                "`{name}` must have from 1 to {MAX_SIZE} elements"
            )));
        }
        sort.elements = Elements::Numbered(size);
        Ok(())
    }

    /// The element that a constant is, if it is a member of a listed sort.
    pub fn member(&self, name: Const) -> Option<usize> {
        self.constants[name.0].member
    }

    /// The sort of the element that a term denotes.
    pub fn sort_of(&self, term: &Term) -> Sort {
        match term {
            Term::Var(var) => var.sort,
            Term::Const(name) => self.constants[name.0].result,
            Term::Apply(func, _) => self.functions[func.0].result,
        }
    }

    /// How an element is shown: by its name if it is listed, and otherwise by its number from 1.
    pub fn element_name(&self, sort: Sort, element: usize) -> String {
        match self.elements(sort) {
            Elements::Listed(members) => members[element].clone(),
            _ => (element + 1).to_string(),
        }
    }

    /// The number of tuples of arguments that a symbol has, if that is below 2^64.
    pub fn tuples(&self, symbol: Symbol, n: usize) -> Option<u64> {
        let mut sorts = self[symbol].arguments.iter();
        sorts.try_fold(1u64, |tuples, &sort| tuples.checked_mul(self.size(sort, n) as u64))
    }

    /// The number of values that a symbol can take at one tuple.
    pub fn values(&self, symbol: Symbol, n: usize) -> usize {
        match symbol {
            Symbol::Pred(_) => 2,
            _ if self[symbol].member.is_some() => 1,
            _ => self.size(self[symbol].result, n),
        }
    }

    /// The binary logarithm of the number of worlds.
    pub fn bits(&self, n: usize) -> f64 {
        let bits = |symbol| {
            let sizes = self[symbol].arguments.iter().map(|&sort| self.size(sort, n) as f64);
            sizes.fold((self.values(symbol, n) as f64).log2(), |bits, size| bits * size)
        };
        self.symbols().map(bits).sum()
    }

    /// A symbol as a `declare` line would give it, such as `blood(Person): Blood`. Where no sort is
    /// declared, the one domain is written `_`.
    pub fn declaration(&self, symbol: Symbol) -> String {
        self[symbol].display(symbol, self)
    }
}

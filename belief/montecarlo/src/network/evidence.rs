//! The literals about names, and which names must differ.

use itertools::Itertools;
use worlds_language::{Const, Formula, Sort, Term, Vocabulary};

use super::cube::{Arg, Literal};

/// A constant of the theory.
#[derive(Clone, Debug)]
pub struct Name {
    pub sort: Sort,
    /// The element that it always denotes, if it is a listed member.
    pub member: Option<usize>,
    /// The facts that mention it.
    pub facts: Vec<usize>,
    /// The lists of different names that it is on.
    pub lists: Vec<usize>,
    /// The nodes of the statements that mention it.
    pub nodes: Vec<usize>,
}

/// Facts are not compiled into joins, since every flip would then have to try each of them.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub names: Vec<Name>,
    /// The names that are not listed members.
    pub movable: Vec<usize>,
    /// Those of them that are cheap to move, since no large statement mentions them.
    pub agile: Vec<usize>,
    /// Those agile names that a query mentions.
    pub asked: Vec<usize>,
    /// Literals that a chain may break and mend.
    pub facts: Vec<Literal>,
    /// Literals about listed members, whose atoms never change.
    pub fixed: Vec<Literal>,
    /// Lists of names that must all differ.
    pub lists: Vec<Vec<usize>>,
}

impl Literal {
    /// The constants among its arguments, without repeats.
    pub fn names(&self) -> impl Iterator<Item = usize> {
        let name = |arg: &Arg| if let Arg::Name(name) = arg { Some(*name) } else { None };
        let is_first = |&(at, arg): &(usize, &Arg)| !self.args[..at].contains(arg);
        self.args.iter().enumerate().filter(is_first).filter_map(move |(_, arg)| name(arg))
    }
}

impl Evidence {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        let names = vocabulary.constants.iter().map(|it| Name {
            sort: it.result,
            member: it.member,
            facts: vec![],
            lists: vec![],
            nodes: vec![],
        });
        let names = names.collect_vec();
        let movable = names.iter().positions(|name| name.member.is_none()).collect();
        Evidence { names, movable, ..Evidence::default() }
    }

    pub fn add_fact(&mut self, fact: Literal) {
        fact.names().for_each(|name| self.names[name].facts.push(self.facts.len()));
        self.facts.push(fact);
    }

    /// Adopts a claim that some names differ. Returns false for any other claim.
    pub fn add_inequality(&mut self, claim: &Formula) -> bool {
        let list: Vec<Const> = match claim {
            Formula::Distinct(names) => names.clone(),
            Formula::Not(inner) => match **inner {
                Formula::Equal(Term::Const(a), Term::Const(b)) => vec![a, b],
                _ => return false,
            },
            _ => return false,
        };
        let is_plain = list.iter().all_unique();
        if is_plain {
            list.iter().for_each(|name| self.names[name.0].lists.push(self.lists.len()));
            self.lists.push(list.iter().map(|name| name.0).collect());
        }
        is_plain
    }

    /// The names that `name` must differ from, once for each list that says so.
    pub fn rivals(&self, name: usize) -> impl Iterator<Item = usize> {
        let lists = self.names[name].lists.iter().flat_map(|&list| &self.lists[list]);
        lists.copied().filter(move |&other| other != name)
    }
}

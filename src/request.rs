//! What is asked of a knowledge base.

use std::str::FromStr;

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::number::parse_rational;
use worlds_base::units::parse_sizes;
use worlds_base::{Diagnostic, Source};
use worlds_finite::{Engine, MAX_SETTINGS, Tau};
use worlds_language::AlchemyOptions;
use worlds_limit::Method;
use worlds_results::{Named, Number, Variation};
use worlds_symmetric::Share;

use crate::Facts;

/// What is asked of a [`KnowledgeBase`](crate::KnowledgeBase). The default asks the file's own
/// queries, in the limit.
///
/// Lists of sizes, tolerances and parameters make a grid, which only beliefs take.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Queries in place of the file's own. The calls that count, ground or sample worlds add these
    /// to the knowledge base, and ignore the file's.
    pub queries: Vec<String>,
    /// Statements to add to the knowledge base.
    pub given: Vec<String>,
    /// Facts to add to the knowledge base, or the evidence of a Markov logic network.
    pub facts: Vec<Facts>,
    /// The sizes of the domain, or of its sorts. Beliefs are taken in the limit if a sort is left open.
    pub sizes: Vec<Sizes>,
    /// Values of the tolerances.
    pub tau: Vec<Tau>,
    /// Values in place of those of the file's `let` lines.
    pub parameters: Vec<Parameters>,
    /// The evidence for an `.mln` file in Alchemy's dialect, and the conventions to read it by.
    pub alchemy: AlchemyOptions,
    /// Who counts the worlds.
    pub engine: Engine,
    /// Whether beliefs at given sizes may be estimates with intervals, where exact ones would take long.
    /// They have 10 seconds in all, unless the session gives another time.
    pub estimate: bool,
    /// The seed of the random numbers behind an estimate.
    pub seed: u64,
    /// How to take the limit.
    pub method: Method,
    /// Whether each limit comes with its reasoning.
    pub explain: bool,
    /// Whether beliefs come with a [plot](crate::Beliefs::plot).
    pub plot: bool,
    /// The one share of a count that is wanted. Only counting reads it.
    pub share: Option<Share>,
}

/// Sizes for every open sort, as in `8`, `2..8` or `10,20`, or for one sort, as in `Film=20`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// The sort, or `None` for the size N of every open sort.
    pub sort: Option<String>,
    /// The sizes.
    pub values: Vec<usize>,
}

/// Values for named numbers, as in `rate=0.1,0.2` or `rate=1/3,cost=2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameters(pub Vec<(String, RBig)>);

impl FromStr for Sizes {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        // The `=` of a range such as `2..=8` names no sort.
        let named = text.split_once('=').filter(|(sort, _)| !sort.ends_with(".."));
        let (sort, sizes) = named.map_or((None, text), |(sort, sizes)| (Some(sort.trim()), sizes));
        let values = parse_sizes(sizes)?;
        Ok(Sizes { sort: sort.map(str::to_owned), values })
    }
}

impl FromStr for Parameters {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let (mut values, mut name, mut previous) = (Vec::new(), "", "");
        for item in text.split(',') {
            let number;
            (name, number) = item.split_once('=').unwrap_or((name, item));
            if name.trim().is_empty() {
                return Err(Diagnostic::new("expected a name and its values, as in rate=0.1,0.2"));
            } else if previous == "0" && item.parse::<u64>().is_ok_and(|digits| digits > 1) {
                let message = format!("a comma separates values: write 0.{item}, or 0.0,{item}");
                return Err(Diagnostic::new(message));
            }
            previous = number.trim();
            values.push((name.trim().to_owned(), parse_rational(previous)?));
        }
        Ok(Parameters(values))
    }
}

impl Request {
    /// Asks at one size of the domain, or of every open sort.
    pub fn at(n: usize) -> Self {
        Request::default().sizes(Sizes { sort: None, values: vec![n] })
    }

    /// Allows [estimates](Request::estimate).
    pub fn estimated(self) -> Self {
        Request { estimate: true, ..self }
    }

    /// Adds a query.
    pub fn query(mut self, query: impl Into<String>) -> Self {
        self.queries.push(query.into());
        self
    }

    /// Adds a statement to the knowledge base.
    pub fn given(mut self, statement: impl Into<String>) -> Self {
        self.given.push(statement.into());
        self
    }

    /// Adds facts. Nothing is assumed of the tuples that they leave out, unless a Markov logic
    /// network closes their predicate.
    pub fn facts(mut self, facts: Facts) -> Self {
        self.facts.push(facts);
        self
    }

    /// Adds a `.db` file of evidence, for an `.mln` file in Alchemy's dialect.
    pub fn evidence(mut self, database: Source) -> Self {
        self.alchemy.evidence.push(database);
        self
    }

    /// Adds sizes, such as `"2..8".parse()?` or `"Film=20".parse()?`.
    pub fn sizes(mut self, sizes: Sizes) -> Self {
        self.sizes.push(sizes);
        self
    }

    /// Adds values of the tolerances, such as `"1/4".parse()?` or `"a=0.1,0.05".parse()?`.
    pub fn tau(mut self, tau: Tau) -> Self {
        self.tau.push(tau);
        self
    }

    /// Adds values of parameters, such as `"rate=0.1,0.2".parse()?`.
    pub fn set(mut self, parameters: Parameters) -> Self {
        self.parameters.push(parameters);
        self
    }

    /// The sizes that are given to a sort, or for `None` to N, in increasing order.
    pub(crate) fn sizes_of(&self, sort: Option<&str>) -> Vec<usize> {
        let lists = self.sizes.iter().filter(|sizes| sizes.sort.as_deref() == sort);
        lists.flat_map(|sizes| sizes.values.iter().copied()).sorted().dedup().collect()
    }

    /// Every combination of the parameters' values and the named sorts' sizes. There is at least one.
    pub(crate) fn variations(&self) -> Result<Vec<Variation>, Diagnostic> {
        let mut parameters = Named::<Vec<Number>>::new();
        for (name, value) in self.parameters.iter().flat_map(|list| &list.0).unique() {
            parameters.entry(name.clone()).or_default().push(value.clone().into());
        }
        let sorts = self.sizes.iter().filter(|sizes| !sizes.values.is_empty());
        let sorts = sorts.filter_map(|sizes| sizes.sort.as_deref());
        let sizes: Named<_> =
            sorts.map(|sort| (sort.to_owned(), self.sizes_of(Some(sort)))).collect();
        let lengths = parameters.values().map(Vec::len).chain(sizes.values().map(Vec::len));
        if lengths.fold(1, usize::saturating_mul) > MAX_SETTINGS {
            let message = format!("the grid is past the limit of {MAX_SETTINGS} settings");
            return Err(Diagnostic::new(message));
        }
        let grid = combinations(&parameters).into_iter().cartesian_product(combinations(&sizes));
        Ok(grid.map(|(parameters, sizes)| Variation { parameters, sizes }).collect())
    }
}

/// Every way to choose one value for each name.
fn combinations<T: Clone>(lists: &Named<Vec<T>>) -> Vec<Named<T>> {
    let choices = lists.values().map(|values| values.iter().cloned()).multi_cartesian_product();
    choices.map(|values| lists.keys().cloned().zip(values).collect()).collect()
}

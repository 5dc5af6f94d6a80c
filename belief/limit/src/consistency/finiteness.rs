//! Refutations that rest on worlds being finite: a transitive relation has maximal elements, and a
//! one-to-one map cannot lead into a smaller class. They rule out the usual axioms of infinity, such as
//! "everything has something strictly above it".

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use worlds_base::{Budget, Error};
use worlds_language::syntax::signed;
use worlds_language::{Formula, Pred, Symbol, Term, Theory, Var};

use super::corollaries::{at_most, share};
use super::logic::Premises;
use crate::subtheory::Subtheory;
use crate::tuning::refuting::MAX_CLASSES;

const X: Var = Var::new(0);
const Y: Var = Var::new(1);
const Z: Var = Var::new(2);
const W: Var = Var::new(3);

/// A binary relation or the graph of a unary function, in one direction.
#[derive(Clone, Copy)]
struct Link {
    symbol: Symbol,
    reversed: bool,
}

#[derive(Clone, Copy)]
enum Class {
    Everything,
    /// The elements that the link leads to.
    Reached,
    Literal(Pred, bool),
}

/// Whether the statements are shown to have no large finite world.
pub fn refutes(part: &Subtheory, budget: &Budget) -> Result<bool, Error> {
    let (mut premises, mut sizes) = (Premises::new(part, budget)?, Vec::new());
    for (symbol, predicates) in neighbours(&part.theory) {
        let literals = predicates.into_iter().take(MAX_CLASSES).cartesian_product([true, false]);
        let literals = literals.map(|(pred, truth)| Class::Literal(pred, truth)).collect_vec();
        for link in [false, true].map(|reversed| Link { symbol, reversed }) {
            for &class in [Class::Everything, Class::Reached].iter().chain(&literals) {
                for (hypothesis, conclusions) in link.laws(class) {
                    if premises.proves(&hypothesis, budget)? {
                        for conclusion in conclusions {
                            if premises.refute_large(&[conclusion], budget)?.is_some() {
                                return Ok(true);
                            }
                        }
                    }
                }
            }
            let classes = || literals.iter().copied().chain([Class::Everything]);
            for (from, to) in classes().cartesian_product(classes()) {
                let [small, large] = [from, to].map(|class| link.has(class, X));
                if small != large && premises.proves(&link.injects(from, to), budget)? {
                    sizes.push(at_most(share(vec![X], small), share(vec![X], large)));
                }
            }
        }
    }
    if sizes.is_empty() {
        return Ok(false);
    }
    let sized = part.assuming(&part.unary_statements(), sizes);
    Ok(worlds_maxent::consistency(&sized.theory, &sized.options, budget)? == Some(false))
}

/// Each symbol that makes a link, with the unary predicates that share a statement with it.
fn neighbours(theory: &Theory) -> BTreeMap<Symbol, BTreeSet<Pred>> {
    let mut neighbours = BTreeMap::<Symbol, BTreeSet<Pred>>::new();
    for statement in &theory.statements {
        let (mut links, mut classes) = (Vec::new(), Vec::new());
        for symbol in statement.formula.symbols() {
            match (symbol, theory.vocabulary[symbol].arity) {
                (Symbol::Pred(_), 2) | (Symbol::Func(_), 1) => links.push(symbol),
                (Symbol::Pred(pred), 1) if classes.len() < MAX_CLASSES => classes.push(pred),
                _ => {}
            }
        }
        links.into_iter().for_each(|link| neighbours.entry(link).or_default().extend(&classes));
    }
    neighbours
}

fn every<const K: usize>(vars: &[Var], given: [Formula; K], then: Formula) -> Formula {
    Formula::Forall(vars.to_vec(), Box::new(Formula::all(given).implies(then)))
}

fn some<const K: usize>(var: Var, parts: [Formula; K]) -> Formula {
    Formula::Exists(vec![var], Box::new(Formula::all(parts)))
}

impl Link {
    fn of(self, from: Var, to: Var) -> Formula {
        let [from, to] = if self.reversed { [to, from] } else { [from, to] }.map(Term::Var);
        match self.symbol {
            Symbol::Pred(pred) => Formula::Atom(pred, vec![from, to]),
            Symbol::Func(func) => Formula::Equal(Term::Apply(func, vec![from]), to),
            Symbol::Const(_) => unreachable!("a constant is no link"),
        }
    }

    fn has(self, class: Class, var: Var) -> Formula {
        match class {
            Class::Everything => Formula::Bool(true),
            Class::Reached => some(W, [self.of(W, var)]),
            Class::Literal(pred, truth) => signed(Formula::Atom(pred, vec![Term::Var(var)]), truth),
        }
    }

    /// "Each member of `from` leads to one of `to`, and no two lead to the same one."
    fn injects(self, from: Class, to: Class) -> Formula {
        let total = every(&[X], [self.has(from, X)], some(Y, [self.has(to, Y), self.of(X, Y)]));
        let members = [self.has(from, X), self.has(from, Y), self.has(to, Z)];
        let meet = [Formula::all(members), self.of(X, Z), self.of(Y, Z)];
        Formula::all([total, every(&[X, Y, Z], meet, Formula::Equal(Term::Var(X), Term::Var(Y)))])
    }

    /// Hypotheses about the link within a class, each with what follows in a finite world.
    fn laws(self, class: Class) -> [(Formula, Vec<Formula>); 2] {
        let (has, of) = (|var| self.has(class, var), |from, to| self.of(from, to));
        let transitive = every(&[X, Y, Z], [has(X), has(Y), has(Z), of(X, Y), of(Y, Z)], of(X, Z));
        let is_top = every(&[Y], [has(Y), of(X, Y)], of(Y, X));
        let top = some(X, [has(X)]).implies(some(X, [has(X), is_top]));
        // Of the members above X, some Y is lowest.
        let is_lowest = every(&[Z], [has(Z), of(X, Z), of(Z, Y)], of(Y, Z));
        let above = some(Y, [has(Y), of(X, Y)]);
        let next = every(&[X], [above], some(Y, [has(Y), of(X, Y), is_lowest]));
        let back = |link: Link| link.injects(class, class);
        // The class `Reached` must not turn with the link.
        let onto = match class {
            Class::Reached => Vec::new(),
            _ => vec![back(Link { reversed: !self.reversed, ..self })],
        };
        [(transitive, vec![top, next]), (back(self), onto)]
    }
}

//! One world, and the plain evaluator that defines what every formula means in it.

use dashu::rational::RBig;
use itertools::Itertools;

use crate::{Comparison, Expr, Formula, Relation, Term, Tolerances, Var, Vocabulary};

/// An interpretation of a vocabulary over the elements `0..size`. Each table lists its tuples in
/// lexicographic order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct World {
    /// The number of elements.
    pub size: usize,
    /// For each predicate, whether each tuple satisfies it.
    pub predicates: Vec<Vec<bool>>,
    /// For each function, its value at each tuple.
    pub functions: Vec<Vec<usize>>,
    /// The element that each constant names.
    pub constants: Vec<usize>,
}

impl World {
    /// The world in which every atom is false and every term denotes element 0.
    pub fn first(vocabulary: &Vocabulary, size: usize) -> World {
        let tuples = |arity: usize| size.pow(arity as u32);
        World {
            size,
            predicates: vocabulary
                .predicates
                .iter()
                .map(|p| vec![false; tuples(p.arity)])
                .collect(),
            functions: vocabulary.functions.iter().map(|f| vec![0; tuples(f.arity)]).collect(),
            constants: vec![0; vocabulary.constants.len()],
        }
    }

    /// Steps to the next world, like an odometer. False once it is back at the first.
    pub fn advance(&mut self) -> bool {
        let size = self.size;
        let mut atoms = self.predicates.iter_mut().flatten();
        let mut values = self.functions.iter_mut().flatten().chain(&mut self.constants);
        atoms.any(|atom| {
            *atom = !*atom;
            *atom
        }) || values.any(|value| next_element(value, size))
    }

    /// Whether a closed formula is true here.
    pub fn satisfies(&self, formula: &Formula, tolerances: &Tolerances) -> bool {
        Evaluator { world: self, tolerances, bindings: Vec::new() }.holds(formula)
    }
}

/// Steps one wheel of an odometer. False if it wrapped around.
fn next_element(value: &mut usize, size: usize) -> bool {
    *value = (*value + 1) % size;
    *value != 0
}

struct Evaluator<'a> {
    world: &'a World,
    tolerances: &'a Tolerances,
    /// The element of each bound variable, outermost first.
    bindings: Vec<(Var, usize)>,
}

impl Evaluator<'_> {
    fn holds(&mut self, formula: &Formula) -> bool {
        match formula {
            Formula::Bool(value) => *value,
            Formula::Atom(pred, terms) => self.world.predicates[pred.0][self.tuple(terms)],
            Formula::Equal(left, right) => self.element(left) == self.element(right),
            Formula::Distinct(names) => {
                names.iter().map(|c| self.world.constants[c.0]).all_unique()
            }
            Formula::Not(inner) => !self.holds(inner),
            Formula::And(parts) => parts.iter().all(|part| self.holds(part)),
            Formula::Or(parts) => parts.iter().any(|part| self.holds(part)),
            Formula::Iff(left, right) => self.holds(left) == self.holds(right),
            Formula::Forall(vars, body) => !self.any_tuple(vars, |this| !this.holds(body)),
            Formula::Exists(vars, body) => self.any_tuple(vars, |this| this.holds(body)),
            Formula::Counting(quantity, vars, body) => quantity.accepts(self.count(vars, &[body])),
            Formula::Compare(comparison) => self.compares(comparison),
        }
    }

    fn element(&self, term: &Term) -> usize {
        match term {
            Term::Var(var) => {
                self.bindings.iter().rfind(|(bound, _)| bound == var).expect("it is bound").1
            }
            Term::Const(name) => self.world.constants[name.0],
            Term::Apply(func, terms) => self.world.functions[func.0][self.tuple(terms)],
        }
    }

    fn tuple(&self, terms: &[Term]) -> usize {
        terms.iter().fold(0, |index, term| index * self.world.size + self.element(term))
    }

    fn any_tuple(&mut self, vars: &[Var], mut test: impl FnMut(&mut Self) -> bool) -> bool {
        let (outer, size) = (self.bindings.len(), self.world.size);
        self.bindings.extend(vars.iter().map(|&var| (var, 0)));
        let mut found = test(self);
        while !found && self.bindings[outer..].iter_mut().any(|(_, e)| next_element(e, size)) {
            found = test(self);
        }
        self.bindings.truncate(outer);
        found
    }

    /// The number of tuples that satisfy all of `formulas`.
    fn count(&mut self, vars: &[Var], formulas: &[&Formula]) -> u64 {
        let mut count = 0;
        self.any_tuple(vars, |this| {
            count += u64::from(formulas.iter().all(|formula| this.holds(formula)));
            false
        });
        count
    }

    fn compares(&mut self, comparison: &Comparison) -> bool {
        let Some((left, right)) = self.value(&comparison.left).zip(self.value(&comparison.right))
        else {
            return true;
        };
        let (difference, tau) = (left - right, self.tolerances.of(comparison.tolerance));
        difference <= tau && (comparison.relation == Relation::AtMost || -difference <= tau)
    }

    /// `None` if a condition in it is empty.
    fn value(&mut self, expr: &Expr) -> Option<RBig> {
        match expr {
            Expr::Number(number) => Some(number.clone()),
            Expr::Size(vars, body) => Some(self.count(vars, &[body]).into()),
            Expr::Proportion(p) => {
                let class = self.count(&p.vars, &[&p.condition]);
                let members = self.count(&p.vars, &[&p.condition, &p.body]);
                (class > 0).then(|| RBig::from_parts(members.into(), class.into()))
            }
            Expr::Sum(parts) => parts.iter().try_fold(RBig::ZERO, |a, b| Some(a + self.value(b)?)),
            Expr::Product(parts) => {
                parts.iter().try_fold(RBig::ONE, |a, b| Some(a * self.value(b)?))
            }
        }
    }
}

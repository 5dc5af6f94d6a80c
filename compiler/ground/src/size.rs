//! How large a grounding would be, found without building it.

use std::iter::Sum;
use std::ops::Add;

use worlds_base::{Budget, Diagnostic, Error};
use worlds_counter::Var;
use worlds_language::{Formula, Quantity, Symbol, Term, Vocabulary};

use crate::grounder::{Pins, application, used_vars};
use crate::tuning::{ATOM_BYTES, JOINT_CASES, LITERAL_BYTES};

/// An upper estimate of the size of a grounding.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// Ground atoms.
    pub atoms: f64,
    /// Occurrences of atoms and gates in gates.
    pub literals: f64,
}

impl Size {
    /// About the memory needed to build it and start counting.
    pub fn bytes(&self) -> f64 {
        self.atoms * ATOM_BYTES + self.literals * LITERAL_BYTES
    }

    /// Refuses a grounding that would not fit.
    pub fn admit(&self, n: usize, budget: &Budget) -> Result<(), Error> {
        if n == 0 {
            return Err(Diagnostic::new("a world has at least one element").into());
        }
        let numbered = self.atoms + self.literals < Var::LIMIT as f64;
        if numbered && self.bytes() <= budget.memory() as f64 {
            return Ok(());
        }
        let message = format!(
            "the grounding at N = {n} is too large: about {} atoms and {} literals, or {} MiB",
            rounded(self.atoms),
            rounded(self.literals),
            rounded(self.bytes() / f64::from(1 << 20))
        );
        Err(Error::TooLarge(Diagnostic::new(message).help(match numbered {
            true => {
                format!("try a smaller size, or more memory than {} MiB", budget.memory() >> 20)
            }
            false => "try a smaller size".to_owned(),
        })))
    }
}

fn rounded(number: f64) -> String {
    if number < 1e6 { format!("{number:.0}") } else { format!("{:.1e}", number.min(f64::MAX)) }
}

impl Add for Size {
    type Output = Size;

    fn add(self, other: Size) -> Size {
        Size { atoms: self.atoms + other.atoms, literals: self.literals + other.literals }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Size>>(sizes: I) -> Size {
        sizes.fold(Size::default(), Add::add)
    }
}

/// Predicts sizes. Each method mirrors the grounder's method of the same name.
pub(crate) struct Measure<'a> {
    pub n: f64,
    pub pins: &'a Pins,
}

impl Measure<'_> {
    pub fn symbol(&self, vocabulary: &Vocabulary, symbol: Symbol) -> Size {
        let tuples = self.tuples(vocabulary[symbol].arity);
        match symbol {
            Symbol::Pred(_) => Size { atoms: tuples, literals: 0.0 },
            Symbol::Const(name) if self.pins.contains_key(&name) => Size::default(),
            _ => Size { atoms: tuples * self.n, literals: 2.0 * tuples * self.n },
        }
    }

    pub fn closed(&self, formula: &Formula) -> Size {
        Size { atoms: 0.0, literals: self.formula(formula, 1.0) }
    }

    fn tuples(&self, length: usize) -> f64 {
        self.n.powi(length as i32)
    }

    /// The literals in so many instances of a formula. A binder is grounded only once for each tuple
    /// of its free variables, however many instances there are.
    fn formula(&self, formula: &Formula, instances: f64) -> f64 {
        let distinct = || self.tuples(formula.free_vars().len());
        match formula {
            Formula::Atom(_, terms) => instances * self.split(terms, 1.0),
            Formula::Equal(left, right) => instances * self.equal(left, right),
            Formula::Distinct(names) => {
                self.n
                    * (1 + names.iter().filter(|&&name| !self.pins.contains_key(&name)).count())
                        as f64
            }
            Formula::Forall(_, body) | Formula::Exists(_, body) => {
                instances + self.formula(body, distinct() * self.tuples(used_vars(formula).len()))
            }
            Formula::Counting(quantity, vars, body) => {
                let tuples = self.tuples(vars.len());
                let residues = match *quantity {
                    Quantity::Modulo { modulus, .. } if modulus as f64 <= tuples => modulus,
                    _ => 0,
                };
                let all = distinct() * tuples;
                instances + self.formula(body, all) + all * (1.0 + 6.0 * residues as f64)
            }
            Formula::Compare(_) => {
                let (mut literals, distinct) = (instances, distinct());
                formula.children(|vars, child| {
                    if !matches!(child, Formula::Bool(_)) {
                        let all = distinct * self.tuples(vars.len());
                        literals += 3.0 * all + self.formula(child, all);
                    }
                });
                literals
            }
            _ => {
                let mut literals = 0.0;
                formula.children(|_, child| literals += self.formula(child, instances));
                literals
            }
        }
    }

    fn is_open(&self, term: &Term) -> bool {
        match term {
            Term::Var(_) => false,
            Term::Const(name) => !self.pins.contains_key(name),
            Term::Apply(..) => true,
        }
    }

    /// The literals in a split into cases on `terms`, where every case selects `each` atoms.
    fn split<'t>(&self, terms: impl IntoIterator<Item = &'t Term>, each: f64) -> f64 {
        let open: Vec<_> = terms.into_iter().filter(|term| self.is_open(term)).collect();
        let inner: f64 = open.iter().map(|term| self.split(application(term).1, self.n)).sum();
        inner + each * self.tuples(open.len()) * (1 + open.len()) as f64
    }

    fn equal(&self, left: &Term, right: &Term) -> f64 {
        let arguments = |term| application(term).1;
        match (self.is_open(left), self.is_open(right)) {
            (false, false) => 1.0,
            (true, false) => self.split(arguments(left), 1.0),
            (false, true) => self.split(arguments(right), 1.0),
            (true, true) => {
                let both = || arguments(left).iter().chain(arguments(right));
                if self.tuples(both().filter(|term| self.is_open(term)).count()) <= JOINT_CASES {
                    self.split(both(), 3.0 * self.n)
                } else {
                    self.split([left, right], 0.0) + 4.0 * self.n
                }
            }
        }
    }
}

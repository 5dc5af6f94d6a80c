//! The linear constraints of one scenario, over a common list of classes.

use std::ops::Index;

use dashu::integer::{IBig, UBig};
use dashu::rational::RBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::Wide;
use worlds_base::linalg::{SparseVector, clear_denominators};

use crate::inequality::{Inequality, Term};
use crate::number::Real;
use crate::prop::Prop;

/// A tolerance of `factor / 2^shift`. The default is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tau {
    pub factor: u64,
    pub shift: usize,
}

impl Tau {
    pub fn rational(self) -> RBig {
        RBig::from_parts(self.factor.into(), UBig::ONE << self.shift)
    }

    pub fn real<T: Real>(self, bits: usize) -> T {
        T::from_wide(Wide::new(self.factor as f64, -(self.shift as i64)), bits)
    }
}

/// The values of the tolerances that go to 0. Those past the end are 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setting(pub Vec<Tau>);

impl Setting {
    pub fn of(&self, tolerance: Option<usize>) -> Tau {
        tolerance.and_then(|tolerance| self.0.get(tolerance).copied()).unwrap_or_default()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }
}

/// A linear row, or its negation: the terms add up to at most 0, or to less.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub row: usize,
    /// Each is of a class of the [`System`].
    pub terms: Vec<Term<usize>>,
    pub tolerance: Option<usize>,
    pub strict: bool,
}

impl Constraint {
    /// The coefficients at τ = 0, scaled to integers.
    pub fn integral(&self) -> SparseVector {
        let exact = clear_denominators(self.terms.iter().map(|term| &term.exact));
        let all = self.terms.iter().map(|term| term.of).zip(exact);
        all.filter(|term| !term.1.is_zero()).collect()
    }

    /// Whether its tolerance makes it weaker than it is at τ = 0.
    pub fn is_loosened(&self) -> bool {
        self.tolerance.is_some() && !self.strict
    }

    /// Whether it only bounds a class from above by a tolerance, as a default does.
    pub fn is_default(&self) -> bool {
        self.terms.iter().all(|term| term.exact >= RBig::ZERO)
    }

    pub fn touches(&self, present: &[bool]) -> bool {
        self.terms.iter().any(|term| present[term.of])
    }
}

#[derive(Clone, Debug, Default)]
pub struct System {
    pub classes: Vec<Prop>,
    pub constraints: Vec<Constraint>,
}

impl Index<usize> for System {
    type Output = Constraint;

    fn index(&self, index: usize) -> &Constraint {
        &self.constraints[index]
    }
}

impl System {
    /// The rows with their truth values. A setting other than zero is taken as exact. A row that is
    /// not linear adds only its classes, and that of all elements, for its tangents.
    pub fn new(inequalities: &[Inequality], literals: &[(usize, bool)], setting: &Setting) -> Self {
        let classes = literals.iter().flat_map(|&(row, _)| inequalities[row].classes());
        let linear = literals.iter().filter(|literal| inequalities[literal.0].is_linear());
        let everything = (linear.clone().count() < literals.len()).then_some(Prop::TRUE);
        let classes = classes.chain(everything).sorted().dedup().collect_vec();
        let constraint = |&(row, holds): &(usize, bool)| {
            let Inequality { terms, tolerance } = &inequalities[row];
            let sign = if holds { RBig::ONE } else { RBig::NEG_ONE };
            let tau = setting.of(*tolerance).rational();
            let term = |term: &Term<Vec<Prop>>| Term {
                of: classes.partition_point(|&class| class < term.of[0]),
                exact: (&term.exact - &tau * &term.slack) * &sign,
                slack: if setting.is_zero() { &term.slack * &sign } else { RBig::ZERO },
            };
            let tolerance = tolerance.filter(|_| setting.is_zero());
            Constraint { row, terms: terms.iter().map(term).collect(), tolerance, strict: !holds }
        };
        let constraints = linear.map(constraint).collect();
        System { classes, constraints }
    }

    /// The index of one of the classes.
    pub fn place(&self, class: Prop) -> usize {
        self.classes.partition_point(|&other| other < class)
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.constraints.len()).collect()
    }

    /// Pairs those of the `chosen` constraints that are each other's negation at τ = 0.
    pub fn opposites(&self, chosen: &[usize]) -> Vec<Option<usize>> {
        let mut opposites = vec![None; self.constraints.len()];
        let mut single: FxHashMap<Vec<(usize, IBig)>, usize> = FxHashMap::default();
        for &index in chosen {
            let terms = self[index].integral();
            let negated = terms.iter().map(|(class, entry)| (*class, -entry)).collect_vec();
            if let Some(other) = single.remove(&negated) {
                (opposites[index], opposites[other]) = (Some(other), Some(index));
            } else {
                single.insert(terms, index);
            }
        }
        opposites
    }

    /// Whether each class occurs in one of the `chosen` constraints.
    pub fn classes_of(&self, chosen: &[usize]) -> Vec<bool> {
        let mut used = vec![false; self.classes.len()];
        chosen.iter().flat_map(|&index| &self[index].terms).for_each(|term| used[term.of] = true);
        used
    }
}

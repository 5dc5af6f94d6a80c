//! The settings that the universal statements allow to the atoms over one set of elements. For a
//! symmetric relation, the table for two elements has "both directions" and "neither". Different sets
//! of elements are independent.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_language::{Formula, Pred, Term, Theory, Var};

/// A predicate of elements.
pub type Atom = (Pred, Vec<usize>);

/// Larger statements and tables are not listed, and so count as ordinary knowledge.
const MAX_VARIABLES: usize = 4;
const MAX_ATOMS: usize = 12;

/// The constrained atoms of a set of `k` elements, numbered in order from 0, for each `k`.
#[derive(Default)]
pub struct Tables(FxHashMap<usize, Table>);

#[derive(Clone)]
struct Table {
    atoms: Vec<Atom>,
    /// The allowed settings, as bit masks over `atoms`. There is at least one.
    allowed: Vec<u32>,
}

/// A formula without variables or equalities.
enum Ground {
    Bool(bool),
    Atom(Atom),
    Not(Box<Ground>),
    All(Vec<Ground>),
    Iff(Box<Ground>, Box<Ground>),
}

impl Tables {
    /// The tables, and the statements that they do not capture.
    pub fn new<'a>(
        theory: &'a Theory,
        budget: &Budget,
    ) -> Result<(Tables, Vec<&'a Formula>), Stop> {
        let mut tables = Tables::default();
        let statements =
            theory.statements.iter().flat_map(|statement| statement.formula.conjuncts());
        let rest = statements.filter(|formula| tables.absorb(formula, budget).is_none()).collect();
        budget.check().map(|()| (tables, rest))
    }

    /// Adds a statement to the tables, wholly or not at all.
    fn absorb(&mut self, formula: &Formula, budget: &Budget) -> Option<()> {
        let (mut vars, mut body) = (Vec::new(), formula);
        while let Formula::Forall(more, inner) = body {
            vars.extend(more);
            body = inner;
        }
        if vars.is_empty() || vars.len() > MAX_VARIABLES {
            return None;
        }
        let mut tables = self.0.clone();
        for elements in vars.iter().map(|_| 0..vars.len()).multi_cartesian_product() {
            let binding = vars.iter().copied().zip(elements).collect_vec();
            let mut constraints = vec![Ground::new(body, &binding)?];
            while let Some(constraint) = constraints.pop() {
                let settings: usize = tables.values().map(|table| table.allowed.len()).sum();
                budget.spend(1000 + 30 * settings as u64).ok()?;
                match constraint {
                    Ground::All(parts) => constraints.extend(parts),
                    Ground::Bool(value) => value.then_some(())?,
                    other => constrain(&mut tables, &other)?,
                }
            }
        }
        self.0 = tables;
        Some(())
    }

    /// The probability of `atom`, given the values already drawn.
    pub fn chance(&self, atom: &Atom, drawn: &FxHashMap<Atom, bool>) -> (u32, u32) {
        let elements = support(atom).into_iter().collect_vec();
        let Some(table) = self.0.get(&elements.len()) else { return (1, 2) };
        let (mut wanted, mut known, mut values) = (0, 0, 0);
        for (bit, (pred, places)) in table.atoms.iter().enumerate() {
            let other = (*pred, places.iter().map(|&place| elements[place]).collect());
            wanted |= u32::from(other == *atom) << bit;
            if let Some(&value) = drawn.get(&other) {
                known |= 1 << bit;
                values |= u32::from(value) << bit;
            }
        }
        if wanted == 0 {
            return (1, 2);
        }
        let possible = table.allowed.iter().filter(|&mask| mask & known == values);
        possible.fold((0, 0), |(with, all), mask| (with + u32::from(mask & wanted != 0), all + 1))
    }
}

fn support(atom: &Atom) -> BTreeSet<usize> {
    atom.1.iter().copied().collect()
}

/// Fails if the constraint spans two tables, or leaves its own too large or with no setting.
fn constrain(tables: &mut FxHashMap<usize, Table>, constraint: &Ground) -> Option<()> {
    let mut atoms = Vec::new();
    constraint.atoms(&mut atoms);
    let elements = atoms.iter().map(|atom| support(atom)).all_equal_value().ok()?;
    // Other sets of elements are copies of 0..k, which another binding reaches.
    if !elements.iter().copied().eq(0..elements.len()) {
        return Some(());
    }
    let table =
        tables.entry(elements.len()).or_insert(Table { atoms: Vec::new(), allowed: vec![0] });
    for atom in atoms {
        if !table.atoms.contains(atom) {
            let bit = (table.atoms.len() < MAX_ATOMS).then(|| 1 << table.atoms.len())?;
            table.allowed = table.allowed.iter().flat_map(|&mask| [mask, mask | bit]).collect();
            table.atoms.push(atom.clone());
        }
    }
    table.allowed.retain(|&mask| constraint.holds(&table.atoms, mask));
    (!table.allowed.is_empty()).then_some(())
}

impl Ground {
    /// `None` if the formula has a quantifier, a proportion, a constant or a function.
    fn new(formula: &Formula, binding: &[(Var, usize)]) -> Option<Ground> {
        let element =
            |term: &Term| Some(binding.iter().rfind(|(var, _)| Term::Var(*var) == *term)?.1);
        let each = |parts: &[Formula]| {
            parts.iter().map(|part| Ground::new(part, binding)).collect::<Option<Vec<_>>>()
        };
        Some(match formula {
            Formula::Bool(value) => Ground::Bool(*value),
            Formula::Atom(pred, terms) => {
                Ground::Atom((*pred, terms.iter().map(element).collect::<Option<_>>()?))
            }
            Formula::Equal(left, right) => Ground::Bool(element(left)? == element(right)?),
            Formula::Not(inner) => Ground::new(inner, binding)?.negated(),
            Formula::And(parts) => Ground::all(each(parts)?),
            Formula::Or(parts) => {
                Ground::all(each(parts)?.into_iter().map(Ground::negated).collect()).negated()
            }
            Formula::Iff(left, right) => {
                match (Ground::new(left, binding)?, Ground::new(right, binding)?) {
                    (Ground::Bool(true), other) | (other, Ground::Bool(true)) => other,
                    (Ground::Bool(false), other) | (other, Ground::Bool(false)) => other.negated(),
                    (left, right) => Ground::Iff(Box::new(left), Box::new(right)),
                }
            }
            _ => return None,
        })
    }

    fn negated(self) -> Ground {
        match self {
            Ground::Bool(value) => Ground::Bool(!value),
            Ground::Not(inner) => *inner,
            other => Ground::Not(Box::new(other)),
        }
    }

    fn all(mut parts: Vec<Ground>) -> Ground {
        parts.retain(|part| !matches!(part, Ground::Bool(true)));
        match parts.len() {
            _ if parts.iter().any(|part| matches!(part, Ground::Bool(false))) => {
                Ground::Bool(false)
            }
            0 | 1 => parts.pop().unwrap_or(Ground::Bool(true)),
            _ => Ground::All(parts),
        }
    }

    fn atoms<'a>(&'a self, atoms: &mut Vec<&'a Atom>) {
        match self {
            Ground::Bool(_) => {}
            Ground::Atom(atom) => atoms.push(atom),
            Ground::Not(inner) => inner.atoms(atoms),
            Ground::All(parts) => parts.iter().for_each(|part| part.atoms(atoms)),
            Ground::Iff(left, right) => [left, right].iter().for_each(|side| side.atoms(atoms)),
        }
    }

    fn holds(&self, atoms: &[Atom], mask: u32) -> bool {
        match self {
            Ground::Bool(value) => *value,
            Ground::Atom(atom) => {
                atoms.iter().position(|a| a == atom).is_some_and(|bit| mask >> bit & 1 == 1)
            }
            Ground::Not(inner) => !inner.holds(atoms, mask),
            Ground::All(parts) => parts.iter().all(|part| part.holds(atoms, mask)),
            Ground::Iff(left, right) => left.holds(atoms, mask) == right.holds(atoms, mask),
        }
    }
}

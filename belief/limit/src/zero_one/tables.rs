//! The settings that the universal statements allow to the atoms over one set of elements. For a
//! symmetric relation, the table for two elements has "both directions" and "neither". Different sets
//! of elements are independent.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use worlds_base::{Budget, Stop};
use worlds_language::syntax::{claims, kleene_truth, leaves, map_leaves, universal_prefix};
use worlds_language::{Const, Formula, Pred, Term, Theory, Var};

use crate::tuning::zero_one::{MAX_ATOMS, MAX_VARIABLES};

/// A predicate of elements.
pub type Atom = (Pred, Vec<usize>);

/// The constrained atoms of a set of `k` elements, numbered in order from 0, for each `k`.
#[derive(Default)]
pub struct SettingTables(FxHashMap<usize, AllowedSettings>);

#[derive(Clone)]
struct AllowedSettings {
    atoms: Vec<Atom>,
    /// The allowed settings, as bit masks over `atoms`. There is at least one.
    allowed: Vec<u32>,
}

impl SettingTables {
    /// The tables, and the statements that they do not capture.
    pub fn new<'a>(
        theory: &'a Theory,
        budget: &Budget,
    ) -> Result<(SettingTables, Vec<&'a Formula>), Stop> {
        let mut tables = SettingTables::default();
        let statements =
            theory.statements.iter().flat_map(|statement| statement.formula.conjuncts());
        let rest = statements.filter(|formula| tables.absorb(formula, budget).is_none()).collect();
        budget.check().map(|()| (tables, rest))
    }

    /// Adds a statement to the tables, wholly or not at all.
    fn absorb(&mut self, formula: &Formula, budget: &Budget) -> Option<()> {
        let (vars, body) = universal_prefix(formula);
        if vars.is_empty() || vars.len() > MAX_VARIABLES {
            return None;
        }
        let mut tables = self.0.clone();
        for elements in vars.iter().map(|_| 0..vars.len()).multi_cartesian_product() {
            let binding = vars.iter().copied().zip(elements).collect_vec();
            for constraint in claims(instance(body, &binding)?) {
                let settings: usize = tables.values().map(|table| table.allowed.len()).sum();
                budget.spend(1000 + 30 * settings as u64).ok()?;
                constrain(&mut tables, &constraint)?;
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
fn constrain(tables: &mut FxHashMap<usize, AllowedSettings>, constraint: &Formula) -> Option<()> {
    let atoms: Vec<Atom> = leaves(constraint).into_iter().map(atom).collect::<Option<_>>()?;
    let elements = atoms.iter().map(support).all_equal_value().ok()?;
    // Other sets of elements are copies of 0..k, which another binding reaches.
    if !elements.iter().copied().eq(0..elements.len()) {
        return Some(());
    }
    let table = tables
        .entry(elements.len())
        .or_insert(AllowedSettings { atoms: Vec::new(), allowed: vec![0] });
    for atom in atoms {
        if !table.atoms.contains(&atom) {
            let bit = (table.atoms.len() < MAX_ATOMS).then(|| 1 << table.atoms.len())?;
            table.allowed = table.allowed.iter().flat_map(|&mask| [mask, mask | bit]).collect();
            table.atoms.push(atom);
        }
    }
    let bit = |leaf: &Formula| atom(leaf).and_then(|it| table.atoms.iter().position(|a| *a == it));
    table.allowed.retain(|mask| {
        kleene_truth(constraint, &mut |leaf| Some(mask >> bit(leaf)? & 1 == 1)) == Some(true)
    });
    (!table.allowed.is_empty()).then_some(())
}

/// A formula with an element, written as a constant, for each variable, and with its equalities
/// decided. It is `None` if the formula has a quantifier, a proportion, a constant or a function.
fn instance(formula: &Formula, binding: &[(Var, usize)]) -> Option<Formula> {
    let element = |term: &Term| {
        let (_, element) = binding.iter().rfind(|(var, _)| Term::Var(*var) == *term)?;
        Some(Term::Const(Const(*element)))
    };
    let leaf = |leaf: &Formula| match leaf {
        Formula::Atom(pred, terms) => {
            Some(Formula::Atom(*pred, terms.iter().map(element).collect::<Option<_>>()?))
        }
        Formula::Equal(left, right) => Some(Formula::Bool(element(left)? == element(right)?)),
        _ => None,
    };
    map_leaves(formula, &mut |it| leaf(it).ok_or(())).ok()
}

/// An atom of an [`instance`].
fn atom(leaf: &Formula) -> Option<Atom> {
    let Formula::Atom(pred, terms) = leaf else { return None };
    let element = |term: &Term| if let Term::Const(name) = term { Some(name.0) } else { None };
    Some((*pred, terms.iter().map(element).collect::<Option<_>>()?))
}

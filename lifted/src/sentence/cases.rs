//! Branches on flags, and on the atoms without slots that formulas with slots mention. In each case
//! what is left is a conjunction.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::bdd::{AtomId, Bdd};
use super::logic::{Definition, Instance, Logic, Relation};
use crate::Reason;

#[derive(Clone, Default)]
pub struct Case {
    pub hard: Vec<Instance>,
    /// What is known of each member of a block, in slot 0.
    pub facts: Vec<Bdd>,
    /// The flags that have been decided.
    pub tests: Vec<(Definition, bool)>,
    /// The definitions of the rows that are mentioned.
    pub rows: BTreeMap<usize, Definition>,
    pub fixed: BTreeMap<AtomId, bool>,
    /// Whether the case is subtracted from the total.
    pub is_negative: bool,
}

/// All the cases of `whole`. A true existential flag over at least `complement` slots is counted as
/// all worlds minus those without a witness.
pub fn cases(logic: &mut Logic, whole: Case, complement: u8) -> Result<Vec<Case>, Reason> {
    let (mut done, mut open) = (Vec::new(), vec![whole]);
    while let Some(mut case) = open.pop() {
        case.simplify(logic)?;
        if case.hard.contains(&Instance { slots: 0, formula: Bdd::FALSE }) {
            continue;
        }
        let ground = case.hard.iter().filter(|instance| instance.slots == 0);
        let forced: BTreeMap<_, _> =
            ground.flat_map(|hard| logic.bdd.forced(hard.formula)).collect();
        if !forced.is_empty() {
            let mut branches = vec![case];
            for (atom, value) in forced {
                logic.spend(branches.len() * 20)?;
                let decide = |case: Case| case.decide(logic, atom, value, complement);
                branches = branches.into_iter().flat_map(decide).collect();
            }
            open.extend(branches);
        } else if let Some(atom) = case.branching_atom(logic) {
            open.extend(case.clone().decide(logic, atom, false, complement));
            open.extend(case.decide(logic, atom, true, complement));
        } else {
            logic.spend(500)?;
            done.push(case);
        }
    }
    Ok(done)
}

impl Case {
    /// Every formula, with its number of slots.
    pub fn instances(&self) -> impl Iterator<Item = Instance> {
        let definitions = self.tests.iter().map(|test| &test.0).chain(self.rows.values());
        let counted = definitions.flat_map(|definition| definition.counts.iter().flatten());
        let facts = self.facts.iter().map(|&formula| Instance { slots: 1, formula });
        self.hard.iter().copied().chain(facts).chain(counted.map(|term| term.0))
    }

    /// Applies the fixed atoms, and finds the rows that are still mentioned.
    fn simplify(&mut self, logic: &mut Logic) -> Result<(), Reason> {
        let fixed = &self.fixed;
        let fix = |logic: &mut Logic, f: &mut Bdd| {
            *f = logic.bdd.fix(*f, |atom| fixed.get(&atom).copied())
        };
        let fix_counts = |logic: &mut Logic, definition: &mut Definition| {
            for count in &mut definition.counts {
                count.iter_mut().for_each(|term| fix(logic, &mut term.0.formula));
                count.retain(|term| term.0.formula != Bdd::FALSE);
            }
        };
        self.hard.iter_mut().for_each(|hard| fix(logic, &mut hard.formula));
        self.hard =
            self.hard.iter().copied().filter(|hard| hard.formula != Bdd::TRUE).unique().collect();
        self.facts.iter_mut().for_each(|facts| fix(logic, facts));
        self.tests.iter_mut().for_each(|test| fix_counts(logic, &mut test.0));
        self.rows.clear();
        let mut unread = self.instances().map(|instance| instance.formula).collect_vec();
        let mut rows = BTreeMap::new();
        while let Some(formula) = unread.pop() {
            for &atom in logic.bdd.support(formula).iter() {
                if let Relation::Defined(index) = logic.relation(atom)
                    && logic.level(atom) == 1
                    && !rows.contains_key(&index)
                {
                    let mut row = Definition::clone(&logic.definitions[index]);
                    fix_counts(logic, &mut row);
                    unread.extend(row.counts.iter().flatten().map(|term| term.0.formula));
                    rows.insert(index, row);
                }
            }
        }
        self.rows = rows;
        logic.spend(1)
    }

    /// An atom that still ties the case together. Flags come last: the others may make them idle.
    fn branching_atom(&self, logic: &mut Logic) -> Option<AtomId> {
        let mut candidates = BTreeSet::new();
        for Instance { slots, formula } in self.instances() {
            for &atom in logic.bdd.support(formula).iter() {
                let is_flag = matches!(logic.relation(atom), Relation::Defined(_));
                if logic.level(atom) == 0 && (is_flag || slots > 0) {
                    candidates.insert((is_flag, atom));
                }
            }
        }
        candidates.first().map(|candidate| candidate.1)
    }

    fn decide(mut self, logic: &mut Logic, atom: AtomId, value: bool, complement: u8) -> Vec<Case> {
        self.fixed.insert(atom, value);
        let Relation::Defined(index) = logic.relation(atom) else { return vec![self] };
        let flag = Definition::clone(&logic.definitions[index]);
        let is_wide = flag.counts.iter().flatten().any(|term| term.0.slots >= complement);
        if !flag.is_existential() || value && !is_wide {
            self.tests.push((flag, value));
            return vec![self];
        }
        let mut cases = Vec::from_iter(value.then(|| self.clone()));
        self.hard.extend(flag.denial(&mut logic.bdd));
        self.is_negative ^= value;
        cases.push(self);
        cases
    }
}

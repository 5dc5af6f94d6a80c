//! Branches on flags, and on the atoms without slots that formulas with slots mention. In each case
//! what is left is a conjunction.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use worlds_language::Quantity;

use super::bdd::{AtomId, Bdd};
use super::logic::{Condition, Definition, Instance, Logic, Relation};
use crate::Reason;

#[derive(Clone, Default)]
pub struct Case {
    pub hard: Vec<Instance>,
    /// What is known of each member of a block, in slot 0. Then come all other elements, and
    /// the groups of names on a roll.
    pub facts: Vec<Bdd>,
    /// The flags that have been decided.
    pub tests: Vec<(Definition, bool)>,
    /// The definitions of the rows that are mentioned.
    pub rows: BTreeMap<usize, Definition>,
    /// The flags that are not branched on, if they are too many, and are left to the sums.
    pub open: BTreeMap<AtomId, Definition>,
    leaves_flags_open: bool,
    pub fixed: BTreeMap<AtomId, bool>,
    /// Whether the case is subtracted from the total.
    pub is_negative: bool,
}

/// All the cases of `whole`. A true existential flag over at least `complement` slots is counted as
/// all worlds minus those without a witness. More than `most_flags` flags are left open, if they can be.
pub fn cases(
    logic: &mut Logic,
    whole: Case,
    complement: u8,
    most_flags: usize,
) -> Result<Vec<Case>, Reason> {
    let (mut done, mut pending) = (Vec::new(), vec![whole]);
    while let Some(mut case) = pending.pop() {
        case.simplify(logic)?;
        if case.hard.contains(&Instance { slots: 0, formula: Bdd::FALSE }) {
            continue;
        }
        let ground = case.hard.iter().filter(|instance| instance.slots == 0);
        let forced = logic.bdd.forced(ground.map(|hard| hard.formula).collect());
        if !forced.is_empty() {
            let mut branches = vec![case];
            for (atom, value) in forced {
                logic.spend(branches.len() * 20)?;
                let decide = |case: Case| case.decide(logic, atom, value, complement);
                branches = branches.into_iter().flat_map(decide).collect();
            }
            pending.extend(branches);
        } else if !case.leaves_flags_open
            && case.open.len() > most_flags
            && case.can_leave_open(logic)
        {
            pending.push(Case { leaves_flags_open: true, ..case });
        } else if let Some(atom) = case.branching_atom(logic) {
            pending.extend(case.clone().decide(logic, atom, false, complement));
            pending.extend(case.decide(logic, atom, true, complement));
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
        let open = self.open.values().filter(|_| self.leaves_flags_open);
        let definitions =
            self.tests.iter().map(|test| &test.0).chain(self.rows.values()).chain(open);
        let counted = definitions.flat_map(|definition| definition.counts.iter().flatten());
        let facts = self.facts.iter().map(|&formula| Instance { slots: 1, formula });
        self.hard.iter().copied().chain(facts).chain(counted.map(|term| term.0))
    }

    /// Applies the fixed atoms, and finds the rows and flags that are still mentioned.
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
        (self.rows, self.open) = Default::default();
        let mut unread = self.instances().map(|instance| instance.formula).collect_vec();
        let mut seen = BTreeSet::new();
        while let Some(formula) = unread.pop() {
            for &atom in logic.bdd.support(formula).iter() {
                if let Relation::Defined(index) = logic.relation(atom)
                    && seen.insert(index)
                {
                    let mut definition = Definition::clone(&logic.definitions[index]);
                    fix_counts(logic, &mut definition);
                    unread.extend(definition.counts.iter().flatten().map(|term| term.0.formula));
                    match definition.is_row {
                        true => self.rows.insert(index, definition),
                        false => self.open.insert(atom, definition),
                    };
                }
            }
        }
        logic.spend(1)
    }

    /// Open flags must be inequalities, and can only change the sizes of populations: not what is
    /// known of a block, nor anything that a row might come to depend on.
    fn can_leave_open(&self, logic: &mut Logic) -> bool {
        let counted = self.open.values().flat_map(|flag| flag.counts.iter().flatten());
        let all = self.instances().chain(counted.map(|term| term.0));
        let near_rows = all.filter(|instance| instance.slots > 0 && !self.rows.is_empty());
        let tied = logic
            .atoms_of(near_rows.map(|instance| instance.formula).chain(self.facts.iter().copied()));
        self.open.iter().all(|(atom, flag)| {
            !tied.contains(atom)
                && !matches!(flag.condition, Condition::Quantity(Quantity::Modulo { .. }))
        })
    }

    /// An atom that still ties the case together. Flags come last, as the others may make them
    /// idle, and the very last are those that can always be left open.
    fn branching_atom(&self, logic: &mut Logic) -> Option<AtomId> {
        let mut candidates = BTreeSet::new();
        for Instance { slots, formula } in self.instances() {
            for &atom in logic.bdd.support(formula).iter() {
                let is_flag = matches!(logic.relation(atom), Relation::Defined(_));
                if logic.level(atom) == 0
                    && if is_flag { !self.leaves_flags_open } else { slots > 0 }
                {
                    candidates.insert((is_flag, slots == 0, atom));
                }
            }
        }
        candidates.first().map(|candidate| candidate.2)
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

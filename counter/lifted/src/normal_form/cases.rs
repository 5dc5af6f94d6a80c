//! Splits a theory in Scott normal form into *cases*. A case gives a truth value to each closed
//! subformula that was given a definition, and to each ground atom that a formula with
//! [slots](super::slots) mentions. What is left in each case is a conjunction.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use worlds_language::{Quantity, Sort};

use super::bdd::{AtomId, Bdd};
use super::entangled::{canonical_atoms, detach};
use super::logic::{CountCondition, Definition, Head, Logic, OpenFormula};
use super::slots::Slots;
use crate::Reason;

/// How nullary definitions are branched on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branching {
    /// A true `exists` over at least so many slots is counted as all worlds less those without a witness.
    pub complement: u8,
    /// With more nullary definitions than this, they are deferred to the sums if they can be.
    pub most_nullary: usize,
}

/// A [function](crate::clausal::functions), and its arguments: the numbers of elements of a sort
/// that satisfy a formula.
#[derive(Clone)]
pub struct Call {
    pub function: usize,
    pub has_signs: bool,
    pub domains: Vec<(Sort, Bdd)>,
}

#[derive(Clone, Default)]
pub struct Case {
    pub hard: Vec<OpenFormula>,
    /// The hard formulas that are [entangled](super::entangled), and the call that counts them.
    pub entangled: Vec<OpenFormula>,
    pub call: Option<Call>,
    /// The evidence about one element of each block.
    pub facts: Vec<OpenFormula>,
    /// The evidence about several members of a [network](crate::cells::network).
    pub links: Vec<Bdd>,
    /// The nullary definitions that have been branched on, with their values.
    pub decided: Vec<(Definition, bool)>,
    /// The unary definitions that are mentioned, by their indices.
    pub unary: BTreeMap<usize, Definition>,
    /// The nullary definitions that are mentioned and undecided. In a finished case they are deferred.
    pub nullary: BTreeMap<AtomId, Definition>,
    defers_nullary: bool,
    pub fixed: BTreeMap<AtomId, bool>,
    /// Whether the case is subtracted from the total.
    pub is_negative: bool,
}

/// All the cases of `whole`.
pub fn cases(
    logic: &mut Logic,
    mut whole: Case,
    Branching { complement, most_nullary }: Branching,
) -> Result<Vec<Case>, Reason> {
    if !whole.hard.iter().all(|&hard| logic.is_local(hard)) {
        whole.simplify(logic)?;
        let definitions = whole.unary.values().chain(whole.nullary.values());
        let read = definitions.flat_map(Definition::formulas).chain(whole.facts.iter().copied());
        let read = canonical_atoms(logic, read.map(|open| open.formula));
        whole.entangled = detach(logic, &mut whole.hard, read)?;
    }
    let (mut done, mut pending) = (Vec::new(), vec![whole]);
    while let Some(mut case) = pending.pop() {
        case.simplify(logic)?;
        if case.hard.contains(&OpenFormula { slots: Slots::default(), formula: Bdd::FALSE }) {
            continue;
        }
        let ground = case.hard.iter().filter(|instance| instance.slots.len() == 0);
        let forced = logic.bdd.forced(ground.map(|hard| hard.formula).collect());
        if !forced.is_empty() {
            let mut branches = vec![case];
            for (atom, value) in forced {
                logic.spend(branches.len() * 20)?;
                let decide = |case: Case| case.decide(logic, atom, value, complement);
                branches = branches.into_iter().flat_map(decide).collect();
            }
            pending.extend(branches);
        } else if !case.defers_nullary && case.nullary.len() > most_nullary && case.can_defer(logic)
        {
            pending.push(Case { defers_nullary: true, ..case });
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
    /// The atoms of the entangled formulas that are defined, or that the rest of the case reads.
    pub fn shared_atoms(&self, logic: &mut Logic) -> BTreeSet<AtomId> {
        let mut atoms = canonical_atoms(logic, self.entangled.iter().map(|open| open.formula));
        if !atoms.is_empty() {
            let read = canonical_atoms(logic, self.instances().map(|open| open.formula));
            let is_defined = |atom| matches!(logic.relation(atom), Head::Defined(_));
            atoms.retain(|&atom| read.contains(&atom) || is_defined(atom));
        }
        atoms
    }

    /// Every formula that the case depends on, but for links and the entangled ones.
    pub fn instances(&self) -> impl Iterator<Item = OpenFormula> {
        let open = self.nullary.values().filter(|_| self.defers_nullary);
        let definitions =
            self.decided.iter().map(|test| &test.0).chain(self.unary.values()).chain(open);

        let facts = self.facts.iter().copied();
        self.hard.iter().copied().chain(facts).chain(definitions.flat_map(Definition::formulas))
    }

    /// Applies the fixed atoms, and finds the definitions that are still mentioned.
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
        let others = self.facts.iter_mut().chain(&mut self.entangled);
        others.for_each(|open| fix(logic, &mut open.formula));
        self.links.iter_mut().for_each(|link| fix(logic, link));
        self.decided.iter_mut().for_each(|test| fix_counts(logic, &mut test.0));
        (self.unary, self.nullary) = Default::default();
        let all = self.instances().chain(self.entangled.iter().copied());
        let mut unread = all.map(|instance| instance.formula).collect_vec();
        let mut seen = BTreeSet::new();
        while let Some(formula) = unread.pop() {
            for &atom in logic.bdd.support(formula).iter() {
                if let Head::Defined(index) = logic.relation(atom)
                    && seen.insert(index)
                {
                    let mut definition = Definition::clone(&logic.definitions[index]);
                    fix_counts(logic, &mut definition);
                    unread.extend(definition.formulas().map(|open| open.formula));
                    match definition.owner.is_some() {
                        true => self.unary.insert(index, definition),
                        false => self.nullary.insert(atom, definition),
                    };
                }
            }
        }
        logic.spend(1)
    }

    /// A deferred definition must be made of inequalities, and may change only the sizes of
    /// classes. So it must not occur in evidence or entangled formulas, nor with slots if there are
    /// unary definitions, and there must be no links.
    fn can_defer(&self, logic: &mut Logic) -> bool {
        let all = self.instances().chain(self.nullary.values().flat_map(Definition::formulas));
        let near_unary = all.filter(|instance| instance.slots.len() > 0 && !self.unary.is_empty());
        let others = self.facts.iter().chain(&self.entangled).copied();
        let tied = logic.atoms_of(near_unary.chain(others).map(|instance| instance.formula));
        self.links.is_empty()
            && self.nullary.iter().all(|(atom, definition)| {
                !tied.contains(atom)
                    && !matches!(
                        definition.condition,
                        CountCondition::Quantity(Quantity::Modulo { .. })
                    )
            })
    }

    /// An atom that still ties the case together. Definitions come last, since other atoms may make
    /// them irrelevant. The very last are those in ground formulas, which can always be deferred.
    fn branching_atom(&self, logic: &mut Logic) -> Option<AtomId> {
        let shared = self.shared_atoms(logic).into_iter().filter(|&atom| logic.level(atom) == 0);
        let mut candidates: BTreeSet<_> = shared.map(|atom| (false, false, atom)).collect();
        let linked = logic.atoms_of(self.links.iter().copied()).into_iter();
        candidates.extend(
            linked.filter(|&atom| logic.shape(atom).1.is_empty()).map(|atom| (false, false, atom)),
        );
        for OpenFormula { slots, formula } in self.instances() {
            for &atom in logic.bdd.support(formula).iter() {
                let is_defined = matches!(logic.relation(atom), Head::Defined(_));
                if logic.level(atom) == 0
                    && if is_defined { !self.defers_nullary } else { slots.len() > 0 }
                {
                    candidates.insert((is_defined, slots.len() == 0, atom));
                }
            }
        }
        candidates.first().map(|candidate| candidate.2)
    }

    fn decide(mut self, logic: &mut Logic, atom: AtomId, value: bool, complement: u8) -> Vec<Case> {
        self.fixed.insert(atom, value);
        let Head::Defined(index) = logic.relation(atom) else { return vec![self] };
        let definition = Definition::clone(&logic.definitions[index]);
        let is_wide = definition.formulas().any(|open| open.slots.len() >= complement);
        if !definition.is_existential() || value && !is_wide {
            self.decided.push((definition, value));
            return vec![self];
        }
        let mut cases = Vec::from_iter(value.then(|| self.clone()));
        self.hard.extend(definition.denial(&mut logic.bdd));
        self.is_negative ^= value;
        cases.push(self);
        cases
    }
}

//! Atoms over named elements and slots, and the atoms that stand for quantified formulas.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use worlds_base::Budget;
use worlds_language::{Inequalities, Quantity};

use super::bdd::{AtomId, Bdd, Diagrams};
use crate::Reason;
use crate::table::Table;

/// An argument of an atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Object {
    /// An element that a pinned constant names.
    Named(u16),
    /// Any other element. Different slots hold different elements.
    Slot(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    /// A predicate, or the graph of a function.
    Given(usize),
    /// True when this definition's condition holds.
    Defined(usize),
    /// The Skolem predicate of this definition: it weighs -1 when true.
    Skolem(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom {
    pub relation: Relation,
    pub arguments: SmallVec<[Object; 3]>,
}

/// A formula about every way to fill the first `slots` slots with different elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Instance {
    pub slots: u8,
    pub formula: Bdd,
}

/// A number of tuples: the sum of how often each instance holds, times its factor.
pub type Tuples = Vec<(Instance, i32)>;

/// What is asked of some numbers of tuples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Condition {
    Quantity(Quantity),
    /// An index into [`Logic::comparisons`].
    Compare(usize),
    /// No test but a factor: each of so many names picks one of the elements, and, if they
    /// `cover` them, each element is picked. `group` keeps equal factors apart.
    Picked {
        names: usize,
        cover: bool,
        group: usize,
    },
}

/// The meaning of a defined atom. A *row* is about the element in slot 0, and counts over the
/// other slots; otherwise it is a *flag*, which is about the whole world.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub is_row: bool,
    pub condition: Condition,
    pub counts: Vec<Tuples>,
}

impl Definition {
    /// Whether it says that some instance holds.
    pub fn is_existential(&self) -> bool {
        self.condition == Condition::Quantity(Quantity::AtLeast(1))
            && self.counts[0].iter().all(|&(_, times)| times > 0)
    }

    /// What it means for an existential definition to be false.
    pub fn denial(&self, bdd: &mut Diagrams) -> Vec<Instance> {
        let deny =
            |&(Instance { slots, formula }, _)| Instance { slots, formula: bdd.not(formula) };
        self.counts[0].iter().map(deny).collect()
    }
}

pub struct Logic {
    pub bdd: Diagrams,
    pub atoms: Table<Atom>,
    pub definitions: Table<Rc<Definition>>,
    /// The statement in which each definition first arose.
    pub origins: Vec<usize>,
    pub comparisons: Table<Inequalities>,
    renamed: FxHashMap<(Bdd, SmallVec<[u8; 8]>), Bdd>,
}

impl Logic {
    pub fn new(budget: &Budget) -> Self {
        Logic {
            bdd: Diagrams::new(budget),
            atoms: Table::default(),
            definitions: Table::default(),
            origins: Vec::new(),
            comparisons: Table::default(),
            renamed: FxHashMap::default(),
        }
    }

    /// Records planning work, and fails when there has been too much.
    pub fn spend(&mut self, steps: usize) -> Result<(), Reason> {
        self.bdd.effort.spend(steps)
    }

    pub fn id(&mut self, relation: Relation, arguments: &[Object]) -> AtomId {
        self.atoms.intern(Atom { relation, arguments: arguments.into() }) as AtomId
    }

    pub fn atom(&mut self, relation: Relation, arguments: &[Object]) -> Bdd {
        let id = self.id(relation, arguments);
        self.bdd.literal(id, true)
    }

    pub fn relation(&self, atom: AtomId) -> Relation {
        self.atoms[atom as usize].relation
    }

    /// The slots that an atom mentions, as a set of bits.
    pub fn slots(&self, atom: AtomId) -> u64 {
        let bit = |object: &Object| if let Object::Slot(slot) = object { 1 << slot } else { 0 };
        self.atoms[atom as usize].arguments.iter().fold(0, |slots, object| slots | bit(object))
    }

    /// The number of different slots that an atom mentions.
    pub fn level(&self, atom: AtomId) -> u8 {
        self.slots(atom).count_ones() as u8
    }

    pub fn move_atom(&mut self, atom: AtomId, mut to: impl FnMut(u8) -> u8) -> AtomId {
        let Atom { relation, mut arguments } = self.atoms[atom as usize].clone();
        for object in &mut arguments {
            if let Object::Slot(slot) = object {
                *slot = to(*slot);
            }
        }
        self.id(relation, &arguments)
    }

    /// The atom with its slots numbered in order of appearance.
    pub fn pattern(&mut self, atom: AtomId) -> AtomId {
        let mut seen = Table::default();
        self.move_atom(atom, |slot| seen.intern(slot) as u8)
    }

    /// `f` with each slot `i` replaced by `to[i]`.
    pub fn rename(&mut self, f: Bdd, to: &[u8]) -> Bdd {
        if f.is_constant() || to.iter().enumerate().all(|(from, &to)| from == usize::from(to)) {
            return f;
        }
        if let Some(&known) = self.renamed.get(&(f, to.into())) {
            return known;
        }
        let mut image = FxHashMap::default();
        for &atom in self.bdd.support(f).iter() {
            let moved = self.move_atom(atom, |slot| to[usize::from(slot)]);
            image.insert(atom, self.bdd.literal(moved, true));
        }
        let result = self.bdd.compose(f, &image);
        self.renamed.insert((f, to.into()), result);
        result
    }

    /// The atoms that any of `formulas` depends on.
    pub fn atoms_of(&mut self, formulas: impl IntoIterator<Item = Bdd>) -> BTreeSet<AtomId> {
        let mut atoms = BTreeSet::new();
        formulas.into_iter().for_each(|f| atoms.extend(self.bdd.support(f).iter()));
        atoms
    }

    /// Whether different sets of elements give `instance` no common atom about several elements.
    pub fn is_local(&mut self, instance: Instance) -> bool {
        let atoms = self.bdd.support(instance.formula);
        atoms.iter().all(|&atom| self.level(atom) <= 1 || self.level(atom) == instance.slots)
    }

    /// Groups the assignments to `atoms` that satisfy `care` by what they leave of `formulas`.
    pub fn classes(
        &mut self,
        formulas: Vec<Bdd>,
        atoms: impl IntoIterator<Item = AtomId>,
        care: Bdd,
    ) -> Result<BTreeMap<Vec<Bdd>, Bdd>, Reason> {
        let mut classes = BTreeMap::from_iter((care != Bdd::FALSE).then_some((formulas, care)));
        for atom in atoms {
            for (formulas, guard) in std::mem::take(&mut classes) {
                self.spend(2 + formulas.len())?;
                for value in [false, true] {
                    let literal = self.bdd.literal(atom, value);
                    let guard = self.bdd.and(guard, literal);
                    if guard != Bdd::FALSE {
                        let left = formulas.iter().map(|&f| self.bdd.given(f, atom, value));
                        let class = classes.entry(left.collect()).or_insert(Bdd::FALSE);
                        *class = self.bdd.or(*class, guard);
                    }
                }
            }
        }
        Ok(classes)
    }
}

//! Quantifier-free formulas, shared in one graph of gates so that equal formulas have equal names.

use std::cell::RefCell;
use std::ops::Not;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use worlds_base::{Budget, Stop};
use worlds_counter::gates::{self, Gates};
use worlds_counter::{Lit, Problem};

use crate::tuning::{MAX_GATE_INPUTS, TABLE_PREDICATES};

/// A formula in [`Props`]: a constant, an atom or a conjunction, which may be negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Prop(Lit);

impl Prop {
    pub const TRUE: Prop = Prop(gates::TRUE);
    pub const FALSE: Prop = Prop(gates::FALSE);

    pub fn is_negated(self) -> bool {
        !self.0.is_positive()
    }

    pub fn unsigned(self) -> Prop {
        Prop(self.0.var().positive())
    }

    /// This formula if `keep`, else its negation.
    pub fn signed(self, keep: bool) -> Prop {
        Prop(self.0.signed(keep))
    }
}

impl Not for Prop {
    type Output = Prop;

    fn not(self) -> Prop {
        Prop(!self.0)
    }
}

impl From<bool> for Prop {
    fn from(value: bool) -> Prop {
        Prop::TRUE.signed(value)
    }
}

/// Something that denotes an element. A *class* is a formula about [`Name::Member`] alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Const(usize),
    Member,
    /// The variable of the binder at this depth, counted from 1.
    Var(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    /// A unary predicate.
    Is(usize, Name),
    /// A nullary predicate.
    Flag(usize),
    /// An equality, with the smaller name first.
    Same(Name, Name),
    /// A class has at least so many members.
    AtLeast(Prop, i128),
    /// The inequality with this index holds.
    Inequality(usize),
}

impl Atom {
    /// Whether it speaks of the sizes of classes.
    pub fn is_global(self) -> bool {
        matches!(self, Atom::AtLeast(..) | Atom::Inequality(_))
    }

    pub fn names(self) -> impl Iterator<Item = Name> {
        let names = match self {
            Atom::Is(_, name) => [Some(name), None],
            Atom::Same(left, right) => [Some(left), Some(right)],
            _ => [None, None],
        };
        names.into_iter().flatten()
    }
}

/// The atoms of a class and its value in each of their cells.
type TruthTable = (Vec<Atom>, Vec<u64>);

pub struct Props {
    gates: RefCell<Gates>,
    /// For each node of `gates`, its atom if it is one, and the depth of its deepest variable.
    nodes: RefCell<Vec<(Option<Atom>, usize)>>,
    inputs: RefCell<FxHashMap<Atom, Prop>>,
    tables: RefCell<FxHashMap<TruthTable, Prop>>,
}

impl Props {
    pub fn new() -> Self {
        let (nodes, inputs, tables) = Default::default();
        Props { gates: RefCell::new(Gates::new(0).splicing(usize::MAX)), nodes, inputs, tables }
    }

    /// The atom that a formula states or denies, if that is all it does.
    pub fn as_atom(&self, prop: Prop) -> Option<Atom> {
        self.nodes.borrow().get(prop.0.var().index())?.0
    }

    /// The parts of a conjunction, whatever its sign. An atom or a constant has none.
    pub fn parts(&self, prop: Prop) -> SmallVec<[Prop; 4]> {
        self.gates.borrow().gate(prop.0).into_iter().flat_map(|g| g.inputs()).map(Prop).collect()
    }

    /// The depth of the deepest variable that occurs, or 0.
    pub fn depth(&self, prop: Prop) -> usize {
        self.nodes.borrow().get(prop.0.var().index()).map_or(0, |node| node.1)
    }

    /// The clauses of `formula`, and a literal for each of the `watched` formulas.
    pub fn encode(
        &self,
        formula: Prop,
        watched: impl Iterator<Item = Prop>,
        budget: &Budget,
    ) -> Result<(Problem, Vec<Lit>), Stop> {
        let watched = watched.map(|prop| prop.0).collect_vec();
        self.gates.borrow().encode_narrow(&[formula.0], &watched, MAX_GATE_INPUTS, budget)
    }

    /// An atom, or its truth value where that is the same at all large sizes.
    pub fn atom(&self, atom: Atom) -> Prop {
        match atom {
            Atom::Same(left, right) if left == right => Prop::TRUE,
            Atom::Same(left, right) if left > right => self.atom(Atom::Same(right, left)),
            Atom::AtLeast(_, ..=0) | Atom::AtLeast(Prop::TRUE, _) => Prop::TRUE,
            Atom::AtLeast(Prop::FALSE, _) => Prop::FALSE,
            _ => *self.inputs.borrow_mut().entry(atom).or_insert_with(|| {
                let depth = if let Some(Name::Var(depth)) = atom.names().max() { depth } else { 0 };
                self.nodes.borrow_mut().push((Some(atom), depth));
                Prop(self.gates.borrow_mut().input())
            }),
        }
    }

    pub fn all(&self, parts: impl IntoIterator<Item = Prop>) -> Prop {
        let parts: SmallVec<[Prop; 8]> = parts.into_iter().collect();
        let depth = parts.iter().map(|&part| self.depth(part)).max().unwrap_or(0);
        let mut gates = self.gates.borrow_mut();
        let all = gates.and(parts.iter().map(|part| part.0));
        self.nodes.borrow_mut().resize(gates.nodes(), (None, depth));
        Prop(all)
    }

    pub fn any(&self, parts: impl IntoIterator<Item = Prop>) -> Prop {
        !self.all(parts.into_iter().map(Prop::not))
    }

    pub fn iff(&self, left: Prop, right: Prop) -> Prop {
        self.all([self.any([!left, right]), self.any([left, !right])])
    }

    pub fn conjuncts(&self, prop: Prop) -> Vec<Prop> {
        match self.parts(prop) {
            _ if prop == Prop::TRUE => Vec::new(),
            parts if parts.is_empty() || prop.is_negated() => vec![prop],
            parts => parts.into_vec(),
        }
    }

    /// The unsigned formulas within `roots`, each after its parts.
    pub fn within(&self, roots: impl IntoIterator<Item = Prop>) -> Vec<Prop> {
        let mut pending = roots.into_iter().collect_vec();
        let mut seen = FxHashSet::default();
        while let Some(prop) = pending.pop() {
            if seen.insert(prop.unsigned()) {
                pending.extend(self.parts(prop));
            }
        }
        seen.into_iter().sorted_unstable().collect()
    }

    pub fn atoms(&self, prop: Prop) -> Vec<Atom> {
        self.within([prop]).into_iter().filter_map(|part| self.as_atom(part)).collect()
    }

    /// Puts `image(part)` for each unsigned part that has one.
    pub fn replace(&self, prop: Prop, mut image: impl FnMut(Prop) -> Option<Prop>) -> Prop {
        let mut images: FxHashMap<Prop, Prop> = FxHashMap::default();
        let find = |images: &FxHashMap<Prop, Prop>, part: Prop| {
            images[&part.unsigned()].signed(!part.is_negated())
        };
        for part in self.within([prop]) {
            let new = image(part).unwrap_or_else(|| match self.parts(part) {
                parts if parts.is_empty() => part,
                parts => self.all(parts.iter().map(|&part| find(&images, part))),
            });
            images.insert(part, new);
        }
        find(&images, prop)
    }

    /// Puts `image(atom)` for each atom that has one.
    pub fn substitute(&self, prop: Prop, mut image: impl FnMut(Atom) -> Option<Prop>) -> Prop {
        self.replace(prop, |part| image(self.as_atom(part)?))
    }

    pub fn rename(&self, prop: Prop, from: Name, to: Name) -> Prop {
        let new = |name| if name == from { to } else { name };
        self.substitute(prop, |atom| match atom {
            Atom::Is(pred, name) => Some(self.atom(Atom::Is(pred, new(name)))),
            Atom::Same(left, right) => Some(self.atom(Atom::Same(new(left), new(right)))),
            _ => None,
        })
    }

    /// One name for all the spellings of a short class over the same predicates.
    pub fn canonical(&self, class: Prop) -> Prop {
        let atoms = self.atoms(class).into_iter().sorted().collect_vec();
        if atoms.len() > TABLE_PREDICATES {
            return class;
        }
        let parts = self.within([class]);
        let word = |word: usize| {
            let mut values: FxHashMap<Prop, u64> = FxHashMap::default();
            let value = |values: &FxHashMap<Prop, u64>, part: Prop| {
                values[&part.unsigned()] ^ if part.is_negated() { !0 } else { 0 }
            };
            for &part in &parts {
                let bits = match self.as_atom(part) {
                    Some(atom) => {
                        let place = atoms.partition_point(|&other| other < atom);
                        (0..64).map(|bit| (((64 * word + bit) >> place & 1) as u64) << bit).sum()
                    }
                    None => self.parts(part).iter().fold(!0, |all, &p| all & value(&values, p)),
                };
                values.insert(part, bits);
            }
            value(&values, class)
        };
        let table = (0..(1usize << atoms.len()).div_ceil(64)).map(word).collect_vec();
        match table.iter().all_equal_value() {
            Ok(0) => Prop::FALSE,
            Ok(&u64::MAX) => Prop::TRUE,
            _ => *self.tables.borrow_mut().entry((atoms, table)).or_insert(class),
        }
    }
}
